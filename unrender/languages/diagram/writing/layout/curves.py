"""The bend or loop that is nearest to a stroke. Lengths are in centimetres."""

import cmath
import itertools
import math
from collections.abc import Collection, Iterable

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.outlines import distances, resampled, rim
from unrender.languages.diagram.routes import simplified
from unrender.languages.diagram.writing.layout.edge_path import Course, direction

REACH = 0.3915
"""TikZ puts a control point this share of the way between the ends, times the looseness."""
LOOP_LOOSENESS, LEAST_LOOP_REACH = 8, 0.5
_MOST_LOOP_REACH = 1.1
_BENDS = (10, 15, 20, 30, 45, 60, 75, 90)
_NEAR = 0.1


def bent(source: Node, target: Node, stroke: Array) -> Course:
    """The simplest that is near enough: a bend, a curve with its own angles, or legs with round corners."""
    points = resampled(stroke, max(float(np.abs(np.diff(stroke)).sum()) / 24, 0.01))
    near = _NEAR + 0.02 * abs(stroke[-1] - stroke[0])

    def best(courses: Iterable[Course]) -> tuple[float, Course]:
        lines = ((course.line, course) for course in courses)
        errors = ((distances(points, a).mean() + distances(a[3:-3], stroke).mean(), b) for a, b in lines)
        error, course = min(errors, key=lambda each: each[0])
        return error / 2, course

    if "plate" not in (source.shape, target.shape):
        error, course = best(bend(source, target, sign * angle) for angle in _BENDS for sign in (1, -1))
        if error < near:
            return course
        leaves, arrives = (
            [15 * (round(_degrees(point - node.box.centre) / 15) + turn) for turn in (-1, 0, 1)]
            for node, point in ((source, points[1]), (target, points[-2]))
        )
        options = itertools.product(leaves, arrives, (1, 0.5, 0.75, 1.5, 2))
        error, course = best(_curve(source, target, *each) for each in options)
        if error < 1.5 * near:
            return course
    return winding(source, target, stroke)


def bend(source: Node, target: Node, angle: int) -> Course:
    heading = _degrees(target.box.centre - source.box.centre)
    return _curve(source, target, heading + angle, heading + 180 - angle, 1)._replace(bend=angle)


def winding(source: Node, target: Node, stroke: Array) -> Course:
    tail, head = rim(source, stroke[0]), rim(target, stroke[-1])
    points = [tail]
    for corner in simplified(stroke, _NEAR)[1:-1]:
        if min(abs(corner - points[-1]), abs(corner - head)) > 0.25:
            points.append(corner)
    return Course((*points, head), (True, True), smooth=len(points) > 1)


def loop(node: Node, stroke: Array | None, taken: Collection[int]) -> tuple[int, Course]:
    """With the side that it is on, in degrees. One that was not traced goes on the first side that is not `taken`."""
    sides = [90, 270, 0, 180, 45, 135, 225, 315]
    if stroke is not None:
        offset = resampled(stroke, 0.05).mean() - node.box.centre
        drawn = _degrees(complex(offset.real / node.box.width, offset.imag / node.box.height))
        sides.sort(key=lambda side: abs((side - drawn + 180) % 360 - 180) + 10 * bool(side % 90))
    side = next((each for each in sides if each not in taken), sides[0])
    heading = _heading(side)
    middle = 5 * round(_degrees(complex(heading.real * node.box.width, heading.imag * node.box.height)) / 5)
    course = _curve(node, node, middle + 15, middle - 15, LOOP_LOOSENESS)
    tail, first, second, head = course.points
    reach = min(max(abs(first - tail), LEAST_LOOP_REACH), _MOST_LOOP_REACH)
    points = tail, tail + reach * direction(first - tail), head + reach * direction(second - head), head
    return side, course._replace(points=points)


def _curve(source: Node, target: Node, leaves: float, arrives: float, looseness: float) -> Course:
    out, back = _heading(leaves), _heading(arrives)
    tail, head = rim(source, source.box.centre + out), rim(target, target.box.centre + back)
    reach = REACH * looseness * abs(head - tail)
    angles = round(leaves) % 360, round(arrives) % 360
    return Course((tail, tail + reach * out, head + reach * back, head), angles=angles, looseness=looseness)


def _degrees(step: complex) -> float:
    return -math.degrees(cmath.phase(step))


def _heading(degrees: float) -> complex:
    return cmath.rect(1, -math.radians(degrees))
