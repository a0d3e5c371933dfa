"""What `grid` does to a program after the search: it makes the program exact, and then shorter."""

from unrender.contracts.language import Refining
from unrender.contracts.problem import Problem
from unrender.languages.grid.refining.annealer import exact_program
from unrender.program.statements import Program


class GridRefining(Refining):
    def complete(self, problem: Problem, program: Program) -> Program:
        return exact_program(problem, program, effort=0)

    def refine(self, problem: Problem, program: Program) -> Program:
        refined = exact_program(problem, program, effort=1)
        return refined if len(refined) < len(program) else program
