"""Sorts the marks on a page into shapes, strokes and lines of text.

Lengths are in letters: the usual height of a small mark, which is about the width of a character.
"""

from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.reading.ink import dark_on_light, planes_of
from unrender.languages.diagram.scale import scaled

_MAX_SIDE = 1400
_MIN_LETTER_PIXELS = 4
_INK, _FILL_CONTRAST = 80, 14
_MIN_LETTERS, _MAX_DRAWN_MARKS = 150, 600
_MIN_LINE_LENGTH, _MAX_LINE_HEIGHT = 26, 3.5
MIN_PROSE_LINES = 3
_MAX_WORD_GAP = 2.5
_GUTTER = 16, 1.4
"""The height and width of a blank strip that parts two columns."""
_MIN_SHAPE_SIDE, _MIN_OPEN_SHAPE_HEIGHT = 4, 8
"""A lower mark that encloses nothing may be the sign of a root."""
_MAX_ARROW_WIDTH, _BARE_GAP = 1.8, 2
_MIN_STROKE_LENGTH, _MIN_BARE_STROKE_LENGTH, _MAX_STROKE_WIDTH = 3.5, 1.8, 0.4
_MAX_SIGN_HEIGHT = 5
"""A taller mark is a stroke, however bold."""


class Marks(NamedTuple):
    shapes: list[Box]
    strokes: list[Box]
    connectors: list[Box]
    """The strokes that are unlike a formula's brackets and bars: arrows, and steep ones with nothing beside them."""
    lines: list[Box]
    letter: float
    """Its size in the picture's pixels."""


def is_long(line: Box) -> bool:
    return line.width > _MIN_LINE_LENGTH and line.height < _MAX_LINE_HEIGHT


def marks_of(greys: Array) -> Marks | None:
    """None if there is too little text for prose, or too much else."""
    scale = min(1, _MAX_SIDE / max(greys.shape))
    if not _has_busy_rows(greys, scale):
        return None
    small = dark_on_light(scaled(greys, scale))
    _, labels, stats, _ = cv2.connectedComponentsWithStats((planes_of(small)[0] > _INK).view(np.uint8))
    stats[0] = 0  # the paper
    _, _, widths, heights, areas = stats.T
    if np.count_nonzero(is_letter := (heights >= _MIN_LETTER_PIXELS) & (areas >= 8)) < _MIN_LETTERS:
        return None
    letter, lengths = float(np.median(heights[is_letter])), np.hypot(widths, heights)
    is_shape = np.minimum(widths, heights) > _MIN_SHAPE_SIDE * letter
    is_low = is_shape & (heights < _MIN_OPEN_SHAPE_HEIGHT * letter)
    is_shape[is_low] = [_has_hole(_mask(labels, stats, label)) for label in np.flatnonzero(is_low).tolist()]
    is_thin = ~is_shape & ((areas < _MAX_STROKE_WIDTH * letter * lengths) | (heights > _MAX_SIGN_HEIGHT * letter))
    is_bare = is_thin & (lengths > _MIN_BARE_STROKE_LENGTH * letter) & (heights > 1.2 * letter)
    is_bare[is_bare] = [
        _is_bare(labels, stats, label, round(_BARE_GAP * letter)) for label in np.flatnonzero(is_bare).tolist()
    ]
    is_stroke = is_bare | (is_low & ~is_shape) | (is_thin & (lengths > _MIN_STROKE_LENGTH * letter))
    lines = _lines((~is_shape & ~is_stroke & (areas > 0)).view(np.uint8).take(labels), letter)
    if sum(map(is_long, lines)) < MIN_PROSE_LINES or np.count_nonzero(is_shape | is_stroke) > _MAX_DRAWN_MARKS:
        return None
    is_shape[is_shape] = [not _is_frame(labels, stats, label) for label in np.flatnonzero(is_shape).tolist()]
    shapes = _boxes(stats[is_shape], letter) + _fills(small, letter)
    is_arrow = is_stroke & (np.minimum(widths, heights) < _MAX_ARROW_WIDTH * letter)
    is_arrow[is_arrow] = [_has_one_head(_mask(labels, stats, label)) for label in np.flatnonzero(is_arrow).tolist()]
    strokes, connectors = (_boxes(stats[chosen], letter) for chosen in (is_stroke, is_bare | is_arrow))
    return Marks(shapes, strokes, connectors, lines, letter * max(greys.shape) / max(small.shape))


def _has_busy_rows(greys: Array, scale: float) -> bool:
    """A quick look at some rows of pixels: one through a line of text steps into and out of each letter."""
    size = max(2, round(greys.shape[1] * scale)), max(1, round(len(greys) * scale / _MIN_LETTER_PIXELS))
    rows = cv2.resize(greys, size, interpolation=cv2.INTER_NEAREST)
    steps = np.count_nonzero(cv2.absdiff(rows[:, 1:], rows[:, :-1]) > _FILL_CONTRAST, axis=1)
    return bool(np.count_nonzero(steps > 2 * _MIN_LINE_LENGTH) >= MIN_PROSE_LINES)


def _mask(labels: Array, stats: Array, label: int) -> Array:
    x, y, width, height, _ = stats[label].tolist()
    return labels[y : y + height, x : x + width] == label


def _has_hole(mask: Array) -> bool:
    return bool(cv2.connectedComponents((~np.pad(mask, 1)).view(np.uint8), connectivity=4)[0] > 2)


def _has_one_head(mask: Array) -> bool:
    widths = mask.sum(int(np.argmin(mask.shape)))
    narrow, wide = sorted(end.max() for end in (widths[: len(widths) // 3 + 1], widths[-len(widths) // 3 :]))
    return bool(wide >= max(2 * narrow, narrow + 2))


def _is_bare(labels: Array, stats: Array, label: int, gap: int) -> bool:
    x, y, width, height, _ = stats[label].tolist()
    middle = labels[y + height // 3 : y + height - height // 3, max(0, x - gap) : x + width + gap]
    return not ((middle != 0) & (middle != label)).any()


def _is_frame(labels: Array, stats: Array, label: int) -> bool:
    """Whether a mark runs around the whole page, as its edge does in a scan."""
    across, down = stats[label, 2:4] // 10 + 1
    return (
        bool(_spans_page(stats[label], labels.shape))
        and not _mask(labels, stats, label)[down:-down, across:-across].any()
    )


def _spans_page(stats: Array, shape: tuple[int, ...]) -> Array:
    return (stats[..., 2:4] > 0.7 * np.array(shape[::-1])).all(-1)


def _lines(text: Array, letter: float) -> list[Box]:
    joined = cv2.morphologyEx(text, cv2.MORPH_CLOSE, _kernel(0, _MAX_WORD_GAP * letter))
    lines = _boxes(_stats(joined), letter)
    if sum(map(is_long, lines)) >= MIN_PROSE_LINES:  # only then is it worth the time
        joined = cv2.bitwise_and(
            joined, cv2.morphologyEx(text, cv2.MORPH_CLOSE, _kernel(*np.multiply(_GUTTER, letter)))
        )
        lines = _boxes(_stats(cv2.morphologyEx(joined, cv2.MORPH_CLOSE, _kernel(0, _GUTTER[1] * letter))), letter)
    return [line for line in lines if max(line.width, line.height) > 0.6]


def _fills(greys: Array, letter: float) -> list[Box]:
    """The shapes that need no outline. The page itself is none, nor is a shadow that reaches the picture's edge."""
    paper = cv2.morphologyEx(greys, cv2.MORPH_CLOSE, _kernel(1.5 * letter, 1.5 * letter))
    stats = _stats(cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, _kernel(3, 3)) > _FILL_CONTRAST)
    is_inside = (stats[:, :2] > 0).all(1) & (stats[:, :2] + stats[:, 2:4] < greys.shape[::-1]).all(1)
    return _boxes(stats[is_inside & ~_spans_page(stats, greys.shape) & (stats[:, 2:4].min(1) > 2.5 * letter)], letter)


def _kernel(rows: float, columns: float) -> Array:
    return np.ones((int(rows) | 1, int(columns) | 1), np.uint8)


def _stats(mask: Array) -> Array:
    """[mark, (x, y, width, height, area)]."""
    return cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][1:]


def _boxes(stats: Array, letter: float) -> list[Box]:
    return [Box(x, y, x + width, y + height) for x, y, width, height in (stats[:, :4] / letter).tolist()]
