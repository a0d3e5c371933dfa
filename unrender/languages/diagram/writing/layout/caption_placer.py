"""Puts each caption near where it was drawn, and clear of the rest. Lengths are in centimetres."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.neighbours import BoxGrid, PointGrid, box_array, overlaps
from unrender.languages.diagram.outlines import is_elliptical, outline, resampled
from unrender.languages.diagram.writing.layout import captions
from unrender.languages.diagram.writing.layout.captions import COMPASS, Caption
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction
from unrender.languages.diagram.writing.layout.placement import snapped
from unrender.languages.diagram.writing.marks import Heads, head_outlines

_LEG_FRACTIONS, _CURVE_FRACTIONS = (0.5, 0.25, 0.75, 0.4, 0.6), (0.5, 0.25, 0.75)
"""How far along a leg or a curve text may stand, in order of preference."""
_FINE_FRACTIONS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9)
_END_DISTANCES = (0, 0.15, 0.3, 0.5)
"""How far from an edge's end the text of that end may be attached."""
_NUDGES = (0.1, 0.2, 0.3, 0.45, 0.6)
_SAMPLE_SPACING = 0.06
"""The distance between the points at which a line is tested against text."""
_INSET, _SOLID_INSET = 0.025, 0.005
"""So much of a caption's padding may be crossed by a line, or covered by a node or another caption."""
_INWARD = np.array([1, 1, -1, -1])
_HEAD_LENGTH = 0.2
_CELL_SIDE = 1.0
_MAX_SEARCH_DISTANCE = 0.8
"""If the clear places among the usual ones are all farther than this from where the text was drawn, more are tried."""
_LINE_COST, _SOLID_COST = 10, 20
_OFF_LINES, _OFF_SOLIDS = (0.1, 0.2, 0.3), (0.15, 0.3, 0.5, 0.75, 1, 1.3, 1.6, 2)
"""As a last resort, a caption is pushed so far from its best places: to get off a line, or off a node or other text."""
_PUSHED_OPTIONS, _MAX_PUSHED_CAPTIONS = 8, 20
"""How many of its places are tried so, and for how many of a figure's captions."""


class Placed(NamedTuple):
    caption: Caption
    covers: bool
    """Whether it lies on a node or on other text."""
    pushed: float = 0
    """How far it had to be pushed from a proper place."""

    @property
    def is_clear(self) -> bool:
        """Whether it has a proper place to itself."""
        return not (self.covers or self.caption.is_masked or self.pushed)


class CaptionPlacer:
    """Places captions one by one. In every method, `drawn` is the box in which the text stood in the picture.

    A caption is given as its ways to be wrapped, the preferred one first.
    """

    def __init__(self, nodes: Collection[Node], edges: Iterable[tuple[EdgePath, Heads]]) -> None:
        solid = [node for node in nodes if node.shape != "plate"]
        self._occupied = BoxGrid(map(_inner_box, solid), _CELL_SIDE)
        rims = (resampled(outline(node), _SAMPLE_SPACING) for node in solid if _has_empty_corners(node))
        self._rim_points = PointGrid(np.concatenate([[], *rims]), _CELL_SIDE)
        lines = [resampled(outline(node), _SAMPLE_SPACING) for node in nodes if node.shape == "plate"]
        for path, heads in edges:
            lines.append(resampled(path.polyline, _SAMPLE_SPACING))
            # On a straight line, the usual head is no wider than a caption's padding.
            tail, head = (None if kind == "filled" and not path.is_curve else kind for kind in heads)
            if tail or head:
                outlines = head_outlines((tail, head), path.polyline, _HEAD_LENGTH)
                lines += [np.r_[corners, (corners + np.roll(corners, 1)) / 2] for corners, _ in outlines]
        self._line_points = PointGrid(np.concatenate([[], *lines]), _CELL_SIDE)
        self._pushes_left = _MAX_PUSHED_CAPTIONS

    def place_label(self, ways: Sequence[Caption], drawn: Box, grid_step: float) -> Placed:
        """Text that belongs to no node or edge stays where it was drawn, if that is clear."""
        usual = [way.attached(snapped(drawn.centre, grid_step), 0) for way in ways]
        return self._choose(usual[:1], lambda: [*usual, *_nudged(usual, COMPASS, _NUDGES)], drawn.centre)

    def place_beside_node(self, ways: Sequence[Caption], node: Node, drawn: Box) -> Placed:
        def others() -> list[Caption]:
            options = [option for way in ways for option in captions.around_node(way, node)]
            return [*options, *_nudged(options, COMPASS[:4], _NUDGES[:3])]

        return self._choose(captions.around_node(ways[0], node), others, drawn.centre)

    def place_on_plate(self, ways: Sequence[Caption], plate: Node, drawn: Box | None) -> Placed:
        """Attaches the text to the nearest anchor, inside or outside as it was drawn, and shifts it if that is far."""
        is_outside = drawn is not None and not plate.box.contains(drawn.centre)
        usual = complex(plate.box.centre.real, plate.box.y1) if plate.oval else plate.box.corners[0]
        wanted = drawn.centre if drawn else usual
        nearest = min(captions.on_plate(ways[0], plate, is_outside), key=lambda option: abs(option.box.centre - wanted))
        offset = wanted - nearest.box.centre if drawn else 0j
        slack = 0.4 + (drawn.width - nearest.box.width) / 2 if drawn else 0
        shift = snapped(complex(offset.real * (abs(offset.real) > slack), offset.imag * (abs(offset.imag) > 0.5)), 0.1)

        def others() -> list[Caption]:
            sides = itertools.product(ways, (is_outside, not is_outside))
            anchored = [option for way, outside in sides for option in captions.on_plate(way, plate, outside)]
            return [*anchored, *_nudged([nearest, nearest.shifted(snapped(offset, 0.1))], COMPASS, _NUDGES)]

        return self._choose([nearest, nearest.shifted(shift)], others, wanted)

    def place_beside_edge(self, ways: Sequence[Caption], path: EdgePath, drawn: Box | None, is_loop: bool) -> Placed:
        """With no `drawn`, the text goes above or to the right of the edge's middle, or outside a curve."""
        line = resampled(path.polyline, _SAMPLE_SPACING / 2)
        middle, foot = complex(line[len(line) // 2]), (path.points[0] + path.points[-1]) / 2

        def options(some: Sequence[Caption], fractions: Sequence[float], every_side: bool) -> list[Caption]:
            points = list(captions.edge_points(path, fractions))
            found = [option for way in some for option in captions.beside_edge(way, points, every_side)]
            inside = (foot + middle) / 2
            return [option for option in found if not (is_loop and option.box.contains(inside))] or found

        def others() -> list[Caption]:
            found = options(ways, _FINE_FRACTIONS, True)
            return found + [option.shifted(0.1 * option.side) for option in found]

        wanted = drawn.centre if drawn else middle + (0.3 * direction(middle - foot) if path.is_curve else 0.05 - 0.05j)
        usual = options(ways[:1], (0.5,) if is_loop else _CURVE_FRACTIONS if path.is_curve else _LEG_FRACTIONS, False)
        return self._choose(usual, others, wanted)

    def place_at_end(
        self, ways: Sequence[Caption], path: EdgePath, at_head: bool, head_length: float, drawn: Box | None
    ) -> Placed:
        """Puts the text beside the edge at one end, clear of a head of that length."""
        ends = [captions.point_from_end(path, at_head, head_length + distance) for distance in _END_DISTANCES]

        def others() -> list[Caption]:
            found = [option for way in ways for option in captions.beside_edge(way, ends, every_side=True)]
            return found + [option.shifted(nudge * option.side) for option in found for nudge in _NUDGES[:2]]

        wanted = drawn.centre if drawn else ends[0].point + 0.05 - 0.05j
        return self._choose(captions.beside_end(ways[0], ends), others, wanted, prefers_simple=False)

    def _choose(
        self, usual: list[Caption], others: Callable[[], list[Caption]], wanted: complex, prefers_simple: bool = True
    ) -> Placed:
        """Picks an option that is clear, near `wanted` and simple to write, and marks its box as taken."""

        def best_of(options: list[Caption]) -> tuple[Array, Placed]:
            boxes = box_array(option.box for option in options)
            covered, crossed = self._collisions(boxes)
            costs = abs((boxes[:, :2] + boxes[:, 2:]) @ np.array([0.5, 0.5j]) - wanted)
            costs += [_oddness(option, usual[0], prefers_simple) for option in options]
            costs += (covered > 0) * (_SOLID_COST + 10 * covered) + (crossed > 0) * (_LINE_COST + 0.05 * crossed)
            best = int(costs.argmin())
            return costs, Placed(options[best]._replace(is_masked=bool(crossed[best])), bool(covered[best]))

        costs, placed = best_of(options := usual)
        if costs.min() > _MAX_SEARCH_DISTANCE + abs(usual[0].box.corners[0] - usual[0].box.centre):
            costs, placed = best_of(options := usual + others())
        if not placed.is_clear and self._pushes_left:
            self._pushes_left -= 1
            nearest = [options[index] for index in costs.argsort(kind="stable")[:_PUSHED_OPTIONS].tolist()]
            _, pushed = best_of(list(_nudged(nearest, COMPASS, _OFF_SOLIDS if placed.covers else _OFF_LINES)))
            if pushed.is_clear or (placed.covers and not pushed.covers):
                placed = pushed._replace(pushed=max(abs(pushed.caption.shift), _OFF_LINES[0]))
        self._occupied.add(placed.caption.box)
        return placed

    def _collisions(self, boxes: Array) -> tuple[Array, Array]:
        """For each box, about the share of it that nodes and text cover, and how many points of lines lie in it."""
        extent = Box(*boxes[:, :2].min(0).tolist(), *boxes[:, 2:].max(0).tolist())
        x1, y1, x2, y2 = (boxes + _INSET * _INWARD).T[..., None]

        def count(grid: PointGrid) -> Array:
            points = grid.near(extent)
            return ((points.real > x1) & (points.real < x2) & (points.imag > y1) & (points.imag < y2)).sum(1)

        covered = (
            overlaps(boxes + _SOLID_INSET * _INWARD, self._occupied.near(extent)).sum(1) / ((x2 - x1) * (y2 - y1))[:, 0]
        )
        return covered + 0.02 * count(self._rim_points), count(self._line_points)


def _oddness(option: Caption, usual: Caption, prefers_simple: bool) -> float:
    """What it costs, as a distance, to be wrapped anew, shifted, or away from the middle of a leg or of a side."""
    is_simple = option.position % 1 == 0.5 and not option.side.real * option.side.imag
    added_lines = len(option.lines) - len(usual.lines)
    return 0.15 * (prefers_simple and not is_simple) + 0.2 * bool(option.shift) + 0.5 * added_lines


def _nudged(options: Iterable[Caption], sides: Iterable[complex], distances: Iterable[float]) -> Iterator[Caption]:
    return (option.shifted(side * distance) for option, side, distance in itertools.product(options, sides, distances))


def _has_empty_corners(node: Node) -> bool:
    return is_elliptical(node) or node.shape in ("diamond", "triangle")


def _inner_box(node: Node) -> Box:
    """A box within the node, such that text which misses both it and the outline lies outside the node."""
    if _has_empty_corners(node) and node.shape != "triangle":
        share = 0.5 if node.shape == "diamond" else 0.7
        return Box.at(node.box.centre, share * node.box.width, share * node.box.height)
    return Box.at(node.box.centre, node.box.width / 3, node.box.height / 3) if node.shape == "triangle" else node.box
