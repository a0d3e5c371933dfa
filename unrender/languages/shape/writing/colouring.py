"""Divides a program into the parts that a person sees, each with its colour."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, groupby
from typing import NamedTuple

from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.parts import LineSegment, numbers
from unrender.program.statements import Call, Program, Statement

_HEX = "5B8FD0 F2A04B 67B868 E0666A A585D1 5CC4C4 E8CF55 EE9BC0 A9805F B4D070 8FA3B8 C864B0"
COLOURS = tuple(f"#{digits}" for digits in _HEX.split())


class ColouredPart(NamedTuple):
    """A written call with all its copies. `name` is its function."""

    name: str
    colour: str
    calls: list[Call]


def parts_of_program(program: Program) -> list[ColouredPart]:
    """One part for each call as it is written."""
    return _coloured(GRAMMAR.unroll([statement]) for statement in _one_call_statements(program))


def parts_of_calls(calls: Sequence[Call]) -> list[ColouredPart]:
    """The parts of an unrolled program. Neighbouring calls of one function and size are taken for copies."""
    return _coloured(list(copies) for _, copies in groupby(calls, _kind_and_size))


def _coloured(groups: Iterable[list[Call]]) -> list[ColouredPart]:
    return [ColouredPart(calls[0].function, colour, calls) for calls, colour in zip(groups, cycle(COLOURS))]


def _one_call_statements(program: Program) -> Iterator[Statement]:
    """Splits each loop into one loop for every call in its body."""
    for statement in program:
        if isinstance(statement, Call):
            yield statement
        else:
            yield from (statement._replace(body=(inner,)) for inner in _one_call_statements(statement.body))


def _kind_and_size(call: Call) -> tuple[object, ...]:
    if call.function == "line":
        line = LineSegment.of(call)
        return call.function, line.radius, *(b - a for a, b in zip(line.start, line.end, strict=True))
    _x, _y, _z, *sizes = numbers(call)
    return call.function, *(sizes[:-1] if call.function == "spoke" else sizes)  # a spoke's last is its direction
