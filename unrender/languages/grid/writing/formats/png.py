"""Writes the grid that a program paints as a PNG."""

from unrender.contracts.problem import Problem
from unrender.languages.grid.executor import result_of
from unrender.languages.grid.writing.pixels import pixels_of
from unrender.pictures.images import to_png
from unrender.program.statements import Program


def document(program: Program, problem: Problem | None) -> bytes:
    return to_png(pixels_of(result_of(program, problem)))
