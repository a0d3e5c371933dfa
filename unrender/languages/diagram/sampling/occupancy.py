"""Records which parts of a draft's page are taken, so that a new edge or text can keep clear of them."""

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.executor import polygon, polylines
from unrender.languages.diagram.figure import Box

_CELLS = 900
"""Along each side of the maps."""
_CELL_SIZE = 2
_ORIGIN = 400 + 400j
"""Where the draft's origin lies, from the maps' top left corner. Coordinates may be negative."""
_UNNUMBERED = 255
"""Marks a text or a plate's border."""


class Occupancy:
    """Two coarse maps: one of areas (nodes and texts) and one of strokes (edges and the borders of plates).

    A cell holds 0 if it is free, and otherwise the number of the node or the edge there, counted from 1.
    """

    def __init__(self) -> None:
        self._areas = np.zeros((_CELLS, _CELLS), np.uint8)
        self._strokes = np.zeros((_CELLS, _CELLS), np.uint8)

    def add_node(self, outline: Array, number: int) -> None:
        polygon(self._areas, _in_cells(outline), number)

    def add_plate(self, outline: Array) -> None:
        polylines(self._strokes, [_in_cells(outline)], _UNNUMBERED, 3)

    def add_edge(self, stroke: Array, number: int) -> None:
        polylines(self._strokes, [_in_cells(stroke)], number, 2)

    def add_text_if_free(self, box: Box) -> bool:
        """Takes the box, unless it is off the maps, touches a node or a text, or is more than a tenth strokes."""
        cells = _cells_of(box)
        if not self._areas[cells].size or self._areas[cells].any() or (self._strokes[cells] > 0).mean() > 0.1:
            return False
        self._areas[cells] = _UNNUMBERED
        return True

    def is_free(self, box: Box) -> bool:
        """Whether the box is on the maps, and holds no node, text or stroke."""
        cells = _cells_of(box)
        return bool(self._areas[cells].size and not self._areas[cells].any() and not self._strokes[cells].any())

    def areas_at(self, points: Array) -> Array:
        return self._areas[_indices(points)]

    def strokes_at(self, points: Array) -> Array:
        return self._strokes[_indices(points)]


def _in_cells(points: Array) -> Array:
    return (points + _ORIGIN) / _CELL_SIZE


def _cells_of(box: Box) -> tuple[slice, slice]:
    x1, y1, x2, y2 = (max(round(side), 0) for side in Box.around(_in_cells(np.array(box.corners))))
    return slice(y1, y2), slice(x1, x2)


def _indices(points: Array) -> tuple[Array, ...]:
    """The row and the column of the nearest cell to each point."""
    cells = _in_cells(points)
    return tuple(axis.round().astype(int).clip(0, _CELLS - 1) for axis in (cells.imag, cells.real))
