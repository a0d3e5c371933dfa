"""How well a figure's lines lie on a picture's ink. It forgives wobble, and leaves text out."""

from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.executor import lines_of, polygon, polylines
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.outlines import outline
from unrender.languages.diagram.reading.ink import UNIT, planes_of, scaled, unit_of

_LONGEST = 1600
_FAINT, _STRONG = 45, 115
_NEAR = np.ones((11, 11), np.uint8)
_ARROWHEAD = 10
_CROWD = 20


class Agreement(NamedTuple):
    """Masks at the scale of an `Ink`."""

    lines: Array
    unsupported: Array
    unexplained: Array


class Ink:
    """A picture's ink, at the scale that suits figures like this one."""

    def __init__(self, greys: Array, like: Figure) -> None:
        self.scale = min(UNIT / unit_of(like), _LONGEST / max(greys.shape))
        strokes = planes_of(scaled(greys, self.scale))[0]
        self._near = cv2.dilate((strokes > _FAINT).view(np.uint8), _NEAR).view(bool)
        self._strong = strokes > _STRONG

    def agreement(self, figure: Figure) -> Agreement:
        figure = figure.moved(lambda point: point * self.scale)
        lines = np.zeros(self._near.shape, np.uint8)
        polylines(lines, lines_of(figure), 1)
        covered = cv2.dilate(lines, _NEAR)
        for node in figure.nodes.values():
            if node.shape != "plate":  # what is in a node belongs to it
                polygon(covered, outline(node), 1)
        for box in figure.text_boxes:
            x1, y1, x2, y2 = map(round, box.grown(3))
            cv2.rectangle(covered, (x1, y1), (x2, y2), 1, cv2.FILLED)
        for end in (point for edge in figure.edges for point in (*edge.points[:1], *edge.points[-1:])):
            cv2.circle(covered, (round(end.real), round(end.imag)), _ARROWHEAD, 1, cv2.FILLED)
        return Agreement(lines.view(bool), lines.view(bool) & ~self._near, self._strong & ~covered.view(bool))

    def fit(self, figure: Figure) -> float:
        """The share of its lines that lie on ink. Ink left over costs at most half, since it may be a ruling."""
        lines, unsupported, unexplained = (float(np.count_nonzero(each)) for each in self.agreement(figure))
        if not lines:
            return 0.0
        if len(figure.nodes) > _CROWD + 4 * len(figure.edges):  # letters or a texture, which lie on ink too
            unsupported += 0.6 * (lines - unsupported)
        return float((1 - unsupported / lines) * (1 - 0.5 * unexplained / max(int(self._strong.sum()), 1)))
