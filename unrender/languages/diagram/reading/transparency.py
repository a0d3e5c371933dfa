"""Chooses the page that a transparent picture was made for."""

import cv2
import numpy as np

from unrender.arrays import Array

WHITE, BLACK = 255, 0
_MAX_SIDE = 1500
_WIDEST_LINE = 1 / 80
"""Of the picture's longer side."""
_MIN_LINE_PIXELS = 20
_DARK, _LIGHT, _VERY_LIGHT = 80, 140, 185
"""A line that is darker than the first is lost on a black page, and one lighter than the last on a white one."""


def page_behind(greys: Array, alpha: Array) -> int:
    """White or black: the one that shows the lines and text which have no fill behind them.

    Light grey lines would show on either. They get a black page if the fills are dark, as in a dark theme.
    """
    step = -(-max(alpha.shape) // _MAX_SIDE)
    greys, alpha = greys[::step, ::step], np.ascontiguousarray(alpha[::step, ::step])
    kernel = np.ones((max(7, round(_WIDEST_LINE * max(alpha.shape)) | 1),) * 2, np.uint8)
    fills = cv2.morphologyEx(alpha, cv2.MORPH_OPEN, kernel)
    lines, filled = greys[alpha - fills > 64], greys[fills > 128]
    if len(lines) < _MIN_LINE_PIXELS:
        return BLACK if alpha.any() and np.mean(greys[alpha > 0] < _LIGHT) < 0.005 else WHITE
    has_dark_fills = 2 * np.count_nonzero(filled < _DARK) > len(filled)
    light = _LIGHT if has_dark_fills else _VERY_LIGHT
    return BLACK if np.count_nonzero(lines > light) > np.count_nonzero(lines < _DARK) else WHITE
