"""Puts text beside its node or edge: near where it was drawn, and clear of the rest. Lengths are in centimetres."""

import cmath
import itertools
import math
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.neighbours import BoxGrid, PointGrid, box_array, overlaps
from unrender.languages.diagram.outlines import border_point, outline, resampled
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction
from unrender.languages.diagram.writing.layout.paints import Paint
from unrender.languages.diagram.writing.layout.placement import snapped
from unrender.languages.diagram.writing.layout.text import Lines, text_size, wrapped

_COMPASS = (-1j, 1j, 1 + 0j, -1 + 0j, 1 - 1j, -1 - 1j, 1 + 1j, -1 + 1j)
"""North, south, east, west and the four corners, in order of preference."""
_PLACEHOLDER = ("text",)
"""An empty slot is given room for these lines."""
_LEG_FRACTIONS = (0.5, 0.25, 0.75, 0.1, 0.9, 0.4, 0.6)
_CURVE_FRACTIONS = (0.5, 0.25, 0.75)
"""How far along a leg or a curve text may stand, in order of preference."""
_END_DISTANCES = (0, 0.15, 0.3, 0.5)
"""How far from an edge's end the text of that end may be attached."""
_MAX_INWARD_STEPS = 6
_SAMPLE_SPACING = 0.1
"""The distance between the points at which a line is tested against text."""
_CELL_SIDE = 0.3


class Caption(NamedTuple):
    """Printed text, or an empty slot if it has no `lines`.

    It lies toward `side` of the point that it is attached to. On a node, that point is `anchor` plus `shift`. On an
    edge, it is at `position`. Sides and anchors are points of the compass, such as -1j for north, or 0 for the centre.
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


class _EdgePoint(NamedTuple):
    """A point of an edge to which text may be attached, and the direction in which the edge runs there."""

    position: float
    point: complex
    heading: complex


class CaptionPlacer:
    """Places captions one by one, each clear of nodes, edges and earlier captions if it can be.

    In every method, `drawn` is the box in which the text stood in the picture.
    """

    def __init__(self, nodes: Collection[Node], paths: Iterable[EdgePath], font_size: int) -> None:
        self._font_size = font_size
        self._occupied = BoxGrid((node.box for node in nodes if node.shape != "plate"), _CELL_SIDE)
        lines = [path.polyline for path in paths] + [outline(node) for node in nodes if node.shape == "plate"]
        points = np.concatenate([[], *(resampled(line, _SAMPLE_SPACING) for line in lines)])
        self._line_points = PointGrid(points, _CELL_SIDE)

    def place_label(self, text: str, drawn: Box, grid_step: float) -> Caption:
        """Text that belongs to no node or edge stays where it was drawn."""
        caption = self._unplaced(text, drawn)
        return self._choose([_attached(caption, snapped(drawn.centre, grid_step), 0)], drawn.centre)

    def place_beside_node(self, node: Node, drawn: Box) -> Caption:
        caption = self._unplaced(node.text, None)
        options = (_attached(caption, _anchor_point(node, side), side)._replace(anchor=side) for side in _COMPASS)
        return self._choose(options, drawn.centre)

    def place_on_plate(self, plate: Node, drawn: Box | None) -> Caption:
        """Attaches the text to the nearest anchor, inside or outside as it was drawn, and shifts it if that is far."""
        caption = self._unplaced(plate.text, drawn)
        if drawn and not plate.box.contains(drawn.centre):
            places = [(anchor, side) for anchor in _COMPASS for side in _COMPASS if not side.real or not side.imag]
            places = [(anchor, side) for anchor, side in places if (anchor / side).real > 0]
        else:
            places = [(anchor, -anchor) for anchor in (*_COMPASS, 0j)]
        usual = complex(plate.box.centre.real, plate.box.y1) if plate.oval else plate.box.corners[0]
        wanted = drawn.centre if drawn else usual
        options = (
            _attached(caption, _anchor_point(plate, anchor), side)._replace(anchor=anchor) for anchor, side in places
        )
        nearest = min(options, key=lambda option: abs(option.box.centre - wanted))
        if plate.oval and nearest.side == -nearest.anchor:
            nearest = _inside_oval(nearest, plate.box)
        offset = wanted - nearest.box.centre if drawn else 0j
        slack = 0.4 + (drawn.width - nearest.box.width) / 2 if drawn else 0
        shift = snapped(complex(offset.real * (abs(offset.real) > slack), offset.imag * (abs(offset.imag) > 0.5)), 0.1)
        shifted_box = Box.at(nearest.box.centre + shift, nearest.box.width, nearest.box.height)
        return self._choose([nearest, nearest._replace(box=shifted_box, shift=nearest.shift + shift)], wanted)

    def place_beside_edge(self, text: str, path: EdgePath, drawn: Box | None) -> Caption:
        """With no `drawn`, the text goes above or to the right of the edge's middle."""
        caption = self._unplaced(text, drawn)
        options = [
            _attached(caption, point, side)._replace(position=position)
            for position, point, heading in _edge_points(path)
            for side in sorted(
                (_compass_side(heading * 1j), _compass_side(heading * -1j)), key=lambda side: side.imag - side.real
            )
        ]
        points = resampled(path.polyline, _SAMPLE_SPACING / 4)
        return self._choose(options, drawn.centre if drawn else points[len(points) // 2] + 0.05 - 0.05j)

    def place_at_end(self, text: str, path: EdgePath, at_head: bool, head_length: float, drawn: Box | None) -> Caption:
        """Puts the text beside the edge at one end, clear of a head of that length. It leans away from the node."""
        caption, options = self._unplaced(text, None), []
        ends = [_point_from_end(path, at_head, head_length + distance) for distance in _END_DISTANCES]
        for position, point, away in ends:
            normals = sorted((away * 1j, away * -1j), key=lambda normal: normal.imag - normal.real)
            is_slanted = bool(_compass_side(away).real * _compass_side(away).imag)
            sides = (_compass_side(normal if is_slanted else normal + away) for normal in normals)
            options += [_attached(caption, point, side)._replace(position=position) for side in sides]
        return self._choose(options, drawn.centre if drawn else ends[0].point + 0.05 - 0.05j, prefers_simple=False)

    def _unplaced(self, text: str, drawn: Box | None) -> Caption:
        """A caption of the right size at the origin. Wide text that was drawn in a tall box is rotated."""
        lines = wrapped(text)
        size = text_size(lines or _PLACEHOLDER, self._font_size)
        rotated = bool(drawn and drawn.height > 1.5 * drawn.width and size.real > 1.5 * size.imag and lines)
        width, height = (size.imag, size.real) if rotated else (size.real, size.imag)
        return Caption(lines, Box(0, 0, width, height), rotated=rotated)

    def _choose(self, options: Iterable[Caption], wanted: complex, prefers_simple: bool = True) -> Caption:
        """Picks an option that is near `wanted`, covers little and is simple to write, and marks its box as taken."""
        captions = list(options)
        boxes = [caption.box.grown(-0.04) for caption in captions]
        covered_areas = overlaps(box_array(boxes), self._occupied.near(*boxes)).sum(1).tolist()
        points = self._line_points.near(*(caption.box for caption in captions))
        xs, ys, half_widths, half_heights = np.array(
            [(box.centre.real, box.centre.imag, box.width / 2, box.height / 2) for box in boxes]
        ).T[..., None]
        crossings = ((abs(points.real - xs) < half_widths) & (abs(points.imag - ys) < half_heights)).sum(1).tolist()

        def cost(index: int) -> float:
            caption, box = captions[index], boxes[index]
            covered_share, crossed = covered_areas[index] / box.area, min(crossings[index], 4)
            is_simple = caption.position % 1 == 0.5 and not caption.side.real * caption.side.imag
            return (
                abs(box.centre - wanted)
                + 5 * covered_share
                + 0.25 * crossed
                + 0.15 * (prefers_simple and not is_simple)
            )

        best = captions[min(range(len(captions)), key=cost)]
        self._occupied.add(best.box)
        return best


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
            return caption._replace(
                box=Box.at(oval.centre + offset, caption.box.width, caption.box.height), shift=shift
            )
    return caption


def _attached(caption: Caption, point: complex, side: complex) -> Caption:
    """The caption, moved so that it touches `point` and lies toward `side` of it."""
    width, height = caption.box.width, caption.box.height
    centre = point + complex(side.real * width, side.imag * height) / 2
    return caption._replace(box=Box.at(centre, width, height), side=side)


def _edge_points(path: EdgePath) -> Iterator[_EdgePoint]:
    if path.is_curve:
        a, b, c, d = path.points
        for t in _CURVE_FRACTIONS:
            point = (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d
            yield _EdgePoint(t, point, (1 - t) ** 2 * (b - a) + 2 * (1 - t) * t * (c - b) + t**2 * (d - c))
        return
    for leg, (a, b) in enumerate(itertools.pairwise(path.points)):
        for t in _LEG_FRACTIONS:
            yield _EdgePoint(leg + t, a + t * (b - a), b - a)


def _point_from_end(path: EdgePath, at_head: bool, distance: float) -> _EdgePoint:
    """The point at that distance from an end, but no farther than a third of the way. It heads away from that end."""
    line = path.polyline[::-1] if at_head else path.polyline
    along, legs = np.append(0, abs(np.diff(line)).cumsum()), len(line) - 1
    position = float(np.interp(min(distance, along[-1] / 3), along, range(len(line))))
    leg = min(int(position), legs - 1)
    step = line[leg + 1] - line[leg]
    from_tail = (legs - position if at_head else position) / (legs if path.is_curve else 1)
    return _EdgePoint(from_tail, line[leg] + (position - leg) * step, direction(step))


def _compass_side(normal: complex) -> complex:
    """The point of the compass for text that lies in that direction from a line.

    It is a corner unless the line is nearly horizontal or vertical, since the line would otherwise cut the text.
    """
    unit = cmath.rect(1, cmath.phase(normal))
    return complex(*(math.copysign(1, part) if abs(part) > 0.2 else 0 for part in (unit.real, unit.imag)))
