"""Shows grids to a person, in the colours that ARC's viewer gives them."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.languages.grid.executor import paint, start_of
from unrender.pictures.images import to_png
from unrender.program.statements import Call

_HEX = ["000000", "0074D9", "FF4136", "2ECC40", "FFDC00", "AAAAAA", "F012BE", "FF851B", "7FDBFF", "870C25"]
_RGB = np.array([list(bytes.fromhex(each)) for each in _HEX], np.uint8)
_CELL, _LINE, _PAPER = 24, 85, 255


def _pixels(grid: Array) -> Array:
    pixels = np.pad(_RGB[grid].repeat(_CELL, 0).repeat(_CELL, 1), ((0, 1), (0, 1), (0, 0)))
    pixels[::_CELL] = pixels[:, ::_CELL] = _LINE
    return pixels


def png(grid: Array) -> bytes:
    return to_png(_pixels(grid))


def pair(problem: Problem) -> bytes:
    """The input beside the output."""
    before = np.pad(_pixels(start_of(problem)), ((0, 0), (0, _CELL), (0, 0)), constant_values=_PAPER)
    return to_png(np.hstack([before, _pixels(problem.target)]))


def overlay(problem: Problem, calls: Sequence[Call]) -> bytes:
    """The result, faded where no call paints. A wrong cell has a spot of the colour that it should have."""
    result = paint(calls, start_of(problem))
    painted = paint(calls, np.full_like(result, len(_HEX))) < len(_HEX)
    pixels = _pixels(result)
    cells = pixels[:-1, :-1].reshape(len(result), _CELL, -1, _CELL, 3).swapaxes(1, 2)
    cells[~painted] = _PAPER - (_PAPER - cells[~painted]) // 4
    wrong = result != problem.target
    cells[wrong, 6:-5, 6:-5] = _PAPER
    cells[wrong, 8:-7, 8:-7] = _RGB[problem.target[wrong]][:, None, None]
    return to_png(pixels)


def svg(grid: Array) -> str:
    rows, columns = grid.shape
    cells = "".join(
        f'<rect x="{column}" y="{row}" width="1" height="1" fill="#{_HEX[color]}"/>\n'
        for (row, column), color in np.ndenumerate(grid)
    )
    size = f'width="{columns * _CELL}" height="{rows * _CELL}" viewBox="0 0 {columns} {rows}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} stroke="#555" stroke-width="0.04">\n{cells}</svg>\n'


def gif(calls: Sequence[Call], start: Array | None) -> bytes:
    """A frame for each call."""
    grid = np.zeros_like(paint(calls)) if start is None else start
    palette = Image.new("P", (1, 1))
    palette.putpalette([*_RGB.ravel().tolist(), _LINE, _LINE, _LINE])
    grids = [grid, *(grid := paint([call], grid) for call in calls)]
    first, *rest = (Image.fromarray(_pixels(each)).quantize(palette=palette) for each in grids)
    first.save(file := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=500, loop=0)
    return file.getvalue()


def side_by_side(problem: Problem, calls: Sequence[Call], columns: int) -> str:
    """As digits, with a dot for colour 0."""
    start = start_of(problem)
    gap = " " if 6 * start.shape[1] + 6 <= columns else ""
    grids = {"input": start, "output": problem.target, "result": paint(calls, start)}
    panels = [[name, *(gap.join(".123456789"[color] for color in row) for row in grid)] for name, grid in grids.items()]
    width = max(len("output"), len(panels[0][1]))
    return "\n".join("   ".join(part.ljust(width) for part in line).rstrip() for line in zip(*panels, strict=True))
