"""Shows a problem and its result to a person: as pictures, or in a terminal."""

from collections.abc import Sequence

import numpy as np

from unrender.contracts.problem import Problem
from unrender.languages.grid.executor import paint, start_of
from unrender.languages.grid.grammar import COLORS
from unrender.languages.grid.writing.pixels import CELL_PIXELS, RGB_COLORS, pixels_of
from unrender.pictures.images import to_png
from unrender.program.statements import Call

_WHITE = 255


def picture(problem: Problem) -> bytes:
    """A PNG of the input beside the output."""
    start = np.pad(pixels_of(start_of(problem)), ((0, 0), (0, CELL_PIXELS), (0, 0)), constant_values=_WHITE)
    return to_png(np.hstack([start, pixels_of(problem.target)]))


def overlay(problem: Problem, calls: Sequence[Call]) -> bytes:
    """A PNG of the result, faded where no call paints. A wrong cell has a spot of the colour that it should have."""
    result = paint(calls, start_of(problem))
    unpainted = paint(calls, np.full_like(result, COLORS)) == COLORS  # no call has this colour
    pixels = pixels_of(result)
    # A view [row, column, pixel row, pixel column, 3] of the pixels, by cell.
    cells = pixels[:-1, :-1].reshape(len(result), CELL_PIXELS, -1, CELL_PIXELS, 3).swapaxes(1, 2)
    cells[unpainted] = _WHITE - (_WHITE - cells[unpainted]) // 4
    wrong = result != problem.target
    cells[wrong, 6:-5, 6:-5] = _WHITE
    cells[wrong, 8:-7, 8:-7] = RGB_COLORS[problem.target[wrong]][:, None, None]
    return to_png(pixels)


def side_by_side(problem: Problem, calls: Sequence[Call], columns: int) -> str:
    """The input, the output and the result as digits, with a dot for colour 0, and with spaces if there is room."""
    start = start_of(problem)
    gap = " " if 6 * start.shape[1] + 6 <= columns else ""
    grids = {"input": start, "output": problem.target, "result": paint(calls, start)}
    panels = [[name, *(gap.join(".123456789"[color] for color in row) for row in grid)] for name, grid in grids.items()]
    width = max(len(line) for panel in panels for line in panel)
    return "\n".join("   ".join(part.ljust(width) for part in line).rstrip() for line in zip(*panels, strict=True))
