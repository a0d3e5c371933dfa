"""Finds the figures on a page of prose, which is paragraphs that no drawing encloses or touches.

Lengths are in letters, as in `page_marks.py`.
"""

import statistics
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.reading.page_marks import MIN_PROSE_LINES, Marks, is_long, marks_of

_MAX_LINE_GAP, _MAX_INDENT = 3.5, 5
_TOUCHING, _NEAR, _SAME_FIGURE = 1.5, 4, 10
"""Gaps: to a paragraph that is part of a figure, to a label, and between two parts of a figure."""
_MIN_CAPTION_LENGTH, _MAX_NOTE_LINES = 18, 10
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


def figure_in_prose(greys: Array) -> FigureOnPage | None:
    """None unless the picture has both prose and a figure."""
    if not (marks := marks_of(greys)):
        return None
    paragraphs = _paragraphs(marks.lines)
    figures = _figures(marks, [line for paragraph in paragraphs for line in paragraph])
    while attached := _attached(paragraphs, figures, marks.connectors):
        paragraphs = [lines for lines in paragraphs if lines not in attached]
        figures += [_with_short_lines(_around(lines), marks.lines) for lines in attached]
    prose = [line for paragraph in paragraphs for line in paragraph]
    if not figures or len(prose) < MIN_PROSE_LINES:
        return None
    blocks = list(map(_around, paragraphs))
    others = [box for box in marks.lines + marks.strokes if not any(_continues(block, box) for block in blocks)]
    figures = [_with_labels(figure, others, prose) for figure in figures]
    left_out = [line for line in marks.lines + marks.strokes if not any(map(line.overlap, figures))]
    box = np.multiply(_around(figures).grown(_MARGIN), marks.letter).round().clip(0, greys.shape[::-1] * 2)
    return FigureOnPage(Box(*box.tolist()), [Box(*np.multiply(line.grown(0.5), marks.letter)) for line in left_out])


def _paragraphs(lines: list[Box]) -> list[list[Box]]:
    """The runs of long lines that stand one under another, and mostly start at one margin."""
    runs: list[list[Box]] = []
    for line in sorted(filter(is_long, lines), key=lambda line: line.y1):
        if above := next((run for run in runs if _continues(run[-1], line)), None):
            above.append(line)
        else:
            runs.append([line])
    return [run for run in runs if run[1:] and (len(run) == 2 or _is_flush_left(run))]


def _continues(text: Box, line: Box) -> bool:
    """Whether a line starts at the margin of some text, and lies within it or next to it."""
    return abs(line.x1 - text.x1) < _MAX_INDENT and text.gap(line) < _MAX_LINE_GAP


def _with_short_lines(paragraph: Box, lines: list[Box]) -> Box:
    return _around([paragraph, *(line for line in lines if not is_long(line) and _continues(paragraph, line))])


def _is_flush_left(lines: list[Box]) -> bool:
    margin = statistics.median(line.x1 for line in lines)
    return 2 * sum(abs(line.x1 - margin) < 0.8 for line in lines) > len(lines)


def _figures(marks: Marks, prose: list[Box]) -> list[Box]:
    """Groups the drawn marks that are near each other or have no prose between them.

    A stroke alone may be a rule, a bracket or a fraction's bar, so a figure needs a shape or two connectors.
    """
    groups: list[list[Box]] = []
    for mark in marks.shapes + [
        box for box in marks.connectors if not any(line.contains(box.centre) for line in prose)
    ]:
        joined = [mark]
        for group in list(groups):
            box, other = _around(group), _around(joined)
            if box.gap(other) < _SAME_FIGURE or not any(map(_around([box, other]).overlap, prose)):
                groups.remove(group)
                joined += group
        groups.append(joined)
    short_strokes = [box for box in marks.strokes if not is_long(box) and not _is_near(box, prose, _TOUCHING)]
    figures = []
    for group in groups:
        box = _around(group)
        parts = {*group, *(stroke for stroke in short_strokes if stroke.gap(box) < _NEAR)}
        if len(group) >= 2 or not parts.isdisjoint(marks.shapes):
            figures.append(_around(list(parts)))
    return figures


def _attached(paragraphs: list[list[Box]], figures: list[Box], connectors: list[Box]) -> list[list[Box]]:
    """The paragraphs that are part of a figure, or that a connector leads to from one."""
    parts = figures + [connector for connector in connectors if _is_near(connector, figures, _TOUCHING)]
    return [lines for lines in paragraphs if any(_is_attached(lines, part) for part in parts)]


def _is_attached(paragraph: list[Box], figure: Box) -> bool:
    """A paragraph is a node or a note if it lies within the figure, or is short and touches it."""
    if len(paragraph) > _MAX_NOTE_LINES:
        return any(figure.contains(line.centre) for line in paragraph)
    return _is_near(figure, paragraph, _TOUCHING)


def _with_labels(figure: Box, others: list[Box], prose: list[Box]) -> Box:
    """The figure with the texts and strokes that are near it or beside it, but for a caption."""

    def belongs(box: Box) -> bool:
        if box.width > _MIN_CAPTION_LENGTH and max(box.y1 - figure.y2, figure.y1 - box.y2) > _TOUCHING:
            return False
        is_beside = figure.y1 < box.centre.imag < figure.y2 and not is_long(box)
        return (is_beside or box.gap(figure) < _NEAR) and not any(map(_around([box, figure]).overlap, prose))

    while (grown := _around([figure, *filter(belongs, others)])) != figure:
        figure = grown
    return figure


def _is_near(box: Box, others: list[Box], gap: float) -> bool:
    return any(box.gap(other) < gap for other in others)


def _around(boxes: list[Box]) -> Box:
    x1, y1, x2, y2 = zip(*boxes, strict=True)
    return Box(min(x1), min(y1), max(x2), max(y2))
