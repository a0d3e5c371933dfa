"""Draws calls exactly. A canvas is a uint8 array [row, column] of ink: 0 is paper and 255 is full ink."""

import math
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.drawing.grammar import SIDE, UNIT, Spot, numbers, segments
from unrender.program.statements import Call

SUBPIXEL_BITS = 4
_DASH_PERIOD = 8.0
_BARB_LENGTH = 7.0
_BARB_ANGLE = 0.6


def to_pixel(spot: Spot) -> complex:
    """Strokes are complex arrays, column + row * 1j, so that turning one is a product."""
    return complex(UNIT * spot[0], SIDE - UNIT * spot[1])


def fixed_point(stroke: Array, scale: int = 1) -> Array:
    """A stroke as OpenCV takes it, for a canvas `scale` times as large."""
    points = (stroke * scale + (scale - 1) * (0.5 + 0.5j)) * (1 << SUBPIXEL_BITS)
    return np.rint(points.view(np.float64).reshape(-1, 2)).astype(np.int32)


def draw(calls: Sequence[Call], scale: int = 1) -> Array:
    return _canvas([stroke for call in calls for stroke in _fixed_strokes(call, scale)], scale)


def draw_strokes(paths: Sequence[Array], scale: int) -> Array:
    return _canvas([fixed_point(path, scale) for path in paths], scale)


def _canvas(fixed: list[Array], scale: int) -> Array:
    canvas = np.zeros((SIDE * scale, SIDE * scale), np.uint8)
    cv2.polylines(canvas, fixed, False, 255, scale, cv2.LINE_AA, SUBPIXEL_BITS)
    return canvas


@lru_cache(maxsize=4096)
def _fixed_strokes(call: Call, scale: int) -> list[Array]:
    return [fixed_point(stroke, scale) for stroke in strokes(call)]


def strokes(call: Call) -> list[Array]:
    """The paths of the pen, in the order in which a person would draw them."""
    if call.function == "circle":
        x, y, radius = numbers(call)
        paths = [to_pixel((x, y)) + UNIT * radius * np.exp(np.linspace(0, 2j * math.pi, 16 + 16 * radius + 1))]
    else:
        paths = [np.array([to_pixel(a), to_pixel(b)]) for a, b in segments(call)]
    if call.function == "line":
        (tail, head), (arrow, solid) = paths[0], call.values[4:]
        if not solid:
            dashes = max(2, round(abs(head - tail) / _DASH_PERIOD))
            paths = list(np.linspace(tail, head, 2 * dashes).reshape(-1, 2))
        if arrow:
            back = (tail - head) / abs(tail - head) * _BARB_LENGTH
            paths.append(head + back * np.array([np.exp(1j * _BARB_ANGLE), 0, np.exp(-1j * _BARB_ANGLE)]))
    return paths
