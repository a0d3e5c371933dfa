"""Checks a pair of grids that is given as Python values, whether from a user's code or from parsed JSON."""

import reprlib

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.languages.grid.grammar import COLORS, MAX_SIDE

_COLORS = frozenset(range(COLORS))


def problem_of(value: object) -> Problem:
    """Takes {"input": GRID, "output": GRID}, or a tuple of the two. A grid is a list of rows, or an array."""
    match value:
        case {"input": before, "output": after} | tuple([before, after]):
            start, target = _grid(before, "input"), _grid(after, "output")
        case {"programs": _} | {"calls": _}:
            raise UnrenderError("this is a program, not a pair of grids; `unrender render` draws it")
        case {"input": _}:
            raise UnrenderError('the pair has no "output"; grid describes a pair, and cannot infer the rule of a task')
        case dict() if value and all(map(_is_list_of_grids, value.values())):
            raise UnrenderError("these are outputs with no inputs, like ARC's solutions; give the file of tasks")
        case _:
            raise UnrenderError('expected a pair, {"input": GRID, "output": GRID}, an ARC task, or several of those')
    if start.shape != target.shape:
        sizes = (f"{len(grid)} x {grid.shape[1]}" for grid in (start, target))
        raise UnrenderError("the input is {} and the output is {}; paint calls cannot change the size".format(*sizes))
    return Problem(target, start)


def _is_list_of_grids(value: object) -> bool:
    match value:
        case [[[int(), *_], *_], *_]:
            return True
    return False


def _grid(value: object, role: str) -> Array:
    """Returns uint8 [row, column]. `role` names the grid in an error."""
    rows = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(rows, list | tuple) or not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        raise UnrenderError(f"the {role} must be a list of rows, each a list of colours")
    if not any(map(len, rows)):
        raise UnrenderError(f"the {role} is empty")
    if max(len(rows), len(rows[0])) > MAX_SIDE:
        raise UnrenderError(f"the {role} is {len(rows)} x {len(rows[0])}, past the limit of {MAX_SIDE} x {MAX_SIDE}")
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise UnrenderError(
                f"the {role} is ragged: row {number} has {len(row)} cells, and row 0 has {len(rows[0])}"
            )
        if set(map(type, row)) == {int} and _COLORS.issuperset(row):  # the usual row, checked at once
            continue
        for column, color in enumerate(row):
            if isinstance(color, bool) or not isinstance(color, int | float | np.number) or color not in range(COLORS):
                where = f"row {number}, column {column} of the {role}"
                raise UnrenderError(f"unknown colour {reprlib.repr(color)} at {where}; colours are 0 to {COLORS - 1}")
    return np.array(rows, np.uint8)
