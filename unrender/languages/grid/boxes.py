"""Scores every box of a grid at once, to find the best call or the calls that are worth considering.

A box is a span of rows and a span of columns, so a table of boxes is an array [row span, column span]. A block is a
filled box, and a border is a hollow one.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.grid.grammar import PaintBox

_MAX_BLOCKS, _MAX_BORDERS = 48, 36
"""The most that `useful_boxes` gives for one colour. A 5 x 5 grid has 36 borders."""


class _Spans(NamedTuple):
    """Every range along one side of a grid, as its first and last index [span]. Both ends are included."""

    first: Array
    last: Array
    bounds: tuple[tuple[Array, Array], ...]
    """For an inset of 0 and of 1, where each span starts and stops in a running sum."""

    def sums(self, values: Array, inset: int = 0) -> Array:
        """Sums `values` [index, other] over each span, less `inset` cells at both ends. Returns [span, other].

        A matrix product would be shorter, but NumPy gives it to threads that stall on a busy machine.
        """
        running = np.zeros((len(values) + 1, values.shape[1]), np.float32)
        values.cumsum(axis=0, out=running[1:])
        start, stop = self.bounds[inset]
        return running.take(stop, axis=0) - running.take(start, axis=0)


class _BoxSums(NamedTuple):
    """The sums of some value over the cells of each box, as two tables."""

    blocks: Array
    borders: Array


@cache
def _spans(side: int) -> _Spans:
    first, last = np.triu_indices(side)
    bounds = tuple((first + inset, np.maximum(first + inset, last + 1 - inset)) for inset in (0, 1))
    return _Spans(first, last, bounds)


def _box_sums(values: Array) -> _BoxSums:
    rows, columns = map(_spans, values.shape)
    blocks, holes = (rows.sums(columns.sums(values.T, inset).T, inset) for inset in (0, 1))
    return _BoxSums(blocks, blocks - holes)


def _cell_gains(canvas: Array, target: Array, color: int, spoil_cost: float) -> Array:
    """What painting each cell [row, column] gains: 1 if that fixes it, and minus `spoil_cost` if it spoils it."""
    return np.where(target == color, canvas != target, -spoil_cost * (canvas == target))


def best_box(canvas: Array, target: Array) -> PaintBox:
    """The call that leaves the fewest cells wrong. At least one cell must be wrong."""
    rows, columns = map(_spans, target.shape)
    gains = {}
    for color in np.unique(target[canvas != target]).tolist():
        sums = _box_sums(_cell_gains(canvas, target, color, spoil_cost=1))
        for hollow, table in ((False, sums.blocks), (True, sums.borders)):
            row_span, column_span = divmod(int(table.argmax()), table.shape[1])
            top, bottom = int(rows.first[row_span]), int(rows.last[row_span])
            left, right = int(columns.first[column_span]), int(columns.last[column_span])
            gains[PaintBox(top, left, bottom, right, hollow, color)] = table[row_span, column_span]
    return max(gains, key=gains.__getitem__)


def useful_boxes(canvas: Array, target: Array, color: int) -> Array:
    """The calls of one colour that are worth considering, as integers [box, 5]: a `PaintBox` without its colour.

    A shortest program needs no others. Each side of a block fixes a cell, or the block might as well be smaller. No
    strip beside it is all its colour and fixes a cell, or it might as well be larger. A border fixes more than any
    one of its sides. Where that leaves too many, those stay that fix the most and spoil the least.
    """
    rows, columns = map(_spans, target.shape)
    spoiled = target != color
    fixed = (canvas != target) & ~spoiled
    fixed_by_a_row, rows_are_tight = _top_and_bottom(fixed, spoiled, rows, columns)
    fixed_by_a_column, columns_are_tight = _top_and_bottom(fixed.T, spoiled.T, columns, rows)
    blocks = rows_are_tight & columns_are_tight.T
    borders = _box_sums(fixed).borders > np.maximum(fixed_by_a_row, fixed_by_a_column.T)
    borders &= np.outer(rows.last - rows.first > 1, columns.last - columns.first > 1)
    found, sums = [], None
    for hollow, is_useful, limit in ((False, blocks, _MAX_BLOCKS), (True, borders, _MAX_BORDERS)):
        if len(indices := np.flatnonzero(is_useful)) > limit:
            sums = sums or _box_sums(_cell_gains(canvas, target, color, spoil_cost=0.4) - 0.002 * spoiled)
            gains = (sums.borders if hollow else sums.blocks).ravel()[indices]
            indices = np.sort(indices[np.argpartition(-gains, limit)[:limit]])
        row_spans, column_spans = np.divmod(indices, len(columns.first))
        top, bottom = rows.first[row_spans], rows.last[row_spans]
        found.append([top, columns.first[column_spans], bottom, columns.last[column_spans], np.full_like(top, hollow)])
    return np.concatenate(found, axis=1).T


def _top_and_bottom(fixed: Array, spoiled: Array, rows: _Spans, columns: _Spans) -> tuple[Array, Array]:
    """Two tables about the top and bottom rows of each box, given the cells that painting would fix and spoil.

    The first has the most cells that one of the two rows fixes. The second says whether both are tight: each fixes a
    cell, and the row just outside it could not fix one without also spoiling one.
    """
    fixes = columns.sums(fixed.T).T.copy()  # [row, column span]
    could_grow = np.zeros((len(fixes) + 1, fixes.shape[1]), bool)  # the last row stands for beyond either edge
    could_grow[:-1] = (fixes > 0) & (columns.sums(spoiled.T).T == 0)
    top, bottom = fixes.take(rows.first, axis=0), fixes.take(rows.last, axis=0)
    could_be_larger = could_grow.take(rows.first - 1, axis=0) | could_grow.take(rows.last + 1, axis=0)
    is_tight = (np.minimum(top, bottom) > 0) & ~could_be_larger
    return np.maximum(top, bottom), is_tight
