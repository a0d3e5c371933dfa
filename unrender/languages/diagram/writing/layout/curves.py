"""Finds the TikZ bend, curve or loop that is nearest to a drawn stroke.

Lengths are in centimetres. Angles are in degrees, anticlockwise from east.
"""

import cmath
import itertools
import math
from collections.abc import Collection, Sequence

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.outlines import border_point, distances, inside, resampled
from unrender.languages.diagram.routes import curve, simplified
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction

CONTROL_DISTANCE = 0.3915
"""TikZ puts a control point this far from its end, as a share of the distance between the ends, times the looseness."""
LOOP_LOOSENESS, MIN_LOOP_CONTROL_DISTANCE = 8, 0.5
"""The defaults of TikZ's `loop`."""
_MAX_LOOP_CONTROL_DISTANCE = 1.1
_BEND_ANGLES = (10, 15, 20, 30, 45, 60, 75, 90)
_LOOSENESSES = (1, 0.5, 0.75, 1.5, 2)
_LOOP_SIDES = (90, 270, 0, 180, 45, 135, 225, 315)
"""In order of preference."""
_TOLERANCE = 0.1
"""How far a path may lie from its stroke. A longer stroke is allowed a little more."""
_MIN_LEG_LENGTH = 0.25


def fitted_curve(source: Node, target: Node, stroke: Array) -> EdgePath:
    """The simplest path that is near enough to the stroke: a bend, a curve with its own angles, or a polyline."""
    points = resampled(stroke, max(float(np.abs(np.diff(stroke)).sum()) / 24, 0.01))
    is_outside = ~(inside(points, source.box.grown(-0.1)) | inside(points, target.box.grown(-0.1)))
    points = points[is_outside] if is_outside.sum() > 3 else points  # a node may have grown over the stroke
    tolerance = _TOLERANCE + 0.02 * abs(stroke[-1] - stroke[0])

    def nearest(paths: Sequence[EdgePath], max_error: float) -> EdgePath | None:
        """By the mean distance from the stroke to a path, and from the middle part of the path to the stroke."""
        lines = curve(*np.array([path.points for path in paths]).T[..., None])
        starts, steps = lines[:, None, :-1], np.diff(lines)[:, None]
        offsets = points[:, None] - starts
        along = ((offsets * steps.conj()).real / np.maximum(abs(steps) ** 2, 1e-9)).clip(0, 1)
        errors = abs(offsets - along * steps).min(2).mean(1)
        errors += distances(lines[:, 3:-3].ravel(), stroke).reshape(len(paths), -1).mean(1)
        return paths[int(errors.argmin())] if errors.min() / 2 < max_error else None

    if "plate" not in (source.shape, target.shape):
        side = 1 if ((points.mean() - source.box.centre) / (target.box.centre - source.box.centre)).imag < 0 else -1
        bends = [bend(source, target, side * angle) for angle in _BEND_ANGLES]
        if path := nearest(bends, tolerance):
            return path
        out_angles, in_angles = (
            [15 * (round(_degrees(point - node.box.centre) / 15) + turn) for turn in (-1, 0, 1)]
            for node, point in ((source, points[1]), (target, points[-2]))
        )
        usual = [_curve(source, target, *angles, 1) for angles in itertools.product(out_angles, in_angles)]
        if path := nearest([_loosened(*option) for option in itertools.product(usual, _LOOSENESSES)], 1.5 * tolerance):
            return path
    return rounded_polyline(source, target, stroke)


def bend(source: Node, target: Node, angle: int) -> EdgePath:
    """TikZ's `bend left` by that angle, or `bend right` if it is negative."""
    heading = _degrees(target.box.centre - source.box.centre)
    return _curve(source, target, heading + angle, heading + 180 - angle, 1)._replace(bend=angle)


def rounded_polyline(source: Node, target: Node, stroke: Array) -> EdgePath:
    """Straight legs along the stroke, with rounded corners."""
    tail, head = border_point(source, stroke[0]), border_point(target, stroke[-1])
    corners = corners_of(stroke, tail, head)
    return EdgePath.pinned(tail, *corners, head)._replace(rounded_corners=bool(corners))


def corners_of(stroke: Array, tail: complex, head: complex) -> list[complex]:
    """The few corners through which straight legs from `tail` to `head` follow the stroke."""
    points = [tail]
    for corner in simplified(stroke, _TOLERANCE)[1:-1]:
        if min(abs(corner - points[-1]), abs(corner - head)) > _MIN_LEG_LENGTH:
            points.append(corner)
    return points[1:]


def loop_side(node: Node, stroke: Array | None, taken: Collection[int]) -> int:
    """The side for a loop, as an angle: the nearest to its stroke, if it has one, that no other loop has `taken`."""
    sides = list(_LOOP_SIDES)
    if stroke is not None:
        offset = resampled(stroke, 0.05).mean() - node.box.centre
        drawn = _degrees(complex(offset.real / node.box.width, offset.imag / node.box.height))
        sides.sort(key=lambda side: abs((side - drawn + 180) % 360 - 180) + 10 * bool(side % 90))
    return next((side for side in sides if side not in taken), sides[0])


def sides_near(node: Node, points: Sequence[complex]) -> set[int]:
    """The sides for a loop that lie toward those points of the outline. None counts, if that would leave none free."""
    offsets = [point - node.box.centre for point in points]
    angles = [_degrees(complex(offset.real / node.box.width, offset.imag / node.box.height)) for offset in offsets]
    sides = {side for side in _LOOP_SIDES for angle in angles if abs((side - angle + 180) % 360 - 180) < 35}
    return sides if len(sides) < len(_LOOP_SIDES) else set()


def loop(node: Node, side: int) -> EdgePath:
    """A curve from the node back to itself, on that side."""
    heading = _heading(side)
    middle = 5 * round(_degrees(complex(heading.real * node.box.width, heading.imag * node.box.height)) / 5)
    path = _curve(node, node, middle + 15, middle - 15, LOOP_LOOSENESS)
    tail, first, second, head = path.points
    distance = min(max(abs(first - tail), MIN_LOOP_CONTROL_DISTANCE), _MAX_LOOP_CONTROL_DISTANCE)
    controls = tail + distance * direction(first - tail), head + distance * direction(second - head)
    return path._replace(points=(tail, *controls, head))


def _curve(source: Node, target: Node, out_angle: float, in_angle: float, looseness: float) -> EdgePath:
    """The curve that TikZ draws for `to[out=..., in=..., looseness=...]`."""
    out, back = _heading(out_angle), _heading(in_angle)
    tail, head = border_point(source, source.box.centre + out), border_point(target, target.box.centre + back)
    distance = CONTROL_DISTANCE * looseness * abs(head - tail)
    angles = round(out_angle) % 360, round(in_angle) % 360
    return EdgePath((tail, tail + distance * out, head + distance * back, head), angles=angles, looseness=looseness)


def _loosened(path: EdgePath, looseness: float) -> EdgePath:
    tail, first, second, head = path.points
    controls = tail + looseness * (first - tail), head + looseness * (second - head)
    return path._replace(points=(tail, *controls, head), looseness=looseness)


def _degrees(step: complex) -> float:
    return -math.degrees(cmath.phase(step))


def _heading(degrees: float) -> complex:
    return cmath.rect(1, -math.radians(degrees))
