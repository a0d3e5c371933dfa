"""The functions of `drawing`, and where its lattice lies in a picture."""

from collections.abc import Callable
from typing import cast

from unrender.program.grammar import Constraint, Control, Function, Grammar
from unrender.program.parameters import Category, Integer, Point
from unrender.program.statements import Call

LATTICE = 16
UNIT = 16
"""Pixels between lattice points. Point (x, y) is pixel (UNIT * x, SIDE - UNIT * y)."""
SIDE = LATTICE * UNIT
MAX_RADIUS = 4

GRAMMAR = Grammar(
    functions=[
        Function("circle", (Point("x", "y", LATTICE), Integer("radius", 1, MAX_RADIUS))),
        Function(
            "rectangle",
            (Point("x1", "y1", LATTICE), Point("x2", "y2", LATTICE, joined_by="box")),
            constraints=(Constraint("x1 < x2 and y1 < y2", lambda x1, y1, x2, y2: x1 < x2 and y1 < y2),),
        ),
        Function(
            "line",
            (
                Point("x1", "y1", LATTICE),
                Point("x2", "y2", LATTICE, joined_by="line"),
                Category("arrow", (False, True)),
                Category("solid", (False, True)),
            ),
            constraints=(Constraint("two different ends", lambda x1, y1, x2, y2, *_: (x1, y1) != (x2, y2)),),
            defaults={"arrow": False, "solid": True},
            respell=lambda x1, y1, x2, y2, arrow, solid: [] if arrow else [(x2, y2, x1, y1, arrow, solid)],
        ),
    ],
    controls=[Control("translate", (("x", "x1", "x2"), ("y", "y1", "y2")), min_repeats=3, max_repeats=LATTICE)],
    max_nesting=3,
)

Spot = tuple[int, int]
Segment = tuple[Spot, Spot]


def circle(centre: Spot, radius: int) -> Call:
    return Call("circle", (*centre, radius))


def rectangle(a: Spot, b: Spot) -> Call:
    """The rectangle with opposite corners `a` and `b`."""
    return Call("rectangle", (min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1])))


def line(tail: Spot, head: Spot, arrow: bool = False, solid: bool = True) -> Call:
    return Call("line", (*tail, *head, arrow, solid))


def numbers(call: Call) -> tuple[int, ...]:
    """The call's values, which in this language are all integers or booleans."""
    return cast(tuple[int, ...], call.values)


def mapped(call: Call, move: Callable[[int, int], Spot]) -> Call:
    """The call with each of its points moved."""
    values = numbers(call)
    if call.function == "circle":
        return circle(move(*values[:2]), values[2])
    if call.function == "rectangle":
        return rectangle(move(*values[:2]), move(*values[2:]))
    return line(move(*values[:2]), move(*values[2:4]), bool(values[4]), bool(values[5]))


def segments(call: Call) -> list[Segment]:
    """The straight strokes of a call; a rectangle's follow one another round it."""
    if call.function == "circle":
        return []
    x1, y1, x2, y2 = numbers(call)[:4]
    if call.function == "line":
        return [((x1, y1), (x2, y2))]
    corners = [(x1, y1), (x2, y1), (x2, y2), (x1, y2)]
    return list(zip(corners, corners[1:] + corners[:1], strict=True))
