"""The functions of `grid`. Each paints a box, or its rim, in one colour."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple, cast

from unrender.program.grammar import Constraint, Function, Grammar
from unrender.program.parameters import Integer
from unrender.program.statements import Call

MAX_SIDE = 30
COLORS = 10


def grammar(side: int = MAX_SIDE) -> Grammar:
    def function(name: str, places: str, *constraints: Constraint) -> Function:
        fields = [Integer(place, 0, side - 1) for place in places.split()]
        return Function(name, (*fields, Integer("color", 0, COLORS - 1)), constraints)

    box = Constraint("top <= bottom and left <= right", lambda t, l, b, r, _: t <= b and l <= r)  # noqa: E741
    return Grammar(
        [
            function("dot", "row column"),
            function("vline", "top bottom column", Constraint("top <= bottom", lambda a, b, *_: a <= b)),
            function("hline", "left right row", Constraint("left <= right", lambda a, b, *_: a <= b)),
            function("block", "top left bottom right", box),
            function("border", "top left bottom right", box),
        ]
    )


GRAMMAR = grammar()


class Box(NamedTuple):
    """A call of any function, in one form. Both ends are included."""

    top: int
    left: int
    bottom: int
    right: int
    hollow: bool
    color: int

    @classmethod
    def of(cls, call: Call) -> "Box":
        *places, color = cast(tuple[int, ...], call.values)
        match call.function, places:
            case "dot", [row, column]:
                return cls(row, column, row, column, False, color)
            case "vline", [top, bottom, column]:
                return cls(top, column, bottom, column, False, color)
            case "hline", [left, right, row]:
                return cls(row, left, row, right, False, color)
        top, left, bottom, right = places
        return cls(top, left, bottom, right, call.function == "border", color)

    def call(self) -> Call:
        """With the simplest function that paints it."""
        top, left, bottom, right, hollow, color = self
        if top == bottom:
            return Call("dot", (top, left, color)) if left == right else Call("hline", (left, right, top, color))
        if left == right:
            return Call("vline", (top, bottom, left, color))
        has_hole = hollow and bottom - top > 1 and right - left > 1
        return Call("border" if has_hole else "block", (top, left, bottom, right, color))


def every_call(rows: int, columns: int, colors: Iterable[int]) -> list[Call]:
    """Those that differ in what they paint."""
    spans = [itertools.combinations_with_replacement(range(side), 2) for side in (rows, columns)]
    boxes = itertools.product(spans[0], spans[1], (False, True), colors)
    calls = (Box(top, left, bottom, right, hollow, c).call() for (top, bottom), (left, right), hollow, c in boxes)
    return list(dict.fromkeys(calls))
