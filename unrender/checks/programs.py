"""Checks of what a language samples, and of how its programs run. Each raises what to change."""

import copy
import statistics

import numpy as np

from unrender.arrays import Array
from unrender.checks.samples import Samples, draw_samples, is_canvas, same_array, same_example, trace_of
from unrender.contracts.blame import shown
from unrender.contracts.language import Language
from unrender.contracts.language.learning import first_refused
from unrender.contracts.problem import Example
from unrender.errors import UnrenderError
from unrender.program.grammar import CallError, Grammar
from unrender.program.parser import parse
from unrender.program.printer import to_text
from unrender.program.statements import Loop, Program, written_calls
from unrender.replay.codec import decode, encode

_LOWEST_FIT = 0.5
_ROUNDING = 1 / 32
"""Where smooth strokes cross, their order may change a pixel by this share of the canvas's range."""


def repeatable(samples: Samples) -> None:
    first, *others = samples.examples
    if not all(map(same_example, samples.examples, draw_samples(samples.language).examples)):
        raise UnrenderError(
            "the same seed gave two different examples; take all randomness from `rng`, not from `random` or "
            "`np.random`, and keep no state between calls"
        )
    if all(same_example(first, other) for other in others):
        raise UnrenderError("every seed gave the same example; take the randomness from `rng`")


def grammar_fault(language: Language, example: Example) -> str | None:
    grammar, remedy = language.grammar, "make each call by calling its Function, as in dot(x=1, y=2)"
    for name, values in written_calls(example.program):
        if not isinstance(name, str) or name not in grammar.functions:
            return f"{name!r} is not the name of a function of the grammar; add it there, and {remedy}"
        if not isinstance(values, tuple) or len(values) != len(fields := grammar.functions[name].fields):
            return f"a call of {name} holds {values!r}, not a tuple with a value for each parameter; {remedy}"
        if any(isinstance(value, np.generic) for value in values):
            return f"a call of {name} holds a NumPy scalar; convert it with int() or str(), or {remedy}"
        try:
            grammar.functions[name].call(dict(zip(fields, values, strict=True)))
        except CallError as error:
            return f"{name}: {error}; change `sample` or the declaration"
    if fault := _loop_fault(grammar, example.program):
        return fault
    steps = example.program if language.writes_loops else grammar.unroll(example.program)
    if len(steps) > language.max_statements:
        counted = "statements" if len(steps) == len(example.program) else "calls, with loops unrolled,"
        return f"{len(steps)} {counted} are more than max_statements ({language.max_statements}); raise it"
    if call := first_refused(language, example.problem, example.program):
        return f"`may_follow` refuses {shown(language, (call,))} where `sample` wrote it; change one of them"
    return None


def _loop_fault(grammar: Grammar, program: Program) -> str | None:
    for loop in (statement for statement in program if isinstance(statement, Loop)):
        if not isinstance(loop.step, tuple) or any(type(number) is not int for number in (loop.repeats, *loop.step)):
            return f"a loop's repeats and its step, a tuple, hold Python ints, not {loop.repeats!r} and {loop.step!r}"
        if fault := _loop_fault(grammar, loop.body):
            return fault
        try:
            for call in grammar.unroll([loop]):
                grammar.functions[call.function].call(grammar.arguments(call))
        except CallError as error:
            return f"in a later round of a loop, {error}; change `sample` or the declaration"
    return None


def text_fault(language: Language, example: Example) -> str | None:
    try:
        parsed = parse(to_text(example.program, language.grammar), language.grammar)
    except UnrenderError as error:
        return f"the printed program does not parse ({error}); change `sample` or the declaration"
    if parsed != example.program:
        return f"the printed program parses as {parsed}; let `sample` write it so"
    return None


def execute_fault(language: Language, example: Example) -> str | None:
    calls = language.grammar.unroll(example.program)
    if not is_canvas(blank := language.execute([])) or not is_canvas(language.execute(calls, example.problem.start)):
        return "`execute` must return a NumPy array of finite numbers, also for no calls"
    blank = blank.copy()
    start = copy.copy(blank if example.problem.start is None else example.problem.start)
    before = start.copy()
    drawn = language.execute(calls, start).copy()
    if not same_array(start, before):
        return "`execute` changed `start`; draw on start.copy()"
    language.execute(calls)
    if not same_array(language.execute([]), blank) or not same_array(language.execute(calls, start), drawn):
        return "`execute` drew two canvases for the same calls; begin on a new array, and leave noise to `sample`"
    return None


def fitting(samples: Samples) -> None:
    """Noise may spoil a few targets, so only an exact language is held to each."""
    own, empty = [], []

    def fault_of(language: Language, example: Example) -> str | None:
        target = example.problem.target.copy()
        fits = language.fits(example.problem, [example.program, ()])
        if not isinstance(fits, list) or len(fits) != 2 or not all(isinstance(fit, float | int) for fit in fits):
            return f"`fits` must return a list with a Python float for each program, but for two it gave {fits!r}"
        if not all(0 <= fit <= 1 for fit in fits):
            return f"`fits` must run from 0 to 1, but for this program and the empty one it gave {fits}"
        if not same_array(target, example.problem.target):
            return "`fits` changed the target; work on a copy"
        if language.exact and fits[0] != 1:
            return f"the language is `exact`, but the program's own fit is {fits[0]}; add no noise, or unset `exact`"
        own.append(fits[0])
        empty.append(fits[1])
        return None

    samples.check_all(fault_of)
    remedy = "`fits` must be 1 for a perfect match, and `sample` must draw the target from the program that it returns"
    if (usual := statistics.median(own)) < (least := samples.language.min_fit or _LOWEST_FIT):
        raise UnrenderError(f"a sample's own program fits {usual:.2f} (median), under min_fit or {least}; {remedy}")
    if sum(own) <= sum(empty):
        raise UnrenderError(f"a sample's own program fits no better than the empty one; {remedy}")


def search_fault(language: Language, example: Example) -> str | None:
    def alike(program: Program) -> bool:
        a, b = (_drawn(language, example, order) for order in (program, example.program))
        return a.shape == b.shape and np.allclose(a, b, atol=_ROUNDING * np.ptp(b))

    visits = trace_of(language, example).visits
    if not (ends := [visit.state for visit in visits if visit.children == ()]):
        return "no order reached the end; `good_next` must lead to the whole program, and give () there"
    stuck = [visit.state for visit in visits if visit.children is None]
    if stuck and type(language).may_follow is not Language.may_follow:
        return (
            "`may_follow` lets the program start in an order that it cannot finish; let `precedes` keep such calls in "
            f"their order. It is stuck after:\n{shown(language, stuck[0])}"
        )
    for state in (*ends, *_backwards(language, example)):
        if not alike(state):
            return (
                "the order of calls matters; define `precedes(earlier, later)`, true where two calls must keep their "
                f"order (always true will do). This order draws another canvas:\n{shown(language, state)}"
            )
    once, problem = tuple(dict.fromkeys(example.program)), example.problem
    if not alike(once) and language.state_key(problem, once) == language.state_key(problem, example.program):
        return "a repeated call changes the canvas; let `precedes` be true of two equal calls, or define `state_key`"
    if not language.is_right(example, example.program):
        return "`is_right` refuses the example's own program; let it accept that"
    return None


def codec_fault(language: Language, example: Example) -> str | None:
    trace = trace_of(language, example)
    if not same_example((back := decode(encode(trace))).example, example) or back.visits != trace.visits:
        return "its trace came back changed; let `good_next` give tuples of calls with plain Python values"
    language.execute(language.grammar.unroll(example.program), back.example.problem.start)  # now read-only
    return None


def _backwards(language: Language, example: Example) -> list[Program]:
    """The order that always takes the last good statement, if it ends. The search sees one order of each end."""
    state: Program = ()
    while (children := language.good_next(example, state)) and len(state) < len(
        language.grammar.unroll(example.program)
    ):
        state += children[-1:]
    return [state] if children == () else []


def _drawn(language: Language, example: Example, program: Program) -> Array:
    calls = language.grammar.unroll(map(language.grammar.canonical, program))  # spellings may differ by a pixel
    return language.execute(calls, example.problem.start).astype(float)
