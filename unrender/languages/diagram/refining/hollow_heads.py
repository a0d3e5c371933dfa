"""Tells a hollow triangle by the paper that it encloses. At the network's scale, it looks like any other arrowhead."""

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.reading.ink import dark_on_light
from unrender.languages.diagram.scale import patch_at, usual_node_size

_SIDE = 96
"""Pixels of a patch. The arrow points left in it, with its tip at `_TIP`."""
_TIP = 24 + 48j
_SHOWN = 0.6
"""The side of a patch, in usual node sizes."""
_MIN_AREA = 25
_MIN_TRIANGULARITY = 0.78
"""The share of the least triangle around it that a hole fills. A letter's round hole fills 0.6."""


def with_hollow_heads(figure: Figure, greys: Array) -> Figure:
    greys, step = dark_on_light(greys), _SHOWN * usual_node_size(figure) / _SIDE
    edges = [
        edge._replace(head="triangle")
        if edge.arrow and edge.points and _holds_triangle(_patch(greys, edge.points[-2], edge.points[-1], step))
        else edge
        for edge in figure.edges
    ]
    return figure._replace(edges=edges)


def _patch(greys: Array, before: complex, tip: complex, step: float) -> Array:
    back = step * np.exp(1j * np.angle(before - tip))
    return patch_at(greys, tip - back * _TIP, back, _SIDE)


def _holds_triangle(patch: Array) -> bool:
    """The shaft may run on through the triangle, so the holes near the tip count as one."""
    threshold, _ = cv2.threshold(patch, 0, 1, cv2.THRESH_OTSU)
    paper = (patch > (threshold + np.median(patch)) / 2).view(np.uint8)
    _, labels, stats, centres = cv2.connectedComponentsWithStats(paper, connectivity=4)
    is_enclosed = (stats[:, :2] > 0).all(1) & (stats[:, :2] + stats[:, 2:4] < _SIDE).all(1)
    is_near = (abs(centres[:, 1] - _TIP.imag) < 14) & (stats[:, 0] < _TIP.real + 20) & (centres[:, 0] > _TIP.real - 8)
    holes = np.flatnonzero(is_enclosed & is_near & (stats[:, cv2.CC_STAT_AREA] > _MIN_AREA / 3))
    points = np.argwhere(np.isin(labels, holes[holes > 0]))[:, ::-1].astype(np.float32)
    if len(points) < _MIN_AREA:
        return False
    hull = cv2.convexHull(points)
    is_wide_at_back = points[:, 0].mean() > (points[:, 0].min() + points[:, 0].max()) / 2
    return bool(is_wide_at_back and cv2.contourArea(hull) > _MIN_TRIANGULARITY * cv2.minEnclosingTriangle(hull)[0] > 0)
