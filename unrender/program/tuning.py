"""A refiner for any language: simulated annealing over a program's arguments, which needs only its fit."""

import math
import random
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeAlias

from unrender.cancellation import raise_if_cancelled
from unrender.program.grammar import Function, Grammar
from unrender.program.parameters import Category, Integer, Real
from unrender.program.statements import Call, Loop, Program, Statement

Fit: TypeAlias = Callable[[Program], float | None]
"""A program's fit, or None if the program is not allowed."""

_TEMPERATURE = 0.003
"""In units of fit. It falls to 0 over the trials."""
_SMALLEST_STEP, _LARGEST_STEP = 0.01, 0.25
"""As shares of a number's range. A step's size is drawn evenly on a log scale between them."""
_CATEGORY_SHARE = 0.04
_LOOP_SHARE = 0.3
"""Of the changes to a loop, this share goes to its step or its repeats, and the rest to its body."""


def tune(program: Program, grammar: Grammar, fit: Fit, trials: int, seed: int = 0) -> Program:
    """The best program after that many changes, without the statements that do not help. It never fits worse.

    A change moves one number of a call or two, picks another option of a category, or alters a loop. It adds no call.
    """
    if not program or (best_fit := fit(program)) is None:
        return program
    rng = random.Random(seed)
    best, current_fit, change = program, best_fit, _Changes(grammar, rng)
    for trial in range(trials):
        if best_fit == 1:
            break
        raise_if_cancelled()
        index = rng.randrange(len(program))
        if (statement := change(program[index])) is None:
            continue
        candidate = (*program[:index], statement, *program[index + 1 :])
        allowance = _TEMPERATURE * (1 - trial / trials) * rng.expovariate(1)
        if (candidate_fit := fit(candidate)) is not None and candidate_fit >= current_fit - allowance:
            program, current_fit = candidate, candidate_fit
            if current_fit > best_fit:
                best, best_fit = program, current_fit
    for index in reversed(range(len(best))):
        shorter = best[:index] + best[index + 1 :]
        if shorter and (shorter_fit := fit(shorter)) is not None and shorter_fit >= best_fit:
            best, best_fit = shorter, shorter_fit
    return best


def evened(program: Program, grammar: Grammar) -> Program:
    """Gives each `Real` of a bare call the first value of its field within half a level, so that copies fold."""
    seen: dict[tuple[str, int], list[float]] = defaultdict(list)

    def even(call: Call) -> Call:
        function = grammar.functions[call.function]
        values: list[Any] = list(call.values)
        for index, number in _numbers_of(function):
            if isinstance(number, Real):
                (earlier := seen[call.function, index]).append(value := values[index])
                values[index] = next(other for other in earlier if abs(other - value) <= number.spacing / 2)
                earlier[-1] = values[index]
        return Call(call.function, tuple(values)) if function.allows(values) else call

    return tuple(even(statement) if isinstance(statement, Call) else statement for statement in program)


class _Changes:
    """Makes one random change to a statement. It gives None if that changes nothing, or breaks the grammar."""

    def __init__(self, grammar: Grammar, rng: random.Random) -> None:
        self._grammar = grammar
        self._rng = rng
        self._numbers = {name: _numbers_of(function) for name, function in grammar.functions.items()}
        self._categories = {
            name: [(index, field) for index, field in enumerate(function.fields.values()) if type(field) is Category]
            for name, function in grammar.functions.items()
        }

    def __call__(self, statement: Statement) -> Statement | None:
        changed = self._call(statement) if isinstance(statement, Call) else self._loop(statement)
        return None if changed == statement else changed

    def _call(self, call: Call) -> Call | None:
        rng, numbers, categories = self._rng, self._numbers[call.function], self._categories[call.function]
        values: list[Any] = list(call.values)
        if categories and (not numbers or rng.random() < _CATEGORY_SHARE):
            index, category = rng.choice(categories)
            values[index] = rng.choice(category.options)
        elif numbers:
            share = _SMALLEST_STEP * (_LARGEST_STEP / _SMALLEST_STEP) ** rng.random() ** 2
            for index, number in rng.choices(numbers, k=1 if rng.random() < 0.6 else 2):
                step, sign = share * (number.high - number.low), 1 if rng.random() < 0.5 else -1
                if isinstance(number, Real):
                    values[index] = number.rounded(values[index] + sign * (step + number.spacing) * rng.random())
                else:
                    values[index] = min(max(values[index] + sign * math.ceil(step), number.low), number.high)
        return Call(call.function, tuple(values)) if self._grammar.functions[call.function].allows(values) else None

    def _loop(self, loop: Loop) -> Loop | None:
        rng, control = self._rng, self._grammar.controls[loop.control]
        if rng.random() < _LOOP_SHARE:
            numbers = [loop.repeats, *loop.step]
            numbers[rng.randrange(len(numbers))] += rng.choice((-1, 1))
            loop = loop._replace(repeats=numbers[0], step=tuple(numbers[1:]))
        else:
            index = rng.randrange(len(loop.body))
            loop = loop._replace(
                body=(*loop.body[:index], self(loop.body[index]) or loop.body[index], *loop.body[index + 1 :])
            )
        return loop if control.min_repeats <= loop.repeats <= control.max_repeats and self._is_sound(loop) else None

    def _is_sound(self, loop: Loop) -> bool:
        """Whether program text can hold it: each step moves something, and every call of every round is valid."""
        calls = self._grammar.unroll(loop.body)
        moved = {name for call in calls for name in self._grammar.functions[call.function].fields}
        axes = self._grammar.controls[loop.control].axes
        if not any(loop.step) or any(
            step and moved.isdisjoint(axis) for step, axis in zip(loop.step, axes, strict=True)
        ):
            return False
        return all(map(self._is_valid, self._grammar.unroll([loop])))

    def _is_valid(self, call: Call) -> bool:
        function = self._grammar.functions[call.function]
        fields = zip(function.fields.values(), call.values, strict=True)
        return all(field.accepts(value) for field, value in fields) and function.allows(call.values)


def _numbers_of(function: Function) -> list[tuple[int, Integer | Real]]:
    """The fields that have a range, each with its index."""
    return [
        (index, field)
        for index, field in enumerate(function.fields.values())
        if isinstance(field, Integer) or (isinstance(field, Real) and field.has_range)
    ]
