"""What the simulated hands of `drawing` and `diagram` share: the forms of strokes, the page, and a file's losses.

A point is the complex number x + y * 1j, and a line is an array of points. Nothing here is random. Each language draws
the habits and the errors of its own writers, and passes them in.
"""

import cmath
import math
from collections.abc import Iterable
from typing import Literal, TypeAlias

import cv2
import numpy as np

from unrender.arrays import Array

ArrowheadKind: TypeAlias = Literal["open", "hollow", "filled", "stealth"]
"""Two barbs, a triangle's outline, a solid triangle, or a solid triangle with a notch in its back."""

OVERSAMPLE = 2
"""A page is drawn this many times as large as the picture, so that a pen's width need not be whole pixels."""


def arrowhead(
    tip: complex, back: complex, angle: float, barb_errors: Iterable[complex], kind: ArrowheadKind = "open"
) -> Array:
    """The outline of an arrowhead.

    `back` points from the tip along the shaft, and is as long as a barb. The barbs stand `angle` radians to either side
    of it. Each is multiplied by one of the two `barb_errors`, which stretches and turns it; 1 is no error.
    """
    left, right = (back * cmath.rect(1, side * angle) * error for side, error in zip((1, -1), barb_errors, strict=True))
    closing = {"open": [], "stealth": [0.6 * back, left]}.get(kind, [left])
    return tip + np.array([left, 0, right, *closing])


def dashes(line: Array, spans: Iterable[Iterable[float]], *, straight: bool = False) -> list[Array]:
    """Cuts dashes from a line. A span is a dash's start and end, as indices of the line's points, whole or not.

    A dash follows the line, unless it is `straight`.
    """
    indices, cut = np.arange(len(line)), []
    for start, end in spans:
        between = () if straight else range(math.floor(start) + 1, math.ceil(end))
        cut.append(np.interp([start, *between, end], indices, line))
    return cut


def lobes(angles: Array, count: int, amplitude: complex) -> Array:
    """The error in the radius of a ring that bulges `count` times around: 2 makes an oval, and 3 a lumpy ring.

    The size of `amplitude` is that of a bulge, and its phase turns the bulges.
    """
    return (amplitude * np.exp(count * 1j * angles)).real


class InkPage:
    """An oversampled page. Its `pixels`, uint8 [row, column], hold the amount of ink: 0 is paper and 255 is full ink.

    Points are given in pixels of the final picture, and are rounded to `subpixel_bits` binary places of the page's own.
    If `centred`, a point with whole coordinates is the centre of a final pixel. Otherwise it is a little up and left.
    """

    def __init__(self, rows: int, columns: int, *, subpixel_bits: int, antialiased: bool, centred: bool) -> None:
        self.pixels = np.zeros((OVERSAMPLE * rows, OVERSAMPLE * columns), np.uint8)
        self._subpixel_bits = subpixel_bits
        self._line_type = cv2.LINE_AA if antialiased else cv2.LINE_8
        self._offset = (OVERSAMPLE - 1) * (0.5 + 0.5j) if centred else 0j

    def stroke(self, lines: Iterable[Array], ink: float, width: int) -> None:
        """`width` is in the page's own pixels."""
        fixed = list(map(self._fixed_point, lines))
        cv2.polylines(self.pixels, fixed, False, ink, width, self._line_type, self._subpixel_bits)

    def fill(self, outline: Array, ink: float, *, convex: bool = False) -> None:
        """OpenCV has a faster way to fill an outline that is known to be `convex`, which differs at the border."""
        if convex:
            cv2.fillConvexPoly(self.pixels, self._fixed_point(outline), ink, self._line_type, self._subpixel_bits)
        else:
            cv2.fillPoly(self.pixels, [self._fixed_point(outline)], ink, self._line_type, self._subpixel_bits)

    def erase(self, outline: Array) -> None:
        """Clears all the ink inside the outline, with a hard border."""
        cv2.fillPoly(self.pixels, [self._fixed_point(outline)], 0, cv2.LINE_8, self._subpixel_bits)

    def picture(self) -> Array:
        """The ink at its final size."""
        return cv2.resize(self.pixels, None, fx=1 / OVERSAMPLE, fy=1 / OVERSAMPLE, interpolation=cv2.INTER_AREA)

    def _fixed_point(self, line: Array) -> Array:
        points = (np.asarray(line, complex) * OVERSAMPLE + self._offset) * 2**self._subpixel_bits
        return np.rint(points.view(np.float64).reshape(-1, 2)).astype(np.int32)


def at_low_resolution(picture: Array, scale: float) -> Array:
    """What is left of a picture that is shrunk by `scale`, which is below 1, and enlarged to its own size again."""
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, picture.shape[::-1], interpolation=cv2.INTER_CUBIC)


def through_jpeg(picture: Array, quality: int) -> Array:
    """What is left of a grey picture that is saved as a JPEG with a quality from 0 to 100."""
    _, data = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, quality))
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))
