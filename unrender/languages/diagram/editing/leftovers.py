"""The ink that no part of a figure explains, in pieces."""

from functools import cached_property

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.executor import polygon, polylines
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.fit import Ink
from unrender.languages.diagram.outlines import outline
from unrender.languages.diagram.reading.ink import planes_of
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.scale import scaled, usual_node_size

FAINT_INK = 65
"""A level of `darkness`. Ruling mostly stays below it."""
_OUTLINE_WIDTH, _EDGE_WIDTH = 5, 7
_GAP = 7
"""Pixels. Marks that are nearer than this, such as dashes or letters, are one piece."""
_MIN_PIXELS, _MIN_LENGTH = 12, 7
_MAX_PIECES, _MAX_OUTLINES = 150, 1500


class Leftovers:
    """Masks are [row, column], at `scale` times the size of the picture. `figure` and `unit` are at that scale too."""

    def __init__(self, greys: Array, ink: Ink, figure: Figure) -> None:
        self._greys, self.scale = greys, ink.scale
        self.figure = figure.moved(lambda point: point * ink.scale)
        self.unit = usual_node_size(figure) * ink.scale
        self.mask = ink.agreement(figure).unexplained
        self.joined = cv2.dilate(self.mask.view(np.uint8), np.ones((_GAP, _GAP), np.uint8))
        """The mask with its gaps closed."""

    @cached_property
    def pixels(self) -> Array:
        rows, columns = np.nonzero(self.mask)
        return columns + 0.5 + 1j * (rows + 0.5)

    @cached_property
    def darkness(self) -> Array:
        """Of all strokes, explained or not, with 200 for strong ink."""
        return planes_of(scaled(self._greys, self.scale))[0]

    @cached_property
    def nodes(self) -> Array:
        """The number of the node that covers each pixel, from 1, or 0. A plate covers only its outline."""
        numbers = np.zeros(self.mask.shape, np.uint16)
        for number, node in enumerate(self.figure.nodes.values(), 1):
            polylines(numbers, [outline(node)], number, _OUTLINE_WIDTH)
            if node.shape != "plate":
                polygon(numbers, outline(node), number)
        return numbers

    @cached_property
    def edges(self) -> Array:
        """The bool mask of the figure's edges."""
        drawn = np.zeros(self.mask.shape, np.uint8)
        polylines(drawn, [stroke_of(edge, self.figure) for edge in self.figure.edges], 1, _EDGE_WIDTH)
        return drawn > 0

    def outlines(self) -> list[list[Array]]:
        """For each of the largest pieces, its outline and those of its holes, as complex points of the picture."""
        contours, links = cv2.findContours(self.joined, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        count, pieces = cv2.connectedComponents(self.joined)
        sizes, holes = np.bincount(pieces[self.mask], minlength=count), dict[int, list[Array]]()
        outer = []
        for index, contour in enumerate(contours):
            size = sizes[pieces[contour[0, 0, 1], contour[0, 0, 0]]]
            if (parent := int(links[0, index, 3])) >= 0:
                holes.setdefault(parent, []).append(contour)
            elif size >= _MIN_PIXELS and max(cv2.boundingRect(contour)[2:]) >= _MIN_LENGTH + _GAP:
                outer.append((size, index))
        found, total = [], 0
        for _, index in sorted(outer, reverse=True)[:_MAX_PIECES]:
            lines = [contours[index], *holes.get(index, [])]
            if total + len(lines) <= _MAX_OUTLINES:  # a texture has thousands of holes
                total += len(lines)
                found.append([(_points(cv2.approxPolyDP(line, 1, True)) + 0.5 + 0.5j) / self.scale for line in lines])
        return found

    def nearest(self, point: complex, reach: float) -> complex | None:
        """The unexplained pixel that is nearest to a point, if one is within reach."""
        gaps = np.abs(self.pixels - point)
        return complex(self.pixels[gaps.argmin()]) if gaps.min(initial=np.inf) <= reach else None


def disc(radius: int) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def _points(contour: Array) -> Array:
    return contour[:, 0, 0] + 1j * contour[:, 0, 1]
