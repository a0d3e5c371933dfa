"""Detects plates: rectangles between the peaks of their corners, and closed borders of any outline."""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.outlines import outline, resampled
from unrender.languages.diagram.scale import NODE_SIZE
from unrender.models.diagram import channels
from unrender.models.diagram.candidates.peaks import Peaks, fine_peaks
from unrender.models.diagram.maps import FINE_CELL, Maps, under_points

_MAX_CORNERS, _MAX_PLATES = 20, 24
_TOP_LEFT, _TOP_RIGHT, _BOTTOM_LEFT, _BOTTOM_RIGHT = range(4)
_MIN_SIDE = 0.55 * NODE_SIZE
_MIN_BORDER = 0.25
"""The least mean probability of a border along each side."""


class DetectedPlate(NamedTuple):
    box: Box
    evidence: list[float]
    """The confidences of its four corners and then those of its four sides, each four in ascending order."""
    oval: bool = False


def find_plates(maps: Maps) -> list[DetectedPlate]:
    """Returns the boxes that have some plate border along all four sides."""
    corners = [
        fine_peaks(maps, channels.PLATE_CORNERS.start + corner, threshold=0.06, limit=_MAX_CORNERS)
        for corner in range(4)
    ]
    border = cv2.dilate(np.ascontiguousarray(maps.fine[..., channels.PLATE_BORDER]), np.ones((3, 3), np.uint8))
    found = _closed_borders(border)
    for top, bottom, x_sign in ((_TOP_LEFT, _BOTTOM_RIGHT, 1), (_TOP_RIGHT, _BOTTOM_LEFT, -1)):
        for upper, lower in product(corners[top].points.tolist(), corners[bottom].points.tolist()):
            is_large = min((lower - upper).imag, (lower - upper).real * x_sign) >= _MIN_SIDE
            if is_large and (plate := _plate_between(upper, lower, corners, border)):
                found.append(plate)
    kept: list[DetectedPlate] = []
    for plate in sorted(found, key=lambda plate: -sum(plate.evidence)):
        if len(kept) < _MAX_PLATES and all(plate.box.iou(other.box) < 0.88 for other in kept):
            kept.append(plate)
    return kept


def _plate_between(upper: complex, lower: complex, corners: list[Peaks], border: Array) -> DetectedPlate | None:
    """The other two corners move to peaks nearby, since a plate that was drawn by hand is seldom a rectangle."""
    x1, y1, x2, y2 = Box.around((upper, lower))
    guesses = complex(x1, y1), complex(x2, y1), complex(x1, y2), complex(x2, y2)
    reach = 8 + 0.05 * abs(lower - upper)
    points, confidences = zip(
        *(peaks.nearest(guess, reach) for peaks, guess in zip(corners, guesses, strict=True)), strict=True
    )
    clockwise_next = np.array(points)[[_TOP_RIGHT, _BOTTOM_RIGHT, _TOP_LEFT, _BOTTOM_LEFT]]
    sides = under_points(border, np.linspace(np.array(points), clockwise_next, 32)).mean(0).tolist()
    if min(sides) <= _MIN_BORDER:
        return None
    top_left, top_right, bottom_left, bottom_right = points
    pairs = (top_left, bottom_left), (top_right, bottom_right), (top_left, top_right), (bottom_left, bottom_right)
    return DetectedPlate(Box.around((a + b) / 2 for a, b in pairs), [*sorted(confidences), *sorted(sides)])


def _closed_borders(border: Array) -> list[DetectedPlate]:
    """The boxes around each stretch of border and within each hole in one, as rectangles or else as ovals."""
    contours, hierarchy = cv2.findContours((border > 0.3).view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    found = []
    for index, contour in enumerate(contours):
        x, y, width, height = (FINE_CELL * length for length in cv2.boundingRect(contour))
        is_hole = hierarchy[0, index, 3] >= 0
        box = Box(x, y, x + width, y + height).grown(FINE_CELL * (1.3 if is_hole else -2.3))  # the border is a band
        if min(box.width, box.height) >= _MIN_SIDE:
            rectangle, oval = (
                DetectedPlate(box, [0.0] * 4 + _quarters(border, box, oval), oval) for oval in (False, True)
            )
            found.append(oval if sum(oval.evidence) > sum(rectangle.evidence) + 0.2 else rectangle)
    return [plate for plate in found if plate.evidence[4] > _MIN_BORDER]


def _quarters(border: Array, box: Box, oval: bool) -> list[float]:
    """The mean probability of a border along each quarter of the outline, in ascending order."""
    along = under_points(border, resampled(outline(Node(0, "plate", box, oval=oval)), FINE_CELL))
    return sorted(float(quarter.mean()) for quarter in np.array_split(along, 4))
