"""How a drawing is written to files and shown to a person."""

from collections.abc import Sequence

from unrender.contracts.language import Presenting
from unrender.contracts.problem import Problem
from unrender.languages.drawing.writing import views
from unrender.languages.drawing.writing.formats import FORMATS
from unrender.program.statements import Call


class DrawingPresenting(Presenting):
    writers = FORMATS
    min_fit = 0.85
    overlay_legend = (
        "In the difference, the result is blue, ink that it leaves unexplained is orange, "
        "and strokes with no ink under them are pink."
    )

    def picture(self, problem: Problem) -> bytes:
        return views.picture(problem.target)

    def overlay(self, problem: Problem, calls: Sequence[Call]) -> bytes:
        return views.overlay(problem.target, calls)

    def preview(self, problem: Problem, calls: Sequence[Call], columns: int) -> str:
        return views.side_by_side(problem.target, calls, columns)
