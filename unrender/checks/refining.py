"""Checks what a language makes of a program after the search, and of an example before it is trained on."""

import numpy as np

from unrender.checks.pictures import writer_fault
from unrender.checks.programs import text_fault
from unrender.checks.samples import Samples
from unrender.contracts.blame import shown
from unrender.contracts.language import Language
from unrender.contracts.language.learning import first_refused
from unrender.contracts.problem import Example
from unrender.errors import UnrenderError

_EXAMPLES = 3
_SLACK = 0.1
"""A refiner may give up this much fit for a shorter program, and another spelling or a mirror image may lose it."""


def sound(samples: Samples) -> None:
    grammar = samples.language.grammar
    for control in grammar.controls.values():
        for axis in control.axes:
            if not any(name in function.fields for name in axis for function in grammar.functions.values()):
                raise UnrenderError(
                    f"no function has an argument of the axis {axis!r} of {control.name}; "
                    "each axis is a tuple of names, as in (('x1', 'x2'), ('y',))"
                )
    Samples(samples.language, samples.examples[:_EXAMPLES]).check_all(_refining_fault)
    samples.check_all(_tidying_fault)


def _refining_fault(language: Language, example: Example) -> str | None:
    refined = Example(example.problem, language.refine(*example))
    augmented = language.augmented(example, np.random.default_rng(len(example.program)))
    return _fault(language, "refine", example, refined) or _fault(language, "augmented", example, augmented)


def _tidying_fault(language: Language, example: Example) -> str | None:
    tidied = Example(example.problem, language.tidy(tuple(language.grammar.unroll(example.program))))
    return _fault(language, "tidy", example, tidied) or writer_fault(language, tidied)


def _fault(language: Language, name: str, example: Example, result: Example) -> str | None:
    """What is wrong with the result that the member `name` made of the example."""
    if not isinstance(result.program, tuple):
        return f"`{name}` must give a tuple of statements, not {result.program!r}"
    if text_fault(language, result) or first_refused(language, *result):
        return f"`{name}` gave a program that the grammar or `may_follow` refuses:\n{shown(language, result.program)}"
    own_fit, fit = (language.fits(problem, [program])[0] for problem, program in (example, result))
    if fit < own_fit - _SLACK:
        return f"`{name}` lowered the fit from {own_fit:.2f} to {fit:.2f}:\n{shown(language, result.program)}"
    return None
