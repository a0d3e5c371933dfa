"""Calls as smooth convex solids. A call's solid contains the centres of the cells that the call fills."""

from itertools import product

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import ROUND_MARGIN, ROUNDS, X, Y
from unrender.languages.shape.parts import LineSegment, box_of, numbers, tilt_of
from unrender.program.statements import Call

FACETS = 48
"""The number of sides of a cylinder."""
MIN_LINE_RADIUS = 0.25
"""The radius that a line with r=0 is given."""
_ANGLES = np.linspace(0, 2 * np.pi, FACETS, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def corners_of(call: Call) -> Array:
    """The points whose convex hull is the call's solid, [point, axis], in the program's coordinates."""
    if call.function == "line":
        line = LineSegment.of(call)
        ends = np.array([line.start, line.turned_end]) + 0.5
        across = np.linalg.svd(ends[1:] - ends[:1]).Vh[1:]
        return (ends[:, None] + max(line.radius, MIN_LINE_RADIUS) * _CIRCLE @ across).reshape(-1, 3)
    box = box_of(call)
    if call.function in ROUNDS:
        _, y, z, _, r = numbers(call)
        return np.array([(x, *point) for x in box.x for point in np.array([y, z]) + ROUND_MARGIN * r * _CIRCLE])
    corners = np.array(list(product(*box)), float)
    if tilt := tilt_of(call):
        bottom, top = box.x
        corners[:, Y] += tilt * (corners[:, X] - bottom - 0.5) / (top - bottom)
    return corners
