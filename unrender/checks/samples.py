"""The examples that a language is checked on."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.contracts.blame import blaming, shown
from unrender.contracts.language import Language
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace
from unrender.errors import UnrenderError
from unrender.program.statements import Call, Loop
from unrender.search.traces import guided_trace
from unrender.seeds import Stream, random_state

_FOR_TRAINING, _FOR_TESTS = 24, 8


class Samples(NamedTuple):
    language: Language
    examples: list[Example]

    def check_all(self, fault_of: Callable[[Language, Example], str | None]) -> None:
        """Raises the first fault that is found in an example, with its program."""
        language = self.language
        for number, example in enumerate(self.examples):
            with blaming(language, f"example {number}", example.program):
                fault = fault_of(language, example)
            if fault:
                raise UnrenderError(f"{fault}\nThe program of example {number}:\n{shown(language, example.program)}")


def draw_samples(language: Language) -> Samples:
    """The first examples of a run with seed 0, then some for tests."""
    examples = []
    for number in range(_FOR_TRAINING + _FOR_TESTS):
        sample = language.sample if number < _FOR_TRAINING else language.sample_for_test
        with blaming(language, f"example {number}"):
            example = sample(random_state(0, Stream.TRAINING, number))
        if fault := _form_fault(example):
            raise UnrenderError(f"`{sample.__name__}` must return Example(Problem(target), tuple(calls)), but {fault}")
        examples.append(example)
    return Samples(language, examples)


def trace_of(language: Language, example: Example) -> Trace:
    return guided_trace(language, example, 4, np.random.default_rng(0))


def same_array(a: Array | None, b: Array | None) -> bool:
    return a is b if a is None or b is None else np.array_equal(a, b)


def same_example(a: Example, b: Example) -> bool:
    first, second = a.problem, b.problem
    return a.program == b.program and same_array(first.target, second.target) and same_array(first.start, second.start)


def is_canvas(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "buif" and bool(np.isfinite(value).all())


def _form_fault(example: object) -> str | None:
    if not isinstance(example, Example):
        return f"it gave a {type(example).__name__}"
    if not isinstance(problem := example.problem, Problem):
        return f"the problem is a {type(problem).__name__}"
    if not is_canvas(problem.target) or not (problem.start is None or is_canvas(problem.start)):
        return "the target or the start is not a NumPy array of finite numbers"
    if not isinstance(example.program, tuple):
        return f"the program is a {type(example.program).__name__}"
    others = [item for item in example.program if not isinstance(item, Call | Loop)]
    return f"the program holds a {type(others[0]).__name__}, not a Call" if others else None
