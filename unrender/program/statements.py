"""What a program is made of: calls, and loops that repeat them."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

Value: TypeAlias = bool | int | float | str | None


class Call(NamedTuple):
    """One use of a function, with its arguments in the order of the function's fields."""

    function: str
    values: tuple[Value, ...]


class Loop(NamedTuple):
    """`repeats` copies of `body`, each moved by `step` along the axes of `control`. `body` is the first copy."""

    control: str
    repeats: int
    step: tuple[int, ...]
    body: "Program"


Statement: TypeAlias = Call | Loop
Program: TypeAlias = tuple[Statement, ...]


def written_calls(program: Iterable[Statement]) -> list[Call]:
    """The calls as they stand in the text, so a loop around one call gives one."""
    calls = []
    for statement in program:
        calls += [statement] if isinstance(statement, Call) else written_calls(statement.body)
    return calls
