"""Finds all the ink of one text, from a box that may cut it short, and paints out the drawing around it."""

from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.reading.ocr.blots import Blots, grown
from unrender.languages.diagram.reading.ocr.separating import text_in
from unrender.languages.diagram.reading.ocr.window import Place, Window

_MIN_CONTRAST = 14
_STRONG = 230
"""Darkness is scaled so that strong ink has this much."""


class TextInk(NamedTuple):
    greys: Array
    """Dark on white, with nothing but the text."""
    mask: Array
    origin: complex
    scale: float
    """The point p of the picture is at (p - origin) * scale."""


def text_ink(picture: Array, place: Place) -> TextInk | None:
    """None if there is no ink in the place. A text that runs to the end of the window is sought again in a larger."""
    if (ink := _ink_in_window(picture, place)) is None or place.room is not None:
        return ink
    x, y, width, height = cv2.boundingRect(ink.mask.view(np.uint8))
    across, down = min(x, ink.mask.shape[1] - x - width), min(y, len(ink.mask) - y - height)
    if min(across / 1.3, down / 0.5) > ink.scale * min(place.box.width, place.box.height):
        return ink
    corners = (ink.origin + corner / ink.scale for corner in (complex(x, y), complex(x + width, y + height)))
    return _ink_in_window(picture, place, Box.around(corners)) or ink


def _ink_in_window(picture: Array, place: Place, reached: Box | None = None) -> TextInk | None:
    window = Window.around(picture, place, reached or place.box)
    if window is None or (found := _darkness(window)) is None:
        return None
    darkness, mask = found
    if (text := text_in(mask, darkness, window)) is None:
        return None
    darkness[grown(mask & ~text, 2) & ~grown(text, 1)] = 0
    return TextInk(255 - darkness, text, window.origin, window.scale)


def _darkness(window: Window) -> tuple[Array, Array] | None:
    """How much darker than its paper each pixel is, and where that is ink. Light text on a dark fill is inverted."""
    near = grown(window.box, max(round(0.12 * window.side), 1))
    if window.room is not None and (near & window.room).any():
        near = near & window.room
    dark, middle, light = np.percentile(window.greys[near], (2, 50, 98))
    greys = window.greys if middle - dark >= 0.8 * (light - middle) else 255 - window.greys
    width = 2 * round(0.2 * np.clip(window.side, 25, 70)) + 1
    paper = cv2.morphologyEx(cv2.blur(greys, (3, 3)), cv2.MORPH_CLOSE, np.ones((width, width), np.uint8))
    darkness = cv2.subtract(paper, greys)
    inside = darkness[window.box]
    strong = float(np.percentile(inside, 99.5))
    if strong < _MIN_CONTRAST:
        return None
    otsu = cv2.threshold(inside, 0, 1, cv2.THRESH_OTSU)[0]
    mask = darkness > np.clip(otsu, 0.3 * strong, 0.5 * strong)
    if (tangled := _tangled_share(mask, window)) > 0.25:  # ruled paper, which is fainter than the pen
        darker = darkness > 0.62 * strong
        mask = darker if _tangled_share(darker, window) < 0.5 * tangled else mask
    return cv2.convertScaleAbs(darkness, alpha=min(_STRONG / strong, 8)), mask


def _tangled_share(mask: Array, window: Window) -> float:
    """Of the ink in the box, what is joined to ink at the window's border."""
    blots = Blots(mask)
    return float((blots.mask(blots.share_in(window.border) > 0) & window.box).sum() / max((mask & window.box).sum(), 1))
