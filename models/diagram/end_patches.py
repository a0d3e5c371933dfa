"""The end classifier's input, which is the picture around a connector's end, and its classes."""

from collections.abc import Sequence

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.grammar import ARROWHEADS, HEADS
from unrender.languages.diagram.reading.ink import dark_on_light
from unrender.languages.diagram.scale import scaled

END_CLASSES = (*HEADS, "plain", "no_end")
"""A plain end has no head. Where there is no end, the stroke runs on, or is no connector."""
HEAD_CLASSES = slice(0, len(HEADS))
END_PATCH_SHAPE = (32, 48)
_ZOOM = 4 / 3
"""Pixels of a patch for each pixel of the maps."""
_TIP = 35.5 + 15.5j
"""Where the connector ends in a patch. It comes from the left."""
_OFFSETS = (np.arange(END_PATCH_SHAPE[1]) + 1j * np.arange(END_PATCH_SHAPE[0])[:, None] - _TIP).ravel() / _ZOOM


def class_mask(names: Sequence[str]) -> Array:
    return np.isin(END_CLASSES, names)


IS_ARROWHEAD = class_mask(ARROWHEADS)


class EndCutter:
    """Cuts from the picture itself, since a small head is a blur at the maps' `scale`."""

    def __init__(self, greys: Array, scale: float) -> None:
        shrink = min(scale * _ZOOM, 1)
        self._greys = dark_on_light(scaled(greys, shrink))
        self._pixels_per_unit = shrink / scale

    def patches(self, points: Array, outward: Array) -> Array:
        """Returns uint8 [end, row, column] for points in the maps' pixels. A longer `outward` shows more."""
        places = ((points[:, None] + outward[:, None] * _OFFSETS) * self._pixels_per_unit - 0.5 - 0.5j).astype("c8")
        xs, ys = places.real.copy(), places.imag.copy()
        cut = cv2.remap(self._greys, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return cut.reshape(-1, *END_PATCH_SHAPE)
