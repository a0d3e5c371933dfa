"""The node classifier's input, which is a node's own pixels stretched to a square, and the layout of its output."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.grammar import STYLES
from unrender.models.diagram.channels import SOLID_SHAPES

PATCH_SIDE = 48
_CONTEXT = 1.3
"""A patch shows this many times the node's width and height."""

SHAPE_LOGITS = slice(0, len(SOLID_SHAPES))
STYLE_LOGITS = slice(SHAPE_LOGITS.stop, SHAPE_LOGITS.stop + len(STYLES))
ROUNDED_LOGITS = slice(STYLE_LOGITS.stop, STYLE_LOGITS.stop + 2)
"""For sharp corners, and for round ones."""
SIDE_SHIFTS = slice(ROUNDED_LOGITS.stop, ROUNDED_LOGITS.stop + 4)
"""How far x1, y1, x2 and y2 of the box should move to hug the node, in `SHIFT_UNIT` of its width or its height."""
SHIFT_UNIT = 0.05
OUTPUT_COUNT = SIDE_SHIFTS.stop
UNKNOWN_CLASS = -100
"""A target that the loss ignores."""


class Patches(NamedTuple):
    pixels: Array
    """uint8 [node, row, column, plane]."""
    log_sizes: Array
    """float32 [node, 2]: the logarithms of the node's width and height in pixels, which the stretching hides."""


def mirrored_shifts(shifts: Array) -> Array:
    """From the `SIDE_SHIFTS` [node, 4] of patches to those of the patches with x reversed."""
    return shifts[:, [2, 1, 0, 3]] * np.array([-1, 1, -1, 1], np.float32)


def cut_patches(planes: Array, boxes: Sequence[Box]) -> Patches:
    """Cuts a patch around each box from `planes`, which is [plane, row, column]."""
    patches = np.zeros((len(boxes), PATCH_SIDE, PATCH_SIDE, len(planes)), np.uint8)
    sizes = np.array([(box.width, box.height) for box in boxes], np.float32).reshape(-1, 2).clip(2, 2000)
    for patch, box, size in zip(patches, boxes, (_CONTEXT * sizes).round().astype(int).tolist(), strict=True):
        centre = box.centre.real - 0.5, box.centre.imag - 0.5
        cut = np.dstack([cv2.getRectSubPix(plane, size, centre) for plane in planes])
        patch[:] = cv2.resize(cut, (PATCH_SIDE, PATCH_SIDE), interpolation=cv2.INTER_AREA)
    return Patches(patches, np.log(sizes))
