"""Detects nodes, texts, connector ends and plates at the peaks of the maps.

The thresholds are low, so many detections are false; the chooser sorts them out. A confidence is a peak's height.
"""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.grammar import STYLES
from unrender.languages.diagram.outlines import inside
from unrender.languages.diagram.scale import NODE_SIZE
from unrender.languages.diagram.searching import MAX_NODES
from unrender.models.diagram import channels
from unrender.models.diagram.maps import COARSE_CELL, FINE_CELL, Maps, under_points
from unrender.models.diagram.patches import ROUNDED_LOGITS, SHAPE_LOGITS, STYLE_LOGITS

_MAX_CORNERS, _MAX_PLATES = 20, 24
_CLEAR = 0.7
"""Nearly all the nodes of a neat figure are surer than this, and few of the false ones in a photograph."""
_MAP_LOGIT_WEIGHT = 0.5
"""The weight of the coarse map's logits for a node's shape and style, where the node classifier's have 1."""
_SAME_END = 4.5
"""Connector ends that are fewer pixels apart than this are one."""
_TOP_LEFT, _TOP_RIGHT, _BOTTOM_LEFT, _BOTTOM_RIGHT = range(4)
_MIDDLE = 4
"""The index of the peak itself among the 3 x 3 cells around it."""


class DetectedNode(NamedTuple):
    node: Node
    confidence: float


class DetectedText(NamedTuple):
    box: Box
    confidence: float


class DetectedPlate(NamedTuple):
    box: Box
    evidence: list[float]
    """The confidences of its four corners and then those of its four sides, each four in ascending order."""


class _Peaks(NamedTuple):
    """Peaks of the fine map, the highest first."""

    points: Array
    confidences: Array

    def nearest(self, guess: complex, reach: float) -> tuple[complex, float]:
        """Returns the nearest peak and its confidence, or the guess itself and 0 if none is within reach."""
        if not len(self.points) or abs(self.points[index := abs(self.points - guess).argmin()] - guess) > reach:
            return guess, 0.0
        return complex(self.points[index]), float(self.confidences[index])


class _Limits(NamedTuple):
    """The most candidates of each kind."""

    nodes: int
    texts: int
    ends: int


def _limits(maps: Maps) -> _Limits:
    """They keep clutter cheap, and rise for a large figure."""
    count = maps.clear_nodes
    return _Limits(
        nodes=min(max(160, count + count // 4), MAX_NODES), texts=max(120, 2 * count), ends=max(500, 4 * count)
    )


def clear_node_count(maps: Maps) -> int:
    """The number of clear nodes, but no more than that of clear connector ends, since a texture has few of those."""
    nodes, _, _ = _neighbourhoods(maps.coarse[..., channels.NODE_CENTRE], _CLEAR, MAX_NODES)
    ends = (_fine_peaks(maps, channel, _CLEAR, MAX_NODES) for channel in (channels.ARROW_TIP, channels.PLAIN_END))
    return min(len(nodes), sum(len(found.points) for found in ends))


def solid_nodes(maps: Maps) -> list[DetectedNode]:
    """Returns the nodes other than plates, the surest first. A node's id is its index."""
    nodes = []
    boxes = _boxes(maps, channels.NODE_CENTRE, channels.NODE_BOX, threshold=0.05, limit=_limits(maps).nodes)
    for index, (box, confidence, values) in enumerate(boxes):
        rounded_logit = 8 * (values[channels.ROUNDED] - 0.5)
        logits = _MAP_LOGIT_WEIGHT * np.r_[values[channels.SHAPE], values[channels.STYLE], 0, rounded_logit]
        if maps.class_logits is not None:
            logits += maps.class_logits[index]
        shape, style = channels.SOLID_SHAPES[logits[SHAPE_LOGITS].argmax()], STYLES[logits[STYLE_LOGITS].argmax()]
        rounded = bool(logits[ROUNDED_LOGITS].argmax()) if shape == "box" else None
        nodes.append(DetectedNode(Node(index, shape, box, style, rounded=rounded), confidence))
    return nodes


def texts(maps: Maps) -> list[DetectedText]:
    """Returns the boxes of texts. A small, doubtful one around the tip of an arrow is an arrowhead, and is left out."""
    kept: list[DetectedText] = []
    limits = _limits(maps)
    tips = _fine_peaks(maps, channels.ARROW_TIP, threshold=0.3, limit=limits.ends).points
    for box, confidence, _ in _boxes(maps, channels.TEXT_CENTRE, channels.TEXT_BOX, threshold=0.15, limit=limits.texts):
        is_small = max(box.width, box.height) < 0.45 * NODE_SIZE
        is_arrowhead = confidence < 0.6 and is_small and inside(tips, box.grown(2)).any()
        if not is_arrowhead and all(box.overlap(other) < 0.45 * min(box.area, other.area) for other, _ in kept):
            kept.append(DetectedText(box, confidence))
    return kept


def connector_ends(maps: Maps) -> Array:
    """Returns the points at which a connector may end, the surest first."""
    limit = _limits(maps).ends
    tips, plain = (
        _fine_peaks(maps, channel, threshold=0.035, limit=limit) for channel in (channels.ARROW_TIP, channels.PLAIN_END)
    )
    order = np.argsort(-np.concatenate([tips.confidences, plain.confidences]))
    points = np.concatenate([tips.points, plain.points])[order][:limit]
    return points[~np.tril(abs(points[:, None] - points) < _SAME_END, -1).any(1)]


def plates(maps: Maps) -> list[DetectedPlate]:
    """Returns the boxes between two opposite plate corners that have some plate border along all four sides."""
    corners = [
        _fine_peaks(maps, channels.PLATE_CORNERS.start + corner, threshold=0.06, limit=_MAX_CORNERS)
        for corner in range(4)
    ]
    border = cv2.dilate(np.ascontiguousarray(maps.fine[..., channels.PLATE_BORDER]), np.ones((3, 3), np.uint8))
    found = []
    for top, bottom, x_sign in ((_TOP_LEFT, _BOTTOM_RIGHT, 1), (_TOP_RIGHT, _BOTTOM_LEFT, -1)):
        for upper, lower in product(corners[top].points.tolist(), corners[bottom].points.tolist()):
            is_large = min((lower - upper).imag, (lower - upper).real * x_sign) >= 0.55 * NODE_SIZE
            if is_large and (plate := _plate_between(upper, lower, corners, border)):
                found.append(plate)
    kept: list[DetectedPlate] = []
    for plate in sorted(found, key=lambda plate: -sum(plate.evidence)):
        if len(kept) < _MAX_PLATES and all(plate.box.iou(other.box) < 0.88 for other in kept):
            kept.append(plate)
    return kept


def _plate_between(upper: complex, lower: complex, corners: list[_Peaks], border: Array) -> DetectedPlate | None:
    """The other two corners move to peaks nearby, since a plate that was drawn by hand is seldom a rectangle."""
    x1, y1, x2, y2 = Box.around((upper, lower))
    guesses = complex(x1, y1), complex(x2, y1), complex(x1, y2), complex(x2, y2)
    reach = 8 + 0.05 * abs(lower - upper)
    points, confidences = zip(
        *(peaks.nearest(guess, reach) for peaks, guess in zip(corners, guesses, strict=True)), strict=True
    )
    clockwise_next = np.array(points)[[_TOP_RIGHT, _BOTTOM_RIGHT, _TOP_LEFT, _BOTTOM_LEFT]]
    sides = under_points(border, np.linspace(np.array(points), clockwise_next, 32)).mean(0).tolist()
    if min(sides) <= 0.25:
        return None
    top_left, top_right, bottom_left, bottom_right = points
    pairs = (top_left, bottom_left), (top_right, bottom_right), (top_left, top_right), (bottom_left, bottom_right)
    return DetectedPlate(Box.around((a + b) / 2 for a, b in pairs), [*sorted(confidences), *sorted(sides)])


def _neighbourhoods(heatmap: Array, threshold: float, limit: int) -> tuple[Array, Array, Array]:
    """Returns the rows, columns and values [peak, 9] of the 3 x 3 cells around the highest local maxima."""
    heatmap = np.ascontiguousarray(heatmap)
    rows, columns = np.nonzero((heatmap > threshold) & (heatmap >= cv2.dilate(heatmap, np.ones((3, 3), np.uint8))))
    best = np.argsort(-heatmap[rows, columns])[:limit]
    rows = (rows[best, None] + np.arange(9) // 3 - 1).clip(0, heatmap.shape[0] - 1)
    columns = (columns[best, None] + np.arange(9) % 3 - 1).clip(0, heatmap.shape[1] - 1)
    return rows, columns, heatmap[rows, columns]


def _fine_peaks(maps: Maps, channel: int, threshold: float, limit: int) -> _Peaks:
    """A peak's point is the weighted centre of the cells around it, so it is finer than a cell."""
    rows, columns, heights = _neighbourhoods(maps.fine[..., channel], threshold, limit)
    points = ((columns + 0.5 + 1j * (rows + 0.5)) * heights**2).sum(1) / (heights**2).sum(1) * FINE_CELL
    return _Peaks(points, heights[:, _MIDDLE])


def _boxes(
    maps: Maps, centre_channel: int, box_channels: slice, threshold: float, limit: int
) -> list[tuple[Box, float, Array]]:
    """Returns, for each peak of the coarse map, its box, its confidence and the mean of all the channels around it."""
    rows, columns, heights = _neighbourhoods(maps.coarse[..., centre_channel], threshold, limit)
    values, shares = maps.coarse[rows, columns], heights**3 / (heights**3).sum(1, keepdims=True)
    values[..., box_channels.start] += columns + 0.5
    values[..., box_channels.start + 1] += rows + 0.5
    boxes = []
    for mean, confidence in zip((values * shares[..., None]).sum(1), heights[:, _MIDDLE].tolist(), strict=True):
        centre, log_size = mean[box_channels].reshape(2, 2)
        width, height = (NODE_SIZE * np.exp(log_size.clip(-2.5, 3))).tolist()
        boxes.append((Box.at(complex(*centre) * COARSE_CELL, width, height), confidence, mean))
    return boxes
