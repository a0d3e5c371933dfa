"""Draws calls as a person with a pen might, and as a scanner and a file might then record them.

A point is the complex number column + row * 1j, and lengths are in pixels.
"""

import cmath
import math
from collections.abc import Sequence

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.common import hand
from unrender.languages.drawing.executor import SUBPIXEL_BITS, draw, to_pixel
from unrender.languages.drawing.fit import INK_THRESHOLD, TOLERANCE_PIXELS
from unrender.languages.drawing.grammar import SIDE, UNIT, numbers, segments
from unrender.program.statements import Call

_POINT_SPACING = 2.0
"""Pixels between the points of a stroke."""
_PRINTED_SHARE = 0.03
_MAX_DEVIATIONS = 2.2
"""A random error is cut off at this many standard deviations along each axis."""
_FAINTEST_STROKE = 16
"""The level from which a pixel may belong to a stroke."""
_MAX_LOST_SHARE = 0.1
"""The most pixels that a drawing may have in strokes which are too faint to count as ink, as a share of its ink."""
_HAIRLINE_GAIN = 3
"""The next wider pen lays down this many times as much ink as the thinnest."""


def draw_by_hand(calls: Sequence[Call], rng: np.random.Generator) -> Array:
    """A canvas with the calls in a random handwriting or, now and then, drawn exactly as in a printed figure."""
    if rng.random() < _PRINTED_SHARE:
        printed = draw(calls, int(rng.integers(1, 4)))
        return _saved(cv2.resize(printed, (SIDE, SIDE), interpolation=cv2.INTER_AREA), rng)
    writer = _Writer(rng)
    for call in calls:
        writer.draw(call)
    return _darkened_if_too_faint(_saved(_scanned(writer.page.picture(), rng), rng))


class _Writer:
    """One person, with random habits, drawing on a page."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.page = hand.InkPage(SIDE, SIDE, subpixel_bits=SUBPIXEL_BITS, antialiased=False, centred=True)
        self._aim_error = rng.uniform(0.3, 1.5)
        self._bow = rng.uniform(0.2, 1.2)
        """How far a stroke strays from its course in long waves."""
        self._tremor = rng.uniform(0.6, 1.8) if rng.random() < 0.07 else rng.uniform(0.05, 0.5)
        """How far it strays in short waves."""
        self._pen_width = int(rng.choice([1, 2, 3, 4, 6], p=[0.05, 0.27, 0.38, 0.24, 0.06]))
        """In pixels of the oversampled page."""
        self._faint_share = 0.25 if rng.random() < 0.3 else 0.0
        self._barb_length = rng.uniform(4.5, 10.0)
        self._barb_angle = rng.uniform(0.45, 0.9)
        self._fills_arrowheads = rng.random() < 0.12
        self._dash_period = rng.uniform(5.0, 12.0)
        # The page is never quite where the lattice is.
        self._page_shift = self._error(1.1)
        self._page_turn = 1 + self._error(0.005)

    def draw(self, call: Call) -> None:
        offset = self._error(0.6 * self._aim_error)
        if call.function == "circle":
            x, y, radius = numbers(call)
            self._ink([self._ring(to_pixel((x, y)) + offset, UNIT * radius)])
        elif call.function == "rectangle":
            corners = [to_pixel(corner) + offset + self._error(0.7 * self._aim_error) for corner, _ in segments(call)]
            for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
                overshoot = self._error(self._aim_error) if self._rng.random() < 0.25 else 0
                self._ink([self._stroke(start, end + overshoot)])
        else:
            tail, head = (to_pixel(end) + offset + self._error(0.8 * self._aim_error) for end in segments(call)[0])
            *_, arrow, solid = call.values
            shaft = self._stroke(tail, head)
            self._ink([shaft] if solid else self._dashes(shaft))
            if arrow:
                self._draw_arrowhead(tail, head)

    def _error(self, deviation: float) -> complex:
        x, y = self._rng.standard_normal(2).clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS).tolist()
        return deviation * complex(x, y)

    def _smooth_noise(self, count: int, wavelength: float) -> Array:
        """A value of about unit size for each of the `count` points of a stroke."""
        knots = int(count * _POINT_SPACING / wavelength) + 2
        return np.interp(np.linspace(0, knots - 1, count), np.arange(knots), self._rng.standard_normal(knots))

    def _stroke(self, start: complex, end: complex) -> Array:
        length = max(abs(end - start), 1.0)
        along = np.linspace(0, 1, int(length / _POINT_SPACING) + 2)
        envelope = np.sqrt(4 * along * (1 - along))
        bow = self._bow * min(1.6, length / 48) * self._smooth_noise(len(along), 28) * envelope
        sideways = bow + self._tremor * self._smooth_noise(len(along), 4)
        return start + (end - start) * (along + 1j * sideways / length)

    def _ring(self, centre: complex, radius: float) -> Array:
        """A circle that is a little oval and lumpy, and that ends short of its start or past it."""
        rng = self._rng
        start = rng.uniform(0, 2 * math.pi)
        sweep = 2 * math.pi + rng.uniform(-3, 8) / radius
        angles = np.linspace(start, start + sweep, int(sweep * radius / _POINT_SPACING))
        deviations = 0.9 * self._bow, 0.6 * self._bow, self._aim_error, 0.8
        oval, lumps, drift, size_error = rng.standard_normal(4) * deviations
        radii = radius + size_error + drift * (angles - start - math.pi) / (2 * math.pi)
        radii += hand.lobes(angles - rng.uniform(0, 7), 2, oval) + hand.lobes(angles - rng.uniform(0, 7), 3, lumps)
        long_waves, short_waves = self._smooth_noise(len(angles), 14), self._smooth_noise(len(angles), 4)
        radii += 0.5 * self._bow * long_waves + 0.7 * self._tremor * short_waves
        return centre + radii * np.exp(1j * angles)

    def _dashes(self, shaft: Array) -> list[Array]:
        """At least three dashes, which reach both ends of the shaft, with gaps too wide for the pen to close."""
        length = abs(shaft[-1] - shaft[0])
        pen_width = self._pen_width / hand.OVERSAMPLE + 0.5
        count = max(3, round(length / max(self._dash_period, pen_width + 3.5)))
        gap = max(pen_width + 1.6, self._rng.uniform(0.35, 0.7) * length / count) / length
        gap_centres = (np.arange(1, count) + self._rng.uniform(-0.2, 0.2, count - 1)) / count
        starts, ends = np.append(0, gap_centres + gap / 2), np.append(gap_centres - gap / 2, 1)
        spans = np.stack([starts, np.maximum(starts, ends)], axis=1) * (len(shaft) - 1)
        return hand.dashes(shaft, spans, straight=True)

    def _draw_arrowhead(self, tail: complex, head: complex) -> None:
        rng, angle = self._rng, self._barb_angle
        backward = cmath.phase(tail - head) + rng.normal(0, 0.12)
        length = min(self._barb_length + self._pen_width / 4, 0.55 * abs(tail - head))
        tip = head + self._error(0.6) + cmath.rect(rng.normal(0, 0.7), backward)
        errors = [cmath.rect(rng.uniform(0.75, 1.25), side * angle * (rng.uniform(0.8, 1.2) - 1)) for side in (1, -1)]
        outline = hand.arrowhead(tip, cmath.rect(length, backward), angle, errors)
        self._ink([outline])
        if self._fills_arrowheads:
            self.page.fill(self._on_page(outline), 255, convex=True)

    def _on_page(self, stroke: Array) -> Array:
        middle = complex(SIDE, SIDE) / 2
        return (stroke - middle) * self._page_turn + (middle + self._page_shift)

    def _ink(self, strokes: list[Array]) -> None:
        """Draws the strokes alike. Now and then they are faint, or a little wider or narrower than usual."""
        rng = self._rng
        is_faint = self._pen_width > 1 and rng.random() < self._faint_share
        ink = int(rng.uniform(130, 220)) if is_faint else 255
        is_wider = rng.random() < 0.15
        is_narrower = self._pen_width > 2 and (is_faint or rng.random() < 0.15)
        self.page.stroke(map(self._on_page, strokes), ink, self._pen_width + is_wider - is_narrower)


def _scanned(ink: Array, rng: np.random.Generator) -> Array:
    """Adds uneven pressure, blur, a scanner's contrast, and specks."""
    if rng.random() < 0.6:
        patches = int(rng.choice([16, 48, 128]))
        pressure = rng.integers(int(rng.uniform(110, 230)), 256, (patches, patches), np.uint8)
        ink = cv2.multiply(ink, cv2.resize(pressure, ink.shape), scale=1 / 255)
    if rng.random() < 0.4:
        ink = cv2.GaussianBlur(ink, (3, 3), rng.uniform(0.4, 0.9))
    darkest = max(1, int(ink.max()))
    paper, black = rng.uniform(0, 0.15) * darkest, rng.uniform(0.5, 1.0) * darkest
    ink = cv2.LUT(ink, np.interp(np.arange(256), (paper, black), (0, 255)).astype(np.uint8))
    for _ in range(int(rng.integers(1, 8)) if rng.random() < 0.3 else 0):
        row, column = rng.integers(0, SIDE, 2)
        ink[row : row + rng.integers(1, 3), column : column + rng.integers(1, 3)] = rng.integers(40, 256)
    return ink


def _saved(ink: Array, rng: np.random.Generator) -> Array:
    """Now and then, adds the losses of a small picture or of a JPEG."""
    if rng.random() < 0.12:
        ink = hand.at_low_resolution(ink, int(rng.integers(120, 220)) / SIDE)
        ink = cv2.convertScaleAbs(ink, alpha=rng.uniform(255, 300) / max(1, int(ink.max())))
    if rng.random() < 0.1:
        ink = hand.through_jpeg(ink, int(rng.integers(25, 90)))
    return ink


def _darkened_if_too_faint(ink: Array) -> Array:
    """Raises the contrast of a drawing in which whole strokes would be taken for paper. That is about one in 400.

    The scanner sets its contrast by the darkest mark. Beside a heavier stroke or a filled arrowhead, hairlines can
    then fall below `INK_THRESHOLD`, and the drawing would not fit its own program.
    """
    is_ink = ink >= INK_THRESHOLD
    near_ink = cv2.dilate(is_ink.view(np.uint8), np.ones((2 * TOLERANCE_PIXELS + 1,) * 2, np.uint8))
    lost_pixels = np.count_nonzero((ink >= _FAINTEST_STROKE) & (near_ink == 0))
    if lost_pixels <= _MAX_LOST_SHARE * np.count_nonzero(is_ink):
        return ink
    return cv2.convertScaleAbs(ink, alpha=_HAIRLINE_GAIN)
