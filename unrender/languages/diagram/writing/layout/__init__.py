"""Decides how a figure is printed. Lengths are in centimetres, with y downward, and a point is x + y * 1j.

`builder.layout_of` runs these steps, and returns the `FigureLayout` of `records.py`:

    sanitizing    cleans the text, and has `node_names` give each node a name that every format accepts
    reattaching   moves strokes and text along with a node that the user moved
    alignment     finds rows and columns, with the help of `rows`
    fitting       has `arranging` try plans, from the scale that `scaling` chooses, until one fits the page

`arranging` runs these for each plan:

    placement     gives each node its centre and size, with the measures of `text` and `compartments`
    spacing       pushes apart the `items` that would collide
    routing       gives each edge an `edge_path`, with `curves`, `elbows`, `loose_ends`, `layers` and `trunks`
    collisions    takes an edge round a node that it would run through
    forks         cuts the branches of a connector off where they meet its trunk
    captioning    has `caption_placer` choose among the places in `captions` for text beside nodes and edges

`paints` has the colours.
"""
