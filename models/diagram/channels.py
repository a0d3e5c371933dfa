"""What each channel of the fine map and of the coarse map holds.

The stored weights depend on these numbers. A plate is a container that is drawn around other nodes.
"""

from unrender.languages.diagram.grammar import HEADS, SHAPES, STYLES

SOLID_SHAPES = SHAPES[:-1]
"""Every shape but the plate, which is found by its corners and not by its centre."""

# The fine map. Each of the encoder's channels is a probability.
INK = slice(0, 4)
"""A connector runs through the cell along that axis. The four axes turn from +x toward +y in steps of 45 degrees."""
FORWARD = slice(4, 8)
"""The connector's arrow points along that axis, and not against it."""
DASHED = 8
"""The connector is dashed."""
ARROW_TIP, PLAIN_END = 9, 10
"""A connector ends in the cell, with an arrowhead or without one."""
ENDS = slice(ARROW_TIP, PLAIN_END + 1)
PLATE_CORNERS = slice(11, 15)
"""The cell holds a plate's top left, top right, bottom left or bottom right corner."""
PLATE_BORDER = 15
"""The outline of a plate runs through the cell."""
DIVIDER = 16
"""A line between two compartments of a node runs through the cell."""
HEAD = slice(17, 17 + len(HEADS))
"""The connector that ends in the cell ends in each of `HEADS`."""
FINE_COUNT = HEAD.stop
"""The number of fine channels that the encoder gives."""
DARKNESS = FINE_COUNT
"""The cell's darkest stroke, with 1 for strong ink. It is measured in the picture and appended to the others."""

# The coarse map.
NODE_CENTRE, TEXT_CENTRE, NODE_BODY, ROUNDED = range(4)
"""The cell is the centre of a node; is the centre of a text; lies anywhere in a node; is of a rounded box."""
COARSE_PROBABILITIES = slice(0, 4)
"""Those four, which are the only probabilities in the coarse map."""
NODE_BOX, TEXT_BOX = slice(4, 8), slice(8, 12)
"""The x and y offsets to the box's centre in cells, then the logarithms of its width and height over `NODE_SIZE`."""
SCALE = 12
"""The logarithm of `reading_size` over `NODE_SIZE`, which is 0 at the scale that the encoder knows best."""
SHAPE = slice(13, 13 + len(SOLID_SHAPES))
"""A logit for each of `SOLID_SHAPES`."""
STYLE = slice(SHAPE.stop, SHAPE.stop + len(STYLES))
"""A logit for each of `STYLES`."""
SIZE_FACTOR = STYLE.stop
"""The logarithm of the node's `size_factor`."""
COARSE_COUNT = SIZE_FACTOR + 1
