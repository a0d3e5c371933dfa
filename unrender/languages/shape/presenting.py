"""How a shape and its program are written to files and shown to a person."""

from collections.abc import Sequence

from unrender.contracts.language import Presenting
from unrender.contracts.problem import Problem
from unrender.languages.shape.writing import views
from unrender.languages.shape.writing.formats import FORMATS
from unrender.program.statements import Call


class ShapePresenting(Presenting):
    min_fit = 0.6
    writers = FORMATS

    def picture(self, problem: Problem) -> bytes:
        return views.picture(problem.target)

    def overlay(self, problem: Problem, calls: Sequence[Call]) -> bytes:
        return views.overlay(problem.target, calls)

    def preview(self, problem: Problem, calls: Sequence[Call], columns: int) -> str:
        return views.side_by_side(problem.target, calls, columns)
