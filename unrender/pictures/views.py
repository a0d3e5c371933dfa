"""Shows pixels, uint8 [row, column, 3], to a person: enlarged, over their target, or in a terminal."""

from collections.abc import Mapping

import numpy as np
from PIL import Image

from unrender.arrays import Array
from unrender.pictures.images import to_png

_SIDE = 256
_TOLERANCE = 48
"""Levels by which noise may change a pixel."""
_MISSING, _EXTRA = (235, 110, 0), (225, 60, 170)
_SHADES = " .:-=+*#%@"
_MAX_PANEL_COLUMNS = 64


def enlarged(pixels: Array) -> bytes:
    """A PNG. The factor is whole, so that it reads back as the same pixels."""
    factor = max(1, _SIDE // max(pixels.shape[:2]))
    return to_png(pixels.repeat(factor, 0).repeat(factor, 1))


def overlay(target: Array, result: Array, start: Array) -> bytes:
    """The target in pale grey. Where the result differs it is pink if the calls drew there, and else orange."""
    page = np.broadcast_to(150 + target.mean(2, keepdims=True) * 0.4, target.shape).astype(np.uint8)
    wrong = np.abs(target.astype(int) - result).max(2) > _TOLERANCE
    page[wrong] = np.where((result != start).any(2)[wrong, None], _EXTRA, _MISSING)
    return enlarged(page)


def side_by_side(panels: Mapping[str, Array], columns: int) -> str:
    """Each under its title, with denser characters for pixels that are farther from the first one's usual colour."""
    first = next(iter(panels.values()))
    rows, across = first.shape[:2]
    width = max(8, min(_MAX_PANEL_COLUMNS, (columns + 3) // len(panels) - 3, 2 * across))
    size = width, max(1, round(rows * width / across / 2))  # a character is twice as tall as it is wide
    pixels = first.reshape(-1, 3)
    usual = pixels[np.abs(pixels - np.median(pixels, axis=0)).sum(1).argmin()].astype(int)  # one that it really has
    distances = [np.abs(panel - usual).mean(2, dtype=np.float32) for panel in panels.values()]
    cells = np.array([Image.fromarray(distance).resize(size, Image.Resampling.BOX) for distance in distances])
    shades = (cells / max(1, cells.max()) * (len(_SHADES) - 1)).round().astype(int)
    lines = [" │ ".join("".join(_SHADES[shade] for shade in row) for row in line) for line in shades.swapaxes(0, 1)]
    return "\n".join(["   ".join(title.ljust(width) for title in panels).rstrip(), *lines])
