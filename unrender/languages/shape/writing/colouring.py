"""Divides a program into the parts that a person sees, each with its colour."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, groupby
from typing import NamedTuple

from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.parts import numbers
from unrender.program.statements import Call, Program, Statement

_HEX = "5B8FD0 F2A04B 67B868 E0666A A585D1 5CC4C4 E8CF55 EE9BC0 A9805F B4D070 8FA3B8 C864B0"
COLOURS = tuple(f"#{each}" for each in _HEX.split())


class Part(NamedTuple):
    name: str
    colour: str
    calls: list[Call]


def parts_of(program: Program) -> list[Part]:
    """One for each call as it is written, with all its copies."""
    return _coloured(GRAMMAR.unroll([each]) for each in _singly(program))


def parts_among(calls: Sequence[Call]) -> list[Part]:
    """For calls whose loops are lost: neighbours of one function and size are taken for copies."""
    return _coloured(list(copies) for _, copies in groupby(calls, _kind_and_size))


def _coloured(groups: Iterable[list[Call]]) -> list[Part]:
    return [Part(calls[0].function, colour, calls) for calls, colour in zip(groups, cycle(COLOURS))]


def _singly(program: Program) -> Iterator[Statement]:
    for statement in program:
        if isinstance(statement, Call):
            yield statement
        else:
            yield from (statement._replace(body=(each,)) for each in _singly(statement.body))


def _kind_and_size(call: Call) -> tuple[object, ...]:
    values = numbers(call)
    if call.function == "line":
        return call.function, values[6], *(b - a for a, b in zip(values[:3], values[3:6], strict=True))
    return call.function, *values[3 : 5 if call.function == "spoke" else None]
