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
_REACH = 0.1
"""As a share of the node's shorter side. The frame may be this far from where the box says."""
_FRAME_SHARE = 0.45
"""A mark that spans more than this share of the node's width or height is taken for the frame."""


def writing_in_compartments(node: Node, greys: Array) -> list[Box | None]:
    """From the top, the box around what is written in each compartment, or None for an empty one."""
    visible = Box(*np.clip(node.box, 0, greys.shape[::-1] * 2).tolist())
    shorter = min(visible.width, visible.height)
    rows, columns = slices(visible.grown(max(3, _REACH * shorter)))
    crop, corner = greys[rows, columns], np.array([columns.start, rows.start] * 2)
    if min(crop.shape) < 3 * _MIN_LETTER_HEIGHT:
        return [None] * (len(node.dividers) + 1)
    box = Box(*(visible - corner).tolist())
    heights = [box.y1, *(y - rows.start for y in node.dividers), box.y2]
    areas = [box._replace(y1=top, y2=bottom) for top, bottom in pairwise(heights)]
    marks = _writing(_ink(crop, areas, max(9, round(_REACH * shorter))), box) + corner
    compartments = np.searchsorted(node.dividers, (marks[:, 1] + marks[:, 3]) / 2)
    least = max(_MIN_LETTER_HEIGHT, _MIN_LETTER_SHARE * shorter)
    return [_around_letters(marks[compartments == index], least) for index in range(len(node.dividers) + 1)]


def _ink(crop: Array, compartments: list[Box], stroke_width: int) -> Array:
    """uint8, 1 where a pixel is part of a thin mark. In a compartment with a dark fill the marks are light."""
    kernel = np.ones((stroke_width, stroke_width), np.uint8)
    marks = cv2.morphologyEx(crop, cv2.MORPH_BLACKHAT, kernel)
    light_marks = cv2.morphologyEx(crop, cv2.MORPH_TOPHAT, kernel)
    for box in compartments:
        if (middle := crop[slices(box.grown(-0.15 * min(box.width, box.height)))]).size:
            dark, ground, light = np.percentile(middle, (1, 50, 99))
            if light - ground > ground - dark + _MIN_CONTRAST or (light - dark < _MIN_CONTRAST and ground < 90):
                marks[slices(box)[0]] = light_marks[slices(box)[0]]
    return np.asarray(marks > max(_MIN_CONTRAST, 0.25 * np.percentile(marks[::2, ::2], 99))).view(np.uint8)


def _writing(ink: Array, box: Box) -> Array:
    """The boxes [mark, 4] of the marks inside the frame.

    Letters that touch the frame are what is left of it without its long level runs, clear of its sides and corners.
    """
    numbers, marks = _marks(ink)
    is_frame = (marks[:, 2:] - marks[:, :2] > _FRAME_SHARE * np.array([box.width, box.height])).any(1)
    frame = np.append(False, is_frame)[numbers].view(np.uint8)
    run = np.ones((1, 2 * round(0.07 * box.width) + 1), np.uint8)
    lines = cv2.morphologyEx(cv2.dilate(frame, np.ones((3, 1), np.uint8)), cv2.MORPH_OPEN, run)
    touching = _marks(frame & ~lines)[1]
    width, height = (touching[:, 2:] - touching[:, :2]).T
    touching = touching[(height > 0.3 * width) & (height > 6)]
    core = box.grown(-_REACH * min(box.width, box.height))
    return np.concatenate([_within(marks[~is_frame], box.grown(-1)), _within(touching, core)])


def _marks(ink: Array) -> tuple[Array, Array]:
    """The number of each pixel's connected mark, from 1, and the boxes [mark, 4] of the marks."""
    _, numbers, measures, _ = cv2.connectedComponentsWithStats(ink)
    corners, sizes = measures[1:, :2], measures[1:, 2:4]
    return numbers, np.hstack([corners, corners + sizes])


def _within(marks: Array, box: Box) -> Array:
    return marks[((marks[:, :2] >= box[:2]) & (marks[:, 2:] <= box[2:])).all(1)]


def _around_letters(marks: Array, least_height: float) -> Box | None:
    """The box around the marks that are tall enough for letters, and the dashes in line with them."""
    width, height = (marks[:, 2:] - marks[:, :2]).T
    is_letter = (height >= least_height) & (width < 8 * height)
    if not is_letter.any():
        return None
    top, bottom = marks[is_letter, 1].min(), marks[is_letter, 3].max()
    text = marks[is_letter | ((marks[:, 1] >= top) & (marks[:, 3] <= bottom) & (width >= 0.7 * least_height))]
    return Box(*text[:, :2].min(0).tolist(), *text[:, 2:].max(0).tolist())
