"""Finds the outline of a node that was missed. Lengths are in the pixels of `Leftovers`."""

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.editing.leftovers import FAINT_INK, Leftovers, disc
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.outlines import distances, outline, resampled

NEW_ID = ""
"""That of a proposed node, which the editor replaces."""
_SHAPES = ("box", "ellipse", "diamond", "parallelogram", "hexagon", "triangle")
_GAP_RADII = (1, 3, 6)
"""Ever wider gaps in the outline are closed, until it is found."""
_MIN_SIDE = 0.3
"""In usual node sizes."""
_MAX_ERROR, _MIN_COVER, _MAX_INKED_SHARE = 0.08, 0.75, 0.2
_UNUSED_SHAPE_COST = 1.15
"""The error of a shape that the figure does not have yet counts so many times."""


def enclosure_at(leftovers: Leftovers, pixel: complex) -> Node | None:
    """The node whose outline runs through the pixel or round it. Filled and then opened, it sheds its edges."""
    is_near = cv2.dilate(leftovers.joined, disc(8)) > 0
    ink = ((leftovers.darkness > FAINT_INK) & is_near & (leftovers.nodes == 0) & ~leftovers.edges).view(np.uint8)
    for radius in _GAP_RADII:
        filled = cv2.dilate(ink, disc(radius))
        cv2.drawContours(filled, _contours(filled), -1, 1, cv2.FILLED)
        core = disc(round(_MIN_SIDE * leftovers.unit / 2) + radius)
        solid = cv2.erode(cv2.morphologyEx(filled, cv2.MORPH_OPEN, core), disc(radius))
        solid = cv2.bitwise_and(cv2.dilate(solid, disc(4)), cv2.erode(filled, disc(radius)))  # its corners come back
        for contour in _contours(solid):
            if cv2.pointPolygonTest(contour, (pixel.real, pixel.imag), True) < -3 or not _is_outline(contour, ink):
                continue
            error, node = _fitted(contour[:, 0, 0] + 1j * contour[:, 0, 1] + 0.5 + 0.5j, leftovers)
            if error < _MAX_ERROR:
                return _as_plate(node, leftovers)
    return None


def _contours(mask: Array) -> list[Array]:
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0])


def _is_outline(contour: Array, ink: Array) -> bool:
    """Whether ink runs along it, with paper just inside. A word that was filled in has neither."""
    inside = cv2.drawContours(np.zeros_like(ink), [contour], -1, 1, cv2.FILLED)
    band = cv2.erode(inside, disc(3)) > cv2.erode(inside, disc(5))
    cover = cv2.dilate(ink, disc(1))[contour[:, 0, 1], contour[:, 0, 0]].mean()
    return bool(band.any() and cover > _MIN_COVER and ink[band].mean() < _MAX_INKED_SHARE)


def _fitted(line: Array, leftovers: Leftovers) -> tuple[float, Node]:
    """The shape that lies best on a closed line, and its mean distance as a share of the shorter side."""
    line = resampled(line, 2)
    lows, highs = np.percentile([line.real, line.imag], (3, 97), axis=1).tolist()  # without the stumps of edges
    boxes = Box.around(line), Box(*lows, *highs)
    nodes = [Node(NEW_ID, shape, box) for box in boxes for shape in _SHAPES]
    nodes.append(Node(NEW_ID, "box", boxes[1], rounded=True))
    errors = [float(distances(line, outline(node)).mean()) / min(boxes[0].width, boxes[0].height) for node in nodes]
    used = {"box", "ellipse", *(node.shape for node in leftovers.figure.nodes.values())}
    fits = zip(errors, nodes, strict=True)
    return min(fits, key=lambda fit: fit[0] * (1 if fit[1].shape in used else _UNUSED_SHAPE_COST))


def _as_plate(node: Node, leftovers: Leftovers) -> Node:
    """An outline round other nodes is a plate."""
    others = leftovers.figure.nodes.values()
    if any(node.box.contains(other.box.centre) and other.box.area < node.box.area / 2 for other in others):
        return node._replace(shape="plate", oval=node.shape == "ellipse")
    return node
