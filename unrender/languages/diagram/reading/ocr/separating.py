"""Tells the ink of one text from the drawing and the other texts around it. `size` is the height of its letters."""

from functools import lru_cache

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.reading.ocr.blots import Blots, grown
from unrender.languages.diagram.reading.ocr.strokes import follow_strokes
from unrender.languages.diagram.reading.ocr.window import Window

_MAX_BLOTS = 1500
"""More than this is a texture."""
_FAINT, _DARK = 45, 170
"""Of darkness. A blot that never has the second is faint."""
_MIN_RULING_PIECES = 6
_WORD_GAP, _GAP_IN_NODE, _LINE_LENGTH = 1.05, 2.5, 2.5
"""In letter heights. A straight run of that length is a line of the drawing."""


def text_in(mask: Array, darkness: Array, window: Window) -> Array | None:
    """The part of `mask` that is the window's text, if any is. `darkness` is uint8."""
    blots = Blots(mask)
    if not 0 < len(blots) <= _MAX_BLOTS:
        return None
    is_frame = _are_frames(blots, window)
    letters = ~is_frame & (blots.share_in(window.box) > 0.5) & (blots.height > 0.2 * min(window.side, 40))
    size = max(blots.letter_height(letters), 10) if letters.any() else 0.7 * min(window.side, 60)
    is_drawing = is_frame | _are_strokes(blots, window, size)
    lines = np.zeros_like(mask)
    if _is_crowded(blots, window, size, is_drawing):
        lines = follow_strokes(window, mask, darkness > _FAINT, size)
        is_drawing = _are_frames(blots, window) | _are_strokes(blots, window, size)
        is_drawing |= blots.share_in(lines) > np.where(blots.extent > 1.5 * size, 0.1, 0.5)
    drawing = blots.mask(is_drawing)
    cut = _cut_from(drawing, lines, window, size)
    blots = Blots(mask & ~drawing | cut)
    if not 0 < len(blots) <= _MAX_BLOTS:
        return None
    is_cut = blots.share_in(cut) > 0
    is_free = _could_be_text(blots, window, size, is_cut, is_faint=blots.share_in(darkness > _DARK) < 0.05)
    chosen = _without_ring(blots, window, _grown_from_box(blots, window, size, is_cut, is_free))
    if not chosen.any():
        return None
    text = blots.mask(chosen)
    return text | lines & grown(blots.mask(chosen & is_cut), round(0.08 * size))


def _is_crowded(blots: Blots, window: Window, size: float, is_drawing: Array) -> bool:
    """Whether a line of the drawing may touch the text, or be taken for a part of it."""
    is_by_line = blots.share_in(window.near_strokes(0.4 * size)) > 0
    return bool(blots.share_in(grown(window.box, round(0.6 * size)))[is_drawing | is_by_line].any())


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
    is_clear = (blots.height > 0.45 * size) | (blots.share_in(window.near_strokes(0.12 * size)) == 0)
    is_tight_letter = is_inside & is_clear & (blots.extent < 1.8 * size)
    follows = (on_strokes > 0.5) & ~is_tight_letter | (on_strokes > 0.25) & (blots.extent > 2 * size)
    found = (blots.share_in(window.box) < 0.5) & (follows | (blots.height > 3 * size))
    found |= (on_strokes > 0.8) & (blots.extent > 3 * size)
    is_long = blots.width > 4 * size
    return found | blots.are_thin(is_long, 0.25 * size, 50) & ~blots.are_thin(is_long, 0.5 * size, 100)


def _cut_from(drawing: Array, lines: Array, window: Window, size: float) -> Array:
    """What is left of the drawing without its lines, if it comes near enough for letters to touch it."""
    beside = cv2.dilate(window.box.view(np.uint8), np.ones((1, 2 * round(size) + 1), np.uint8)).view(bool)
    left = drawing & ~lines
    if (left & (window.box | beside & ~window.near_strokes(0.2 * size))).sum() <= size:
        return np.zeros_like(drawing)
    pieces = Blots(left)
    large = pieces.mask(pieces.extent > _LINE_LENGTH * size)
    if large.any():
        left &= ~_straight_runs(large, round(_LINE_LENGTH * size))
        left &= ~large | window.box | ~window.near_strokes(0.15 * size)
    return left


def _are_letter_sized(blots: Blots, size: float) -> Array:
    return (blots.height > 0.45 * size) & (blots.area > 0.8 * size)


def _could_be_text(blots: Blots, window: Window, size: float, is_cut: Array, is_faint: Array) -> Array:
    """Not another text's blots, nor bare pieces of a line that was cut, or of faint ruling."""
    in_box = blots.share_in(window.box)
    found = (blots.share_in(window.others) <= np.maximum(in_box, 0.3)) & (blots.share_in(window.border) == 0)
    is_cut_letter = is_cut & _are_letter_sized(blots, size) & (blots.extent < 8 * size)
    is_within = in_box > 0.7 if window.room is None else blots.share_in(window.room) > 0.9
    is_sliver = blots.share_in(window.near_strokes(0.2 * size)) > 0.8
    is_cut_stroke = is_cut & is_within & (blots.extent > 0.45 * size) & (blots.extent < 8 * size)
    found &= ~is_cut | ~is_sliver & (is_cut_stroke | blots.are_broad(is_cut_letter, 0.4 * size))
    found &= ~is_cut | (in_box > 0.5) | (blots.share_in(window.near_ends(size)) < 0.5)  # an arrowhead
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
    across, down, is_level = blots.gaps()
    links = is_level & (across < size * (_WORD_GAP if window.room is None else _GAP_IN_NODE))
    if window.room is None and (heading := window.slope()):
        along, _, is_in_line = blots.gaps(heading)
        links |= is_in_line & (along < 0.8 * size) & ~is_cut
    links |= (across < 0.3 * size) & (down < 0.05 * size)
    links &= ~is_cut | (across < 0.6 * size) & (down < -0.5 * blots.height)
    if window.room is None and chosen.sum() > 1:  # it may be turned
        links |= (np.maximum(across, down) < 0.35 * size) & is_letter
    may_join = is_free & is_large & (blots.height < 2.5 * size)
    links &= may_join
    chosen = _linked(chosen, links)
    if window.room is None and chosen.any():
        chosen |= _further_lines(blots, window, size, chosen, may_join & is_letter, links)
    is_mark = is_free & (blots.height < 0.6 * size) & (blots.width < 1.5 * size) & (blots.area > 0.006 * size**2)
    is_near = (across < 0.45 * size) & (down < 0.4 * size) | (across < size) & (down < 0) & (in_box > 0.5)
    return chosen | is_mark & is_near[chosen].any(0)


def _linked(chosen: Array, links: Array) -> Array:
    while (more := ~chosen & links[chosen].any(0)).any():
        chosen = chosen | more
    return chosen


def _further_lines(blots: Blots, window: Window, size: float, chosen: Array, is_letter: Array, links: Array) -> Array:
    """The rows of letters above and below the text that its box all but reaches, as on the other side of an edge."""
    text, found = blots.box(chosen), np.zeros_like(chosen)
    is_near = is_letter & ~chosen & (blots.share_in(grown(window.box, round(0.4 * size))) > 0)
    if is_near.any():
        is_near &= (blots.share_in(window.near_strokes(0.15 * size)) < 0.3) & (text.x1 < blots.x) & (blots.x < text.x2)
    for seeds in (is_near & (blots.y < text.y1), is_near & (blots.y > text.y2)):
        if (row := _linked(seeds, links) & ~chosen).sum() < 2:
            continue
        x1, y1, x2, y2 = box = blots.box(row)
        is_aligned = min(abs(box.centre.real - text.centre.real), abs(x1 - text.x1)) < 1.2 * size
        is_anothers = window.others[int(y1) : int(y2), max(int(x1 - size), 0) : int(x2 + size)].any()
        if is_aligned and not is_anothers and box.height < 2 * size and box.gap(text) < 1.3 * size:
            found |= row
    return found


def _without_ring(blots: Blots, window: Window, chosen: Array) -> Array:
    """A circled number loses its circle, and the scraps around that."""
    ring = int(np.argmax(chosen * blots.width * blots.height))
    if not chosen.any() or not 0.7 < blots.width[ring] / blots.height[ring] < 1.5:
        return chosen
    within = (blots.x1 > blots.x1[ring]) & (blots.x2 < blots.x2[ring])
    within &= chosen & (blots.y1 > blots.y1[ring]) & (blots.y2 < blots.y2[ring])
    is_tall = blots.height > 0.35 * blots.height[ring]
    if not (inner := within & is_tall).any():
        return chosen
    is_centred = abs(blots.box(inner).centre.real - blots.x[ring]) < 0.17 * blots.width[ring]
    beside = chosen & ~within & is_tall
    beside = beside & (blots.share_in(window.box) > 0.5) | blots.are_broad(beside, 0.2 * blots.height[ring])
    return within if is_centred and beside.sum() <= 1 else chosen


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
