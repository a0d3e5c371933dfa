"""Turns a figure into the files that people print and edit, and into views of a result.

`layout/` decides where everything goes, once for all formats. `formats/` has a writer for each output format, and the
table of how each of them writes a node shape. `views.py` shows a result over its input picture or in a terminal.
`marks.py` has the shapes of heads and dashes. `fonts/` holds DejaVu Sans, unchanged, with its licence.
"""
