"""Writes a program as a PNG of 256 x 256 pixels, black on white."""

from unrender.languages.drawing.executor import draw
from unrender.languages.drawing.grammar import GRAMMAR
from unrender.pictures.images import to_png
from unrender.program.statements import Program


def document(program: Program) -> bytes:
    return to_png(255 - draw(GRAMMAR.unroll(program)))
