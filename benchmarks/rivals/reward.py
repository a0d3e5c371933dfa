"""Graded measures of a program, for scores and rewards where few programs are exactly right."""

from itertools import pairwise

from unrender.contracts.language import Core
from unrender.contracts.problem import Example
from unrender.program.statements import Program


def call_f1(language: Core, ground_truth: Program, program: Program) -> float:
    """The F1 over calls. A call counts only if all its values are right, and one that is written twice counts once."""
    grammar = language.grammar
    wanted = [grammar.canonical(call) for call in grammar.unroll(ground_truth)]
    written = [grammar.canonical(call) for call in grammar.unroll(program)]
    return 2 * len(set(wanted) & set(written)) / max(1, len(wanted) + len(written))


def statement_gains(language: Core, example: Example, program: Program) -> list[float]:
    """What each statement adds to the sum of the fit and the F1. The fit also rewards a call that is nearly right."""
    states = [program[:length] for length in range(len(program) + 1)]
    fits = language.fits(example.problem, states)
    scores = [fit + call_f1(language, example.program, state) for fit, state in zip(fits, states, strict=True)]
    return [after - before for before, after in pairwise(scores)]
