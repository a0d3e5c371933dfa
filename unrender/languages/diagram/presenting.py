"""How a diagram is written to files and shown to a person."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import lru_cache, partial
from typing import Self

from unrender.contracts.language import Configurable, Presenting, Writer
from unrender.contracts.problem import Problem
from unrender.languages.diagram.detours import with_courses
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.mathematics.spans import faults
from unrender.languages.diagram.options import DiagramOptions
from unrender.languages.diagram.perspective import straightened
from unrender.languages.diagram.writing import views
from unrender.languages.diagram.writing.formats import FORMATS, TIKZ_CD_FORMATS, png, text_lines, tikz
from unrender.languages.diagram.writing.formats.tikz import commutative
from unrender.languages.diagram.writing.formats.tikz.latex_text import unset_characters
from unrender.languages.diagram.writing.layout.builder import layout_of
from unrender.languages.diagram.writing.layout.records import FigureLayout
from unrender.languages.diagram.writing.layout.scaling import PAGE_MARGIN, Page
from unrender.languages.diagram.writing.layout.text import cleaned
from unrender.languages.diagram.writing.options import centimetres, points
from unrender.program.statements import Call, Program

_TIKZ_FORMATS = ("tikz", "tex")
_PAGE_FORMATS = (*_TIKZ_FORMATS, "pdf")
"""These are held to an article's page even if the user names no size."""
_DRAWN_FORMATS = (*_PAGE_FORMATS, "svg", "png")
_MAX_NAMED_FAULTS, _MAX_NAMED_CHARACTERS = 5, 20
_MISSING_CHARACTERS: Mapping[str, Callable[[str], str]] = {
    **dict.fromkeys(_TIKZ_FORMATS, unset_characters),
    "pdf": text_lines.missing_from_outlines,
    "png": png.missing_characters,
    "svg": text_lines.missing_from_formulas,
}
"""By format: the characters of a label that it has no font for."""


class DiagramPresenting(Presenting, Configurable):
    options: DiagramOptions
    writer_options = ("align", "colour", "tikz_cd")
    min_fit = 0.45
    _source = ""

    @property
    def writers(self) -> Mapping[str, Writer]:
        formats = TIKZ_CD_FORMATS if self.options.tikz_cd else FORMATS
        return {suffix: partial(self._written, write) for suffix, write in formats.items()}

    def _written(
        self, write: Callable[[FigureLayout], str | bytes], program: Program, _: Problem | None
    ) -> str | bytes:
        return write(self._layout(program)._replace(source=self._source, shared_styles=self.options.shared_styles))

    def _layout(self, program: Program) -> FigureLayout:
        return _cached_layout(tuple(program), self.options.align, self.options.colour, self._page)

    @property
    def _page(self) -> Page:
        sides = {name: centimetres(side) for name in ("width", "height") if (side := getattr(self.options, name))}
        return Page(**sides, font_size=round(points(self.options.font_size), 2))

    def with_source(self, name: str) -> Self:
        named = copy(self)
        named._source = name
        return named

    def shared_files(self, form: str) -> Mapping[str, str]:
        is_shared = self.options.shared_styles and form in _TIKZ_FORMATS
        return {f"{tikz.STYLE_PACKAGE}.sty": tikz.style_file()} if is_shared else {}

    def export_warnings(self, program: Program, form: str) -> Sequence[str]:
        if form not in FORMATS:
            return ()
        texts = Figure.of(program).texts
        found = list(dict.fromkeys(fault for text in texts for fault in faults(text)))[:_MAX_NAMED_FAULTS]
        found += _font_warnings(texts, form)
        if form in _TIKZ_FORMATS and self.options.tikz_cd:
            is_sized = self.given_options.keys() & {"width", "height", "font_size"}
            return found + ["tikz-cd takes its size from the document, and not from these options"] * bool(is_sized)
        return found + list(self._layout_warnings(program, form)) if form in _DRAWN_FORMATS else found

    def _layout_warnings(self, program: Program, form: str) -> Iterator[str]:
        layout, page = self._layout(program), self._page
        sides = ("width", "wide", layout.size.real, page.width), ("height", "high", layout.size.imag, page.height)
        for name, adjective, length, limit in sides:
            if length > limit - PAGE_MARGIN and ((given := getattr(self.options, name)) or form in _PAGE_FORMATS):
                room = given or f"an article's {limit:.1f}cm"
                yield (
                    f"the figure is {math.ceil(10 * (length + PAGE_MARGIN)) / 10}cm {adjective}, and cannot fit {room} "
                    f"at {page.font_size:g}pt; give a smaller --font-size or a larger --{name}"
                )
        if layout.collisions:
            places = "1 place" if layout.collisions == 1 else f"{layout.collisions} places"
            yield f"in {places}, text lies on a node or on other text, or an edge runs through a node"

    def picture(self, problem: Problem) -> bytes:
        return views.picture(problem.target)

    def overlay(self, problem: Problem, calls: Sequence[Call]) -> bytes:
        return views.overlay(problem.target, with_courses(Figure.of(self.to_target(problem, tuple(calls)))))

    def preview(self, problem: Problem, calls: Sequence[Call], columns: int) -> str:
        return views.side_by_side(problem.target, Figure.of(self.to_target(problem, tuple(calls))), columns)

    def advice(self, program: Program) -> str | None:
        """Offers tikz-cd for arrows between bare texts on a grid."""
        figure = Figure.of(program)
        is_bare = all(node.shape == "text" for node in figure.nodes.values())
        if self.options.tikz_cd or not is_bare or not any(edge.arrow for edge in figure.edges):
            return None
        if commutative.obstacle(self._layout(program)):
            return None
        return "the nodes are bare text on a grid, so the option --tikz-cd can write TikZ as a commutative diagram"


def _font_warnings(texts: Sequence[str], form: str) -> Iterator[str]:
    characters = "".join(map(_MISSING_CHARACTERS[form], map(cleaned, texts))) if form in _MISSING_CHARACTERS else ""
    if not (missing := "".join(dict.fromkeys(characters))[:_MAX_NAMED_CHARACTERS]):
        return
    if form in _TIKZ_FORMATS:
        yield f"LaTeX's usual fonts lack {missing!r}, so the document must load one that has it"
    else:
        yield f"the font lacks {missing!r}, which shows as boxes; SVG uses the viewer's fonts outside dollars"


@lru_cache(maxsize=32)
def _cached_layout(program: Program, align: bool, colour: bool, page: Page) -> FigureLayout:
    """A command asks for an export and its warnings, and the page for several formats of one program."""
    return layout_of(straightened(Figure.of(program)), align, colour, page)
