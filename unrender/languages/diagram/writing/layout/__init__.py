"""Decides how a figure is printed. Lengths are in centimetres, with y downward, and a point is x + y * 1j.

`builder.layout_of` runs these steps, and returns the `FigureLayout` of `records.py`:

    sanitizing    cleans the text, and has `node_names` give each node a name that every format accepts
    reattaching   moves strokes and text along with a node that the user moved
    scaling       chooses the printed size and the font, with the measures of `text` and `compartments`
    placement     gives each node its centre and size, with the help of `alignment` and `rows`
    routing       gives each edge an `edge_path`, with `curves`, `elbows`, `loose_ends`, `layers` and `trunks`
    forks         cuts the branches of a connector off where they meet its trunk
    captions      places the text that stands beside nodes and edges

`paints` has the colours.
"""
