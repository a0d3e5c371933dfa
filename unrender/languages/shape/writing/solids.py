"""Calls as smooth convex solids. One holds the centres of the cells that its call fills."""

from itertools import product

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import ROUNDS, line_end
from unrender.languages.shape.parts import box_of, numbers
from unrender.program.statements import Call

FACETS = 48
THINNEST = 0.25
"""The radius that a line with r=0 is given."""
_ANGLES = np.linspace(0, 2 * np.pi, FACETS, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def corners_of(call: Call) -> Array:
    """[n, axis], in the program's coordinates."""
    values = numbers(call)
    if call.function == "line":
        ends = np.array([values[:3], line_end(*values)]) + 0.5
        across = np.linalg.svd(ends[1:] - ends[:1])[2][1:]
        return (ends[:, None] + max(values[6], THINNEST) * _CIRCLE @ across).reshape(-1, 3)
    box = box_of(call)
    if call.function in ROUNDS:
        return np.array([(x, *point) for x in box.x for point in values[1:3] + 1.01 * values[4] * _CIRCLE])
    corners = np.array(list(product(*box)), float)
    if call.function == "back":
        corners[:, 1] += values[6] * (corners[:, 0] - values[0] - 0.5) / values[3]
    return corners
