"""Draws calls as a person with a pen might, and as a scanner and a file might then record them."""

import cmath
import math
from collections.abc import Sequence

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.drawing.executor import SUBPIXEL_BITS, draw, fixed_point, to_pixel
from unrender.languages.drawing.grammar import SIDE, UNIT, numbers, segments
from unrender.program.statements import Call

_OVERSAMPLE = 2
_SPACING = 2.0
"""Pixels between the points of a stroke."""
_PRINTED_SHARE = 0.03


def draw_by_hand(calls: Sequence[Call], rng: np.random.Generator) -> Array:
    """A canvas with the calls in a handwriting of its own; now and then, ruled as a printed figure is."""
    if rng.random() < _PRINTED_SHARE:
        return _saved(_shrunk(draw(calls, int(rng.integers(1, 4)))), rng)
    hand = _Hand(rng)
    for call in calls:
        hand.draw(call)
    return _saved(_scanned(_shrunk(hand.page), rng), rng)


def _shrunk(page: Array) -> Array:
    return cv2.resize(page, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


class _Hand:
    """One person's habits, drawn at random. Lengths are in pixels."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.page = np.zeros((SIDE * _OVERSAMPLE, SIDE * _OVERSAMPLE), np.uint8)
        self._aim = rng.uniform(0.3, 1.5)
        self._bow = rng.uniform(0.2, 1.2)
        self._tremor = rng.uniform(0.6, 1.8) if rng.random() < 0.07 else rng.uniform(0.05, 0.5)
        self._pen = int(rng.choice([1, 2, 3, 4, 6], p=[0.05, 0.27, 0.38, 0.24, 0.06]))
        self._fading = 0.25 if rng.random() < 0.3 else 0.0
        self._barb_length = rng.uniform(4.5, 10.0)
        self._barb_angle = rng.uniform(0.45, 0.9)
        self._closed_heads = rng.random() < 0.12
        self._dash_period = rng.uniform(5.0, 12.0)
        # The page is never quite where the lattice is.
        self._shift = self._miss(1.1)
        self._turn = 1 + self._miss(0.005)

    def draw(self, call: Call) -> None:
        offset = self._miss(0.6 * self._aim)
        if call.function == "circle":
            x, y, radius = numbers(call)
            self._ink([self._ring(to_pixel((x, y)) + offset, UNIT * radius)])
        elif call.function == "rectangle":
            corners = [to_pixel(corner) + offset + self._miss(0.7 * self._aim) for corner, _ in segments(call)]
            for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
                overshoot = self._miss(self._aim) if self._rng.random() < 0.25 else 0
                self._ink([self._stroke(start, end + overshoot)])
        else:
            tail, head = (to_pixel(end) + offset + self._miss(0.8 * self._aim) for end in segments(call)[0])
            arrow, solid = call.values[4:]
            shaft = self._stroke(tail, head)
            self._ink([shaft] if solid else self._dashes(shaft))
            if arrow:
                self._arrowhead(tail, head)

    def _miss(self, spread: float) -> complex:
        x, y = self._rng.standard_normal(2).tolist()
        return spread * complex(max(-2.2, min(2.2, x)), max(-2.2, min(2.2, y)))

    def _waves(self, count: int, wavelength: float) -> Array:
        """Smooth noise of about unit size for the points of a stroke."""
        knots = int(count * _SPACING / wavelength) + 2
        return np.interp(np.linspace(0, knots - 1, count), np.arange(knots), self._rng.standard_normal(knots))

    def _stroke(self, start: complex, end: complex) -> Array:
        length = max(abs(end - start), 1.0)
        along = np.linspace(0, 1, int(length / _SPACING) + 2)
        bow = self._bow * min(1.6, length / 48) * self._waves(len(along), 28) * np.sqrt(4 * along * (1 - along))
        aside = bow + self._tremor * self._waves(len(along), 4)
        return start + (end - start) * (along + 1j * aside / length)

    def _ring(self, centre: complex, radius: float) -> Array:
        rng = self._rng
        start = rng.uniform(0, 2 * math.pi)
        sweep = 2 * math.pi + rng.uniform(-3, 8) / radius
        angles = np.linspace(start, start + sweep, int(sweep * radius / _SPACING))
        oval, lumps, drift, size = rng.standard_normal(4) * (0.9 * self._bow, 0.6 * self._bow, self._aim, 0.8)
        radii = radius + size + drift * (angles - start - math.pi) / (2 * math.pi)
        radii += oval * np.cos(2 * (angles - rng.uniform(0, 7))) + lumps * np.cos(3 * (angles - rng.uniform(0, 7)))
        radii += 0.5 * self._bow * self._waves(len(angles), 14) + 0.7 * self._tremor * self._waves(len(angles), 4)
        return centre + radii * np.exp(1j * angles)

    def _dashes(self, shaft: Array) -> list[Array]:
        length = abs(shaft[-1] - shaft[0])
        pen = self._pen / _OVERSAMPLE + 0.5
        count = max(3, round(length / max(self._dash_period, pen + 3.5)))
        gap = max(pen + 1.6, self._rng.uniform(0.35, 0.7) * length / count) / length
        breaks = (np.arange(1, count) + self._rng.uniform(-0.2, 0.2, count - 1)) / count
        starts, ends = np.append(0, breaks + gap / 2), np.append(breaks - gap / 2, 1)
        along = np.stack([starts, np.maximum(starts, ends)], axis=1)
        return list(np.interp(along, np.linspace(0, 1, len(shaft)), shaft))

    def _arrowhead(self, tail: complex, head: complex) -> None:
        rng = self._rng
        back = cmath.phase(tail - head) + rng.normal(0, 0.12)
        length = min(self._barb_length + self._pen / 4, 0.55 * abs(tail - head))
        tip = head + self._miss(0.6) + cmath.rect(rng.normal(0, 0.7), back)
        left, right = (
            tip + cmath.rect(length * rng.uniform(0.75, 1.25), back + side * self._barb_angle * rng.uniform(0.8, 1.2))
            for side in (1, -1)
        )
        outline = np.array([left, tip, right])
        self._ink([outline])
        if self._closed_heads:
            cv2.fillConvexPoly(self.page, self._placed(outline), 255, cv2.LINE_8, SUBPIXEL_BITS)

    def _placed(self, stroke: Array) -> Array:
        middle = complex(SIDE, SIDE) / 2
        return fixed_point((stroke - middle) * self._turn + (middle + self._shift), _OVERSAMPLE)

    def _ink(self, strokes: list[Array]) -> None:
        faint = self._pen > 1 and self._rng.random() < self._fading
        darkness = int(self._rng.uniform(130, 220)) if faint else 255
        pen = self._pen + int(self._rng.random() < 0.15) - int(self._pen > 2 and (faint or self._rng.random() < 0.15))
        cv2.polylines(self.page, list(map(self._placed, strokes)), False, darkness, pen, cv2.LINE_8, SUBPIXEL_BITS)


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
    """Now and then, what is left of the ink in a small picture or a JPEG."""
    if rng.random() < 0.12:
        side = int(rng.integers(120, 220))
        small = cv2.resize(ink, (side, side), interpolation=cv2.INTER_AREA)
        ink = cv2.resize(small, ink.shape, interpolation=cv2.INTER_CUBIC)
        ink = cv2.convertScaleAbs(ink, alpha=rng.uniform(255, 300) / max(1, int(ink.max())))
    if rng.random() < 0.1:
        _, jpeg = cv2.imencode(".jpg", ink, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 90))))
        ink = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return ink
