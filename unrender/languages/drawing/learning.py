"""How the default network sees a drawing."""

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Learning
from unrender.languages.drawing.grammar import SIDE, UNIT


class DrawingLearning(Learning):
    def planes(self, canvas: Array) -> Array:
        """The canvas upside down, so that y grows with the row, and shifted to centre a cell on each lattice point."""
        half = UNIT // 2
        planes = np.zeros((1, SIDE, SIDE), np.uint8)
        planes[0, half:, half:] = canvas[: half - 1 : -1, :-half]
        return planes
