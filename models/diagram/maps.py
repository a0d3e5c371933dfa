"""The dense maps of a picture. A cell's centre is at (index + 0.5) times its side, and a point is x + y * 1j."""

from collections.abc import Callable
from typing import NamedTuple

from unrender.arrays import Array
from unrender.models.diagram import channels

FINE_CELL, COARSE_CELL, DEEPEST_CELL = 4, 8, 32
"""The side in pixels of a cell of the fine map, of the coarse map, and of the encoder's deepest layer."""
BLANK_PAPER = (0, 128)
"""The values of the encoder's two input planes where nothing is drawn."""


class Maps(NamedTuple):
    """The maps of a picture that was resized by `scale`. `channels.py` says what they hold."""

    fine: Array
    """[row, column, channel], with the `DARKNESS` channel."""
    coarse: Array
    """[row, column, channel]."""
    scale: float
    strokes: Array
    """bool [row, column], in pixels: whether a stroke of the picture itself is within one pixel."""
    classify_ends: Callable[[Array, Array], Array]
    """Runs the end classifier at points [end] with their outward directions, and returns [end, class]."""
    class_outputs: Array | None = None
    """[node, output]: the node classifier's output for each of `peaks.solid_nodes`, if it has been run."""
    clear_nodes: int = 0
    """`peaks.clear_node_count`, once the scale is chosen. Many of them raise the limits on candidates."""

    def at(self, points: Array) -> Array:
        """Returns the fine map's channels [..., channel] under the points."""
        return under_points(self.fine, points)

    def end_confidences(self, points: Array) -> Array:
        """Returns how sure the map is that a connector ends at each point, with or without an arrowhead."""
        return self.at(points)[:, channels.ENDS].sum(1)


def under_points(cells: Array, points: Array, cell: int = FINE_CELL) -> Array:
    """Looks up points in an array [row, column, ...] of cells with that side. A point outside gets the nearest cell."""
    rows = (points.imag / cell).astype(int).clip(0, cells.shape[0] - 1)
    columns = (points.real / cell).astype(int).clip(0, cells.shape[1] - 1)
    return cells[rows, columns]
