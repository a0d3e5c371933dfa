"""How well a rendering matches a hand drawing, which never equals it."""

import cv2
import numpy as np

from unrender.arrays import Array

TOLERANCE_PIXELS = 6
"""The distance at which a stroke still counts 61%: a wobble costs little, a whole lattice step nearly everything."""
INK_THRESHOLD = 64
"""A pixel of a canvas counts as ink from this level on."""


class InkMap:
    """The inked pixels of a canvas, and the distance from every pixel to the nearest of them."""

    def __init__(self, canvas: Array) -> None:
        paper = (canvas < INK_THRESHOLD).view(np.uint8)
        self._inked = np.flatnonzero(paper == 0)
        self._distances = cv2.distanceTransform(paper, cv2.DIST_L2, cv2.DIST_MASK_5)

    def within_tolerance(self) -> Array:
        """Which pixels [row, column] are near enough to count as this ink."""
        return self._distances <= TOLERANCE_PIXELS

    def fit(self, other: "InkMap") -> float:
        """The harmonic mean of how much of each ink lies near the other."""
        if not len(self._inked) or not len(other._inked):
            return float(len(self._inked) == len(other._inked))
        recall, precision = other._coverage_of(self), self._coverage_of(other)
        return 2 * precision * recall / (precision + recall)

    def _coverage_of(self, other: "InkMap") -> float:
        """How near this ink comes to the inked pixels of `other` on average, from 0 to 1."""
        distances = np.minimum(self._distances.take(other._inked), 10 * TOLERANCE_PIXELS)
        return float(np.exp(-0.5 * (distances / TOLERANCE_PIXELS) ** 2).mean())
