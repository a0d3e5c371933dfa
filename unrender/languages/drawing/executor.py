"""Draws calls exactly. A canvas is a uint8 array [row, column] of ink: 0 is paper and 255 is full ink."""

import math
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.drawing.grammar import SIDE, UNIT, LatticeLine, LatticePoint, line, numbers, segments
from unrender.program.statements import Call

SUBPIXEL_BITS = 4
"""The fractional bits of the coordinates that OpenCV is given."""
_DASH_PERIOD, _BARB_LENGTH = 8.0, 7.0
"""In pixels. The barbs are the two short strokes of an arrowhead."""
_BARB_ANGLE = 0.6
"""In radians from the shaft."""


def to_pixel(point: LatticePoint) -> complex:
    """Returns column + row * 1j. A stroke is an array of such numbers, so that turning it is a product."""
    x, y = point
    return complex(UNIT * x, SIDE - UNIT * y)


def _fixed_point(stroke: Array, scale: int = 1) -> Array:
    """A stroke as OpenCV takes it, int32 [point, 2], for a canvas `scale` times as large."""
    points = (stroke * scale + (scale - 1) * (0.5 + 0.5j)) * (1 << SUBPIXEL_BITS)
    return np.rint(points.view(np.float64).reshape(-1, 2)).astype(np.int32)


def draw(calls: Sequence[Call], scale: int = 1) -> Array:
    """The calls on a blank canvas that is `scale` times the usual size."""
    return _canvas([stroke for call in calls for stroke in _fixed_strokes(call, scale)], scale)


def draw_layers(calls: Sequence[Call]) -> list[Array]:
    """Three canvases: the solid strokes, the dashed lines without their gaps, and the arrowheads."""
    layers = [_fixed_layers(call) for call in calls]
    return [_canvas([stroke for parts in layers for stroke in parts[index]], 1) for index in range(3)]


@lru_cache(maxsize=4096)
def _fixed_layers(call: Call) -> tuple[list[Array], list[Array], list[Array]]:
    if call.function != "line":
        return _fixed_strokes(call, 1), [], []
    tail, head, arrow, solid = LatticeLine.of(call)
    shaft = _fixed_strokes(line(min(tail, head), max(tail, head)), 1)  # the same pixels in either direction
    heads = _fixed_strokes(call, 1)[-1:] if arrow else []
    return (shaft, [], heads) if solid else ([], shaft, heads)


def draw_strokes(pen_strokes: Sequence[Array], scale: int) -> Array:
    return _canvas([_fixed_point(stroke, scale) for stroke in pen_strokes], scale)


def _canvas(fixed_strokes: list[Array], scale: int) -> Array:
    canvas = np.zeros((SIDE * scale, SIDE * scale), np.uint8)
    cv2.polylines(canvas, fixed_strokes, False, 255, scale, cv2.LINE_AA, SUBPIXEL_BITS)
    return canvas


@lru_cache(maxsize=4096)
def _fixed_strokes(call: Call, scale: int) -> list[Array]:
    return [_fixed_point(stroke, scale) for stroke in strokes(call)]


def strokes(call: Call) -> list[Array]:
    """The paths of the pen, in the order in which a person would draw them."""
    if call.function == "circle":
        x, y, radius = numbers(call)
        paths = [to_pixel((x, y)) + UNIT * radius * np.exp(np.linspace(0, 2j * math.pi, 16 + 16 * radius + 1))]
    else:
        paths = [np.array([to_pixel(a), to_pixel(b)]) for a, b in segments(call)]
    if call.function == "line":
        (tail, head), style = paths[0], LatticeLine.of(call)
        if not style.solid:
            dashes = max(2, round(abs(head - tail) / _DASH_PERIOD))
            paths = list(np.linspace(tail, head, 2 * dashes).reshape(-1, 2))
        if style.arrow:
            back = (tail - head) / abs(tail - head) * _BARB_LENGTH
            paths.append(head + back * np.array([np.exp(1j * _BARB_ANGLE), 0, np.exp(-1j * _BARB_ANGLE)]))
    return paths
