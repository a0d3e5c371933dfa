"""Converts between an edge's route, such as "bent", and its stroke, which is an array of complex points."""

import cmath
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Edge, Figure, Node, Points
from unrender.languages.diagram.grammar import MAX_POINTS
from unrender.languages.diagram.outlines import border_point, distances, inside, resampled


class _Leg(NamedTuple):
    """A level or an upright stretch of an elbowed stroke."""

    is_level: bool
    start: complex
    end: complex


def stroke_of(edge: Edge, figure: Figure) -> Array:
    """The edge's own points or, if it has none, the usual stroke for its route."""
    if edge.points:
        return np.array(edge.points)
    if edge.target is None:
        assert edge.source is not None  # the grammar allows only one free end
        box = figure.nodes[edge.source].box
        tail = border_point(figure.nodes[edge.source], box.centre + 1)
        return np.array([tail, tail + 0.7 * min(box.width, box.height)])
    target = figure.nodes[edge.target]
    end = target.box.centre
    if edge.source is None:
        head = border_point(target, end - 1)
        return np.array([head - 0.7 * min(target.box.width, target.box.height), head])
    source = figure.nodes[edge.source]
    start = source.box.centre
    if source is target:
        return loop(source, -1j, 0.5, 0.6 * min(target.box.width, target.box.height))
    if edge.route == "bent":
        return bend(source, target, 0.5)
    corner = complex(start.real, end.imag)
    if edge.route == "elbowed" and not (source.box.contains(corner) or target.box.contains(corner)):
        return np.array([border_point(source, corner), corner, border_point(target, corner)])
    return np.array([border_point(source, end), border_point(target, start)])


def curve(a: complex | Array, b: complex | Array, c: complex | Array, d: complex | Array) -> Array:
    """The cubic Bézier curve with those control points. Points that are [curve, 1] give [curve, point]."""
    t = np.linspace(0, 1, 17)
    return (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d


def bend(source: Node, target: Node, angle: float) -> Array:
    """A curve between two nodes, which leaves and arrives `angle` radians to the left of the straight line."""
    heading = cmath.rect(1, cmath.phase(target.box.centre - source.box.centre))
    out, back = heading * cmath.rect(1, -angle), -heading * cmath.rect(1, angle)
    tail, head = border_point(source, source.box.centre + out), border_point(target, target.box.centre + back)
    reach = 0.39 * abs(head - tail)
    return curve(tail, tail + reach * out, head + reach * back, head)


def loop(node: Node, side: complex, angle: float, height: float, splay: float = 1.2) -> Array:
    """A loop that stands about `height` out from the node, in the direction `side`.

    Its ends lie `angle` radians to either side of that direction. The greater `splay` is, the wider it bulges.
    """
    tail, head = (border_point(node, node.box.centre + side * cmath.rect(1, turn)) for turn in (-angle, angle))
    out = 1.33 * height * side * complex(1, -splay * 0.5)
    return curve(tail, tail + out, head + side * (out / side).conjugate(), head)


def simplified(stroke: Array, tolerance: float) -> Points:
    """From 2 to `MAX_POINTS` points that follow the stroke within `tolerance`, or as closely as so many can."""
    kept = cv2.approxPolyDP(np.stack([stroke.real, stroke.imag], 1).astype(np.float32), tolerance, False)
    points = tuple(complex(x, y) for x, y in kept.reshape(-1, 2).tolist())
    if len(points) > MAX_POINTS:
        return simplified(stroke, 2 * tolerance)
    return points if len(points) > 1 else (complex(stroke[0]), complex(stroke[-1]))


def trimmed_to_nodes(stroke: Array, source: Box, target: Box) -> Array:
    """The stroke without what runs inside its two nodes, as when a traced path follows an outline before it leaves."""
    first = np.flatnonzero(inside(stroke, source)).max(initial=0)
    last = np.flatnonzero(inside(stroke, target)).min(initial=len(stroke) - 1)
    return stroke[first : last + 1] if last - first >= 3 else stroke


def route_of(stroke: Array, unit: float) -> tuple[str, Points]:
    """The route that a stroke between two nodes takes, and a few points that trace it. `unit` is a usual node size."""
    chord = abs(stroke[-1] - stroke[0])
    if distances(stroke, stroke[[0, -1]]).max() < max(0.1 * unit, min(0.06 * chord, 0.3 * unit)):
        return "straight", (complex(stroke[0]), complex(stroke[-1]))
    extent = Box.around(stroke)
    points, coarse = resampled(stroke, 0.1 * unit), max(0.11 * unit, 0.015 * max(extent.width, extent.height))
    for tolerance in (coarse, 0.06 * unit):  # the coarse one removes a wobble, but may remove a short leg too
        corners = _elbow_points(np.array(simplified(stroke, tolerance)), unit)
        if corners is not None and distances(points, corners).mean() < 0.06 * unit + 0.006 * chord:
            return "elbowed", tuple(corners.tolist())
    return "bent", simplified(stroke, 0.05 * unit)


def _elbow_points(points: Array, unit: float) -> Array | None:
    """The ends and the right-angled corners of a line, or None unless it runs along the axes apart from cut corners."""
    steps = np.diff(points)
    is_level, is_upright = abs(steps.imag) < 0.3 * abs(steps.real), abs(steps.real) < 0.3 * abs(steps.imag)
    if abs(steps[~(is_level | is_upright)]).max(initial=0) > 0.5 * unit:
        return None
    legs: list[_Leg] = []
    for index in np.flatnonzero(is_level | is_upright):
        continues_last = legs and legs[-1].is_level == is_level[index]
        start = legs.pop().start if continues_last else points[index]
        legs.append(_Leg(bool(is_level[index]), start, points[index + 1]))
    corners = [
        complex(second.start.real, first.end.imag) if first.is_level else complex(first.end.real, second.start.imag)
        for first, second in pairwise(legs)
    ]
    return np.array([points[0], *corners, points[-1]]) if corners else None
