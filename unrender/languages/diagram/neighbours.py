"""Finds what lies near what, without comparing every pair of a large figure."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import TypeAlias

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box

_Cell: TypeAlias = tuple[int, int]

_GROUP_SIZE = 48


def box_array(boxes: Iterable[Box]) -> Array:
    """[box, (x1, y1, x2, y2)]."""
    return np.array(list(boxes), float).reshape(-1, 4)


def overlaps(boxes: Array, others: Array) -> Array:
    """The areas [box, other] of the intersections, for arrays as `box_array` gives them."""
    widths, heights = (
        np.minimum(boxes[:, axis + 2, None], others[:, axis + 2]) - np.maximum(boxes[:, axis, None], others[:, axis])
        for axis in (0, 1)
    )
    return np.maximum(widths, 0) * np.maximum(heights, 0)


def neighbourhoods(boxes: Array, others: Array, reach: float = 0) -> Iterator[tuple[Array, Array]]:
    """Splits `boxes` into small groups that lie together, as a k-d tree does. Both arrays are as `box_array` gives.

    Yields the indices of each group, and in ascending order those of the `others` that may be near it. They include
    all that come within `reach` of one of its boxes along both axes.
    """
    pending = [(np.arange(len(boxes)), np.arange(len(others)))] if len(boxes) else []
    while pending:
        group, near = pending.pop()
        low, high = boxes[group, :2].min(0) - reach, boxes[group, 2:].max(0) + reach
        near = near[((others[near, :2] <= high) & (others[near, 2:] >= low)).all(1)]
        if len(group) <= _GROUP_SIZE:
            yield group, near
        else:
            corners = boxes[group, :2]
            order = corners[:, np.ptp(corners, axis=0).argmax()].argsort()
            pending += [(half, near) for half in np.array_split(group[order], 2)]


def nearest_distances(points: Array) -> Array:
    """The distance from each complex point to the nearest other one, or 0 for a lone point."""

    def nearest(group: Array, among: Array) -> Array:
        return np.sort(abs(points[group, None] - points[among]))[:, min(1, len(among) - 1)]

    if len(points) <= _GROUP_SIZE:
        return nearest(np.arange(len(points)), np.arange(len(points)))
    boxes, distances = np.column_stack([points.real, points.imag] * 2), np.zeros(len(points))
    for group, _ in neighbourhoods(boxes, boxes[:0]):  # the nearest in a point's own group bounds the search
        distances[group] = nearest(group, group)
    for group, near in neighbourhoods(boxes + np.outer(1.001 * distances, (-1, -1, 1, 1)), boxes):
        distances[group] = nearest(group, near)
    return distances


class BoxGrid:
    """A spatial hash of boxes, to which more can be added between lookups."""

    def __init__(self, boxes: Iterable[Box], cell_side: float) -> None:
        self._cell_side = cell_side
        self._indices: dict[_Cell, list[int]] = defaultdict(list)
        self._boxes, self._count = np.zeros((1, 4)), 0
        for box in boxes:
            self.add(box)

    def add(self, box: Box) -> None:
        if self._count == len(self._boxes):
            self._boxes = np.tile(self._boxes, (2, 1))
        self._boxes[self._count] = box
        for cell in _cells([box], self._cell_side):
            self._indices[cell].append(self._count)
        self._count += 1

    def near(self, *boxes: Box, without: Iterable[int] = ()) -> Array:
        """The boxes [box, 4] that share a cell with one of these, and so all that touch one, in the order added.

        Those whose places in that order are in `without` are left out.
        """
        indices = set[int]().union(*(self._indices.get(cell, ()) for cell in _cells(boxes, self._cell_side)))
        indices.difference_update(without)
        return self._boxes[np.sort(np.fromiter(indices, int, len(indices)))]


class PointGrid:
    """A spatial hash of complex points."""

    def __init__(self, points: Array, cell_side: float) -> None:
        self._cell_side = cell_side
        cells = np.floor(points.real / cell_side) + 1j * np.floor(points.imag / cell_side)
        order = cells.argsort()
        filled, starts = np.unique(cells[order], return_index=True)
        self._points = {
            (int(cell.real), int(cell.imag)): inside
            for cell, inside in zip(filled.tolist(), np.split(points[order], starts)[1:], strict=True)
        }

    def near(self, *boxes: Box) -> Array:
        """The points that share a cell with one of the boxes, and so all that lie in one."""
        cells = _cells(boxes, self._cell_side)
        return np.concatenate([np.zeros(0, complex), *(self._points[cell] for cell in cells if cell in self._points)])


def _cells(boxes: Iterable[Box], side: float) -> set[_Cell]:
    cells: set[_Cell] = set()
    for x1, y1, x2, y2 in boxes:
        columns, rows = (
            range(math.floor(x1 / side), math.floor(x2 / side) + 1),
            range(math.floor(y1 / side), math.floor(y2 / side) + 1),
        )
        cells.update(product(columns, rows))
    return cells
