"""Draws a grid as pixels, in the colours that ARC's viewer gives it."""

import numpy as np

from unrender.arrays import Array

HEX_COLORS = ("000000", "0074D9", "FF4136", "2ECC40", "FFDC00", "AAAAAA", "F012BE", "FF851B", "7FDBFF", "870C25")
RGB_COLORS = np.array([list(bytes.fromhex(color)) for color in HEX_COLORS], np.uint8)
CELL_PIXELS = 24
LINE_GREY = 85


def pixels_of(grid: Array) -> Array:
    """uint8 [row, column, 3], with a line one pixel wide around every cell."""
    pixels = np.pad(RGB_COLORS[grid].repeat(CELL_PIXELS, 0).repeat(CELL_PIXELS, 1), ((0, 1), (0, 1), (0, 0)))
    pixels[::CELL_PIXELS] = pixels[:, ::CELL_PIXELS] = LINE_GREY
    return pixels
