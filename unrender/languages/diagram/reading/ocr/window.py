"""The part of a picture in which one text is looked for."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.outlines import resampled

_MIN_BOX_SIDE, _MAX_BOX_SIDE, _USUAL_AREA, _MAX_AREA = 30, 64, 100_000, 600_000
"""Pixels. A window is scaled so that the box's shorter side is between these two, unless that would lose detail."""


class Place(NamedTuple):
    """Where a text stands, and what is known of its surroundings. Lines are arrays of complex points."""

    box: Box
    room: Array | None = None
    """The outline of the node around it. All the text in there is this one."""
    strokes: Sequence[Array] = ()
    """The other lines of the drawing."""
    others: Sequence[Box] = ()
    """The boxes of other texts, and of the insides of other nodes."""


class Window:
    """A scaled part of the picture, with masks of what the place says."""

    def __init__(self, picture: Array, place: Place, bounds: tuple[int, int, int, int]) -> None:
        x1, y1, x2, y2 = bounds
        side, area = max(min(place.box.width, place.box.height), 1), (x2 - x1) * (y2 - y1)
        scale = max(_MIN_BOX_SIDE / side, min(1, max(_MAX_BOX_SIDE / side, (_USUAL_AREA / area) ** 0.5)))
        self.origin, self.scale = complex(x1, y1), min(scale, 3, (_MAX_AREA / area) ** 0.5)
        size = max(round((x2 - x1) * self.scale), 1), max(round((y2 - y1) * self.scale), 1)
        method = cv2.INTER_AREA if self.scale < 1 else cv2.INTER_CUBIC
        self.greys = cv2.resize(picture[y1:y2, x1:x2], size, interpolation=method)
        self.side = min(side * self.scale, max(size))
        """The shorter one of the box, which may be far larger than the picture."""
        self._centre = (place.box.centre - self.origin) * self.scale
        self.box = self._filled([place.box])
        self.others = self._filled(place.others) & ~self.box
        self.border = np.zeros_like(self.box)
        """The sides beyond which the picture goes on."""
        self.border[0], self.border[-1] = y1 > 0, y2 < len(picture)
        self.border[:, 0] |= x1 > 0
        self.border[:, -1] |= x2 < picture.shape[1]
        self.strokes = [self._moved(stroke) for stroke in place.strokes]
        self.outline: Array | None = None
        self.room: Array | None = None
        """What lies within the outline."""
        if place.room is not None:
            self.set_outline(self._moved(place.room))

    @classmethod
    def around(cls, picture: Array, place: Place, box: Box) -> "Window | None":
        """With room for the text in that box to go on. None if the place has no part of the picture."""
        side = min(place.box.width, place.box.height)
        if place.room is None:
            across, down = 0.5 * box.width + 1.5 * side, box.height * (1.2 if box.height > 1.2 * side else 1)
            bounds = Box(box.x1 - across, box.y1 - down, box.x2 + across, box.y2 + down)
        else:
            bounds = Box.around([*place.room.tolist(), *box.corners])
            bounds = bounds.grown(2 + 0.1 * min(bounds.width, bounds.height))
        x1, y1, x2, y2 = np.clip(np.round(bounds), 0, picture.shape[::-1] * 2).astype(int).tolist()
        window = cls(picture, place, (x1, y1, x2, y2)) if min(x2 - x1, y2 - y1) >= 4 and side >= 2 else None
        return window if window and window.box.any() else None

    def set_outline(self, outline: Array) -> None:
        self.outline, self.room = outline, cv2.fillPoly(np.zeros_like(self.greys), [as_pixels(outline)], 1).view(bool)

    def near_strokes(self, reach: float) -> Array:
        lines = [as_pixels(stroke) for stroke in (*self.strokes, self.outline) if stroke is not None]
        return cv2.polylines(np.zeros_like(self.greys), lines, False, 1, max(round(2 * reach), 1)).view(bool)

    def near_ends(self, reach: float) -> Array:
        """Around the ends of the lines that are not closed, where arrowheads stand."""
        mask = np.zeros_like(self.greys)
        ends = [end for stroke in self.strokes if abs(stroke[0] - stroke[-1]) > 1 for end in (stroke[0], stroke[-1])]
        for end in as_pixels(np.array(ends)).tolist():
            cv2.circle(mask, end, round(reach), 1, -1)
        return mask.view(bool)

    def slope(self) -> complex | None:
        """The heading of the line that runs by the box, if that is far from level. The text may follow it."""
        lines = [points_along(stroke, 0.5 * self.side) for stroke in self.strokes]
        points = min(lines, key=lambda points: abs(points - self._centre).min(), default=None)
        if points is None or abs(points - self._centre).min() > 1.6 * self.side:
            return None
        at = int(abs(points - self._centre).argmin())
        if not 0 < at < len(points) - 1:
            return None
        step = complex(points[at + 1] - points[at - 1])
        return step / abs(step) if abs(step.imag) > 0.35 * abs(step.real) else None

    def _moved(self, points: Array) -> Array:
        return (points - self.origin) * self.scale

    def _filled(self, boxes: Sequence[Box]) -> Array:
        mask = np.zeros(self.greys.shape, bool)
        for box in boxes:
            (x1, y1), (x2, y2) = as_pixels(self._moved(np.array(box.corners))).clip(0)
            mask[y1:y2, x1:x2] = True
        return mask


def points_along(line: Array, spacing: float, most: int = 2000) -> Array:
    """They are further apart if there would be more than about `most`."""
    return resampled(line, max(spacing, abs(np.diff(line)).sum() / most))


def as_pixels(points: Array) -> Array:
    """Complex points as OpenCV takes them."""
    return np.column_stack([points.real, points.imag]).round().astype(np.int32)
