"""The course of an edge: made up where the program gives none, or named from a stroke."""

import cmath
from itertools import pairwise

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Edge, Figure, Node, Points
from unrender.languages.diagram.grammar import MAX_POINTS
from unrender.languages.diagram.outlines import distances, inside, resampled, rim


def stroke_of(edge: Edge, figure: Figure) -> Array:
    """Its own points, or else the usual course for its route."""
    if edge.points:
        return np.array(edge.points)
    target = figure.nodes[edge.target]
    end = target.box.centre
    if edge.source is None:
        head = rim(target, end - 1)
        return np.array([head - 0.7 * min(target.box.width, target.box.height), head])
    source = figure.nodes[edge.source]
    start = source.box.centre
    if source is target:
        return loop(source, -1j, 0.5, 0.6 * min(target.box.width, target.box.height))
    if edge.route == "bent":
        return bend(source, target, 0.5)
    corner = complex(start.real, end.imag)
    if edge.route == "elbowed" and not (source.box.holds(corner) or target.box.holds(corner)):
        return np.array([rim(source, corner), corner, rim(target, corner)])
    return np.array([rim(source, end), rim(target, start)])


def curve(a: complex, b: complex, c: complex, d: complex) -> Array:
    """A cubic Bézier."""
    t = np.linspace(0, 1, 17)
    return (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d


def bend(source: Node, target: Node, angle: float) -> Array:
    """It leaves and arrives at that angle to the straight line, on its left."""
    heading = cmath.rect(1, cmath.phase(target.box.centre - source.box.centre))
    out, back = heading * cmath.rect(1, -angle), -heading * cmath.rect(1, angle)
    tail, head = rim(source, source.box.centre + out), rim(target, target.box.centre + back)
    reach = 0.39 * abs(head - tail)
    return curve(tail, tail + reach * out, head + reach * back, head)


def loop(node: Node, side: complex, angle: float, height: float, splay: float = 1.2) -> Array:
    """Its ends lie `angle` to either hand of the heading `side`."""
    tail, head = (rim(node, node.box.centre + side * cmath.rect(1, each)) for each in (-angle, angle))
    out = 1.33 * height * side * complex(1, -splay * 0.5)
    return curve(tail, tail + out, head + side * (out / side).conjugate(), head)


def simplified(stroke: Array, tolerance: float) -> Points:
    kept = cv2.approxPolyDP(np.stack([stroke.real, stroke.imag], 1).astype(np.float32), tolerance, False)
    points = tuple(complex(x, y) for x, y in kept.reshape(-1, 2).tolist())
    if len(points) > MAX_POINTS:
        return simplified(stroke, 2 * tolerance)
    return points if points[1:] else (complex(stroke[0]), complex(stroke[-1]))


def between(stroke: Array, source: Box, target: Box) -> Array:
    """Without what runs inside its two nodes, as when a path follows an outline before it leaves."""
    first = np.flatnonzero(inside(stroke, source)).max(initial=0)
    last = np.flatnonzero(inside(stroke, target)).min(initial=len(stroke) - 1)
    return stroke[first : last + 1] if last - first >= 3 else stroke


def route_of(stroke: Array, unit: float) -> tuple[str, Points]:
    """The route that a stroke between two nodes takes, and its few points. `unit` is the size of a node."""
    chord = abs(stroke[-1] - stroke[0])
    if distances(stroke, stroke[[0, -1]]).max() < max(0.1 * unit, min(0.06 * chord, 0.3 * unit)):
        return "straight", (complex(stroke[0]), complex(stroke[-1]))
    extent = Box.around(stroke)
    points, coarse = resampled(stroke, 0.1 * unit), max(0.11 * unit, 0.015 * max(extent.width, extent.height))
    for tolerance in (coarse, 0.06 * unit):  # the first smooths a wobble away, and a short leg with it
        corners = _squared(np.array(simplified(stroke, tolerance)), unit)
        if corners is not None and distances(points, corners).mean() < 0.06 * unit + 0.006 * chord:
            return "elbowed", tuple(corners.tolist())
    return "bent", simplified(stroke, 0.05 * unit)


def _squared(points: Array, unit: float) -> Array | None:
    """The ends and corners, if but for cut corners it runs along the axes."""
    steps = np.diff(points)
    is_level, is_upright = abs(steps.imag) < 0.3 * abs(steps.real), abs(steps.real) < 0.3 * abs(steps.imag)
    if abs(steps[~(is_level | is_upright)]).max(initial=0) > 0.5 * unit:
        return None
    legs: list[tuple[bool, complex, complex]] = []
    for index in np.flatnonzero(is_level | is_upright):
        goes_on = legs and legs[-1][0] == is_level[index]
        legs.append((bool(is_level[index]), legs.pop()[1] if goes_on else points[index], points[index + 1]))
    corners = [
        complex(b.real, a.imag) if level else complex(a.real, b.imag) for (level, _, a), (_, b, _) in pairwise(legs)
    ]
    return np.array([points[0], *corners, points[-1]]) if corners else None
