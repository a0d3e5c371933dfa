"""Improves the program that the search found. `tuner.py` runs the steps, and is the place to start reading."""

from unrender.contracts.language import Refining
from unrender.contracts.problem import Problem
from unrender.program.statements import Program


class ShapeRefining(Refining):
    def refine(self, problem: Problem, program: Program) -> Program:
        from unrender.languages.shape.refining.tuner import tuned  # Numba is slow to import

        return tuned(problem.target, program)

    def refine_within(self, problem: Problem, program: Program, max_statements: int) -> Program:
        from unrender.languages.shape.refining.tuner import tuned

        return tuned(problem.target, program, max_statements)
