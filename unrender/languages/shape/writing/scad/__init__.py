"""Writes solids as OpenSCAD in which everything derives from a few named dimensions.

`loops.py` finds the repeated parts, `dimensions.py` names the dimensions, `derivation.py` expresses each face by them
or by a face that it touches, and `text.py` writes the file.
"""
