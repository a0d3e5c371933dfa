"""How well a rendering matches a hand drawing, which never equals it."""

import cv2
import numpy as np

from unrender.arrays import Array

_TOLERANCE = 6.0
"""Pixels at which a stroke still counts 61%: a wobble costs little, a whole lattice step nearly everything."""
INKED = 64


class Ink:
    """The inked pixels of a canvas, and for every pixel how near it is to one, from 0 to 1."""

    def __init__(self, canvas: Array) -> None:
        paper = (canvas < INKED).view(np.uint8)
        self.inked = np.flatnonzero(paper == 0)
        self._distances = cv2.distanceTransform(paper, cv2.DIST_L2, cv2.DIST_MASK_5)

    def reach(self) -> Array:
        """Which pixels [row, column] are near enough to count as this ink."""
        return self._distances <= _TOLERANCE

    def nearness(self, other: "Ink") -> Array:
        """For each inked pixel of `other`, how near this ink comes."""
        return np.exp(-0.5 * (np.minimum(self._distances.take(other.inked), 10 * _TOLERANCE) / _TOLERANCE) ** 2)

    def fit(self, other: "Ink") -> float:
        """The harmonic mean of how much of each ink lies near the other."""
        if not len(self.inked) or not len(other.inked):
            return float(len(self.inked) == len(other.inked))
        a, b = float(self.nearness(other).mean()), float(other.nearness(self).mean())
        return 2 * a * b / (a + b)
