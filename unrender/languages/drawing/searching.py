"""How the search sees a drawing: also mirrored in each diagonal, and turned by half a circle.

A network makes different mistakes on each of these reflections, so their average is more often right.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Searching
from unrender.contracts.problem import Problem, Reflection
from unrender.languages.drawing.executor import to_pixel
from unrender.languages.drawing.fit import INK_THRESHOLD
from unrender.languages.drawing.grammar import LATTICE, SIDE, UNIT, LatticePoint, map_points, numbers
from unrender.program.statements import Call

_MAX_SPECK_PIXELS = 3
_Mirror: TypeAlias = Callable[[int, int], LatticePoint]


class DrawingSearching(Searching):
    value_weight = 0.5
    """The policy has seen the same picture, so not all that the value says is news. It suits sampled scenes best."""

    def reflections(self, problem: Problem) -> Sequence[Reflection]:
        if problem.start is not None:
            return ()
        # Most drawings keep to points 1 to 15, and so should their reflections. One that uses 0 needs 0 to 15.
        far = LATTICE - 1 if _has_ink_at_zero(problem.target) else LATTICE
        mirrors: list[_Mirror] = [lambda x, y: (y, x), lambda x, y: (far - y, far - x), lambda x, y: (far - x, far - y)]
        return [
            Reflection(Problem(_mirrored_canvas(mirror, problem.target)), partial(_mirrored_call, mirror))
            for mirror in mirrors
        ]


def _has_ink_at_zero(canvas: Array) -> bool:
    """Whether more than a speck lies within half a lattice step of the left or the bottom edge."""
    left, bottom = canvas[:, : UNIT // 2], canvas[-UNIT // 2 :]
    return bool((left >= INK_THRESHOLD).sum() + (bottom >= INK_THRESHOLD).sum() > _MAX_SPECK_PIXELS)


def _mirrored_canvas(mirror: _Mirror, canvas: Array) -> Array:
    corners = [(0, 0), (1, 0), (0, 1)]
    before, after = (
        np.array([to_pixel(point) for point in points], np.complex64).view(np.float32).reshape(3, 2)
        for points in (corners, [mirror(*corner) for corner in corners])
    )
    return cv2.warpAffine(canvas, cv2.getAffineTransform(before, after), (SIDE, SIDE), flags=cv2.INTER_NEAREST)


def _mirrored_call(mirror: _Mirror, call: Call) -> Call | None:
    """None if the mirror image leaves the lattice."""
    mirrored = map_points(call, mirror)
    return mirrored if max(numbers(mirrored)) < LATTICE else None
