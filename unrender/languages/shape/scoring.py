"""When an answer for a synthetic shape counts as right. Real shapes are scored by their fit."""

from collections import Counter

from unrender.contracts.language import Scoring
from unrender.contracts.problem import Example
from unrender.languages.shape.parts import kind_of
from unrender.program.statements import Program

_FIT_TOLERANCE = 0.05
"""How far a right answer's IoU may be below that of the ground truth."""


class ShapeScoring(Scoring):
    scored_by_fit = True

    def is_right(self, example: Example, program: Program) -> bool:
        """A rough target does not fix every number, so the parts must be the same and the fit about as good."""
        fit, true_fit = self.fits(example.problem, [program, example.program])
        has_same_parts = Counter(map(kind_of, program)) == Counter(map(kind_of, example.program))
        return has_same_parts and fit >= true_fit - _FIT_TOLERANCE
