"""How a program moves between the coordinates of a problem's target and those that the user sees."""

from unrender.contracts.language.core import Core
from unrender.contracts.problem import Problem
from unrender.program.statements import Program


class Coordinates(Core):
    """The two differ if a program names the input's own pixels, and the reader cropped or straightened the input.

    Searching, refining and `fits` use the target's. Answers, labels and all that is presented use the input's.
    """

    def to_input(self, problem: Problem, program: Program) -> Program:
        """The solver's last step. The calls must keep their order."""
        return program

    def to_target(self, problem: Problem, program: Program) -> Program:
        """It undoes `to_input`."""
        return program
