"""The geometry of calls, and helpers that treat a statement as one part: a single call with the loops around it."""

from typing import NamedTuple, TypeAlias, cast

from unrender.languages.shape.grammar import CUBOIDS, RECTANGLES, ROTATION, ROUNDS, SQUARES, TRANSLATION, line_end
from unrender.program.statements import Call, Loop, Statement

Span: TypeAlias = tuple[int, int]
"""A half-open range of coordinates along one axis: (low, high)."""


class VoxelBox(NamedTuple):
    """Axis-aligned bounds, in a program's coordinates."""

    x: Span
    y: Span
    z: Span

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(high - low for low, high in self)


class Repeat(NamedTuple):
    """A translation loop."""

    times: int
    step: tuple[int, ...]

    @classmethod
    def along(cls, axis: int, times: int, distance: int) -> "Repeat":
        return cls(times, tuple(distance * (other == axis) for other in range(3)))


class LineSegment(NamedTuple):
    """The parameters of a `line`. `end` is as it is written, before the turn."""

    start: tuple[int, int, int]
    end: tuple[int, int, int]
    radius: int
    turn: int

    @classmethod
    def of(cls, call: Call) -> "LineSegment":
        x, y, z, x2, y2, z2, radius, turn = numbers(call)
        return cls((x, y, z), (x2, y2, z2), radius, turn)

    @property
    def turned_end(self) -> tuple[int, int, int]:
        return line_end(*self.start, *self.end, self.radius, self.turn)


class PartKind(NamedTuple):
    """A part's function, and the control of its outermost loop if it has one."""

    function: str
    control: str | None


def numbers(call: Call) -> tuple[int, ...]:
    """The call's values, which in this language are all integers."""
    return cast(tuple[int, ...], call.values)


def tilt_of(call: Call) -> int:
    """How far a `back` leans along y over its height. No other function can tilt."""
    return numbers(call)[-1] if call.function == "back" else 0


def box_of(call: Call) -> VoxelBox:
    """The bounds of any call but a line. Those of a `back` are before its tilt."""
    x, y, z, dx, *rest = numbers(call)
    if call.function in CUBOIDS or call.function == "back":
        dy, dz, *_ = rest
        across = (y, y + dy), (z, z + dz)
    elif call.function == "sideboard":
        ry, dz = rest
        across = (y - ry, y + ry), (z, z + dz)
    elif call.function == "spoke":
        r, quarter = rest
        low_y, high_y, low_z, high_z = ((1, 1, r, 0), (0, r, 1, 1), (1, 1, 0, r), (r, 0, 1, 1))[quarter]
        across = (y - low_y, y + high_y), (z - low_z, z + high_z)
    else:
        ry, rz = rest[0], rest[-1]  # a square or a round part has one radius for both
        across = (y - ry, y + ry), (z - rz, z + rz)
    return VoxelBox((x, x + dx), *across)


def can_fill(function: str, box: VoxelBox) -> bool:
    """Whether a call of the function can have these bounds. A side that is written as a radius must be even."""
    _, dy, dz = box.sizes
    if function in (*SQUARES, *ROUNDS, "spoke"):
        return dy == dz and dy % 2 == 0
    if function in RECTANGLES:
        return dy % 2 == dz % 2 == 0
    return function != "sideboard" or dy % 2 == 0


def call_in(function: str, box: VoxelBox, tilt: int = 0) -> Call:
    """The call with these bounds, which it must be able to fill. For a spoke, they are those of all four."""
    (x, _), (y, _), (z, _) = box
    dx, dy, dz = box.sizes
    ry, rz = dy // 2, dz // 2
    if function in CUBOIDS:
        return Call(function, (x, y, z, dx, dy, dz))
    if function == "back":
        return Call(function, (x, y, z, dx, dy, dz, tilt))
    if function == "sideboard":
        return Call(function, (x, y + ry, z, dx, ry, dz))
    last = (rz,) if function in RECTANGLES else (0,) if function == "spoke" else ()
    return Call(function, (x, y + ry, z + rz, dx, ry, *last))


def repeated(statement: Statement, *repeats: Repeat) -> Statement:
    """Wraps the statement in translation loops, the first outermost. A loop that would run only once is left out."""
    for times, step in reversed(repeats):
        if times > 1:
            statement = Loop(TRANSLATION.name, times, step, (statement,))
    return statement


def turned(call: Call, times: int = 4) -> Loop:
    """Wraps the call in a rotation loop that goes all the way round: lines at equal angles, or four spokes."""
    return Loop(ROTATION.name, times, (360 // times, 0) if call.function == "line" else (0, 1), (call,))


def unwrapped(statement: Statement) -> tuple[Call, list[Loop]]:
    """The first call, and the loops around it from the outside in."""
    loops = []
    while isinstance(statement, Loop):
        loops.append(statement)
        statement = statement.body[0]
    return statement, loops


def kind_of(statement: Statement) -> PartKind:
    call, loops = unwrapped(statement)
    return PartKind(call.function, loops[0].control if loops else None)


def moved(statement: Statement, offset: tuple[int, ...]) -> Statement:
    """The statement shifted by (dx, dy, dz). Both ends of a line move."""
    if isinstance(statement, Loop):
        return statement._replace(body=tuple(moved(inner, offset) for inner in statement.body))
    shift = offset * 2 if statement.function == "line" else offset
    values = numbers(statement)
    return Call(statement.function, (*(a + b for a, b in zip(values, shift, strict=False)), *values[len(shift) :]))
