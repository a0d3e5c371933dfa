"""The small marks of a figure as geometry: heads, dashes and an icon's placeholder. A line is an array of points."""

import itertools
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Edge, Node, Points
from unrender.languages.diagram.outlines import resampled
from unrender.languages.diagram.writing.layout.edge_path import direction

Heads: TypeAlias = tuple[str | None, str | None]
"""The kinds of head at an edge's source and at its target."""


class HeadShape(NamedTuple):
    """A head that points east, with its tip at the origin. The usual one has length 1."""

    points: Points
    inside: str
    """A closed head is "solid" or "hollow", and any other is "open"."""


_DIAMOND = 0, -0.95 + 0.5j, -1.9, -0.95 - 0.5j
HEAD_SHAPES: Mapping[str, HeadShape] = {
    "filled": HeadShape((0, -1 + 0.38j, -0.75, -1 - 0.38j), "solid"),
    "open": HeadShape((-0.85 + 0.5j, 0, -0.85 - 0.5j), "open"),
    "triangle": HeadShape((0, -1.3 + 0.7j, -1.3 - 0.7j), "hollow"),
    "diamond": HeadShape(_DIAMOND, "hollow"),
    "filled_diamond": HeadShape(_DIAMOND, "solid"),
    "crow": HeadShape((0.65j, -1.2, -0.65j), "open"),
}
HILLS = -0.7 + 0.55j, -0.25 - 0.35j, 0.1 + 0.25j, 0.35 - 0.05j, 0.7 + 0.55j
"""The sign for a picture in an icon's placeholder, whose corners are at ±1 ± 1j."""


def heads_of(edge: Edge) -> Heads:
    """An edge that is `two_way` has both its arrowheads, even if `arrow` is off."""
    return edge._replace(arrow=edge.arrow or edge.two_way).drawn_heads()


def dash_of(part: Node | Edge) -> str | None:
    """Its line is "dotted", "dashed", or else solid."""
    return "dotted" if part.dotted else None if part.solid else "dashed"


def head_outlines(heads: Heads, line: Array, length: float) -> list[tuple[Array, str]]:
    """The outline and the `inside` of each head of an edge along `line`, where the usual head has that length."""
    points, outlines = resampled(line, length), []
    for kind, (before, tip) in zip(heads[::-1], (points[-2:], points[1::-1]), strict=True):
        if kind:
            corners, inside = HEAD_SHAPES[kind]
            outlines.append((tip + length * direction(tip - before) * np.array(corners), inside))
    return outlines


def dashes(line: Array, dash: str | None, length: float) -> list[Array]:
    """The pieces of a line that is drawn with that `dash_of`, where a dash and the gap after it each have `length`."""
    if dash == "dotted":
        return [np.array([a, a + (b - a) / 10]) for a, b in itertools.pairwise(resampled(line, 0.7 * length))]
    return [np.array(ends) for ends in itertools.pairwise(resampled(line, length))][::2] if dash else [line]


def hills(box: Box) -> Array:
    """`HILLS` in the icon with that box."""
    return stretched(np.array(HILLS), box)


def stretched(points: Array, box: Box) -> Array:
    """The points, moved from the square with its corners at ±1 ± 1j into the box."""
    return box.centre + (points.real * box.width + 1j * points.imag * box.height) / 2
