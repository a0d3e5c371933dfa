"""How a diagram is written to files and shown to a person."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from shlex import quote

from unrender.contracts.language import Configurable, Presenting, Writer
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.options import DiagramOptions
from unrender.languages.diagram.perspective import straightened
from unrender.languages.diagram.reading import ocr
from unrender.languages.diagram.refining.text import empty_text_boxes
from unrender.languages.diagram.writing import views
from unrender.languages.diagram.writing.formats import FORMATS, TIKZ_CD_FORMATS
from unrender.languages.diagram.writing.formats.tikz import commutative
from unrender.languages.diagram.writing.layout.builder import layout_of
from unrender.languages.diagram.writing.layout.records import FigureLayout
from unrender.program.statements import Call, Program


class DiagramPresenting(Presenting, Configurable):
    options: DiagramOptions
    writer_options = ("align", "colour", "tikz_cd")
    min_fit = 0.45

    @property
    def writers(self) -> Mapping[str, Writer]:
        formats = TIKZ_CD_FORMATS if self.options.tikz_cd else FORMATS
        return {suffix: partial(self._written, write) for suffix, write in formats.items()}

    def _written(
        self, write: Callable[[FigureLayout], str | bytes], program: Program, _: Problem | None
    ) -> str | bytes:
        return write(layout_of(straightened(Figure.of(program)), self.options.align, self.options.colour))

    def picture(self, problem: Problem) -> bytes:
        return views.picture(problem.target)

    def overlay(self, problem: Problem, calls: Sequence[Call]) -> bytes:
        return views.overlay(problem.target, Figure.of(self.to_target(problem, tuple(calls))))

    def preview(self, problem: Problem, calls: Sequence[Call], columns: int) -> str:
        return views.side_by_side(problem.target, Figure.of(self.to_target(problem, tuple(calls))), columns)

    def advice(self, program: Program) -> str | None:
        figure = Figure.of(program)
        return ". Also, ".join(filter(None, [self._ocr_advice(figure), self._tikz_cd_advice(figure)])) or None

    def _tikz_cd_advice(self, figure: Figure) -> str | None:
        """Offers tikz-cd for arrows between bare texts on a grid."""
        is_bare = all(node.shape == "text" for node in figure.nodes.values())
        if self.options.tikz_cd or not is_bare or not any(edge.arrow for edge in figure.edges):
            return None
        if commutative.obstacle(layout_of(straightened(figure), self.options.align)):
            return None
        return "the nodes are bare text on a grid, so the option --tikz-cd can write TikZ as a commutative diagram"

    def _ocr_advice(self, figure: Figure) -> str | None:
        """Says how to install OCR, if the answer has text that was not read for the lack of it."""
        if not self.options.ocr or ocr.is_installed() or not empty_text_boxes(figure):
            return None
        clone = Path(__file__).parents[3]
        remedy = 'pip install ".[ocr]" in a clone of Unrender'
        if (clone / "pyproject.toml").is_file():
            remedy = f"pip install -e {quote(f'{clone}[ocr]')}"
        return f"the labels are empty slots; to have their text read, install the ocr extra: {remedy}"
