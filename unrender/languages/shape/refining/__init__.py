"""Improves the program that the search found. `tuner.py` runs the steps, and is the place to start reading."""

from unrender.contracts.answer import Answer
from unrender.contracts.language import Refining
from unrender.contracts.problem import Problem
from unrender.languages.shape.doubting import unfamiliarity
from unrender.program.statements import Program


class ShapeRefining(Refining):
    def refine(self, problem: Problem, program: Program) -> Program:
        from unrender.languages.shape.refining.tuner import tuned  # Numba is slow to import

        return tuned(problem.target, program)

    def refine_within(self, problem: Problem, program: Program, max_statements: int) -> Program:
        from unrender.languages.shape.refining.tuner import tuned

        return tuned(problem.target, program, max_statements)

    def warning_about(self, problem: Problem, answer: Answer) -> str | None:
        if reason := unfamiliarity(problem.target):
            known = "the shape language knows upright tables, seats, beds and cabinets"
            return f"this does not look like furniture, since {reason}; {known}; if it lies on its side, try --up"
        return None
