"""Paints calls onto a grid."""

from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.languages.grid.grammar import GRAMMAR, PaintBox
from unrender.program.statements import Call, Program


def paint(calls: Sequence[Call], start: Array | None = None) -> Array:
    """Paints on a copy of `start`, or else on the smallest blank grid that holds the calls.

    Paint that falls past the edge is lost.
    """
    boxes = list(map(PaintBox.of, calls))
    if start is None:
        rows, columns = max((box.bottom for box in boxes), default=0), max((box.right for box in boxes), default=0)
        start = np.zeros((rows + 1, columns + 1), np.uint8)
    grid = start.copy()
    for top, left, bottom, right, hollow, color in boxes:
        if hollow:
            grid[top : bottom + 1 : max(1, bottom - top), left : right + 1] = color
            grid[top : bottom + 1, left : right + 1 : max(1, right - left)] = color
        else:
            grid[top : bottom + 1, left : right + 1] = color
    return grid


def start_of(problem: Problem) -> Array:
    """The grid that a program starts from, which is blank if the problem has none."""
    return np.zeros_like(problem.target) if problem.start is None else problem.start


def result_of(program: Program, problem: Problem | None) -> Array:
    """The grid after the program, painted on the problem's start if there is a problem."""
    return paint(GRAMMAR.unroll(program), None if problem is None else start_of(problem))
