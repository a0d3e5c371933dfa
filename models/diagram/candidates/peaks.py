"""Detects nodes, texts and connector ends at the peaks of the maps.

The thresholds are low, so many detections are false; the chooser sorts them out. A confidence is a peak's height.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Box, Node
from unrender.languages.diagram.grammar import MAX_DIVIDERS, STYLES
from unrender.languages.diagram.outlines import inside
from unrender.languages.diagram.scale import NODE_SIZE
from unrender.languages.diagram.searching import MAX_NODES
from unrender.models.diagram import channels
from unrender.models.diagram.maps import COARSE_CELL, FINE_CELL, Maps, under_points
from unrender.models.diagram.patches import ROUNDED_LOGITS, SHAPE_LOGITS, SHIFT_UNIT, SIDE_SHIFTS, STYLE_LOGITS

_MIN_COMPARTMENT = 3
"""Pixels."""
_MIN_DIVIDER = 0.38
"""The least mean probability of a divider along a row of cells."""
_CLEAR = 0.7
"""Nearly all the nodes of a neat figure are surer than this, and few of the false ones in a photograph."""
_MAP_LOGIT_WEIGHT = 0.5
"""The weight of the coarse map's logits for a node's shape and style, where the node classifier's have 1."""
_SAME_END = 4.5
"""Connector ends that are fewer pixels apart than this are one."""
_MIDDLE = 4
"""The index of the peak itself among the 3 x 3 cells around it."""


class DetectedNode(NamedTuple):
    node: Node
    confidence: float
    size_factor: float
    """As in `scale.size_factor`."""


class DetectedText(NamedTuple):
    box: Box
    confidence: float


class Peaks(NamedTuple):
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
    ends = (fine_peaks(maps, channel, _CLEAR, MAX_NODES) for channel in (channels.ARROW_TIP, channels.PLAIN_END))
    return min(len(nodes), sum(len(found.points) for found in ends))


def solid_nodes(maps: Maps) -> list[DetectedNode]:
    """Returns the nodes other than plates, the surest first. A node's id is its index."""
    nodes = []
    boxes = _boxes(maps, channels.NODE_CENTRE, channels.NODE_BOX, threshold=0.05, limit=_limits(maps).nodes)
    for index, (box, confidence, values) in enumerate(boxes):
        rounded_logit = 8 * (values[channels.ROUNDED] - 0.5)
        logits = _MAP_LOGIT_WEIGHT * np.r_[values[channels.SHAPE], values[channels.STYLE], 0, rounded_logit]
        if maps.class_outputs is not None:
            logits += maps.class_outputs[index, : len(logits)]
            box = _shifted(box, maps.class_outputs[index, SIDE_SHIFTS])
        shape, style = channels.SOLID_SHAPES[logits[SHAPE_LOGITS].argmax()], STYLES[logits[STYLE_LOGITS].argmax()]
        rounded = bool(logits[ROUNDED_LOGITS].argmax()) if shape == "box" else None
        node = Node(index, shape, box, "plain" if shape in UNOUTLINED_SHAPES else style, rounded=rounded)
        nodes.append(DetectedNode(node, confidence, math.exp(values[channels.SIZE_FACTOR].clip(-1, 2))))
    return nodes


def dividers(maps: Maps, box: Box) -> tuple[float, ...]:
    """Returns the heights of the lines that run right across the box."""
    ys = (np.arange(box.y1 // FINE_CELL, box.y2 // FINE_CELL + 1) + 0.5) * FINE_CELL
    xs = box.x1 + box.width * np.linspace(0.12, 0.88, 12)
    profile = under_points(maps.fine[..., channels.DIVIDER], xs + 1j * ys[:, None]).mean(1)
    above, here, below = profile[:-2], profile[1:-1], profile[2:]
    (rows,) = np.nonzero((here > _MIN_DIVIDER) & (here > above) & (here >= below))
    heights = (float(np.average(ys[row : row + 3], weights=profile[row : row + 3])) for row in rows)
    return tuple(y for y in heights if box.y1 + _MIN_COMPARTMENT < y < box.y2 - _MIN_COMPARTMENT)[:MAX_DIVIDERS]


def _shifted(box: Box, shifts: Array) -> Box:
    return Box(*(box + (SHIFT_UNIT * shifts).clip(-0.2, 0.2) * (2 * [box.width, box.height])).tolist())


def texts(maps: Maps) -> list[DetectedText]:
    """Returns the boxes of texts. A small, doubtful one around the tip of an arrow is an arrowhead, and is left out."""
    kept: list[DetectedText] = []
    limits = _limits(maps)
    tips = fine_peaks(maps, channels.ARROW_TIP, threshold=0.3, limit=limits.ends).points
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
        fine_peaks(maps, channel, threshold=0.035, limit=limit) for channel in (channels.ARROW_TIP, channels.PLAIN_END)
    )
    order = np.argsort(-np.concatenate([tips.confidences, plain.confidences]))
    points = np.concatenate([tips.points, plain.points])[order][:limit]
    return points[~np.tril(abs(points[:, None] - points) < _SAME_END, -1).any(1)]


def _neighbourhoods(heatmap: Array, threshold: float, limit: int) -> tuple[Array, Array, Array]:
    """Returns the rows, columns and values [peak, 9] of the 3 x 3 cells around the highest local maxima."""
    heatmap = np.ascontiguousarray(heatmap)
    rows, columns = np.nonzero((heatmap > threshold) & (heatmap >= cv2.dilate(heatmap, np.ones((3, 3), np.uint8))))
    best = np.argsort(-heatmap[rows, columns])[:limit]
    rows = (rows[best, None] + np.arange(9) // 3 - 1).clip(0, heatmap.shape[0] - 1)
    columns = (columns[best, None] + np.arange(9) % 3 - 1).clip(0, heatmap.shape[1] - 1)
    return rows, columns, heatmap[rows, columns]


def fine_peaks(maps: Maps, channel: int, threshold: float, limit: int) -> Peaks:
    """A peak's point is the weighted centre of the cells around it, so it is finer than a cell."""
    rows, columns, heights = _neighbourhoods(maps.fine[..., channel], threshold, limit)
    points = ((columns + 0.5 + 1j * (rows + 0.5)) * heights**2).sum(1) / (heights**2).sum(1) * FINE_CELL
    return Peaks(points, heights[:, _MIDDLE])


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
