"""Writes a program as an animated GIF: a frame for the start, and one more after each call."""

import io

import numpy as np
from PIL import Image

from unrender.contracts.problem import Problem
from unrender.languages.grid.executor import paint, start_of
from unrender.languages.grid.grammar import GRAMMAR
from unrender.languages.grid.writing.pixels import LINE_GREY, RGB_COLORS, pixels_of
from unrender.program.statements import Program

_FRAME_MILLISECONDS = 500


def document(program: Program, problem: Problem | None) -> bytes:
    calls = GRAMMAR.unroll(program)
    grids = [np.zeros_like(paint(calls)) if problem is None else start_of(problem)]
    for call in calls:
        grids.append(paint([call], grids[-1]))
    palette = Image.new("P", (1, 1))
    palette.putpalette([*RGB_COLORS.ravel().tolist(), LINE_GREY, LINE_GREY, LINE_GREY])
    first, *rest = (Image.fromarray(pixels_of(grid)).quantize(palette=palette) for grid in grids)
    first.save(file := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=_FRAME_MILLISECONDS, loop=0)
    return file.getvalue()
