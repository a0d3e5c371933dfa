"""Writes a program as an animated GIF: a frame for the start, and one more after each call or few calls."""

import io
import math

import numpy as np
from PIL import Image

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.languages.grid.executor import paint, start_of
from unrender.languages.grid.grammar import GRAMMAR
from unrender.languages.grid.writing.pixels import PALETTE, indices_of
from unrender.program.statements import Program

_FRAME_MILLISECONDS = 500
_MAX_STEPS = 240
"""A program with more calls than this has several to a frame."""


def document(program: Program, problem: Problem | None) -> bytes:
    calls = GRAMMAR.unroll(program)
    calls_per_frame = max(1, math.ceil(len(calls) / _MAX_STEPS))
    grids = [np.zeros_like(paint(calls)) if problem is None else start_of(problem)]
    for index in range(0, len(calls), calls_per_frame):
        grids.append(paint(calls[index : index + calls_per_frame], grids[-1]))
    frames, file = map(_frame, grids), io.BytesIO()
    next(frames).save(
        file, "GIF", save_all=True, append_images=frames, duration=_FRAME_MILLISECONDS, loop=0, optimize=False
    )
    return file.getvalue()


def _frame(grid: Array) -> Image.Image:
    frame = Image.fromarray(indices_of(grid))
    frame.putpalette(PALETTE.tobytes())
    return frame
