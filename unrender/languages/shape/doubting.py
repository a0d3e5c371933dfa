"""Tells when a shape is not furniture that the language knows. Boxes fit nearly anything, so the fit does not."""

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import X

_MIN_SIDE = 4
"""In cells, of which the longest side has 24."""
_MIN_LEVEL_SHARE = 0.32
"""Seen from above, a top, a seat or a mattress covers at least this share of the piece."""
_MIN_OUTLINE_SHARE = 0.35
"""Seen from above, a piece covers at least this share of the rectangle around it."""
_MAX_HOLE_SHARE = 0.12
_MIN_WALL, _MIN_WALLED_SHARE = 4, 0.6


def unfamiliarity(target: Array) -> str | None:
    """Why the shape does not seem to be a table, a seat, a bed or a cabinet, if it does not."""
    if not target.any():
        return None
    cells = np.argwhere(target)
    piece = target[tuple(map(slice, cells.min(0), cells.max(0) + 1))]
    if min(piece.shape) < _MIN_SIDE:
        return "it is nearly flat"
    heights = (piece * np.arange(1, len(piece) + 1)[:, None, None]).max(X)
    is_level, area = _is_level(heights), np.count_nonzero(heights)
    widest_level = np.convolve(np.bincount(heights[heights > 0]), (1, 1)).max()
    if area < _MIN_OUTLINE_SHARE * heights.size or min(is_level.sum(), widest_level) < _MIN_LEVEL_SHARE * area:
        return "it has no level top or seat"
    is_walled_in = _is_walled_in(heights)
    if is_walled_in[is_level].mean() > _MIN_WALLED_SHARE:
        return "it is a basin or an open box"
    if (is_walled_in & (heights == 0)).mean() > _MAX_HOLE_SHARE:
        return "it is a ring or a tube"
    return None


def _is_level(heights: Array) -> Array:
    """Where the surface rises or falls by at most a cell over the next three, in some direction along each axis."""
    is_level = heights > 0
    for axis in (0, 1):
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(heights, 3, constant_values=-9), 4, axis)
        is_even = np.ptp(windows, axis=2) <= 1
        before, after = (is_even.take(range(start, start + heights.shape[axis]), axis) for start in (0, 3))
        is_level &= (before | after).take(range(3, 3 + heights.shape[1 - axis]), 1 - axis)
    return np.asarray(is_level)


def _is_walled_in(heights: Array) -> Array:
    """Where something much higher stands in each of the four directions."""
    walls = [np.maximum.accumulate(heights, axis) for axis in (0, 1)]
    walls += [np.flip(np.maximum.accumulate(np.flip(heights, axis), axis), axis) for axis in (0, 1)]
    return np.asarray(np.min(walls, 0) >= heights + _MIN_WALL)
