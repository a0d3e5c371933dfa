"""The 18 functions and two controls. x is up, y runs from front to back, and z from left to right."""

import math

from unrender.program.grammar import Constraint, Control, Function, Grammar
from unrender.program.parameters import Integer

SIZE = 32
CENTRE = SIZE // 2
"""The index of coordinate 0."""
_FARTHEST = 2 * SIZE

CUBOIDS = ("leg", "bar", "board", "locker", "beam", "back_support")
RECTANGLES = ("rect_top", "layer")
SQUARES = ("square_top", "square_support", "square_base")
ROUNDS = ("round_top", "round_support", "round_base")

TRANSLATION = Control("translation", (("x", "x2"), ("y", "y2"), ("z", "z2")), 2, SIZE)
ROTATION = Control("rotation", (("turn",), ("quarter",)), 2, SIZE)


def line_end(x: int, y: int, z: int, x2: int, y2: int, z2: int, r: int, turn: int) -> tuple[int, int, int]:
    """The second point, turned from +y toward +z and rounded."""
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    dy, dz = y2 - y, z2 - z
    # Rounding twice keeps a true half, as at 60 degrees, from hanging on the last bit of a sine.
    return x2, round(round(y + dy * cos - dz * sin, 9)), round(round(z + dy * sin + dz * cos, 9))


def _exported_line(*values: int) -> dict[str, int]:
    return dict(zip(("x", "y", "z", "x2", "y2", "z2", "r"), (*values[:3], *line_end(*values), values[6]), strict=True))


def _places(*names: str) -> list[Integer]:
    return [Integer(name, -_FARTHEST, _FARTHEST) for name in names]


def _part(name: str, *lengths: str, last: tuple[Integer, ...] = ()) -> Function:
    return Function(name, [*_places("x", "y", "z"), *(Integer(each, 1, 2 * _FARTHEST) for each in lengths), *last])


_LINE = Function(
    "line",
    [*_places("x", "y", "z", "x2", "y2", "z2"), Integer("r", 0, SIZE), Integer("turn", -720, 720)],
    [
        Constraint("two different points", lambda *values: values[:3] != values[3:6]),
        Constraint(
            f"a turned end within {_FARTHEST} of the centre",
            lambda *values: max(map(abs, line_end(*values))) <= _FARTHEST,
        ),
    ],
    defaults={"turn": 0},
    exported=_exported_line,
)

GRAMMAR = Grammar(
    [
        *(_part(name, "dx", "dy", "dz") for name in CUBOIDS),
        *(_part(name, "dx", "ry", "rz") for name in RECTANGLES),
        *(_part(name, "dx", "r") for name in (*SQUARES, *ROUNDS)),
        _part("sideboard", "dx", "ry", "dz"),
        _part("spoke", "dx", "r", last=(Integer("quarter", 0, 3),)),
        _part("back", "dx", "dy", "dz", last=(*_places("tilt"),)),
        _LINE,
    ],
    [TRANSLATION, ROTATION],
)
