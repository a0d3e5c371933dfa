"""The functions of `drawing`, and where its lattice lies in a picture."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias, cast

from unrender.program.grammar import Constraint, Control, Function, Grammar
from unrender.program.parameters import Category, Integer, Point
from unrender.program.statements import Call

LATTICE = 16
"""The number of lattice points along each axis."""
MAX_COORDINATE = LATTICE - 1
UNIT = 16
"""Pixels between lattice points. Point (x, y) is pixel (UNIT * x, SIDE - UNIT * y)."""
SIDE = LATTICE * UNIT
"""The width and height of a canvas, in pixels."""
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

LatticePoint: TypeAlias = tuple[int, int]
"""(x, y), with y upward."""
Segment: TypeAlias = tuple[LatticePoint, LatticePoint]


class LatticeLine(NamedTuple):
    """The arguments of a `line` call. Its arrowhead, if it has one, is at `head`."""

    tail: LatticePoint
    head: LatticePoint
    arrow: bool
    solid: bool

    @classmethod
    def of(cls, call: Call) -> "LatticeLine":
        x1, y1, x2, y2, arrow, solid = numbers(call)
        return cls((x1, y1), (x2, y2), bool(arrow), bool(solid))

    @property
    def ends(self) -> Segment:
        return self.tail, self.head


def circle(centre: LatticePoint, radius: int) -> Call:
    return Call("circle", (*centre, radius))


def rectangle(a: LatticePoint, b: LatticePoint) -> Call:
    """The rectangle with opposite corners `a` and `b`."""
    (x1, y1), (x2, y2) = a, b
    return Call("rectangle", (min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)))


def line(tail: LatticePoint, head: LatticePoint, arrow: bool = False, solid: bool = True) -> Call:
    return Call("line", (*tail, *head, arrow, solid))


def numbers(call: Call) -> tuple[int, ...]:
    """The call's values, which in this language are all integers or booleans."""
    return cast(tuple[int, ...], call.values)


def map_points(call: Call, move: Callable[[int, int], LatticePoint]) -> Call:
    """The call with `move` applied to each of its points."""
    if call.function == "circle":
        x, y, radius = numbers(call)
        return circle(move(x, y), radius)
    if call.function == "rectangle":
        x1, y1, x2, y2 = numbers(call)
        return rectangle(move(x1, y1), move(x2, y2))
    tail, head, arrow, solid = LatticeLine.of(call)
    return line(move(*tail), move(*head), arrow, solid)


def segments(call: Call) -> list[Segment]:
    """The straight strokes of a call. A rectangle's follow one another anticlockwise, from its bottom left corner."""
    if call.function == "circle":
        return []
    x1, y1, x2, y2, *_ = numbers(call)
    if call.function == "line":
        return [((x1, y1), (x2, y2))]
    corners = [(x1, y1), (x2, y1), (x2, y2), (x1, y2)]
    return list(zip(corners, corners[1:] + corners[:1], strict=True))
