"""A statement as the answers to a few questions, nearly all of the form "at which plane of the grid?".

Each answer narrows the window in which the evidence for the next is gathered. Places are indices, not coordinates.
"""

from collections.abc import Generator, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from unrender.languages.shape.grammar import CENTRE, RECTANGLES, ROTATION, ROUNDS, SIZE, SQUARES, TRANSLATION
from unrender.languages.shape.parts import (
    Box,
    Repeat,
    Span,
    box_of,
    call_in,
    kind_of,
    numbers,
    repeated,
    turned,
    unwrapped,
)
from unrender.program.statements import Call, Statement

OPTIONS = SIZE + 1
CONTROLS = (None, TRANSLATION.name, ROTATION.name)
NAMES = (
    *(f"{axis}_{end}" for axis in "xyz" for end in ("low", "high", "first", "second", "next", "last")),
    *("tilt", "r", "arms"),
)
WHOLE = Box((0, SIZE), (0, SIZE), (0, SIZE))

Kind: TypeAlias = tuple[str, str | None]
"""A function and a control."""


class Question(NamedTuple):
    """The options lie along `axis`. `anchor` is the earlier answer that this one is measured from.

    With a `width`, the question is where a copy of a part that wide begins.
    """

    name: str
    axis: int
    window: Box
    allowed: Sequence[int]
    anchor: int = 0
    width: int = 0


_Script: TypeAlias = Generator[Question, int, Statement]


def can_write(function: str, control: str | None) -> bool:
    """A spoke by itself is a bar, and only lines and spokes turn."""
    return function == "line" or (function == "spoke") == (control == ROTATION.name)


def follow(kind: Kind, answers: Iterable[int]) -> Question | Statement:
    """The question after these answers, or the statement if they complete it. One with a single option is not put."""
    script, given = _script(*kind), iter(answers)
    question = next(script)
    try:
        while (answer := question.allowed[0] if len(question.allowed) == 1 else next(given, None)) is not None:
            question = script.send(answer)
    except StopIteration as end:
        return end.value
    return question


def answered(statement: Statement) -> list[tuple[Question, int]]:
    """The questions that lead to the statement, as far as its answers are allowed."""
    script, answers, pairs = _script(*kind_of(statement)), _answers(statement), []
    try:
        question = next(script)
        while (answer := answers[question.name]) in question.allowed:
            if len(question.allowed) > 1:
                pairs.append((question, answer))
            question = script.send(answer)
    except StopIteration:
        pass
    return pairs


def _answers(statement: Statement) -> dict[str, int]:
    call, loops = unwrapped(statement)
    values = numbers(call)
    if call.function == "line":
        ends, spans = ("first", "second"), list(zip(values[:3], values[3:6], strict=True))
    else:
        ends, spans = ("low", "high"), list(box_of(call))
        if call.function == "spoke":
            spans[1:] = ((centre - values[4], centre + values[4]) for centre in values[1:3])
    answers = {"r": values[-2], "tilt": spans[1][0] + values[-1] + CENTRE, "arms": loops[0].repeats if loops else 1}
    for axis, (letter, span) in enumerate(zip("xyz", spans, strict=True)):
        along = (each for each in loops if each.control == TRANSLATION.name and each.step[axis])
        times, step = next(((each.repeats, each.step[axis]) for each in along), (1, 0))
        places = *span, span[0] + step, span[0] + step * (times - 1)
        answers |= {f"{letter}_{end}": at + CENTRE for end, at in zip((*ends, "next", "last"), places, strict=True)}
    return answers


def _script(function: str, control: str | None) -> _Script:
    call, window = yield from (_line() if function == "line" else _prism(function))
    if control == ROTATION.name:
        return turned(call, (yield Question("arms", 1, window, range(3, 7) if function == "line" else [4])))
    repeats: list[Repeat] = []
    for axis in (2, 1, 0) if control else ():
        (low, high), letter = window[axis], "xyz"[axis]
        if function == "line":
            low = numbers(call)[axis] + CENTRE
            high = low + 1
        width = high - low
        options = [low] * (axis > 0 or bool(repeats)) + [*range(high + 1, OPTIONS - width)] * (len(repeats) < 2)
        if step := (yield Question(f"{letter}_next", axis, window, options, low, width)) - low:
            end = yield Question(f"{letter}_last", axis, window, range(low + step, OPTIONS - width, step), low, width)
            repeats.insert(0, Repeat.along(axis, (end - low) // step + 1, step))
    return repeated(call, *repeats)


def _prism(function: str) -> Generator[Question, int, tuple[Call, Box]]:
    is_square = function in (*SQUARES, *ROUNDS, "spoke")
    x = yield from _span(0, WHOLE, 1)
    window = WHOLE._replace(x=x)
    z = yield from _span(2, window, 1 + (is_square or function in RECTANGLES))
    window = window._replace(z=z)
    if function == "back":  # its y is that of its foot
        window = window._replace(x=(x[0], min(x[0] + 2, x[1])))
    if is_square:
        low = yield Question("y_low", 1, window, range(OPTIONS - (z[1] - z[0])), 0, z[1] - z[0])
        y = low, low + z[1] - z[0]
    else:
        y = yield from _span(1, window, 1 + (function in (*RECTANGLES, "sideboard")))
    tilt = 0
    if function == "back":
        top = window._replace(x=(max(x[1] - 2, x[0]), x[1]))
        tilt = (yield Question("tilt", 1, top, range(OPTIONS), y[0], y[1] - y[0])) - y[0]
    box = Box(*((low - CENTRE, high - CENTRE) for low, high in (x, y, z)))
    return call_in(function, box, tilt), window._replace(y=y)


def _span(axis: int, window: Box, multiple: int) -> Generator[Question, int, Span]:
    low = yield Question(f"{'xyz'[axis]}_low", axis, window, range(OPTIONS - multiple))
    return low, (yield Question(f"{'xyz'[axis]}_high", axis, window, range(low + multiple, OPTIONS, multiple), low))


def _line() -> Generator[Question, int, tuple[Call, Box]]:
    x = yield Question("x_first", 0, WHOLE, range(SIZE))
    x2 = yield Question("x_second", 0, WHOLE, range(SIZE), x)
    z = yield Question("z_first", 2, WHOLE._replace(x=_around(x)), range(SIZE))
    y = yield Question("y_first", 1, WHOLE._replace(x=_around(x), z=_around(z)), range(SIZE))
    z2 = yield Question("z_second", 2, WHOLE._replace(x=_around(x2)), range(SIZE), z)
    apart = [y2 for y2 in range(SIZE) if (x, y, z) != (x2, y2, z2)]
    y2 = yield Question("y_second", 1, WHOLE._replace(x=_around(x2), z=_around(z2)), apart, y)
    window = Box(_around(x), _around(y), _around(z))
    r = yield Question("r", 1, window, range(1, 3))
    return Call("line", (*(each - CENTRE for each in (x, y, z, x2, y2, z2)), r, 0)), window


def _around(place: int) -> Span:
    return max(place - 1, 0), min(place + 2, SIZE)
