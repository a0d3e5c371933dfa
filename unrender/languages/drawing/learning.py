"""How the default network sees a drawing, and how a program that it found is drawn for it to learn from."""

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Learning
from unrender.contracts.problem import Example, Problem
from unrender.languages.drawing.executor import draw_layers
from unrender.languages.drawing.grammar import SIDE, UNIT
from unrender.languages.drawing.sampling.hand import draw_by_hand
from unrender.program.statements import Program


class DrawingLearning(Learning):
    def planes(self, canvas: Array) -> Array:
        """The canvas upside down, so that y grows with the row, and shifted to centre a cell on each lattice point."""
        half = UNIT // 2
        planes = np.zeros((1, SIDE, SIDE), np.uint8)
        planes[0, half:, half:] = canvas[: half - 1 : -1, :-half]
        return planes

    def planes_to_judge(self, problem: Problem, program: Program) -> Array:
        """Dashes and arrowheads have planes of their own, so that the value must find them only in the target."""
        return np.concatenate([self.planes(layer) for layer in draw_layers(self.grammar.unroll(program))])

    def rendered(self, example: Example, rng: np.random.Generator) -> Example:
        """By hand, as the inputs are."""
        return Example(Problem(draw_by_hand(self.grammar.unroll(example.program), rng)), example.program)
