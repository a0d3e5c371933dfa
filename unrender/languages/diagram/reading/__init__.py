"""How a user's picture becomes a `diagram` problem. The folder also reads text (OCR) and the hdBPMN data set."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Configurable, Reading
from unrender.contracts.problem import Problem, Source
from unrender.languages.diagram.figure import Box, Figure
from unrender.languages.diagram.options import DiagramOptions
from unrender.languages.diagram.perspective import in_picture, on_page
from unrender.languages.diagram.reading.colours import Original, colours_of, kept_colours, with_pale_lines_darkened
from unrender.languages.diagram.reading.ink import greys_and_page, refuse_blank
from unrender.languages.diagram.reading.prose import figure_in_prose
from unrender.languages.diagram.reading.slant import slant_of
from unrender.languages.diagram.reading.straightening import straight_page
from unrender.pictures import images
from unrender.pictures.pages import Page
from unrender.program.statements import Program

__all__ = ["DiagramReading", "colours_of"]

_FONT = Path(__file__).parents[1] / "writing" / "fonts" / "DejaVuSans.ttf"


class DiagramReading(Reading, Configurable):
    """The target is the part of the input that holds the figure, straightened. Its source leads back to the input."""

    options: DiagramOptions
    suffixes = images.SUFFIXES_WITH_DOCUMENTS

    def read(self, path: Path) -> list[Problem]:
        with images.opened_page(path, self.options.page, _FONT) as page:
            return [self._problem(page)]

    def convert(self, value: object) -> Problem:
        return self._problem(images.page_of(value, self.options.page))

    def to_input(self, problem: Problem, program: Program) -> Program:
        return _moved(program, problem, in_picture)

    def to_target(self, problem: Problem, program: Program) -> Program:
        return _moved(program, problem, on_page)

    def _problem(self, page: Page) -> Problem:
        greys, original = _whole_picture(page)
        (width, height), notes = original.size, self.options.notes_about(page)
        across, down = width / greys.shape[1], height / len(greys)
        matrix = np.diag([across, down, 1])
        if self.options.crop:
            x1, y1, x2, y2 = np.divide(self.options.region(width, height), (across, down) * 2).tolist()
            greys = greys[int(y1) : math.ceil(y2), int(x1) : math.ceil(x2)].copy()
            matrix = matrix @ _shift(int(x1), int(y1))
        refuse_blank(greys, "the cropped part" if self.options.crop else "the picture")
        if self.options.straighten and (slant := slant_of(greys)) is not None:
            greys, to_picture = straight_page(greys, slant)
            matrix = matrix @ to_picture
            notes += ("the picture is slanted, and was straightened; --no-straighten reads it as it is",)
        if not self.options.crop and (found := figure_in_prose(greys)):
            greys, matrix = found.cut_from(greys), matrix @ _shift(found.box.x1, found.box.y1)
            where = _extent(Source(matrix), greys, original.size)
            notes += (f"the prose around the figure at {where} was left out; --crop chooses what to read",)
        return Problem(greys, source=Source(matrix, original), notes=notes)


def _whole_picture(page: Page) -> tuple[Array, Original]:
    greys, paper = greys_and_page(page.picture)
    if (colours := kept_colours(page.picture, paper)) is not None:
        greys = with_pale_lines_darkened(greys, colours)
    return greys, Original(page.size or (greys.shape[1], len(greys)), colours)


def _moved(program: Program, problem: Problem, move: Callable[[Figure, Array], Figure]) -> Program:
    """The calls keep their order, which doubts refer to."""
    if problem.source is None or np.array_equal(matrix := problem.source.transform, np.eye(3)):
        return program
    return tuple(call for statement in program for call in move(Figure.of([statement]), matrix).calls())


def _shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def _extent(source: Source, target: Array, size: tuple[int, int]) -> str:
    """Where the target lies in the input, as --crop takes it."""
    corners = source.locate(np.array([(x, y) for x in (0, target.shape[1]) for y in (0, len(target))])).clip(0, size)
    return ",".join(str(round(side)) for side in Box(*corners.min(0), *corners.max(0)))
