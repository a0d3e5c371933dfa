"""Finds where the figure's outlines and edges really run, so that letters which touch them can be cut free."""

from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.reading.ocr.window import Window, as_pixels, points_along

_SPACING, _MAX_POINTS, _MAX_REACH = 3, 300, 80
_MOVE_COSTS = np.array([0.6, 0.15, 0, 0.15, 0.6])
"""For moving from -2 to 2 pixels sideways between two points. A point on ink gains up to 1."""
_PULL = 0.11
"""What a point loses once it is clear of where the figure has the line, and again at the greatest distance."""
_COST_IN_TEXT = 0.25
"""For a point of an outline in the text's box."""
_MIN_GAIN = 0.2
"""Of a point that has ink."""
_MIN_COVER = 0.6
"""Of an outline's points, on ink. With less, the node has a fill and no outline."""


class _Path(NamedTuple):
    points: Array
    has_ink: Array
    width: float


def follow_strokes(window: Window, mask: Array, faint: Array, size: float) -> Array:
    """Moves the window's lines that come near its text onto their ink, and returns the part of `mask` on them.

    `faint` also has the ink that is too weak for `mask`, as an outline may be.
    """
    drawn = np.zeros(mask.shape, np.uint8)
    depth = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)
    weights = np.float32(0.65) * (faint | mask) + np.float32(0.2) * mask + 0.04 * np.minimum(depth, 4)
    ink = cv2.GaussianBlur(weights, (3, 3), 0)
    x, y, width, height = cv2.boundingRect(window.box.view(np.uint8))

    def is_near_box(points: Array, reach: float) -> Array:
        offsets = points - complex(x + width / 2, y + height / 2)
        return (abs(offsets.real) < width / 2 + reach) & (abs(offsets.imag) < height / 2 + reach)

    def draw(points: Array, path: _Path) -> None:
        cv2.polylines(drawn, [as_pixels(points)], False, 1, round(1.15 * path.width) + 2)

    if window.outline is not None:
        side = min(np.ptp(window.outline.real), np.ptp(window.outline.imag))
        outside_text = ink - np.float32(_COST_IN_TEXT) * window.box
        path = _followed(window.outline, outside_text, depth, np.clip(0.2 * side, 3, _MAX_REACH), is_closed=True)
        if path.has_ink.mean() > _MIN_COVER:
            window.set_outline(path.points)
            draw(path.points, path)
    for index, stroke in enumerate(window.strokes):
        points = points_along(stroke, _SPACING)
        if not is_near_box(points, size).any():
            continue
        near = np.flatnonzero(is_near_box(points, 4 * size))
        if near[-1] - near[0] < 4:
            continue
        path = _followed(points[near[0] : near[-1] + 1], ink, depth, size)
        if window.room is None and path.has_ink.mean() > _MIN_COVER:
            window.strokes[index] = np.concatenate([points[: near[0]], path.points, points[near[-1] + 1 :]])
        for run in _runs(path.has_ink):  # an edge may leave a gap for its label
            outside = ~is_near_box(path.points[run], 0.3 * size)
            if outside.sum() * _SPACING > size or (window.room is not None and len(run) > 0.7 * len(path.points)):
                draw(path.points[run], path)
    return drawn.view(bool) & mask


def _runs(flags: Array) -> list[Array]:
    indices = np.flatnonzero(flags)
    return np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1)


def _followed(line: Array, ink: Array, depth: Array, reach: float, *, is_closed: bool = False) -> _Path:
    """The smooth path with the most ink within reach of the line, by the Viterbi algorithm. Broken ink counts half."""
    points = points_along(line, _SPACING, _MAX_POINTS)
    lag = int(np.clip(reach / _SPACING, 1, len(points) // 2))
    padded = np.pad(points, lag, "wrap" if is_closed else "edge")
    headings = padded[2 * lag :] - padded[: -2 * lag]
    offsets = np.arange(-round(reach), round(reach) + 1)
    grid = points[:, None] + 1j * (headings / np.maximum(abs(headings), 1e-9))[:, None] * offsets
    xs, ys = grid.real.astype(np.float32), grid.imag.astype(np.float32)
    seen = cv2.remap(ink, xs, ys, cv2.INTER_LINEAR)
    unbroken = cv2.erode(cv2.dilate(seen, np.ones((1, 3), np.uint8)), np.ones((5, 1), np.uint8))
    gains = (seen + np.minimum(seen, unbroken)) / 2 - _PULL * (np.minimum(abs(offsets) / 4, 1) + abs(offsets) / reach)
    totals = np.full((len(points), len(offsets) + 4), -np.inf)
    choices = np.lib.stride_tricks.sliding_window_view(totals, 5, axis=1)
    totals[0, 2:-2] = gains[0]
    for at in range(1, len(points)):
        totals[at, 2:-2] = gains[at] + (choices[at - 1] - _MOVE_COSTS).max(1)
    taken = [int(totals[-1].argmax()) - 2]
    for at in range(len(points) - 2, -1, -1):
        taken.append(taken[-1] + int((choices[at, taken[-1]] - _MOVE_COSTS).argmax()) - 2)
    chosen = np.arange(len(points)), taken[::-1]
    depths = cv2.remap(depth, xs, ys, cv2.INTER_NEAREST)[chosen]
    has_ink = seen[chosen] > _MIN_GAIN
    return _Path(grid[chosen], has_ink, max(2 * float(np.median(depths[has_ink])) - 0.5, 1) if has_ink.any() else 1)
