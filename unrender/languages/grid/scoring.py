"""What an answer for a real pair of grids is compared with: the program that greedy painting finds."""

import numpy as np

from unrender.contracts.language import Scoring
from unrender.contracts.problem import Problem
from unrender.languages.grid.boxes import best_box
from unrender.languages.grid.executor import paint, start_of
from unrender.program.statements import Program


class GridScoring(Scoring):
    def reference(self, problem: Problem) -> Program:
        """Always makes the call that leaves the fewest cells wrong, until none is."""
        canvas, calls = start_of(problem), []
        while not np.array_equal(canvas, problem.target):
            calls.append(best_box(canvas, problem.target).call())
            canvas = paint(calls[-1:], canvas)
        return tuple(calls)
