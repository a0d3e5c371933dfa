"""Text beside a node or an edge, and the places where it may stand. Lengths are in centimetres."""

import cmath
import itertools
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.outlines import border_point
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction
from unrender.languages.diagram.writing.layout.paints import Paint
from unrender.languages.diagram.writing.layout.scaling import evenly_wrapped
from unrender.languages.diagram.writing.layout.text import Lines, text_size, wrapped

COMPASS = (-1j, 1j, 1 + 0j, -1 + 0j, 1 - 1j, -1 - 1j, 1 + 1j, -1 + 1j)
"""North, south, east, west and the four corners, in order of preference."""
_PLACEHOLDER = ("text",)
"""An empty slot is given room for these lines."""
_MAX_INWARD_STEPS = 6


class Caption(NamedTuple):
    """Printed text, or an empty slot if it has no `lines`.

    It lies toward `side` of the point that it is attached to, moved by `shift`. On a node, that point is `anchor`. On
    an edge, it is at `position`. Sides and anchors are points of the compass, as -1j for north, or 0 for the centre.
    """

    lines: Lines
    box: Box
    side: complex = 0
    anchor: complex = 0
    shift: complex = 0
    position: float = 0.5
    """Counted in legs from the edge's source, so 1.5 is the middle of the second leg."""
    rotated: bool = False
    """Whether the text reads upward."""
    left_aligned: bool = False
    """Whether the lines start at the left of the box. Otherwise they are centred."""
    paint: Paint | None = None
    is_masked: bool = False
    """Whether no place was clear of lines, so that the box is filled with white under the text."""
    is_doubtful: bool = False
    """Whether a free label may have been misread. A node or an edge says that of its own text."""

    def shifted(self, shift: complex) -> "Caption":
        box = Box.at(self.box.centre + shift, self.box.width, self.box.height)
        return self._replace(box=box, shift=self.shift + shift)

    def attached(self, point: complex, side: complex, anchor: complex = 0, position: float = 0.5) -> "Caption":
        """The caption, moved so that it touches `point` and lies toward `side` of it."""
        width, height = self.box.width, self.box.height
        box = Box.at(point + complex(side.real * width, side.imag * height) / 2, width, height)
        return Caption(self.lines, box, side, anchor, 0, position, self.rotated)


class EdgePoint(NamedTuple):
    """A point of an edge to which text may be attached, and the direction in which the edge runs there."""

    position: float
    point: complex
    heading: complex


def unplaced(text: str, drawn: Box | None, font_size: float, columns: int) -> Caption:
    """A caption of the right size at the origin. Long text that was drawn in a tall box is rotated."""
    return _unplaced(text, bool(drawn and drawn.height > 2 * drawn.width), font_size, columns)


@lru_cache(maxsize=4096)
def _unplaced(text: str, is_tall: bool, font_size: float, columns: int) -> Caption:
    lines = evenly_wrapped(text, columns)
    size = text_size(lines or _PLACEHOLDER, font_size)
    whole = text_size(wrapped(text), font_size) if is_tall else 0j
    rotated = whole.real > 2 * whole.imag
    width, height = (size.imag, size.real) if rotated else (size.real, size.imag)
    return Caption(lines, Box(0, 0, width, height), rotated=rotated)


def around_node(caption: Caption, node: Node) -> list[Caption]:
    return [caption.attached(_anchor_point(node, side), side, anchor=side) for side in COMPASS]


def on_plate(caption: Caption, plate: Node, is_outside: bool) -> list[Caption]:
    """At each anchor of the plate, on that side of its outline."""
    if is_outside:
        places = [(anchor, side) for anchor in COMPASS for side in COMPASS[:4] if (anchor / side).real > 0]
    else:
        places = [(anchor, -anchor) for anchor in (*COMPASS, 0j)]
    options = [caption.attached(_anchor_point(plate, anchor), side, anchor) for anchor, side in places]
    return [_inside_oval(option, plate.box) for option in options] if plate.oval and not is_outside else options


def beside_edge(caption: Caption, points: Sequence[EdgePoint], every_side: bool = False) -> list[Caption]:
    """At each point, square to the edge on both sides of it, or else on `every_side` that does not lie along it."""
    options = []
    for position, point, heading in points:
        sides = [compass_side(heading * 1j), compass_side(heading * -1j)]
        if every_side:
            sides = [side for side in COMPASS if abs((direction(side) / direction(heading)).imag) > 0.3]
        sides.sort(key=lambda side: side.imag - side.real)
        options += [caption.attached(point, side, position=position) for side in sides]
    return options


def beside_end(caption: Caption, points: Sequence[EdgePoint]) -> list[Caption]:
    """On both sides of each point, leaning away from the node."""
    options = []
    for position, point, away in points:
        normals = sorted((away * 1j, away * -1j), key=lambda normal: normal.imag - normal.real)
        is_slanted = bool(compass_side(away).real * compass_side(away).imag)
        sides = (compass_side(normal if is_slanted else normal + away) for normal in normals)
        options += [caption.attached(point, side, position=position) for side in sides]
    return options


def edge_points(path: EdgePath, fractions: Sequence[float]) -> Iterator[EdgePoint]:
    """The points so far along a curve, or along each leg."""
    if path.is_curve:
        a, b, c, d = path.points
        for t in fractions:
            point = (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d
            yield EdgePoint(t, point, (1 - t) ** 2 * (b - a) + 2 * (1 - t) * t * (c - b) + t**2 * (d - c))
        return
    for leg, (a, b) in enumerate(itertools.pairwise(path.points)):
        for t in fractions:
            yield EdgePoint(leg + t, a + t * (b - a), b - a)


def point_from_end(path: EdgePath, at_head: bool, distance: float) -> EdgePoint:
    """The point at that distance from an end, but no farther than a third of the way. It heads away from that end."""
    line = path.polyline[::-1] if at_head else path.polyline
    along, legs = np.append(0, abs(np.diff(line)).cumsum()), len(line) - 1
    position = float(np.interp(min(distance, along[-1] / 3), along, range(len(line))))
    leg = min(int(position), legs - 1)
    step = complex(line[leg + 1] - line[leg])
    from_tail = (legs - position if at_head else position) / (legs if path.is_curve else 1)
    return EdgePoint(from_tail, complex(line[leg]) + (position - leg) * step, direction(step))


def compass_side(normal: complex) -> complex:
    """The point of the compass for text that lies in that direction from a line.

    It is a corner unless the line is nearly horizontal or vertical, since the line would otherwise cut the text.
    """
    unit = cmath.rect(1, cmath.phase(normal))
    return complex(*(math.copysign(1, part) if abs(part) > 0.2 else 0 for part in (unit.real, unit.imag)))


def _anchor_point(node: Node, anchor: complex) -> complex:
    """The point of the node's outline toward that point of the compass."""
    on_box = node.box.centre + complex(anchor.real * node.box.width, anchor.imag * node.box.height) / 2
    return border_point(node, on_box) if anchor and (node.shape != "plate" or node.oval) else on_box


def _inside_oval(caption: Caption, oval: Box) -> Caption:
    """The caption, shifted inward until the curve of the oval no longer cuts its corners, if a few steps do that."""
    for steps in range(_MAX_INWARD_STEPS):
        shift = 0.1 * steps * caption.side
        offset = caption.box.centre + shift - oval.centre
        across, down = 2 * abs(offset.real) + caption.box.width, 2 * abs(offset.imag) + caption.box.height
        if math.hypot(across / oval.width, down / oval.height) <= 1:
            return caption.shifted(shift)
    return caption
