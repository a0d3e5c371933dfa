"""The 18 functions and two controls. x is up, y runs from front to back, and z from left to right."""

import math

from unrender.program.grammar import Constraint, Control, Function, Grammar
from unrender.program.parameters import Integer

X, Y, Z = range(3)
"""The indices of the axes."""
SIZE = 32
"""The number of cells along each side of the grid."""
CENTRE = SIZE // 2
"""The grid index of coordinate 0."""
ROUND_MARGIN = 1.01
"""A round part fills the cells whose centres are within this many times its radius."""
_MAX_COORDINATE = 2 * SIZE
"""A part may reach out of the grid this far from the centre. It is clipped when it is drawn."""

CUBOIDS = ("leg", "bar", "board", "locker", "beam", "back_support")
RECTANGLES = ("rect_top", "layer")
SQUARES = ("square_top", "square_support", "square_base")
ROUNDS = ("round_top", "round_support", "round_base")

TRANSLATION = Control("translation", (("x", "x2"), ("y", "y2"), ("z", "z2")), 2, SIZE)
ROTATION = Control("rotation", (("turn",), ("quarter",)), 2, SIZE)


def line_end(x: int, y: int, z: int, x2: int, y2: int, z2: int, r: int, turn: int) -> tuple[int, int, int]:
    """A line's second point, turned by `turn` degrees from +y toward +z around the first, and rounded."""
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    dy, dz = y2 - y, z2 - z
    # Rounding twice keeps a true half, as at 60 degrees, from hanging on the last bit of a sine.
    return x2, round(round(y + dy * cos - dz * sin, 9)), round(round(z + dy * sin + dz * cos, 9))


def _exported_line(x: int, y: int, z: int, x2: int, y2: int, z2: int, r: int, turn: int) -> dict[str, int]:
    """In JSON, a line has its turned end and no `turn`."""
    x2, y2, z2 = line_end(x, y, z, x2, y2, z2, r, turn)
    return {"x": x, "y": y, "z": z, "x2": x2, "y2": y2, "z2": z2, "r": r}


def _coordinates(*names: str) -> list[Integer]:
    return [Integer(name, -_MAX_COORDINATE, _MAX_COORDINATE) for name in names]


def _prism(name: str, *lengths: str, last: tuple[Integer, ...] = ()) -> Function:
    """A function whose parameters are a position, then those lengths, then `last`."""
    return Function(
        name, [*_coordinates("x", "y", "z"), *(Integer(length, 1, 2 * _MAX_COORDINATE) for length in lengths), *last]
    )


_LINE = Function(
    "line",
    [*_coordinates("x", "y", "z", "x2", "y2", "z2"), Integer("r", 0, SIZE), Integer("turn", -720, 720)],
    [
        Constraint("two different points", lambda x, y, z, x2, y2, z2, r, turn: (x, y, z) != (x2, y2, z2)),
        Constraint(
            f"a turned end within {_MAX_COORDINATE} of the centre",
            lambda *values: max(map(abs, line_end(*values))) <= _MAX_COORDINATE,
        ),
    ],
    defaults={"turn": 0},
    exported=_exported_line,
)


class _ShapeGrammar(Grammar):
    format_version = 2
    """A file may hold a fitted model beside its calls, which mean what they did in version 1."""


GRAMMAR = _ShapeGrammar(
    [
        *(_prism(name, "dx", "dy", "dz") for name in CUBOIDS),
        *(_prism(name, "dx", "ry", "rz") for name in RECTANGLES),
        *(_prism(name, "dx", "r") for name in (*SQUARES, *ROUNDS)),
        _prism("sideboard", "dx", "ry", "dz"),
        _prism("spoke", "dx", "r", last=(Integer("quarter", 0, 3),)),
        _prism("back", "dx", "dy", "dz", last=(*_coordinates("tilt"),)),
        _LINE,
    ],
    [TRANSLATION, ROTATION],
)
