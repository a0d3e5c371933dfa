"""A statement as the answers to a few questions, nearly all of the form "at which plane of the grid?".

Each answer narrows the window in which voxels are counted for the next question. Places here are indices of the grid,
which are a program's coordinates plus `CENTRE`.
"""

from collections.abc import Generator, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from unrender.languages.shape.grammar import CENTRE, RECTANGLES, ROTATION, ROUNDS, SIZE, SQUARES, TRANSLATION
from unrender.languages.shape.parts import (
    Repeat,
    Span,
    VoxelBox,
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
"""The planes between and around the slices of the grid."""
MAX_RADIUS = 2
"""That of the thickest line."""
CONTROLS = (None, TRANSLATION.name, ROTATION.name)
QUESTION_NAMES = (
    *(f"{axis}_{end}" for axis in "xyz" for end in ("low", "high", "first", "second", "next", "last")),
    *("tilt", "r", "arms"),
)
WHOLE_GRID = VoxelBox((0, SIZE), (0, SIZE), (0, SIZE))

StatementKind: TypeAlias = tuple[str, str | None]
"""A function and a control."""


class Question(NamedTuple):
    """One choice among planes that lie along `axis`."""

    name: str
    axis: int
    window: VoxelBox
    """The part of the grid whose voxels bear on the answer."""
    allowed: Sequence[int]
    anchor: int = 0
    """The earlier answer that this one is measured from."""
    width: int = 0
    """If it is not 0, the question is where a copy of a part of this width begins."""


_Questionnaire: TypeAlias = Generator[Question, int, Statement]
"""It yields questions, is sent their answers, and returns the statement that they describe."""


def can_write(function: str, control: str | None) -> bool:
    """Whether the network writes this kind of statement. Only lines and spokes rotate, and a lone spoke is a bar."""
    return function == "line" or (function == "spoke") == (control == ROTATION.name)


def next_question(kind: StatementKind, answers: Iterable[int]) -> Question | Statement:
    """The question after these answers, or the statement if they complete it. Those with one option are skipped."""
    questionnaire, given = _ask_statement(*kind), iter(answers)
    question = next(questionnaire)
    try:
        while (answer := question.allowed[0] if len(question.allowed) == 1 else next(given, None)) is not None:
            question = questionnaire.send(answer)
    except StopIteration as end:
        return end.value
    return question


def questions_and_answers(statement: Statement) -> list[tuple[Question, int]] | None:
    """The questions that lead to the statement, with their answers. None if the network cannot write it."""
    if not can_write(*kind_of(statement)):
        return None
    questionnaire, answers, pairs = _ask_statement(*kind_of(statement)), _answers(statement), []
    try:
        question = next(questionnaire)
        while (answer := answers[question.name]) in question.allowed:
            if len(question.allowed) > 1:
                pairs.append((question, answer))
            question = questionnaire.send(answer)
    except StopIteration as end:
        return pairs if end.value == statement else None
    return None


def _answers(statement: Statement) -> dict[str, int]:
    """The statement's answer to every question that may be asked about it, by the question's name."""
    call, loops = unwrapped(statement)
    values = numbers(call)
    if call.function == "line":
        ends, spans = ("first", "second"), list(zip(values[:3], values[3:6], strict=True))
    else:
        ends, spans = ("low", "high"), list(box_of(call))
        if call.function == "spoke":
            _, y, z, _, reach, *_ = values
            spans[1:] = ((centre - reach, centre + reach) for centre in (y, z))
    # Only a line is asked for its radius and only a back for its tilt, which stand at these places in their calls.
    *_, radius, tilt = values
    _, (y_low, _), _ = spans
    answers = {"r": radius, "tilt": y_low + tilt + CENTRE, "arms": loops[0].repeats if loops else 1}
    for axis, (letter, span) in enumerate(zip("xyz", spans, strict=True)):
        along = (loop for loop in loops if loop.control == TRANSLATION.name and loop.step[axis])
        times, step = next(((loop.repeats, loop.step[axis]) for loop in along), (1, 0))
        places = *span, span[0] + step, span[0] + step * (times - 1)
        answers |= {f"{letter}_{end}": at + CENTRE for end, at in zip((*ends, "next", "last"), places, strict=True)}
    return answers


def _ask_statement(function: str, control: str | None) -> _Questionnaire:
    """Asks for the first call, and then for the loops around it."""
    call, window = yield from (_ask_line() if function == "line" else _ask_prism(function))
    if control == ROTATION.name:
        return turned(call, (yield Question("arms", 1, window, range(3, 7) if function == "line" else [4])))
    repeats: list[Repeat] = []
    for axis in (2, 1, 0) if control else ():
        (low, high), letter = window[axis], "xyz"[axis]
        if function == "line":
            low = numbers(call)[axis] + CENTRE
            high = low + 1
        width = high - low
        # The answer `low` means no loop along this axis. A translation has at least one loop and at most two.
        options = [low] * (axis > 0 or bool(repeats)) + [*range(high + 1, OPTIONS - width)] * (len(repeats) < 2)
        if step := (yield Question(f"{letter}_next", axis, window, options, low, width)) - low:
            end = yield Question(f"{letter}_last", axis, window, range(low + step, OPTIONS - width, step), low, width)
            repeats.insert(0, Repeat.along(axis, (end - low) // step + 1, step))
    return repeated(call, *repeats)


def _ask_prism(function: str) -> Generator[Question, int, tuple[Call, VoxelBox]]:
    """Asks for the bounds of any call but a line. Returns the call, and the window for questions about its loops."""
    is_square = function in (*SQUARES, *ROUNDS, "spoke")
    x = yield from _ask_span(0, WHOLE_GRID, 1)
    window = WHOLE_GRID._replace(x=x)
    z = yield from _ask_span(2, window, 1 + (is_square or function in RECTANGLES))
    window = window._replace(z=z)
    if function == "back":  # its y is that of its foot
        window = window._replace(x=(x[0], min(x[0] + 2, x[1])))
    if is_square:
        low = yield Question("y_low", 1, window, range(OPTIONS - (z[1] - z[0])), 0, z[1] - z[0])
        y = low, low + z[1] - z[0]
    else:
        y = yield from _ask_span(1, window, 1 + (function in (*RECTANGLES, "sideboard")))
    tilt = 0
    if function == "back":
        top = window._replace(x=(max(x[1] - 2, x[0]), x[1]))
        tilt = (yield Question("tilt", 1, top, range(OPTIONS), y[0], y[1] - y[0])) - y[0]
    box = VoxelBox(*((low - CENTRE, high - CENTRE) for low, high in (x, y, z)))
    return call_in(function, box, tilt), window._replace(y=y)


def _ask_span(axis: int, window: VoxelBox, multiple: int) -> Generator[Question, int, Span]:
    """Asks for both ends of a span whose length is a multiple of `multiple`."""
    low = yield Question(f"{'xyz'[axis]}_low", axis, window, range(OPTIONS - multiple))
    return low, (yield Question(f"{'xyz'[axis]}_high", axis, window, range(low + multiple, OPTIONS, multiple), low))


def _ask_line() -> Generator[Question, int, tuple[Call, VoxelBox]]:
    """Asks for a line's two ends and its radius. Returns the call, and the window around its first end."""
    x = yield Question("x_first", 0, WHOLE_GRID, range(SIZE))
    x2 = yield Question("x_second", 0, WHOLE_GRID, range(SIZE), x)
    z = yield Question("z_first", 2, WHOLE_GRID._replace(x=_around(x)), range(SIZE))
    y = yield Question("y_first", 1, WHOLE_GRID._replace(x=_around(x), z=_around(z)), range(SIZE))
    z2 = yield Question("z_second", 2, WHOLE_GRID._replace(x=_around(x2)), range(SIZE), z)
    apart = [y2 for y2 in range(SIZE) if (x, y, z) != (x2, y2, z2)]
    y2 = yield Question("y_second", 1, WHOLE_GRID._replace(x=_around(x2), z=_around(z2)), apart, y)
    window = VoxelBox(_around(x), _around(y), _around(z))
    r = yield Question("r", 1, window, range(1, MAX_RADIUS + 1))
    return Call("line", (*(place - CENTRE for place in (x, y, z, x2, y2, z2)), r, 0)), window


def _around(place: int) -> Span:
    return max(place - 1, 0), min(place + 2, SIZE)
