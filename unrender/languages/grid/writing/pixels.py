"""Draws a grid as pixels, in the colours that ARC's viewer gives it."""

import numpy as np

from unrender.arrays import Array

HEX_COLORS = ("000000", "0074D9", "FF4136", "2ECC40", "FFDC00", "AAAAAA", "F012BE", "FF851B", "7FDBFF", "870C25")
RGB_COLORS = np.array([list(bytes.fromhex(color)) for color in HEX_COLORS], np.uint8)
CELL_PIXELS = 24
PALETTE = np.vstack([RGB_COLORS, np.full(3, 85, np.uint8)])
"""The cells' colours, and then the grey of the lines."""


def indices_of(grid: Array) -> Array:
    """Places in `PALETTE`, uint8 [row, column], with a line one pixel wide around every cell."""
    indices = np.pad(grid.astype(np.uint8).repeat(CELL_PIXELS, 0).repeat(CELL_PIXELS, 1), (0, 1))
    indices[::CELL_PIXELS] = indices[:, ::CELL_PIXELS] = len(RGB_COLORS)
    return indices


def pixels_of(grid: Array) -> Array:
    """uint8 [row, column, 3]."""
    return PALETTE.take(indices_of(grid), axis=0)
