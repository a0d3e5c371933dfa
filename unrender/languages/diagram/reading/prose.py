"""Finds the figures on a page of prose.

Prose is paragraphs of long lines that no drawing encloses or touches. Lengths are in letters: the usual height of a
small mark, which is about the width of a character.
"""

from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.reading.ink import dark_on_light, planes_of
from unrender.languages.diagram.scale import scaled

_MAX_SIDE = 1400
_INK, _FILL_CONTRAST = 80, 14
_MIN_LETTERS, _MAX_DRAWN_MARKS = 150, 600
_MIN_LINE_LENGTH, _MAX_LINE_HEIGHT = 36, 3.5
_MAX_WORD_GAP, _MAX_LINE_GAP = 2.5, 3.5
_MIN_PARAGRAPH_LINES, _MIN_PROSE_LINES = 2, 6
_MIN_SHAPE_SIDE, _MIN_STROKE_LENGTH = 4, 3.5
_TOUCHING, _NEAR, _SAME_FIGURE = 2, 4, 10
"""Gaps: to a paragraph that is part of a figure, to a label, and between two parts of a figure."""
_MIN_CAPTION_LENGTH = 18
_MARGIN = 4


class FigureOnPage(NamedTuple):
    box: Box
    """Whole pixels. It is around all the figures, if there are several."""
    prose: list[Box]
    """The lines that are no part of them, some of which may reach into the box."""

    def cut_from(self, greys: Array) -> Array:
        """The box, with paper in place of the prose."""
        x1, y1, x2, y2 = map(int, self.box)
        part = greys[y1:y2, x1:x2].copy()
        for line in self.prose:
            if line.overlap(self.box):
                left, top, right, bottom = (max(0, round(side)) for side in line)
                paper = np.median(greys[top:bottom, left:right])
                part[max(0, top - y1) : bottom - y1, max(0, left - x1) : right - x1] = paper
        return part


class _Marks(NamedTuple):
    """Boxes, in letters."""

    shapes: list[Box]
    strokes: list[Box]
    lines: list[Box]
    """Of text."""
    letter: float
    """Its size in the picture's pixels."""


def figure_in_prose(greys: Array) -> FigureOnPage | None:
    """None unless the picture has both prose and a figure."""
    if not (marks := _marks(greys)):
        return None
    paragraphs = _paragraphs(marks.lines)
    figures = _figures(marks, [line for paragraph in paragraphs for line in paragraph])
    while attached := [lines for lines in paragraphs if any(_is_near(box, lines, _TOUCHING) for box in figures)]:
        paragraphs = [lines for lines in paragraphs if lines not in attached]
        figures += [_around(lines) for lines in attached]
    prose = [line for paragraph in paragraphs for line in paragraph]
    if not figures or len(prose) < _MIN_PROSE_LINES:
        return None
    # A paragraph's short lines lie between its long ones, or just under them.
    blocks = [box._replace(y1=box.y1 - _MAX_LINE_GAP, y2=box.y2 + _MAX_LINE_GAP) for box in map(_around, paragraphs)]
    others = [box for box in marks.lines + marks.strokes if not any(block.contains(box.centre) for block in blocks)]
    figures = [_with_labels(figure, others, prose) for figure in figures]
    left_out = [line for line in marks.lines + marks.strokes if not any(line.overlap(box) for box in figures)]
    box = np.multiply(_around(figures).grown(_MARGIN), marks.letter).round().clip(0, greys.shape[::-1] * 2)
    return FigureOnPage(Box(*box.tolist()), [Box(*np.multiply(line.grown(0.5), marks.letter)) for line in left_out])


def _marks(greys: Array) -> _Marks | None:
    """None if there is too little text for prose."""
    small = dark_on_light(scaled(greys, min(1, _MAX_SIDE / max(greys.shape))))
    ink = planes_of(small)[0] > _INK
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))
    _, _, widths, heights, areas = stats.T
    if np.count_nonzero(is_letter := (heights >= 4) & (areas >= 8)) < _MIN_LETTERS:
        return None
    letter = float(np.median(heights[is_letter]))
    lengths = np.hypot(widths, heights)
    is_shape = np.minimum(widths, heights) > _MIN_SHAPE_SIDE * letter
    is_stroke = ~is_shape & (lengths > _MIN_STROKE_LENGTH * letter) & (areas < 0.4 * letter * lengths)
    is_text = ~is_shape & ~is_stroke
    is_shape[0] = is_stroke[0] = is_text[0] = False  # the paper
    gap = np.ones((1, round(_MAX_WORD_GAP * letter) | 1), np.uint8)
    lines = _boxes(_stats(cv2.morphologyEx(is_text.view(np.uint8).take(labels), cv2.MORPH_CLOSE, gap)), letter)
    if sum(map(_is_long, lines)) < _MIN_PROSE_LINES or np.count_nonzero(is_shape | is_stroke) > _MAX_DRAWN_MARKS:
        return None
    shapes = _boxes(stats[is_shape], letter) + _fills(small, letter)
    page = Box(0, 0, small.shape[1] / letter, len(small) / letter)
    shapes = [box for box in shapes if not _is_page_edge(box, page, lines, labels, letter)]
    lines = [line for line in lines if max(line.width, line.height) > 0.6]
    return _Marks(shapes, _boxes(stats[is_stroke], letter), lines, letter * max(greys.shape) / max(small.shape))


def _fills(greys: Array, letter: float) -> list[Box]:
    """The shapes that have no outline, but for those that reach the picture's edge, as a desk or a shadow does."""
    paper = cv2.morphologyEx(greys, cv2.MORPH_CLOSE, np.ones((round(1.5 * letter) | 1,) * 2, np.uint8))
    stats = _stats(cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > _FILL_CONTRAST)
    is_inside = (stats[:, :2] > 0).all(1) & (stats[:, :2] + stats[:, 2:4] < greys.shape[::-1]).all(1)
    return _boxes(stats[is_inside & (stats[:, 2:4].min(1) > 2 * letter)], letter)


def _is_page_edge(shape: Box, page: Box, lines: list[Box], labels: Array, letter: float) -> bool:
    """Whether a shape is a bare frame around most of the picture and all of its long lines."""
    long_lines = list(filter(_is_long, lines))
    if shape.area < 0.4 * page.area or not all(shape.contains(line.centre) for line in long_lines):
        return False
    body = _around(long_lines)
    x1, y1, x2, y2 = (round(side * letter) for side in shape)
    inside = np.unique(
        labels[round(body.y1 * letter) : round(body.y2 * letter), round(body.x1 * letter) : round(body.x2 * letter)]
    )
    rim = np.concatenate([labels[y1, x1:x2], labels[y2 - 1, x1:x2]])
    return body.area > 0.35 * shape.area and not np.intersect1d(inside, rim[rim > 0]).size


def _paragraphs(lines: list[Box]) -> list[list[Box]]:
    """The runs of long lines that stand one under another."""
    paragraphs: list[list[Box]] = []
    for line in sorted(filter(_is_long, lines), key=lambda line: line.y1):
        above = next(
            (
                run
                for run in reversed(paragraphs)
                if run[-1].gap(line) < _MAX_LINE_GAP
                and run[-1].y1 < line.y1 - 1
                and run[-1].x1 < line.centre.real < run[-1].x2
            ),
            None,
        )
        if above:
            above.append(line)
        else:
            paragraphs.append([line])
    return [run for run in paragraphs if len(run) >= _MIN_PARAGRAPH_LINES]


def _figures(marks: _Marks, prose: list[Box]) -> list[Box]:
    """Groups the drawn marks that are near each other or have no prose between them.

    A lone level stroke may be a rule or a fraction's bar, so it counts only beside a shape or a steeper stroke.
    """
    level = [box for box in marks.strokes if box.height < 2]
    steep = [box for box in marks.strokes if box.height >= 2 and not _is_near(box, prose, _TOUCHING)]
    groups: list[list[Box]] = []
    for mark in sorted(marks.shapes + steep, key=lambda box: box.y1):
        joined = [mark]
        for group in list(groups):
            box, other = _around(group), _around(joined)
            if box.gap(other) < _SAME_FIGURE or not any(map(_around([box, other]).overlap, prose)):
                groups.remove(group)
                joined += group
        groups.append(joined)
    figures = []
    for group in groups:
        box = _around(group)
        arrows = [stroke for stroke in level if stroke.gap(box) < _NEAR]
        if not set(group).isdisjoint(marks.shapes) or (len(group) + len(arrows) >= 3 and box.height > _MIN_SHAPE_SIDE):
            figures.append(_around([box, *(arrow for arrow in arrows if arrow.width < _MIN_LINE_LENGTH)]))
    return figures


def _with_labels(figure: Box, others: list[Box], prose: list[Box]) -> Box:
    """The figure with the texts and strokes that are near it or beside it, but for a caption."""

    def belongs(box: Box) -> bool:
        if box.width > _MIN_CAPTION_LENGTH and max(box.y1 - figure.y2, figure.y1 - box.y2) > 1.5:
            return False
        is_beside = figure.y1 < box.centre.imag < figure.y2 and not _is_long(box)
        return box.gap(figure) < _NEAR or (is_beside and not any(map(_around([box, figure]).overlap, prose)))

    while (grown := _around([figure, *filter(belongs, others)])) != figure:
        figure = grown
    return figure


def _is_long(line: Box) -> bool:
    return line.width > _MIN_LINE_LENGTH and line.height < _MAX_LINE_HEIGHT


def _is_near(box: Box, others: list[Box], gap: float) -> bool:
    return any(box.gap(other) < gap for other in others)


def _around(boxes: list[Box]) -> Box:
    x1, y1, x2, y2 = zip(*boxes, strict=True)
    return Box(min(x1), min(y1), max(x2), max(y2))


def _stats(mask: Array) -> Array:
    """[mark, (x, y, width, height, area)]."""
    return cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][1:]


def _boxes(stats: Array, letter: float) -> list[Box]:
    return [Box(x, y, x + width, y + height) for x, y, width, height in (stats[:, :4] / letter).tolist()]
