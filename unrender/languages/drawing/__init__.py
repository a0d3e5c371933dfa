"""The `drawing` language: circles, rectangles and lines on a 16 x 16 lattice, read from hand drawings."""
