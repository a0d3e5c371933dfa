"""The value as the search uses it, on NumPy arrays."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from unrender.arrays import Array
from unrender.cancellation import raise_if_cancelled
from unrender.contracts.policy import Judge
from unrender.contracts.problem import Problem
from unrender.models.value.representation import ValueRepresentation, turned
from unrender.program.statements import Program

_SYMMETRIES = (0, 7)
"""The score of a picture is averaged over these."""
_PICTURE_WEIGHT = 0.5
"""A difference that is larger than a window is counted more than once, so the picture's score is too sure."""


class ValueInference(Protocol):
    """The trained layers, as functions of arrays. Both give a score [program]."""

    def score_pictures(self, planes: Array) -> Array:
        """From uint8 [program, channel, row, column], with the target's channels and then the rendering's."""

    def score_style(self, counts: Array) -> Array:
        """From float32 [program, option]."""


class LearnedValue:
    """A program's value is how well its rendering explains the target, plus how well its options go together."""

    def __init__(self, inference: ValueInference, representation: ValueRepresentation) -> None:
        self._inference = inference
        self._representation = representation

    def begin(self, problem: Problem) -> Judge:
        target = self._representation.target(problem)
        known: dict[Program, float] = {}

        def judge(programs: Sequence[Program]) -> list[float]:
            for program in programs:  # one at a time, so that memory does not grow with the search's budget
                if program not in known:
                    raise_if_cancelled()
                    known[program] = self._value(target, problem, program)
            return [known[program] for program in programs]

        return judge

    def _value(self, target: Array, problem: Problem, program: Program) -> float:
        inference, representation = self._inference, self._representation
        planes = np.concatenate([target, representation.rendering(problem, program)])[None]
        picture = np.mean([inference.score_pictures(turned(planes, symmetry).copy()) for symmetry in _SYMMETRIES])
        return _PICTURE_WEIGHT * float(picture) + inference.score_style(representation.counts(program)[None]).item()
