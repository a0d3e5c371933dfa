"""The half of the `diagram` language that faces the user: what it writes, shows and says."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from shlex import quote
from weakref import WeakKeyDictionary

from unrender.contracts.language import Language, Writer
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.options import DiagramOptions
from unrender.languages.diagram.reading import ocr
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
_TEXTS: WeakKeyDictionary[Problem, dict[Box, str]] = WeakKeyDictionary()
"""A problem's answers share most of their boxes."""


class Presentation(Language):
    Options = DiagramOptions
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

    def annotate(self, problem: Problem, program: Program) -> Program:
        if not (self.options.ocr and ocr.is_installed()):
            return program
        texts, filled = _TEXTS.setdefault(problem, {}), list(program)
        for index, statement in enumerate(program):
            for part, box in _slots(Figure.of([statement])):
                if box not in texts:
                    texts[box] = ocr.read(problem.target, box)
                filled[index] = part._replace(text=texts[box]).call()
        return tuple(filled)

    def advice(self, program: Program) -> str | None:
        if not self.options.ocr or ocr.is_installed() or not _slots(Figure.of(program)):
            return None
        clone = Path(__file__).parents[3]
        remedy = 'pip install ".[ocr]" in a clone of Unrender'
        if (clone / "pyproject.toml").is_file():
            remedy = f"pip install -e {quote(f'{clone}[ocr]')}"
        return f"the labels are empty slots; to have their text read, install the ocr extra: {remedy}"


def _slots(figure: Figure) -> list[tuple[Node | Edge | Label, Box]]:
    owners: list[Node | Edge] = [*figure.nodes.values(), *figure.edges]
    owned = [(each, each.text_box) for each in owners if each.text_box and not each.text]
    return [*owned, *((each, each.box) for each in figure.labels if not each.text)]
