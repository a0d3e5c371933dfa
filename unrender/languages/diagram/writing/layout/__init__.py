"""Decides how a figure is printed. Lengths are in centimetres, with y downward, and a point is x + y * 1j.

`builder.layout_of` runs these steps, and returns the `FigureLayout` of `records.py`:

    node_names    gives each node a name that every format accepts
    reattaching   moves strokes and text along with a node that the user moved
    scaling       chooses the printed size and the font, with the measures of `text`
    placement     gives each node its centre and size, with the help of `alignment` and `rows`
    routing       gives each edge an `edge_path`, with the help of `curves` and `elbows`
    captions      places the text that stands beside nodes and edges
"""
