"""The functions of `grid`. Each paints a box, or only its border, in one colour."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple, cast

from unrender.program.grammar import Constraint, Function, Grammar
from unrender.program.parameters import Integer
from unrender.program.statements import Call

MAX_SIDE = 30
COLORS = 10


def grammar(side: int = MAX_SIDE) -> Grammar:
    """The grammar for grids of at most `side` rows and columns."""

    def function(name: str, coordinates: str, *constraints: Constraint) -> Function:
        fields = [Integer(coordinate, 0, side - 1) for coordinate in coordinates.split()]
        return Function(name, (*fields, Integer("color", 0, COLORS - 1)), constraints)

    ordered = Constraint(
        "top <= bottom and left <= right", lambda top, left, bottom, right, _: top <= bottom and left <= right
    )
    return Grammar(
        [
            function("dot", "row column"),
            function("vline", "top bottom column", Constraint("top <= bottom", lambda a, b, *_: a <= b)),
            function("hline", "left right row", Constraint("left <= right", lambda a, b, *_: a <= b)),
            function("block", "top left bottom right", ordered),
            function("border", "top left bottom right", ordered),
        ]
    )


GRAMMAR = grammar()


class PaintBox(NamedTuple):
    """A call of any of the five functions, as the box that it paints. All four sides are part of the box."""

    top: int
    left: int
    bottom: int
    right: int
    hollow: bool
    color: int

    @classmethod
    def of(cls, call: Call) -> "PaintBox":
        *coordinates, color = cast(tuple[int, ...], call.values)
        match call.function, coordinates:
            case "dot", [row, column]:
                return cls(row, column, row, column, False, color)
            case "vline", [top, bottom, column]:
                return cls(top, column, bottom, column, False, color)
            case "hline", [left, right, row]:
                return cls(row, left, row, right, False, color)
        top, left, bottom, right = coordinates
        return cls(top, left, bottom, right, call.function == "border", color)

    def call(self) -> Call:
        """The call of the simplest function that paints this box."""
        top, left, bottom, right, hollow, color = self
        if top == bottom:
            return Call("dot", (top, left, color)) if left == right else Call("hline", (left, right, top, color))
        if left == right:
            return Call("vline", (top, bottom, left, color))
        has_hole = hollow and bottom - top > 1 and right - left > 1
        return Call("border" if has_hole else "block", (top, left, bottom, right, color))


def every_call(rows: int, columns: int, colors: Iterable[int]) -> list[Call]:
    """All the calls on a grid of that size that differ in what they paint."""
    row_spans, column_spans = (itertools.combinations_with_replacement(range(side), 2) for side in (rows, columns))
    boxes = itertools.product(row_spans, column_spans, (False, True), colors)
    calls = (
        PaintBox(top, left, bottom, right, hollow, color).call()
        for (top, bottom), (left, right), hollow, color in boxes
    )
    return list(dict.fromkeys(calls))
