"""Finds the writing in each compartment of a divided box."""

from itertools import pairwise

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.refining.picture import slices

_MIN_CONTRAST = 20
"""Grey levels between writing and its ground."""
_MIN_LETTER_HEIGHT, _MIN_LETTER_SHARE = 4, 0.025
"""In pixels, and as a share of the node's shorter side. A lower mark is a speck, a dash or a piece of a line."""
_REACH = 0.08
"""As a share of the node's shorter side. A line of the frame may be this far from where it should be."""


def writing_in_compartments(node: Node, greys: Array) -> list[Box | None]:
    """From the top, the box around what is written in each compartment, or None for an empty one."""
    box, shorter = node.box, min(node.box.width, node.box.height)
    reach = max(3, round(_REACH * shorter))
    rows, columns = slices(box.grown(reach))
    crop, left, top = greys[rows, columns], columns.start, rows.start
    if min(crop.shape) <= 2 * reach + _MIN_LETTER_HEIGHT:
        return [None] * (len(node.dividers) + 1)
    ink = _ink(crop, max(9, reach))
    xs, ys = np.arange(crop.shape[1]), np.arange(crop.shape[0])[:, None]
    sides = [_line_near(ink.T, x - left, reach)[:, :, None] for x in (box.x1, box.x2)]
    levels = [_line_near(ink, y - top, reach) for y in (box.y1, *node.dividers, box.y2)]
    ink = ink & (xs > sides[0][1]) & (xs < sides[1][0])
    found = [_around_letters(ink & (ys > upper[1]) & (ys < lower[0]), shorter) for upper, lower in pairwise(levels)]
    return [at and Box(at.x1 + left, at.y1 + top, at.x2 + left, at.y2 + top) for at in found]


def _ink(crop: Array, stroke_width: int) -> Array:
    """Whether each pixel is part of a thin mark. On a dark fill the marks are light."""
    kernel = np.ones((stroke_width, stroke_width), np.uint8)
    dark, ground, light = np.percentile(crop[::2, ::2][2:-2, 2:-2] if min(crop.shape) > 10 else crop, (1, 50, 99))
    is_light = light - ground > ground - dark and ground < 128
    marks = cv2.morphologyEx(crop, cv2.MORPH_TOPHAT if is_light else cv2.MORPH_BLACKHAT, kernel)
    return np.asarray(marks > max(_MIN_CONTRAST, 0.3 * np.percentile(marks[::2, ::2], 99)))


def _line_near(ink: Array, row: float, reach: int) -> Array:
    """The first and the last row [2, column] of the nearly level line near that row, or that row if there is none.

    It tries every straight line within reach, and widens the best one for as long as the rows beside it have ink.
    """
    height, width = ink.shape
    columns = np.linspace(0, width - 1, min(width, 64)).round().astype(int)
    rises = np.linspace(-reach, reach, min(2 * reach + 1, 21))
    offsets = np.arange(-2 * reach, 2 * reach + 1)
    courses = row + rises[:, None] * np.linspace(-1, 1, width)
    rows = (courses[:, None, columns] + offsets[:, None]).round().astype(int)  # [rise, offset, column]
    cover = (ink[rows.clip(0, height - 1), columns] & (rows >= 0) & (rows < height)).mean(2)
    preference = cover * (abs(offsets) <= reach) - 0.15 * (abs(offsets) + abs(rises[:, None])) / reach
    rise, best = np.unravel_index(preference.argmax(), cover.shape)
    if cover[rise, best] < 0.25:
        return np.full((2, width), row)
    is_clear = cover[rise] < 0.3 * cover[rise, best]
    first = offsets[is_clear & (offsets < offsets[best])].max(initial=offsets[best] - reach // 2)
    last = offsets[is_clear & (offsets > offsets[best])].min(initial=offsets[best] + reach // 2)
    return np.stack([courses[rise] + first, courses[rise] + last])


def _around_letters(ink: Array, node_side: float) -> Box | None:
    """The box around the marks that are tall enough for letters, and the dashes and dots in line with them."""
    x, y, width, height, area = cv2.connectedComponentsWithStats(np.ascontiguousarray(ink).view(np.uint8))[2][1:].T
    least = max(_MIN_LETTER_HEIGHT, _MIN_LETTER_SHARE * node_side)
    is_letter = (height >= least) & (area >= 1.5 * least) & ((width < 8 * height) | (height > 3 * least))
    if not is_letter.any():
        return None
    top, bottom = y[is_letter].min(), (y + height)[is_letter].max()
    is_text = is_letter | ((y >= top) & (y + height <= bottom) & (width >= 0.7 * least))
    return Box(int(x[is_text].min()), int(top), int((x + width)[is_text].max()), int(bottom))
