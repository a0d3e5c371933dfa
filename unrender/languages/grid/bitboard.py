"""Paints fast, with bitboards: a set of cells is one integer, in which cell (row, column) is bit 32 * row + column.

Which colour a wrong cell has never matters, so a canvas is just its set of wrong cells.
"""

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.languages.grid.executor import start_of
from unrender.languages.grid.grammar import COLORS, MAX_SIDE, PaintBox
from unrender.program.statements import Call

CellSet: TypeAlias = int

_BITS_PER_ROW = 32
_INDICES = range(MAX_SIDE)
_FIRST_COLUMN = sum(1 << _BITS_PER_ROW * row for row in _INDICES)
_ROWS = [
    [max(0, (1 << _BITS_PER_ROW * (last + 1)) - (1 << _BITS_PER_ROW * first)) for last in _INDICES]
    for first in _INDICES
]
"""[first][last]: the cells of those rows and of all between them."""
_COLUMNS = [[max(0, (2 << last) - (1 << first)) * _FIRST_COLUMN for last in _INDICES] for first in _INDICES]
"""[first][last]: the cells of those columns and of all between them."""
_TOP, _LEFT, _BOTTOM, _RIGHT = range(4)


class PaintStep(NamedTuple):
    """One call, with the cells that it paints, and those of them that it gives a wrong colour."""

    box: PaintBox
    painted: CellSet
    spoiled: CellSet


Plan: TypeAlias = list[PaintStep]
"""A program as steps. It is exact if it leaves no cell wrong."""


class Bitboard:
    """A problem as sets of cells."""

    def __init__(self, problem: Problem) -> None:
        self.rows, self.columns = problem.target.shape
        self.wrong_at_start = _cell_set(start_of(problem) != problem.target)
        self._target = problem.target.tolist()
        self._spoiled_by_color = [_cell_set(problem.target != color) for color in range(COLORS)]

    def step_of(self, box: PaintBox) -> PaintStep:
        top, left, bottom, right, hollow, color = box
        painted = _ROWS[top][bottom] & _COLUMNS[left][right]
        if hollow and bottom - top > 1 and right - left > 1:
            painted ^= _ROWS[top + 1][bottom - 1] & _COLUMNS[left + 1][right - 1]
        return PaintStep(box, painted, painted & self._spoiled_by_color[color])

    def plan_of(self, calls: Iterable[Call]) -> Plan:
        return [self.step_of(PaintBox.of(call)) for call in calls]

    def count_colors(self, cells: CellSet) -> int:
        """How many colours the target has in those cells."""
        return sum(cells & spoiled != cells for spoiled in self._spoiled_by_color)

    def repaired(self, wrong: CellSet, plan: Sequence[PaintStep], random: Random) -> Plan:
        """The plan with steps added until it is exact, starting from a canvas on which those cells are `wrong`.

        Each new step fixes the first or the last wrong cell. Some are put earlier in the plan, where they can be
        larger, since later steps paint over what they spoil.
        """
        plan, wrong = list(plan), wrong_after(wrong, plan)
        while wrong:
            cell = (wrong if random.random() < 0.5 else wrong & -wrong).bit_length() - 1
            index, painted_later = len(plan), 0
            earliest = random.randrange(index + 1) if random.random() < 0.3 else 0
            while index > earliest and not plan[index - 1].painted >> cell & 1:
                index -= 1
                painted_later |= plan[index].painted
            step = self._maximal_block(*divmod(cell, _BITS_PER_ROW), painted_later, random)
            plan.insert(index, step)
            wrong &= ~step.painted | painted_later
        return plan

    def _maximal_block(self, row: int, column: int, painted_later: CellSet, random: Random) -> PaintStep:
        """A block around the cell, grown at random until it cannot grow without spoiling a cell for good."""
        color = self._target[row][column]
        barred = self._spoiled_by_color[color] & ~painted_later
        top, left, bottom, right = row, column, row, column
        free_sides, one_side_at_a_time = [_TOP, _LEFT, _BOTTOM, _RIGHT], random.random() < 0.6
        while free_sides:
            takes_first = one_side_at_a_time and len(free_sides) % 2
            side = free_sides[0] if takes_first else free_sides[int(random.random() * len(free_sides))]
            in_rows, in_columns = barred & _ROWS[top][bottom], barred & _COLUMNS[left][right]
            while True:
                if side == _TOP and top and not in_columns & _ROWS[top - 1][top - 1]:
                    top -= 1
                elif side == _LEFT and left and not in_rows & _COLUMNS[left - 1][left - 1]:
                    left -= 1
                elif side == _BOTTOM and bottom + 1 < self.rows and not in_columns & _ROWS[bottom + 1][bottom + 1]:
                    bottom += 1
                elif side == _RIGHT and right + 1 < self.columns and not in_rows & _COLUMNS[right + 1][right + 1]:
                    right += 1
                else:
                    free_sides.remove(side)
                    break
                if not one_side_at_a_time:
                    break
        return self.step_of(PaintBox(top, left, bottom, right, False, color))

    def tightened(self, plan: Sequence[PaintStep]) -> Plan:
        """Prunes an exact plan, and shrinks each step to the box around the cells that only it fixes."""
        plan, painted_later = pruned(self.wrong_at_start, plan), 0
        wrong_before = _wrong_before_each_step(self.wrong_at_start, plan)
        for index in reversed(range(len(plan))):
            box, painted, _ = plan[index]
            # The later steps have shrunk, which can only add to the cells that this one must fix.
            needed = wrong_before[index] & painted & ~painted_later
            rows = [row for row in _INDICES if needed & _ROWS[row][row]]
            columns = [column for column in _INDICES if needed & _COLUMNS[column][column]]
            smaller = self.step_of(PaintBox(rows[0], columns[0], rows[-1], columns[-1], False, box.color))
            if not smaller.painted & ~painted:
                plan[index] = smaller
            painted_later |= plan[index].painted
        return plan


def wrong_after(wrong: CellSet, plan: Iterable[PaintStep]) -> CellSet:
    """The cells that are wrong after the plan, if those are `wrong` before it."""
    for _, painted, spoiled in plan:
        wrong = wrong & ~painted | spoiled
    return wrong


def pruned(wrong: CellSet, plan: Sequence[PaintStep]) -> Plan:
    """An exact plan without the steps that it does not need."""
    while True:
        kept, painted_later = [], 0
        for step, wrong_before in zip(reversed(plan), reversed(_wrong_before_each_step(wrong, plan)), strict=True):
            if wrong_before & step.painted & ~painted_later:
                kept.append(step)
                painted_later |= step.painted
        kept.reverse()
        if len(kept) == len(plan):
            return kept
        plan = kept


def calls_of(plan: Iterable[PaintStep]) -> tuple[Call, ...]:
    return tuple(step.box.call() for step in plan)


def _wrong_before_each_step(wrong: CellSet, plan: Sequence[PaintStep]) -> list[CellSet]:
    states = []
    for _, painted, spoiled in plan:
        states.append(wrong)
        wrong = wrong & ~painted | spoiled
    return states


def _cell_set(mask: Array) -> CellSet:
    padded = np.zeros((len(mask), _BITS_PER_ROW), bool)
    padded[:, : mask.shape[1]] = mask
    return int.from_bytes(np.packbits(padded, bitorder="little").tobytes(), "little")
