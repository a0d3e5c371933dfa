"""A pair of grids as sets of cells, each set the bits of one integer. Cell (row, column) is bit 32 * row + column.

Which colour a wrong cell has never matters, so a canvas is just its set of wrong cells.
"""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.languages.grid.executor import start_of
from unrender.languages.grid.grammar import COLORS, MAX_SIDE, Box
from unrender.program.statements import Call

_STRIDE = 32
_SIDES = range(MAX_SIDE)
_FIRST_COLUMN = sum(1 << _STRIDE * row for row in _SIDES)
_ROWS = [[max(0, (1 << _STRIDE * (b + 1)) - (1 << _STRIDE * a)) for b in _SIDES] for a in _SIDES]
_COLUMNS = [[max(0, (2 << b) - (1 << a)) * _FIRST_COLUMN for b in _SIDES] for a in _SIDES]


class Stroke(NamedTuple):
    """A box with the cells that it covers, and those of them that it leaves wrong."""

    box: Box
    cells: int
    spoiled: int


class Board:
    """A plan is a list of strokes. It is exact if it leaves no cell wrong."""

    def __init__(self, problem: Problem) -> None:
        self.rows, self.columns = problem.target.shape
        self.wrong = _bits(start_of(problem) != problem.target)
        self._target = problem.target.tolist()
        self._others = [_bits(problem.target != color) for color in range(COLORS)]

    def stroke(self, box: Box) -> Stroke:
        top, left, bottom, right, hollow, color = box
        cells = _ROWS[top][bottom] & _COLUMNS[left][right]
        if hollow and bottom - top > 1 and right - left > 1:
            cells ^= _ROWS[top + 1][bottom - 1] & _COLUMNS[left + 1][right - 1]
        return Stroke(box, cells, cells & self._others[color])

    def plan(self, calls: Iterable[Call]) -> list[Stroke]:
        return [self.stroke(Box.of(call)) for call in calls]

    def colors_in(self, cells: int) -> int:
        """How many colours the target has there."""
        return sum(cells & others != cells for others in self._others)

    def repaired(self, wrong: int, plan: Sequence[Stroke], rng: random.Random) -> list[Stroke]:
        """The plan with strokes added until it is exact. Each is as large as the strokes after it allow."""
        plan, wrong = list(plan), after(wrong, plan)
        while wrong:
            bit = (wrong if rng.random() < 0.5 else wrong & -wrong).bit_length() - 1
            place, hidden = len(plan), 0
            earliest = rng.randrange(place + 1) if rng.random() < 0.3 else 0
            while place > earliest and not plan[place - 1].cells >> bit & 1:
                place -= 1
                hidden |= plan[place].cells
            stroke = self._grown(*divmod(bit, _STRIDE), hidden, rng)
            plan.insert(place, stroke)
            wrong &= ~stroke.cells | hidden
        return plan

    def _grown(self, row: int, column: int, hidden: int, rng: random.Random) -> Stroke:
        """A block around the cell that spoils only `hidden` cells, and can grow no further."""
        color = self._target[row][column]
        barred = self._others[color] & ~hidden
        top, left, bottom, right = row, column, row, column
        sides, at_once = [0, 1, 2, 3], rng.random() < 0.6
        while sides:
            side = sides[0] if at_once and len(sides) % 2 else sides[int(rng.random() * len(sides))]
            in_rows, in_columns = barred & _ROWS[top][bottom], barred & _COLUMNS[left][right]
            while True:
                if side == 0 and top and not in_columns & _ROWS[top - 1][top - 1]:
                    top -= 1
                elif side == 1 and left and not in_rows & _COLUMNS[left - 1][left - 1]:
                    left -= 1
                elif side == 2 and bottom + 1 < self.rows and not in_columns & _ROWS[bottom + 1][bottom + 1]:
                    bottom += 1
                elif side == 3 and right + 1 < self.columns and not in_rows & _COLUMNS[right + 1][right + 1]:
                    right += 1
                else:
                    sides.remove(side)
                    break
                if not at_once:
                    break
        return self.stroke(Box(top, left, bottom, right, False, color))

    def tightened(self, plan: Sequence[Stroke]) -> list[Stroke]:
        """An exact plan, pruned, and with each stroke shrunk to the cells that it is there for."""
        plan, hidden = pruned(self.wrong, plan), 0
        before = _wrong_before(self.wrong, plan)
        for index in reversed(range(len(plan))):
            box, cells, _ = plan[index]
            # The strokes after it have shrunk, which only adds to what it is there for.
            wanted = before[index] & cells & ~hidden
            rows = [row for row in _SIDES if wanted & _ROWS[row][row]]
            columns = [column for column in _SIDES if wanted & _COLUMNS[column][column]]
            smaller = self.stroke(Box(rows[0], columns[0], rows[-1], columns[-1], False, box.color))
            if not smaller.cells & ~cells:
                plan[index] = smaller
            hidden |= plan[index].cells
        return plan


def after(wrong: int, plan: Iterable[Stroke]) -> int:
    """The cells that are wrong after the plan."""
    for _, cells, spoiled in plan:
        wrong = wrong & ~cells | spoiled
    return wrong


def pruned(wrong: int, plan: Sequence[Stroke]) -> list[Stroke]:
    """An exact plan, less the strokes that it can do without."""
    while True:
        kept, hidden = [], 0
        for stroke, before in zip(reversed(plan), reversed(_wrong_before(wrong, plan)), strict=True):
            if before & stroke.cells & ~hidden:
                kept.append(stroke)
                hidden |= stroke.cells
        kept.reverse()
        if len(kept) == len(plan):
            return kept
        plan = kept


def calls_of(plan: Iterable[Stroke]) -> tuple[Call, ...]:
    return tuple(stroke.box.call() for stroke in plan)


def _wrong_before(wrong: int, plan: Sequence[Stroke]) -> list[int]:
    states = []
    for _, cells, spoiled in plan:
        states.append(wrong)
        wrong = wrong & ~cells | spoiled
    return states


def _bits(mask: Array) -> int:
    padded = np.zeros((len(mask), _STRIDE), bool)
    padded[:, : mask.shape[1]] = mask
    return int.from_bytes(np.packbits(padded, bitorder="little").tobytes(), "little")
