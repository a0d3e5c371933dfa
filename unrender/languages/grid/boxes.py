"""Looks at every box of a grid at once. Tables are [span of rows, span of columns]."""

from functools import cache
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.languages.grid.executor import paint, start_of
from unrender.languages.grid.grammar import Box
from unrender.program.statements import Call

_MOST_BLOCKS, _MOST_BORDERS = 48, 36
"""For each colour. A 5 x 5 grid has 36 borders."""


class _Spans(NamedTuple):
    """Every range along one side, with both ends included."""

    first: Array
    last: Array

    def sums(self, values: Array, inset: int = 0) -> Array:
        """Over each span of the first axis, less `inset` cells at each end.

        A matrix product would be shorter, but NumPy gives it to threads that stall on a busy machine.
        """
        running = np.zeros((len(values) + 1, values.shape[1]), np.float32)
        np.cumsum(values, axis=0, out=running[1:])
        first = self.first + inset
        return running[np.maximum(first, self.last + 1 - inset)] - running[first]


@cache
def _spans(side: int) -> _Spans:
    return _Spans(*np.triu_indices(side))


def _sums(values: Array) -> tuple[Array, Array]:
    """Of each block and each border."""
    rows, columns = map(_spans, values.shape)
    blocks, holes = (rows.sums(columns.sums(values.T, inset).T, inset) for inset in (0, 1))
    return blocks, blocks - holes


def _gains(canvas: Array, target: Array, color: int, cost: float) -> Array:
    """What painting each cell gains: 1 if that fixes it, and minus `cost` if it spoils it."""
    return np.where(target == color, canvas != target, -cost * (canvas == target))


def greedy_program(problem: Problem) -> tuple[Call, ...]:
    """Always the call that leaves the fewest cells wrong."""
    canvas, target, calls = start_of(problem), problem.target, []
    rows, columns = map(_spans, target.shape)
    while colors := np.unique(target[canvas != target]).tolist():
        options = []
        for color in colors:
            for hollow, gains in enumerate(_sums(_gains(canvas, target, color, 1))):
                row, column = divmod(int(gains.argmax()), gains.shape[1])
                places = rows.first[row], columns.first[column], rows.last[row], columns.last[column]
                options.append((gains[row, column], Box._make([*map(int, places), bool(hollow), color])))
        calls.append(max(options, key=lambda option: option[0])[1].call())
        canvas = paint(calls[-1:], canvas)
    return tuple(calls)


def useful_boxes(canvas: Array, target: Array, color: int) -> Array:
    """The calls of one colour that are worth a thought, as rows of (top, left, bottom, right, hollow).

    A shortest program needs no others. Each side of a block fixes a cell, or the block might as well be smaller. No
    strip beside it is all its colour and fixes a cell, or it might as well be larger. A border fixes more than any
    one of its sides. Where that leaves too many, those stay that fix the most and spoil the least.
    """
    rows, columns = map(_spans, target.shape)
    other = target != color
    wanted = (canvas != target) & ~other
    in_rows, across = _sides(wanted, other, rows, columns)
    in_columns, along = _sides(wanted.T, other.T, columns, rows)
    blocks = across & along.T
    borders = _sums(wanted)[1] > np.maximum(in_rows, in_columns.T)
    borders &= np.outer(rows.last - rows.first > 1, columns.last - columns.first > 1)
    found, gains = [], None
    for hollow, (useful, most) in enumerate([(blocks, _MOST_BLOCKS), (borders, _MOST_BORDERS)]):
        if len(places := np.flatnonzero(useful)) > most:
            gains = gains or _sums(_gains(canvas, target, color, 0.4) - 0.002 * other)
            places = np.sort(places[np.argpartition(-gains[hollow].ravel()[places], most)[:most]])
        row, column = np.divmod(places, len(columns.first))
        found.append([rows.first[row], columns.first[column], rows.last[row], columns.last[column], 0 * row + hollow])
    return np.concatenate(found, axis=1).T


def _sides(wanted: Array, other: Array, rows: _Spans, columns: _Spans) -> tuple[Array, Array]:
    """Of each box's top and bottom: the most cells that one of them fixes, and whether both are well placed."""
    fixes = columns.sums(wanted.T).T.copy()
    free = np.zeros((len(fixes) + 1, fixes.shape[1]), bool)  # the last row stands for beyond either edge
    free[:-1] = (fixes > 0) & (columns.sums(other.T).T == 0)
    top, bottom = fixes[rows.first], fixes[rows.last]
    return np.maximum(top, bottom), (top > 0) & (bottom > 0) & ~free[rows.first - 1] & ~free[rows.last + 1]
