"""The `shape` language: furniture and other solids as named parts, in 32 x 32 x 32 voxels.

A new input format goes in `reading/readers.py`, and a new output format in `writing/formats/`.
"""
