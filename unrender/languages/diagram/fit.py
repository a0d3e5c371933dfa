"""Measures how well a figure's lines lie on a picture's ink. It tolerates a hand's wobble, and leaves text out."""

from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.executor import lines_of, polygon, polylines
from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Figure
from unrender.languages.diagram.outlines import outline
from unrender.languages.diagram.reading.ink import planes_of
from unrender.languages.diagram.scale import NODE_SIZE, scaled, usual_node_size

_MAX_SIDE = 1600
"""Pixels along the longer side of the masks."""
_FAINT_INK, _STRONG_INK = 45, 115
"""Levels in the stroke plane. Faint ink is enough to support a line, and only strong ink needs to be explained."""
_TOLERANCE = np.ones((11, 11), np.uint8)
"""A line and its ink may be 5 pixels apart."""
_ARROWHEAD_RADIUS, _LARGE_HEAD_RADIUS = 10, 16
"""Ink this near to an edge's end is its head. Triangles, diamonds and crow's feet are drawn larger than arrowheads."""
_MAX_UNJOINED_NODES = 20
"""With more nodes than this, and than four more for each edge, a figure is probably letters or a texture."""


class Agreement(NamedTuple):
    """Bool masks [row, column], at the scale of the `Ink` that made them."""

    lines: Array
    """The figure's lines."""
    unsupported: Array
    """The parts of those lines that have no ink nearby."""
    unexplained: Array
    """The strong ink that belongs to no part of the figure."""


class Ink:
    """The ink of a picture, at the scale that gives the nodes of the figure `like` their usual size."""

    def __init__(self, greys: Array, like: Figure) -> None:
        self.scale = min(NODE_SIZE / usual_node_size(like), _MAX_SIDE / max(greys.shape))
        strokes, _ = planes_of(scaled(greys, self.scale))
        self._near_ink = cv2.dilate((strokes > _FAINT_INK).view(np.uint8), _TOLERANCE).view(bool)
        self._strong_ink = strokes > _STRONG_INK

    def agreement(self, figure: Figure) -> Agreement:
        figure = figure.moved(lambda point: point * self.scale)
        lines = np.zeros(self._near_ink.shape, np.uint8)
        polylines(lines, lines_of(figure), 1)
        explained = cv2.dilate(lines, _TOLERANCE)
        for node in figure.nodes.values():
            if node.shape != "plate":  # whatever is inside a node belongs to it
                polygon(explained, outline(node), 1)
        for box in figure.text_boxes + [node.box for node in figure.nodes.values() if node.shape in UNOUTLINED_SHAPES]:
            x1, y1, x2, y2 = map(round, box.grown(3))
            cv2.rectangle(explained, (x1, y1), (x2, y2), 1, cv2.FILLED)
        for edge in figure.edges:
            for end, kind in zip((*edge.points[:1], *edge.points[-1:]), edge.drawn_heads(), strict=False):
                radius = _ARROWHEAD_RADIUS if kind in (None, "open", "filled") else _LARGE_HEAD_RADIUS
                cv2.circle(explained, (round(end.real), round(end.imag)), radius, 1, cv2.FILLED)
        drawn = lines.view(bool)
        return Agreement(drawn, drawn & ~self._near_ink, self._strong_ink & ~explained.view(bool))

    def fit(self, figure: Figure) -> float:
        """The share of its lines that lie on ink. Unexplained ink costs at most half, since it may be a ruling."""
        lines, unsupported, unexplained = (float(np.count_nonzero(mask)) for mask in self.agreement(figure))
        if not lines:
            return 0.0
        if len(figure.nodes) > _MAX_UNJOINED_NODES + 4 * len(figure.edges):  # such false nodes lie on ink too
            unsupported += 0.6 * (lines - unsupported)
        return float((1 - unsupported / lines) * (1 - 0.5 * unexplained / max(int(self._strong_ink.sum()), 1)))
