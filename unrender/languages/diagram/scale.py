"""The scale of a picture, which is measured by the size of its nodes."""

import statistics
from collections.abc import Iterable

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Figure, Node
from unrender.languages.diagram.neighbours import nearest_distances

NODE_SIZE = 40.0
"""Pixels. The network reads a picture at the scale that gives `reading_size` this value."""
_LINES_IN_A_NODE = 3.2
"""So many lines of text, one under another, are about as high as a usual node."""


def usual_node_size(figure: Figure) -> float:
    """The figure's usual node size: the square root of the median area, or more if the nodes are dots far apart."""
    return usual_size((node.box, 1) for node in figure.nodes.values() if node.shape != "plate")


def reading_size(figure: Figure) -> float:
    """The usual node size, where each node counts as `size_factor` times as large as it is."""
    return usual_size((node.box, size_factor(node)) for node in figure.nodes.values() if node.shape != "plate")


def size_factor(node: Node) -> float:
    """Keeps text and arrowheads at one size, whatever the nodes: a word counts as larger, and a full box as smaller."""
    lines = sum(map(bool, node.text.split("\n"))) + len(node.dividers)
    if node.shape == "text":
        return float(_LINES_IN_A_NODE * node.box.height / max(lines, 1) / node.box.area**0.5)
    return float(1 / min(max(lines / _LINES_IN_A_NODE, 1) ** 0.6, 2.5))


def usual_size(boxes_and_factors: Iterable[tuple[Box, float]]) -> float:
    """The usual size of boxes that each count as a factor larger than they are."""
    boxes = [Box.at(box.centre, factor * box.width, factor * box.height) for box, factor in boxes_and_factors]
    if not boxes:
        return NODE_SIZE
    size = statistics.median(box.area for box in boxes) ** 0.5
    to_nearest = float(np.median(nearest_distances(np.array([box.centre for box in boxes]))))
    return size * min(max(1, to_nearest / (2.5 * size)), 8) ** 0.6


def scaled(greys: Array, scale: float) -> Array:
    """The picture resized by that factor, but at least 8 pixels along each side."""
    rows, columns = (max(8, round(side * scale)) for side in greys.shape)
    return cv2.resize(greys, (columns, rows), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def patch_at(greys: Array, origin: complex, step: complex, side: int) -> Array:
    """A square whose pixel (x, y) shows the picture at `origin + step * (x + y * 1j)`."""
    matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(greys, matrix, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)
