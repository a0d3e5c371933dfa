"""A call by its bounds, and a statement as one call with the loops around it."""

from typing import NamedTuple, TypeAlias, cast

from unrender.languages.shape.grammar import CUBOIDS, RECTANGLES, ROTATION, ROUNDS, SQUARES, TRANSLATION
from unrender.program.statements import Call, Loop, Statement

Span: TypeAlias = tuple[int, int]
"""Half-open, along one axis."""


class Box(NamedTuple):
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
        return cls(times, tuple(distance * (each == axis) for each in range(3)))


def numbers(call: Call) -> tuple[int, ...]:
    return cast(tuple[int, ...], call.values)


def box_of(call: Call) -> Box:
    """The bounds of any call but a line. Those of a `back` are before its tilt."""
    x, y, z, dx, *rest = numbers(call)
    if call.function in CUBOIDS or call.function == "back":
        across = (y, y + rest[0]), (z, z + rest[1])
    elif call.function == "sideboard":
        across = (y - rest[0], y + rest[0]), (z, z + rest[1])
    elif call.function == "spoke":
        r, quarter = rest
        low_y, high_y, low_z, high_z = ((1, 1, r, 0), (0, r, 1, 1), (1, 1, 0, r), (r, 0, 1, 1))[quarter]
        across = (y - low_y, y + high_y), (z - low_z, z + high_z)
    else:
        across = (y - rest[0], y + rest[0]), (z - rest[-1], z + rest[-1])
    return Box((x, x + dx), *across)


def can_fill(function: str, box: Box) -> bool:
    """A function that is written by its centre needs even sides there."""
    _, dy, dz = box.sizes
    if function in (*SQUARES, *ROUNDS, "spoke"):
        return dy == dz and dy % 2 == 0
    if function in RECTANGLES:
        return dy % 2 == dz % 2 == 0
    return function != "sideboard" or dy % 2 == 0


def call_in(function: str, box: Box, tilt: int = 0) -> Call:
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
    """Inside those of the loops that repeat at all, the first outermost."""
    for times, step in reversed(repeats):
        if times > 1:
            statement = Loop(TRANSLATION.name, times, step, (statement,))
    return statement


def turned(call: Call, times: int = 4) -> Loop:
    """Lines at equal angles, or four spokes."""
    return Loop(ROTATION.name, times, (360 // times, 0) if call.function == "line" else (0, 1), (call,))


def unwrapped(statement: Statement) -> tuple[Call, list[Loop]]:
    """The first call, and the loops around it from the outside in."""
    loops = []
    while isinstance(statement, Loop):
        loops.append(statement)
        statement = statement.body[0]
    return statement, loops


def kind_of(statement: Statement) -> tuple[str, str | None]:
    """Its function and its control."""
    call, loops = unwrapped(statement)
    return call.function, loops[0].control if loops else None


def moved(statement: Statement, offset: tuple[int, ...]) -> Statement:
    if isinstance(statement, Loop):
        return statement._replace(body=tuple(moved(each, offset) for each in statement.body))
    shift = offset * 2 if statement.function == "line" else offset
    values = numbers(statement)
    return Call(statement.function, (*(a + b for a, b in zip(values, shift, strict=False)), *values[len(shift) :]))
