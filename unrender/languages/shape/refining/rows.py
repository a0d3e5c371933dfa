"""A statement as a row of numbers, for compiled code. Places are indices of the grid, not coordinates."""

from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import CENTRE, RECTANGLES, ROTATION, ROUNDS, SQUARES, line_end
from unrender.languages.shape.parts import Box, Repeat, box_of, call_in, numbers, repeated, turned, unwrapped
from unrender.program.statements import Call, Statement

LOW, HIGH = 0, 3
"""Three columns each: the bounds of the first copy, or a line's two points."""
BEND = 6
"""A block's tilt, or a line's radius."""
FORM, ARMS = 7, 8
LOOPS = 9
"""Two loops of four columns: the repeats, then the step."""
EVEN = 17
"""Bit 1 if the part's name needs an even depth, and bit 2 for an even width."""
EVEN_DEPTH, BOTH_EVEN = 2, 6
NAMED = 18
"""0 for a part that the tuner made, and 1 or `DISTINCT` for one of the search's program."""
DISTINCT = 2
COLUMNS = 19

ABSENT, BLOCK, DISC, CROSS, LINE = range(5)


class Part(NamedTuple):
    """A row, read. For a line, `box` holds its two points."""

    form: int
    box: Box
    bend: int
    arms: int
    repeats: tuple[Repeat, ...]

    @classmethod
    def of(cls, row: Array) -> "Part":
        values = row.tolist()
        box = Box(*((values[LOW + axis] - CENTRE, values[HIGH + axis] - CENTRE) for axis in range(3)))
        loops = (Repeat(values[at], tuple(values[at + 1 : at + 4])) for at in (LOOPS, LOOPS + 4) if values[at] > 1)
        return cls(values[FORM], box, values[BEND], values[ARMS], tuple(sorted(loops, key=_axes_first)))

    def statement(self, function: str) -> Statement:
        if self.form == LINE:
            start, end = zip(*self.box, strict=True)
            call = Call(function, (*start, *end, self.bend, 0))
        else:
            call = call_in(function, self.box, self.bend)
        return repeated(turned(call, self.arms) if self.arms > 1 else call, *self.repeats)


def _axes_first(repeat: Repeat) -> list[bool]:
    return [not step for step in repeat.step]


def row_of(statement: Statement) -> Array:
    """For a statement as the network writes it: one call, whose rotation loop goes all the way round."""
    call, loops = unwrapped(statement)
    values, row = numbers(call), np.zeros(COLUMNS, np.int64)
    row[[FORM, ARMS, LOOPS, LOOPS + 4, NAMED]] = BLOCK, 1, 1, 1, 1
    for at, loop in zip((LOOPS, LOOPS + 4), loops, strict=False):
        if loop.control == ROTATION.name:
            row[ARMS] = loop.repeats
        else:
            row[at : at + 4] = loop.repeats, *loop.step
    if call.function == "line":
        row[: FORM + 1] = *values[:3], *line_end(*values), values[6], LINE
    elif call.function == "spoke" and row[ARMS] > 1:
        x, y, z, dx, r, _ = values
        row[: ARMS + 1] = x, y - r, z - r, x + dx, y + r, z + r, 0, CROSS, 4
    else:
        row[:BEND] = np.transpose(box_of(call)).ravel()
        row[BEND] = values[-1] if call.function == "back" else 0
        row[FORM] = DISC if call.function in ROUNDS else BLOCK
        row[EVEN] = (
            BOTH_EVEN if call.function in (*RECTANGLES, *SQUARES) else EVEN_DEPTH * (call.function == "sideboard")
        )
    row[:BEND] += CENTRE
    return row
