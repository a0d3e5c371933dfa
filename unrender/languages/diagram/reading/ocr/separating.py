"""Tells the ink of one text from the drawing and the other texts around it. `size` is the height of its letters."""

from functools import lru_cache

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.reading.ocr.blots import Blots
from unrender.languages.diagram.reading.ocr.window import Window

_MAX_BLOTS = 1500
"""More than this is a texture."""
_MIN_RULING_PIECES = 6
_WORD_GAP, _GAP_IN_NODE, _LINE_LENGTH = 1.05, 2.5, 2.5
"""In letter heights. A straight run of that length is a line of the drawing."""


def text_in(mask: Array, dark: Array, window: Window) -> Array | None:
    """The part of `mask` that is the window's text, if any is. `dark` is where the ink is not faint."""
    blots = Blots(mask)
    if not 0 < len(blots) <= _MAX_BLOTS:
        return None
    is_frame = _are_frames(blots, window)
    letters = ~is_frame & (blots.share_in(window.box) > 0.5) & (blots.height > 0.2 * min(window.side, 40))
    size = max(blots.letter_height(letters), 10) if letters.any() else 0.7 * min(window.side, 60)
    drawing = blots.mask(is_frame | _are_strokes(blots, window, size))
    cut = _cut_from(drawing, window, size)
    blots = Blots(mask & ~drawing | cut)
    if not 0 < len(blots) <= _MAX_BLOTS:
        return None
    is_cut = blots.share_in(cut) > 0
    is_free = _could_be_text(blots, window, size, is_cut, is_faint=blots.share_in(dark) < 0.05)
    chosen = _without_ring(blots, _grown_from_box(blots, window, size, is_cut, is_free))
    return blots.mask(chosen) if chosen.any() else None


def _are_frames(blots: Blots, window: Window) -> Array:
    """The blots that leave the window, span the node, or lie outside it."""
    found = blots.share_in(window.border) > 0
    if window.room is not None:
        _, _, width, height = cv2.boundingRect(window.room.view(np.uint8))
        found |= (blots.width > 0.85 * width) & (blots.height > 0.7 * height)
        found |= (blots.share_in(window.room) < 0.6) & (blots.share_in(window.box) < 0.5)
    return found


def _are_strokes(blots: Blots, window: Window, size: float) -> Array:
    """The blots that follow a known line, are too tall for letters, or are a rule that letters touch."""
    on_strokes = blots.share_in(window.near_strokes(0.3 * size))
    is_inside = np.zeros(len(blots), bool) if window.room is None else blots.share_in(window.room) > 0.9
    is_tight_letter = is_inside & (blots.height > 0.45 * size) & (blots.extent < 1.8 * size)
    follows = (on_strokes > 0.5) & ~is_tight_letter | (on_strokes > 0.25) & (blots.extent > 2 * size)
    found = (blots.share_in(window.box) < 0.5) & (follows | (blots.height > 3 * size))
    found |= (on_strokes > 0.8) & (blots.extent > 3 * size)
    is_long = blots.width > 4 * size
    return found | blots.are_thin(is_long, 0.25 * size, 50) & ~blots.are_thin(is_long, 0.5 * size, 100)


def _cut_from(drawing: Array, window: Window, size: float) -> Array:
    """What is left of the drawing without its lines, if it comes near enough for letters to touch it."""
    beside = cv2.dilate(window.box.view(np.uint8), np.ones((1, 2 * round(size) + 1), np.uint8)).view(bool)
    if (drawing & (window.box | beside & ~window.near_strokes(0.3 * size))).sum() <= size:
        return np.zeros_like(drawing)
    left = drawing & ~_straight_runs(drawing, round(_LINE_LENGTH * size))
    return left & (window.box | ~window.near_strokes(0.15 * size))


def _are_letter_sized(blots: Blots, size: float) -> Array:
    return (blots.height > 0.45 * size) & (blots.area > 0.8 * size)


def _could_be_text(blots: Blots, window: Window, size: float, is_cut: Array, is_faint: Array) -> Array:
    """Not another text's blots, nor bare pieces of a line that was cut, or of faint ruling."""
    in_box = blots.share_in(window.box)
    found = (blots.share_in(window.others) <= np.maximum(in_box, 0.3)) & (blots.share_in(window.border) == 0)
    is_cut_letter = is_cut & _are_letter_sized(blots, size) & (blots.extent < 8 * size)
    found &= ~is_cut | is_cut_letter & (in_box > 0.7) | blots.are_broad(is_cut_letter, 0.4 * size)
    may_be_ruling = is_faint & (in_box < 0.3) & (blots.extent > 0.3 * size)
    if may_be_ruling.sum() >= _MIN_RULING_PIECES:
        found &= ~may_be_ruling | blots.are_broad(may_be_ruling, 0.25 * size)
    return found if window.room is None else found & ((blots.share_in(window.room) > 0.6) | (in_box > 0.5))


def _grown_from_box(blots: Blots, window: Window, size: float, is_cut: Array, is_free: Array) -> Array:
    """Of the free blots: those in the box, in a node its other letters, what continues their lines, and their dots."""
    in_box, is_large = blots.share_in(window.box), blots.extent > 0.3 * size
    is_letter = _are_letter_sized(blots, size) & ~is_cut
    chosen = is_free & is_large & (in_box > 0.35)
    if window.room is not None:
        chosen |= is_free & is_letter & (blots.share_in(window.near_strokes(0.25 * size)) < 0.3)
    across = np.maximum(blots.x1[:, None] - blots.x2, blots.x1 - blots.x2[:, None])  # gaps, as [from, to]
    down = np.maximum(blots.y1[:, None] - blots.y2, blots.y1 - blots.y2[:, None])
    is_level = down < -0.3 * np.minimum(blots.height[:, None], blots.height)
    links = is_level & (across < size * (_WORD_GAP if window.room is None else _GAP_IN_NODE))
    links |= (across < 0.3 * size) & (down < 0.05 * size)
    links &= ~is_cut | (across < 0.6 * size) & (down < -0.5 * blots.height)
    if window.room is None and chosen.sum() > 1:  # it may be turned
        links |= (np.maximum(across, down) < 0.35 * size) & is_letter
    may_join = is_free & is_large & (blots.height < 2.5 * size)
    while (more := may_join & ~chosen & links[chosen].any(0)).any():
        chosen |= more
    is_mark = is_free & (blots.height < 0.6 * size) & (blots.width < 1.5 * size) & (blots.area > 0.006 * size**2)
    is_near = (across < 0.45 * size) & (down < 0.4 * size) | (across < size) & (down < 0) & (in_box > 0.5)
    return chosen | is_mark & is_near[chosen].any(0)


def _without_ring(blots: Blots, chosen: Array) -> Array:
    """A circled number loses its circle."""
    ring = int(np.argmax(chosen * blots.width * blots.height))
    if not chosen.any() or not 0.7 < blots.width[ring] / blots.height[ring] < 1.5:
        return chosen
    within = (blots.x1 > blots.x1[ring]) & (blots.x2 < blots.x2[ring])
    within &= chosen & (blots.y1 > blots.y1[ring]) & (blots.y2 < blots.y2[ring])
    is_tall = blots.height > 0.35 * blots.height[ring]
    return within if (within & is_tall).any() and not (chosen & ~within & is_tall).sum() > 1 else chosen


def _straight_runs(mask: Array, length: int) -> Array:
    thick = cv2.dilate(mask.view(np.uint8), np.ones((2, 2), np.uint8))
    runs: Array = np.zeros_like(thick)
    for kernel in _line_kernels(min(length, 80) | 1):
        runs |= cv2.morphologyEx(thick, cv2.MORPH_OPEN, kernel, borderValue=0)
    return runs.view(bool)


@lru_cache(maxsize=64)
def _line_kernels(length: int) -> list[Array]:
    """Lines through the centre at 16 angles, each the same when turned by half a circle."""
    kernels, middle = [], length // 2
    for angle in np.linspace(0, np.pi, 16, endpoint=False):
        along = np.linspace(-middle, middle, 2 * (middle // 2) + 1)
        kernel = np.zeros((length, length), np.uint8)
        rows, columns = middle + np.round([along * np.sin(angle), along * np.cos(angle)]).astype(int)
        kernel[rows, columns] = 1
        kernels.append(kernel)
    return kernels
