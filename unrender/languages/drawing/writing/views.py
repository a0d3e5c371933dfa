"""Shows a result to a person: as a picture, over its target, or in a terminal."""

from collections.abc import Sequence

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.drawing.executor import draw
from unrender.languages.drawing.fit import Ink
from unrender.languages.drawing.grammar import GRAMMAR
from unrender.pictures.images import to_png
from unrender.program.statements import Call, Program

_OVERLAY_SCALE = 2
_PAPER, _EXPLAINED, _UNEXPLAINED = (255, 255, 255), (150, 150, 150), (235, 110, 0)
_RESULT, _UNSUPPORTED = (0, 114, 210), (225, 60, 170)
_BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_MAX_PANEL_COLUMNS = 64


def picture(program: Program) -> bytes:
    return to_png(255 - draw(GRAMMAR.unroll(program)))


def overlay(target: Array, calls: Sequence[Call]) -> bytes:
    """The calls in blue over the target in grey. Ink far from every call is orange, and a stroke far from ink pink."""
    page = np.array(_PAPER)
    for canvas, other, near, far in (
        (_enlarged(target), draw(calls), _EXPLAINED, _UNEXPLAINED),
        (draw(calls, _OVERLAY_SCALE), target, _RESULT, _UNSUPPORTED),
    ):
        colours = np.where(_enlarged(Ink(other).reach().view(np.uint8))[..., None], near, far)
        page = page + (colours - page) * (canvas[..., None] / 255)
    return to_png(page.astype(np.uint8))


def _enlarged(canvas: Array) -> Array:
    return cv2.resize(canvas, None, fx=_OVERLAY_SCALE, fy=_OVERLAY_SCALE)


def side_by_side(target: Array, calls: Sequence[Call], columns: int) -> str:
    width = max(8, min(_MAX_PANEL_COLUMNS, (columns - 3) // 4 * 2))
    rows = zip(_braille(target, width), _braille(draw(calls), width), strict=True)
    return "\n".join([f"{'input':{width}}   result", *(f"{left} │ {right}" for left, right in rows)])


def _braille(canvas: Array, columns: int) -> list[str]:
    """Each character holds 4 x 2 dots."""
    dots = np.zeros((2 * columns, 2 * columns), int)
    dots[tuple(np.array(np.nonzero(canvas > 110)) * len(dots) // len(canvas))] = 1
    codes = np.einsum("aibj,ij->ab", dots.reshape(-1, 4, columns, 2), _BRAILLE_BITS)
    return ["".join(chr(0x2800 + code) for code in row) for row in codes]
