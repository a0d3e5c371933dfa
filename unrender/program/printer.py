"""Programs to text."""

from collections.abc import Iterator, Mapping

from unrender.program.grammar import Grammar
from unrender.program.statements import Call, Program, Value

_INDEX_NAMES = "ijklmn"


def to_text(program: Program, grammar: Grammar) -> str:
    """One statement to a line, in a form that `parse` reads back unchanged."""
    return "\n".join(_lines(program, grammar, []))


def _lines(program: Program, grammar: Grammar, loops: list[Mapping[str, int]]) -> Iterator[str]:
    indent = "    " * len(loops)
    for statement in program:
        if isinstance(statement, Call):
            arguments = grammar.arguments(statement).items()
            written = (
                f"{name}={_expression(value, [loop.get(name, 0) for loop in loops])}" for name, value in arguments
            )
            yield f"{indent}{statement.function}({', '.join(written)})"
        else:
            yield f"{indent}for {_INDEX_NAMES[len(loops)]} in range({statement.repeats}):"
            offsets = grammar.controls[statement.control].offsets(statement.step)
            yield from _lines(statement.body, grammar, [*loops, offsets])


def _expression(first: Value, steps: list[int]) -> str:
    text = repr(first)
    for index, step in zip(_INDEX_NAMES, steps, strict=False):
        if step:
            text += f" {'+' if step > 0 else '-'} {index if abs(step) == 1 else f'{abs(step)}*{index}'}"
    return text
