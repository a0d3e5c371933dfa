"""Graded measures of a program, for where few are exact."""

from itertools import pairwise

from unrender.contracts.language import Searching
from unrender.contracts.problem import Example
from unrender.program.statements import Program


def call_f1(language: Searching, label: Program, program: Program) -> float:
    """A call counts only if all its values are right. One that is written twice is right once."""
    grammar = language.grammar
    wanted, written = ([grammar.canonical(call) for call in grammar.unroll(each)] for each in (label, program))
    return 2 * len(set(wanted) & set(written)) / max(1, len(wanted) + len(written))


def gains(language: Searching, example: Example, program: Program) -> list[float]:
    """What each statement adds to the fit and to the F1. The fit also rewards a call that is nearly right."""
    states = [program[:length] for length in range(len(program) + 1)]
    fits = language.fits(example.problem, states)
    worths = [fit + call_f1(language, example.program, state) for fit, state in zip(fits, states, strict=True)]
    return [after - before for before, after in pairwise(worths)]
