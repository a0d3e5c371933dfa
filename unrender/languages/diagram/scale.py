"""The scale of a picture, which is measured by the size of its nodes."""

import statistics

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.neighbours import nearest_distances

NODE_SIZE = 40.0
"""Pixels. The network reads a picture at the scale that gives `usual_node_size` this value."""


def usual_node_size(figure: Figure) -> float:
    """The figure's usual node size: the square root of the median area, or more if the nodes are dots far apart."""
    boxes = [node.box for node in figure.nodes.values() if node.shape != "plate"]
    if not boxes:
        return NODE_SIZE
    size = statistics.median(box.area for box in boxes) ** 0.5
    to_nearest = float(np.median(nearest_distances(np.array([box.centre for box in boxes]))))
    return size * min(max(1, to_nearest / (2.5 * size)), 8) ** 0.6


def scaled(greys: Array, scale: float) -> Array:
    """The picture resized by that factor, but at least 8 pixels along each side."""
    rows, columns = (max(8, round(side * scale)) for side in greys.shape)
    return cv2.resize(greys, (columns, rows), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
