"""The half of the `diagram` language that faces the user: what it writes, shows and says."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from shlex import quote

from unrender.contracts.language import Language, Writer
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.options import DiagramOptions
from unrender.languages.diagram.reading import ocr
from unrender.languages.diagram.refining.text import empty_text_boxes
from unrender.languages.diagram.writing import dot, drawio, mermaid, raster, svg, tikz, views
from unrender.languages.diagram.writing.layout import Layout, layout_of
from unrender.pictures.images import to_png
from unrender.program.statements import Call, Program

_WRITERS: dict[str, Callable[[Layout], str | bytes]] = {
    "tikz": tikz.snippet,
    "tex": tikz.document,
    "svg": svg.document,
    "png": lambda layout: to_png(raster.pixels(layout)),
    "dot": dot.document,
    "gv": dot.document,
    "mmd": mermaid.document,
    "drawio": drawio.document,
}


class Presentation(Language):
    options: DiagramOptions
    writer_options = ("align",)

    @property
    def writers(self) -> Mapping[str, Writer]:
        return {suffix: partial(self._written, write) for suffix, write in _WRITERS.items()}

    def _written(self, write: Callable[[Layout], str | bytes], program: Program, _: Problem | None) -> str | bytes:
        return write(layout_of(Figure.of(program), self.options.align))

    def picture(self, problem: Problem) -> bytes:
        return views.picture(problem.target)

    def overlay(self, problem: Problem, calls: Sequence[Call]) -> bytes:
        return views.overlay(problem.target, Figure.of(calls))

    def preview(self, problem: Problem, calls: Sequence[Call], columns: int) -> str:
        return views.side_by_side(problem.target, Figure.of(calls), columns)

    def advice(self, program: Program) -> str | None:
        if not self.options.ocr or ocr.is_installed() or not empty_text_boxes(Figure.of(program)):
            return None
        clone = Path(__file__).parents[3]
        remedy = 'pip install ".[ocr]" in a clone of Unrender'
        if (clone / "pyproject.toml").is_file():
            remedy = f"pip install -e {quote(f'{clone}[ocr]')}"
        return f"the labels are empty slots; to have their text read, install the ocr extra: {remedy}"
