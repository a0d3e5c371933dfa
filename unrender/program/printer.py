"""Programs to text."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from unrender.program.grammar import Grammar
from unrender.program.literals import quoted
from unrender.program.statements import Call, Program, Statement, Value

INDEX_NAMES = "ijklmn"


class Line(NamedTuple):
    """A call or the head of a loop, inside `depth` loops. A call's `arguments` are expressions in their indices."""

    statement: Statement
    depth: int
    arguments: dict[str, str]


def to_text(program: Program, grammar: Grammar) -> str:
    """One statement to a line, in a form that `parse` reads back unchanged."""
    text = []
    for statement, depth, arguments in lines(program, grammar):
        if isinstance(statement, Call):
            written = f"{statement.function}({', '.join(f'{name}={value}' for name, value in arguments.items())})"
        else:
            written = f"for {INDEX_NAMES[depth]} in range({statement.repeats}):"
        text.append("    " * depth + written)
    return "\n".join(text)


def lines(program: Program, grammar: Grammar, loops: tuple[Mapping[str, int], ...] = ()) -> Iterator[Line]:
    for statement in program:
        if isinstance(statement, Call):
            arguments = {
                name: _expression(value, [loop.get(name, 0) for loop in loops], grammar)
                for name, value in grammar.written_arguments(statement).items()
            }
            yield Line(statement, len(loops), arguments)
        else:
            yield Line(statement, len(loops), {})
            offsets = grammar.controls[statement.control].offsets(statement.step)
            yield from lines(statement.body, grammar, (*loops, offsets))


def _expression(first: Value, steps: list[int], grammar: Grammar) -> str:
    text = quoted(first, grammar) if type(first) is str else repr(first)
    for index, step in zip(INDEX_NAMES, steps, strict=False):
        if step:
            text += f" {'+' if step > 0 else '-'} {index if abs(step) == 1 else f'{abs(step)}*{index}'}"
    return text
