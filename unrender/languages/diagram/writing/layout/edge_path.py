"""The printed path of an edge, in the terms that TikZ has for one."""

from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Node, Points
from unrender.languages.diagram.outlines import outline
from unrender.languages.diagram.routes import curve


class EdgePath(NamedTuple):
    """Straight legs between `points`, or, if it has `angles`, a cubic Bézier curve with those four points.

    An end that is pinned is fixed to one place on its node. Any other end lies where the line from the node's centre
    crosses the outline.
    """

    points: Points
    pinned_tail: bool = False
    pinned_head: bool = False
    angles: tuple[int, int] | None = None
    """TikZ's `out` and `in`: the degrees, anticlockwise from east, at which a curve leaves and arrives."""
    bend: int | None = None
    """The degrees by which a symmetric curve bends to the left."""
    looseness: float = 1.0
    rounded_corners: bool = False

    @classmethod
    def pinned(cls, *points: complex) -> "EdgePath":
        """Straight legs, with both ends pinned."""
        return cls(points, pinned_tail=True, pinned_head=True)

    def reversed(self) -> "EdgePath":
        """The same line, from its head to its tail."""
        return self._replace(
            points=self.points[::-1],
            pinned_tail=self.pinned_head,
            pinned_head=self.pinned_tail,
            angles=self.angles and self.angles[::-1],
            bend=self.bend and -self.bend,
        )

    @property
    def is_curve(self) -> bool:
        return self.angles is not None

    @property
    def polyline(self) -> Array:
        """The path as complex points [point] that straight lines join."""
        return curve(*self.points) if self.is_curve else np.array(self.points)


def direction(step: complex) -> complex:
    """The step scaled to length 1. A step of no length points east."""
    return step / abs(step) if abs(step) > 1e-9 else 1


def nearest_on(line: Array, point: complex) -> tuple[float, complex]:
    """The line's nearest point, after its position there, which is counted in legs."""
    steps = np.diff(line)
    shares = (((point - line[:-1]) * steps.conj()).real / np.maximum(abs(steps) ** 2, 1e-12)).clip(0, 1)
    nearest = line[:-1] + shares * steps
    leg = int(abs(nearest - point).argmin())
    return leg + float(shares[leg]), complex(nearest[leg])


def exit_point(node: Node, start: complex, heading: complex) -> complex:
    """Where the line through `start` along `heading` last crosses the node's outline, or `start` if it misses it."""
    turned = (outline(node) - start) / heading  # the line is now the real axis
    a, b = turned[:-1], turned[1:]
    crossing = (a.imag * b.imag <= 0) & (a.imag != b.imag)
    a, b = a[crossing], b[crossing]
    distances = a.real + (b.real - a.real) * a.imag / (a.imag - b.imag)
    return start + heading * float(distances.max() if distances.size else 0)
