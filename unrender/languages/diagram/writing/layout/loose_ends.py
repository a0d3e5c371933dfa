"""Paths for the edges that have a node at one end only. All run outward from that node. Lengths are in centimetres."""

import cmath
import math
from collections.abc import Sequence

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.outlines import border_point
from unrender.languages.diagram.writing.layout.curves import corners_of, fitted_curve
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, exit_point
from unrender.languages.diagram.writing.layout.elbows import Leg, corners_between

_MIN_LENGTH = 0.4
_SPECK = 0.002


def radial(node: Node, stroke: Array, align: bool, max_length: float) -> EdgePath:
    """A line that points away from the node's centre, at an angle rounded to 45 degrees if aligned."""
    step = stroke[-1] - stroke[0]
    angle_step = math.pi / (4 if align else 36)
    heading = cmath.rect(1, angle_step * round(cmath.phase(step) / angle_step))
    start = border_point(node, node.box.centre + heading)
    return EdgePath.pinned(start, start + _length(step, max_length) * heading)


def orthogonal(node: Node, stroke: Array, legs: Sequence[Leg], max_length: float) -> EdgePath | None:
    """The first leg must be at its port. Returns None if the node has grown over the first corner."""
    start = exit_point(node, legs[0].project(node.box.centre), legs[0].heading)
    corners = corners_between(legs)
    if not corners:
        return EdgePath.pinned(start, start + _length(stroke[-1] - stroke[0], max_length) * legs[0].heading)
    if ((corners[0] - start) / legs[0].heading).real <= 0:
        return None
    last_length = max(round(((stroke[-1] - corners[-1]) / legs[-1].heading).real, 1), _MIN_LENGTH / 2)
    return EdgePath.pinned(start, *corners, corners[-1] + last_length * legs[-1].heading)


def as_drawn(node: Node, stroke: Array, rounded: bool) -> EdgePath:
    """Straight legs along the stroke, which is moved so that it starts on the outline."""
    start = border_point(node, stroke[0])
    stroke = stroke + start - stroke[0]
    corners = corners_of(stroke, start, stroke[-1])
    return EdgePath.pinned(start, *corners, complex(stroke[-1]))._replace(rounded_corners=rounded and bool(corners))


def curved(node: Node, stroke: Array) -> EdgePath:
    """A curve along the stroke, if TikZ has one that is near enough."""
    end = complex(stroke[-1])
    speck, is_clear = Node("", "box", Box.at(end, _SPECK, _SPECK)), not node.box.grown(_MIN_LENGTH / 2).contains(end)
    if is_clear and (path := fitted_curve(node, speck, stroke)).is_curve:
        return path
    return as_drawn(node, stroke, rounded=True)


def _length(step: complex, max_length: float) -> float:
    return min(max(round(abs(step), 1), _MIN_LENGTH), max_length)
