"""A statement as a NumPy record, which compiled code can change in place.

The tuner holds a program as a structured array [part] of these records. Their positions are indices of the grid, from
0 to `SIZE`, where a program's coordinates are offsets from the grid's centre.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import CENTRE, RECTANGLES, ROTATION, ROUNDS, SQUARES, Y, Z
from unrender.languages.shape.parts import (
    LineSegment,
    Repeat,
    VoxelBox,
    box_of,
    call_in,
    can_fill,
    numbers,
    repeated,
    tilt_of,
    turned,
    unwrapped,
)
from unrender.program.statements import Call, Statement

ABSENT, BLOCK, DISC, CROSS, LINE = range(5)
"""The values of `PartRecord.form`. A cross is four spokes, and an absent part is room for a new one."""
ADDED, FOUND, DISTINCT = range(3)
"""The values of `PartRecord.provenance`: the tuner added the part, or the search found it, or the search found it and
it stands out from the other parts."""
OUTER, INNER = range(2)
"""The indices of `PartRecord.loops`."""


class LoopRecord(Protocol):
    """A translation loop. One that is not in use runs once."""

    times: int
    step: Array
    """int [axis]."""


class PartRecord(Protocol):
    """The fields of `_PART_DTYPE`: one call with the loops around it, but without the name of its function."""

    form: int
    low: Array
    """int [axis]: the lower bounds of the first copy, or a line's first point."""
    high: Array
    """int [axis]: the upper bounds of the first copy, which are exclusive, or a line's second point."""
    tilt: int
    """How far a block leans along y over its height. It is 0 for the other forms."""
    radius: int
    """A line's radius. It is 0 for the other forms."""
    arms: int
    """The number of copies around the upright, in a rotation loop. It is 1 if there is no such loop."""
    loops: Sequence[LoopRecord]
    needs_even: Array
    """int [axis]: 1 if the part can keep its name only while that side has an even length, and otherwise 0."""
    provenance: int


_LOOP_DTYPE = np.dtype((np.record, [("times", np.int64), ("step", np.int64, 3)]), align=True)
_PART_DTYPE = np.dtype(
    (
        np.record,
        [
            ("form", np.int64),
            ("low", np.int64, 3),
            ("high", np.int64, 3),
            ("tilt", np.int64),
            ("radius", np.int64),
            ("arms", np.int64),
            ("loops", _LOOP_DTYPE, 2),
            ("needs_even", np.uint8, 3),  # Numba has no arrays of bool inside records
            ("provenance", np.int64),
        ],
    ),
    align=True,
)


def absent_parts(count: int) -> Array:
    """An array of records in which every field is zero."""
    return np.zeros(count, _PART_DTYPE)


def records_of(statements: Sequence[Statement], capacity: int | None = None) -> Array:
    """One record for each statement, followed by absent ones up to `capacity`.

    A statement must be as the network writes it: one call, whose rotation loop goes all the way round.
    """
    parts = absent_parts(capacity or len(statements))
    for index, statement in enumerate(statements):
        _encode(statement, parts[index])
    return parts


def _encode(statement: Statement, part: PartRecord) -> None:
    call, loops = unwrapped(statement)
    part.provenance = FOUND
    part.arms = part.loops[OUTER].times = part.loops[INNER].times = 1
    for record, loop in zip(part.loops, loops, strict=False):
        if loop.control == ROTATION.name:
            part.arms = loop.repeats
        else:
            record.times, record.step[:] = loop.repeats, loop.step
    if call.function == "line":
        line = LineSegment.of(call)
        part.form, part.radius = LINE, line.radius
        part.low[:], part.high[:] = line.start, line.turned_end
    elif call.function == "spoke" and part.arms > 1:
        x, y, z, dx, r, _ = numbers(call)
        part.form, part.arms = CROSS, 4
        part.low[:], part.high[:] = (x, y - r, z - r), (x + dx, y + r, z + r)
    else:
        part.form, part.tilt = DISC if call.function in ROUNDS else BLOCK, tilt_of(call)
        part.low[:], part.high[:] = zip(*box_of(call), strict=True)
        part.needs_even[Y] = call.function in (*RECTANGLES, *SQUARES, "sideboard")
        part.needs_even[Z] = call.function in (*RECTANGLES, *SQUARES)
    part.low[:] += CENTRE
    part.high[:] += CENTRE


class UnnamedPart(NamedTuple):
    """A record read back into a program's coordinates. It becomes a statement once it is given a function's name.

    For a line, each span of `box` runs from the first point to the second.
    """

    form: int
    box: VoxelBox
    tilt: int
    radius: int
    arms: int
    repeats: tuple[Repeat, ...]

    @classmethod
    def of(cls, part: PartRecord) -> "UnnamedPart":
        shift, repeats = np.full(3, -CENTRE), []
        for loop in (loop for loop in part.loops if loop.times > 1):
            is_backward = loop.step.tolist() < [0, 0, 0]  # it is written from its other end
            shift += is_backward * (loop.times - 1) * loop.step
            repeats.append(Repeat(int(loop.times), tuple((-loop.step if is_backward else loop.step).tolist())))
        box = VoxelBox(*zip((part.low + shift).tolist(), (part.high + shift).tolist(), strict=True))
        repeats.sort(key=lambda repeat: [not step for step in repeat.step])  # along x first, then y, then z
        return cls(int(part.form), box, int(part.tilt), int(part.radius), int(part.arms), tuple(repeats))

    def can_be(self, function: str) -> bool:
        """Whether a call of the function can draw the part."""
        form = LINE if function == "line" else CROSS if function == "spoke" else DISC if function in ROUNDS else BLOCK
        return (
            self.form == form
            and (form == LINE or can_fill(function, self.box))
            and (function == "back" or not self.tilt)
        )

    def statement(self, function: str) -> Statement:
        if self.form == LINE:
            start, end = zip(*self.box, strict=True)
            call = Call(function, (*start, *end, self.radius, 0))
        else:
            call = call_in(function, self.box, self.tilt)
        return repeated(turned(call, self.arms) if self.arms > 1 else call, *self.repeats)
