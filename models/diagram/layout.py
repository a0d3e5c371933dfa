"""The dense maps: which channel holds what. A cell's centre is at (index + 0.5) * its side, in pixels."""

from typing import NamedTuple

from unrender.arrays import Array
from unrender.languages.diagram.grammar import SHAPES, STYLES

FINE, COARSE, DEEPEST = 4, 8, 32
"""Pixels along a cell."""

# The fine map.
INK = slice(0, 4)
"""A connector runs here along that axis. The axes turn from +x toward +y by 45 degrees."""
FORWARD = slice(4, 8)
"""If so, its arrow points along the axis, not against it."""
DASHED = 8
TIP, PLAIN_END = 9, 10
"""A connector ends here, with an arrowhead or without."""
CORNERS = slice(11, 15)
"""Of a plate: top left, top right, bottom left, bottom right."""
RIM = 15
FINE_CHANNELS = 16
DARKEST = 16
"""Added to what the encoder gives: the cell's strongest stroke, with 1 for strong ink."""

# The coarse map. A box is the way to its centre in cells, then the logarithms of its width and height in units.
NODE, TEXT, BODY, ROUNDED = range(4)
"""The centre of a node; that of a text; any place in a node; its corners are round."""
NODE_BOX, TEXT_BOX = slice(4, 8), slice(8, 12)
SCALE = 12
"""The logarithm of the picture's `unit_of`, in units."""
SOLID_SHAPES = SHAPES[:-1]
SHAPE = slice(13, 13 + len(SOLID_SHAPES))
STYLE = slice(SHAPE.stop, SHAPE.stop + len(STYLES))
COARSE_CHANNELS = STYLE.stop

# The logits of a close look at a node.
LOOK_SHAPE = slice(0, len(SOLID_SHAPES))
LOOK_STYLE = slice(LOOK_SHAPE.stop, LOOK_SHAPE.stop + len(STYLES))
LOOK_ROUNDED = slice(LOOK_STYLE.stop, LOOK_STYLE.stop + 2)


class Maps(NamedTuple):
    """[row, column, channel], with probabilities in the channels that say yes or no.

    They are of the picture at `scale` times its size.
    """

    fine: Array
    coarse: Array
    scale: float
    looks: Array | None = None
    """[node, logit], if the nodes that stand out have had a close look."""

    def at(self, points: Array) -> Array:
        """The fine map's channels under each point."""
        rows, columns = self.fine.shape[:2]
        return self.fine[
            (points.imag // FINE).astype(int).clip(0, rows - 1), (points.real // FINE).astype(int).clip(0, columns - 1)
        ]
