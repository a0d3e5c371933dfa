"""Shows a target to a person, and a result over it or beside it in a terminal."""

from collections.abc import Sequence

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.drawing.executor import draw
from unrender.languages.drawing.fit import InkMap
from unrender.pictures import braille
from unrender.pictures.images import to_png
from unrender.program.statements import Call

_OVERLAY_SCALE = 2
_PAPER, _EXPLAINED, _UNEXPLAINED = (255, 255, 255), (150, 150, 150), (235, 110, 0)
_RESULT, _UNSUPPORTED = (0, 114, 210), (225, 60, 170)
_MAX_PANEL_COLUMNS = 64


def picture(target: Array) -> bytes:
    return to_png(255 - target)


def overlay(target: Array, calls: Sequence[Call]) -> bytes:
    """The calls in blue over the target in grey. Ink far from every call is orange, and a stroke far from ink pink."""
    page = np.array(_PAPER)
    for canvas, other, near_colour, far_colour in (
        (_enlarged(target), draw(calls), _EXPLAINED, _UNEXPLAINED),
        (draw(calls, _OVERLAY_SCALE), target, _RESULT, _UNSUPPORTED),
    ):
        colours = np.where(
            _enlarged(InkMap(other).within_tolerance().view(np.uint8))[..., None], near_colour, far_colour
        )
        page = page + (colours - page) * (canvas[..., None] / 255)
    return to_png(page.astype(np.uint8))


def _enlarged(canvas: Array) -> Array:
    return cv2.resize(canvas, None, fx=_OVERLAY_SCALE, fy=_OVERLAY_SCALE)


def side_by_side(target: Array, calls: Sequence[Call], columns: int) -> str:
    width = max(8, min(_MAX_PANEL_COLUMNS, (columns - 3) // 4 * 2))
    return braille.side_by_side({"input": _dots(target, width), "result": _dots(draw(calls), width)})


def _dots(canvas: Array, columns: int) -> Array:
    """The canvas shrunk to the dots of that many characters across. Thin strokes survive, as any ink sets its dot."""
    side = braille.DOTS_ACROSS * columns
    dots = np.zeros((side, side), bool)
    dots[tuple(np.array(np.nonzero(canvas > 110)) * side // len(canvas))] = True
    return dots
