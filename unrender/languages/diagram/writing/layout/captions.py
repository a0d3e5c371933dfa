"""Puts text beside its node or edge: near where it was drawn, and clear of the rest. Lengths are in centimetres."""

import cmath
import itertools
import math
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.outlines import outline, resampled, rim
from unrender.languages.diagram.writing.layout.edge_path import Course
from unrender.languages.diagram.writing.layout.placement import snapped
from unrender.languages.diagram.writing.layout.text import Lines, lines_of, size_of

COMPASS = (-1j, 1j, 1 + 0j, -1 + 0j, 1 - 1j, -1 - 1j, 1 + 1j, -1 + 1j)
_SLOT = ("text",)
"""An empty slot is given room for this."""
_PLACES = (0.5, 0.25, 0.75, 0.1, 0.9, 0.4, 0.6)
_SPACING = 0.1


class Caption(NamedTuple):
    """With no `lines` it is an empty slot. Text that is `turned` reads upward.

    It lies toward `side` of what it hangs on. That is the `anchor` of a node plus `shift`, or the point that is
    `along` the edge, counted in legs. Sides and anchors are points of the compass, and 0 is the middle.
    """

    lines: Lines
    box: Box
    side: complex = 0
    anchor: complex = 0
    shift: complex = 0
    along: float = 0.5
    turned: bool = False


class Captioner:
    """It remembers what it has placed."""

    def __init__(self, nodes: Collection[Node], courses: Iterable[Course], font: int) -> None:
        self._font = font
        self._boxes = np.array([node.box for node in nodes if node.shape != "plate"]).reshape(-1, 4)
        lines = [course.line for course in courses] + [outline(node) for node in nodes if node.shape == "plate"]
        self._ink = np.concatenate([[], *(resampled(line, _SPACING) for line in lines)])

    def free(self, text: str, drawn: Box, step: float) -> Caption:
        caption = self._unplaced(text, drawn)
        return self._best([_hung(caption, snapped(drawn.centre, step), 0)], drawn.centre)

    def beside(self, node: Node, drawn: Box) -> Caption:
        caption = self._unplaced(node.text, None)
        options = (_hung(caption, anchor_of(node, side), side)._replace(anchor=side) for side in COMPASS)
        return self._best(options, drawn.centre)

    def on_plate(self, plate: Node, drawn: Box | None) -> Caption:
        caption = self._unplaced(plate.text, drawn)
        if drawn and not plate.box.holds(drawn.centre):
            places = [(anchor, side) for anchor in COMPASS for side in COMPASS if not side.real or not side.imag]
            places = [(anchor, side) for anchor, side in places if (anchor / side).real > 0]
        else:
            places = [(anchor, -anchor) for anchor in (*COMPASS, 0j)]
        wanted = drawn.centre if drawn else plate.box.corners[0]
        options = (_hung(caption, anchor_of(plate, anchor), side)._replace(anchor=anchor) for anchor, side in places)
        best = min(options, key=lambda each: abs(each.box.centre - wanted))
        offset = wanted - best.box.centre if drawn else 0j
        slack = 0.4 + (drawn.width - best.box.width) / 2 if drawn else 0
        shift = snapped(complex(offset.real * (abs(offset.real) > slack), offset.imag * (abs(offset.imag) > 0.5)), 0.1)
        moved = best._replace(box=Box.at(best.box.centre + shift, best.box.width, best.box.height), shift=shift)
        return self._best([best, moved], wanted)

    def on_edge(self, text: str, course: Course, drawn: Box | None) -> Caption:
        caption, line = self._unplaced(text, drawn), course.line
        options = [
            _hung(caption, point, side)._replace(along=along)
            for along, point, heading in _stations(course)
            for side in sorted(
                (_compass(heading * 1j), _compass(heading * -1j)), key=lambda each: each.imag - each.real
            )
        ]
        middle = resampled(line, _SPACING / 4)
        return self._best(options, drawn.centre if drawn else middle[len(middle) // 2] + 0.05 - 0.05j)

    def _unplaced(self, text: str, drawn: Box | None) -> Caption:
        lines = lines_of(text)
        size = size_of(lines or _SLOT, self._font)
        turned = bool(drawn and drawn.height > 1.5 * drawn.width and size.real > 1.5 * size.imag and lines)
        return Caption(lines, Box(0, 0, *((size.imag, size.real) if turned else (size.real, size.imag))), turned=turned)

    def _best(self, options: Iterable[Caption], wanted: complex) -> Caption:
        def cost(caption: Caption) -> float:
            box = caption.box.grown(-0.04)
            common = np.minimum(self._boxes[:, 2:], box[2:]) - np.maximum(self._boxes[:, :2], box[:2])
            ink = (abs(self._ink.real - box.centre.real) < box.width / 2) & (
                abs(self._ink.imag - box.centre.imag) < box.height / 2
            )
            covered = common.clip(0).prod(1).sum() / box.area
            is_plain = caption.along % 1 == 0.5 and not caption.side.real * caption.side.imag
            return abs(box.centre - wanted) + 5 * covered + 0.25 * min(ink.sum(), 4) + 0.15 * (not is_plain)

        best = min(options, key=cost)
        self._boxes = np.vstack([self._boxes, best.box])
        return best


def anchor_of(node: Node, side: complex) -> complex:
    corner = node.box.centre + complex(side.real * node.box.width, side.imag * node.box.height) / 2
    return rim(node, corner) if side and node.shape != "plate" else corner


def _hung(caption: Caption, point: complex, side: complex) -> Caption:
    width, height = caption.box.width, caption.box.height
    centre = point + complex(side.real * width, side.imag * height) / 2
    return caption._replace(box=Box.at(centre, width, height), side=side)


def _stations(course: Course) -> Iterator[tuple[float, complex, complex]]:
    """Places for text: how far along, where, and which way the course runs there."""
    if course.angles:
        a, b, c, d = course.points
        for t in _PLACES[:3]:
            point = (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d
            yield t, point, (1 - t) ** 2 * (b - a) + 2 * (1 - t) * t * (c - b) + t**2 * (d - c)
        return
    for leg, (a, b) in enumerate(itertools.pairwise(course.points)):
        for t in _PLACES:
            yield leg + t, a + t * (b - a), b - a


def _compass(heading: complex) -> complex:
    """Text beside a line that is not nearly level or upright must hang by its corner, or the line would cut it."""
    unit = cmath.rect(1, cmath.phase(heading))
    return complex(*(math.copysign(1, each) if abs(each) > 0.2 else 0 for each in (unit.real, unit.imag)))
