"""Redraws a slanted picture as its straight page."""

import math

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.reading.colours import between_centres
from unrender.languages.diagram.scale import scaled

_MAX_PIXELS = 16_000_000
"""A larger page is drawn at a smaller scale."""
_MAX_CUBIC_PIXELS = 4_000_000
"""More pixels are interpolated linearly, which is faster, and sharp enough for them."""
_SURVEY_SIDE, _PAPER_SIDE = 600, 24
"""Pixels along the longer side of the copies that show where the marks are, and how light the paper is."""
_MIN_MARK_CONTRAST = 8
_MARGIN = 0.01


def straight_page(greys: Array, slant: Array) -> tuple[Array, Array]:
    """The part of the page that holds any marks, and the matrix [3, 3] from its pixels to the picture's."""
    survey = scaled(greys, min(1, _SURVEY_SIDE / max(greys.shape)))
    corner, size = _marked_part(survey, _stretch(greys, survey) @ slant)
    scale = min(1, math.sqrt(_MAX_PIXELS / size.prod()))
    matrix = slant @ np.array([[1 / scale, 0, corner[0]], [0, 1 / scale, corner[1]], [0, 0, 1]])
    columns, rows = np.ceil(size * scale).astype(int).tolist()

    def draw(source: Array, interpolation: int, border: int) -> None:
        to_source, flags = between_centres(_stretch(greys, source) @ matrix), interpolation | cv2.WARP_INVERSE_MAP
        cv2.warpPerspective(source, to_source, (columns, rows), page, flags, border)

    page = np.empty((rows, columns), np.uint8)
    # Past the picture's edges the paper goes on, with no marks and no step in tone that could look like a line.
    draw(cv2.medianBlur(scaled(survey, _PAPER_SIDE / max(survey.shape)), 3), cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)
    interpolation = cv2.INTER_CUBIC if page.size <= _MAX_CUBIC_PIXELS else cv2.INTER_LINEAR
    draw(greys if scale > 0.7 else scaled(greys, scale), interpolation, cv2.BORDER_TRANSPARENT)
    return page, matrix


def _marked_part(survey: Array, slant: Array) -> tuple[Array, Array]:
    """The top left corner and the size, on the page, of the box around all the marks."""
    marks = cv2.morphologyEx(survey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) >= _MIN_MARK_CONTRAST
    hull = cv2.convexHull(cv2.findNonZero((marks if marks.any() else ~marks).view(np.uint8))).reshape(1, -1, 2)
    points = cv2.perspectiveTransform(hull + 0.5, np.linalg.inv(slant))[0]
    margin = 4 + _MARGIN * np.ptp(points, axis=0).max()
    return points.min(0) - margin, np.ptp(points, axis=0) + 2 * margin


def _stretch(greys: Array, resized: Array) -> Array:
    """The matrix from a picture's pixels to those of a resized copy."""
    return np.diag([resized.shape[1] / greys.shape[1], len(resized) / len(greys), 1])
