"""How a grid is written to files and shown to a person."""

from collections.abc import Sequence

from unrender.contracts.language import Presenting
from unrender.contracts.problem import Problem
from unrender.languages.grid.writing import views
from unrender.languages.grid.writing.formats import FORMATS
from unrender.program.statements import Call


class GridPresenting(Presenting):
    writers = FORMATS

    def picture(self, problem: Problem) -> bytes:
        return views.picture(problem)

    def overlay(self, problem: Problem, calls: Sequence[Call]) -> bytes:
        return views.overlay(problem, calls)

    def preview(self, problem: Problem, calls: Sequence[Call], columns: int) -> str:
        return views.side_by_side(problem, calls, columns)
