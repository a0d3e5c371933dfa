"""The printed course of an edge, in the terms that TikZ has for one."""

from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Node, Points
from unrender.languages.diagram.outlines import outline
from unrender.languages.diagram.routes import curve


class Course(NamedTuple):
    """Straight legs between `points`, or a cubic Bézier with those four if it has `angles`.

    `angles` are the degrees, anticlockwise from east, at which it leaves and arrives. An end that is not `pinned` to
    one place on its node lies where the way from the centre crosses the outline.
    """

    points: Points
    pinned: tuple[bool, bool] = (False, False)
    angles: tuple[int, int] | None = None
    bend: int | None = None
    """Degrees to the left, if the curve is symmetric."""
    looseness: float = 1.0
    smooth: bool = False
    """Its corners are rounded."""

    @property
    def line(self) -> Array:
        return curve(*self.points) if self.angles else np.array(self.points)


def direction(step: complex) -> complex:
    return step / abs(step) if abs(step) > 1e-9 else 1


def exit_of(node: Node, start: complex, heading: complex) -> complex:
    """Where the line through `start` last crosses the outline."""
    turned = (outline(node) - start) / heading
    a, b = turned[:-1], turned[1:]
    crossing = (a.imag * b.imag <= 0) & (a.imag != b.imag)
    a, b = a[crossing], b[crossing]
    reaches = a.real + (b.real - a.real) * a.imag / (a.imag - b.imag)
    return start + heading * float(reaches.max() if reaches.size else 0)
