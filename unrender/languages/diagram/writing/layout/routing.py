"""Gives each edge a printed path like its drawn stroke, between the nodes as they were placed."""

import cmath
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Edge, Figure, Id, Node
from unrender.languages.diagram.neighbours import BoxGrid
from unrender.languages.diagram.outlines import border_point, distances
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.writing.layout import curves, elbows
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction, exit_point
from unrender.languages.diagram.writing.layout.elbows import Leg

_PARALLEL_GAP = 0.25
"""Centimetres between straight edges that join the same two nodes."""
_MAX_CENTRE_LINE_DISTANCE = 0.4
"""Centimetres from the line between the nodes' centres, past which a straight edge keeps the ends that were drawn."""
_DEFAULT_BEND, _EXTRA_BEND = 30, 20
"""Degrees: the bend of an edge with no stroke, and what is added to a bend that an earlier edge already has."""
_CELL_SIDE = 0.5


class EdgeRouter:
    """`drawn` is the figure as it was drawn, and `nodes` are its nodes as they are printed, both in centimetres."""

    def __init__(self, drawn: Figure, nodes: Mapping[Id, Node], align: bool) -> None:
        self._drawn, self._nodes, self._align = drawn, nodes, align
        self._strokes = [stroke_of(edge, drawn) for edge in drawn.edges]
        self._legs = [self._legs_of(edge, stroke) for edge, stroke in zip(drawn.edges, self._strokes, strict=True)]
        solid = [node for node in nodes.values() if node.shape != "plate"]
        self._obstacles = BoxGrid((node.box for node in solid), _CELL_SIDE)
        self._obstacle_indices = {node.id: index for index, node in enumerate(solid)}
        legs_on_side: dict[tuple[Id | None, complex], list[float]] = defaultdict(list)
        self._straight_edges: dict[frozenset[Id | None], list[int]] = defaultdict(list)
        self._parallel_ranks: dict[tuple[Id, Id], dict[int, int]] = {}
        self._loop_sides: dict[Id, set[int]] = defaultdict(set)
        self._bends_used: Counter[tuple[Id, Id, int]] = Counter()
        for index, (edge, legs) in enumerate(zip(drawn.edges, self._legs, strict=True)):
            if legs:
                legs_on_side[edge.source, legs[0].heading].append(legs[0].coordinate)
                legs_on_side[edge.target, -legs[-1].heading].append(legs[-1].coordinate)
            if self._is_straight(index):
                self._straight_edges[frozenset((edge.source, edge.target))].append(index)
        self._legs_on_side = {side: np.array(coordinates) for side, coordinates in legs_on_side.items()}

    def paths(self) -> list[EdgePath]:
        """A path for each edge, in the figure's order. Call it once, since loops and bends avoid earlier ones."""
        return [self._path(index, edge) for index, edge in enumerate(self._drawn.edges)]

    def _is_straight(self, index: int) -> bool:
        return self._drawn.edges[index].route == "straight" or len(self._strokes[index]) == 2

    def _legs_of(self, edge: Edge, stroke: Array) -> list[Leg]:
        """The horizontal and vertical legs of the stroke, if it should be printed as such."""
        if edge.source in (None, edge.target) or edge.route == "bent":
            return []
        if edge.route == "elbowed" and len(stroke) > 2:
            return elbows.legs_of(tuple(stroke.tolist()), max_slope=0.5)
        return elbows.legs_of((stroke[0], stroke[-1]), max_slope=0.2) if edge.points and self._align else []

    def _path(self, index: int, edge: Edge) -> EdgePath:
        target, legs = self._nodes[edge.target], self._legs[index]
        if edge.source is None:
            return self._start_arrow(target, self._strokes[index])
        source = self._nodes[edge.source]
        stroke = self._moved_with_nodes(edge.source, edge.target, self._strokes[index])
        if source is target:
            side = curves.loop_side(target, stroke if edge.points else None, self._loop_sides[target.id])
            self._loop_sides[target.id].add(side)
            return curves.loop(target, side)
        if abs(source.box.centre - target.box.centre) < 0.1:  # concentric nodes give an edge no direction
            return EdgePath.pinned(
                border_point(source, source.box.centre - 1), border_point(target, target.box.centre + 1)
            )
        straight_edges = self._straight_edges[frozenset((edge.source, edge.target))]
        is_straight = self._is_straight(index)
        if is_straight and len(straight_edges) > 1 and "plate" not in (source.shape, target.shape):
            return self._parallel(source, target, index, straight_edges)
        if legs and (orthogonal := self._orthogonal(source, target, legs)):
            return orthogonal
        if is_straight or legs:
            return self._straight(source, target, stroke if edge.points and is_straight else None)
        if edge.route == "elbowed":
            return curves.rounded_polyline(source, target, stroke)._replace(rounded_corners=False)
        return self._bent(source, target, stroke if edge.points else None)

    def _moved_with_nodes(self, source: Id, target: Id, stroke: Array) -> Array:
        """The stroke with each end moved as far as its node was, and the points between in proportion."""
        tail_shift, head_shift = (
            self._nodes[key].box.centre - self._drawn.nodes[key].box.centre for key in (source, target)
        )
        along = np.append(0, np.abs(np.diff(stroke)).cumsum())
        return stroke + tail_shift + (head_shift - tail_shift) * along / max(along[-1], 1e-9)

    def _start_arrow(self, node: Node, stroke: Array) -> EdgePath:
        """An edge with no source. It points at the node's centre, at an angle rounded to 45 degrees if aligned."""
        step = stroke[0] - stroke[-1]
        angle_step = math.pi / (4 if self._align else 36)
        heading = cmath.rect(1, angle_step * round(cmath.phase(step) / angle_step))
        head = border_point(node, node.box.centre + heading)
        return EdgePath.pinned(head + min(max(round(abs(step), 1), 0.4), 2) * heading, head)

    def _orthogonal(self, source: Node, target: Node, legs: list[Leg]) -> EdgePath | None:
        """A path of horizontal and vertical legs, or None if a line between the nodes' centres serves better."""
        first, last = (
            self._at_port(legs[0], source, legs[0].heading),
            self._at_port(legs[-1], target, -legs[-1].heading),
        )
        if len(legs) == 1:
            return self._single_leg(source, target, first, last)
        digits = 1 if self._align else 2
        legs = [first, *(leg._replace(coordinate=round(leg.coordinate, digits)) for leg in legs[1:-1]), last]
        if not (path := elbows.elbowed_path(source, target, legs)):
            return None
        ends = [self._obstacle_indices[node.id] for node in (source, target) if node.shape != "plate"]
        legs = elbows.avoiding(partial(self._obstacles.near, without=ends), legs, path, source, target)
        return elbows.elbowed_path(source, target, legs) or path

    def _at_port(self, leg: Leg, node: Node, side: complex) -> Leg:
        tolerance = 0.3 if self._align else 0.02
        return elbows.at_port(leg, self._drawn.nodes[node.id], node, self._legs_on_side[node.id, side], tolerance)

    def _single_leg(self, source: Node, target: Node, at_source: Leg, at_target: Leg) -> EdgePath | None:
        """One leg cannot pass through both ports, so it takes that of a diamond, or else that of the narrower node."""
        if "plate" not in (source.shape, target.shape):
            is_in_line = abs(at_source.coordinate_of(source.box.centre - target.box.centre)) < 1e-6
            sides = (source.id, at_source.heading), (target.id, -at_target.heading)
            is_alone = all(len(self._legs_on_side[side]) == 1 for side in sides)
            if (is_in_line and is_alone) or {source.shape, target.shape} <= {"ellipse", "diamond"}:
                return None
        prefers_source = at_source.breadth_of(source.box) <= at_source.breadth_of(target.box)
        if (source.shape == "diamond") != (target.shape == "diamond"):
            prefers_source = source.shape == "diamond"
        leg = elbows.clamped(at_source if prefers_source else at_target, source, target)
        return elbows.single_leg_path(source, target, leg)

    def _straight(self, source: Node, target: Node, stroke: Array | None) -> EdgePath:
        centres = np.array([source.box.centre, target.box.centre])
        if stroke is not None and (
            "plate" in (source.shape, target.shape)
            or distances(stroke[[0, -1]], centres).max() > _MAX_CENTRE_LINE_DISTANCE
        ):
            return EdgePath.pinned(border_point(source, stroke[0]), border_point(target, stroke[-1]))
        return EdgePath((border_point(source, target.box.centre), border_point(target, source.box.centre)))

    def _parallel(self, source: Node, target: Node, index: int, parallel: list[int]) -> EdgePath:
        """One of several straight edges between two nodes. They are evenly spread, in the order of their strokes."""
        heading = direction(target.box.centre - source.box.centre)
        normal = 1j * heading * (1 if self._drawn.edges[parallel[0]].source == source.id else -1)
        if not (ranks := self._parallel_ranks.setdefault((source.id, target.id), {})):
            order = sorted(parallel, key=lambda other: round((self._strokes[other].mean() / normal).real, 3))
            ranks.update((other, rank) for rank, other in enumerate(order))
        room = 0.6 * min(source.box.width, source.box.height, target.box.width, target.box.height)
        offset = normal * min(_PARALLEL_GAP, room / len(ranks)) * (ranks[index] - (len(ranks) - 1) / 2)
        tail = exit_point(source, source.box.centre + offset, heading)
        return EdgePath.pinned(tail, exit_point(target, target.box.centre + offset, -heading))

    def _bent(self, source: Node, target: Node, stroke: Array | None) -> EdgePath:
        """A curve. A bend that would lie on top of an earlier one, in either direction, bends further."""
        if stroke is None:
            path = curves.bend(source, target, _DEFAULT_BEND)
        else:
            path = curves.fitted_curve(source, target, stroke)
        if path.bend is None:
            return path
        earlier = self._bends_used[source.id, target.id, path.bend]
        self._bends_used.update([(source.id, target.id, path.bend), (target.id, source.id, -path.bend)])
        return curves.bend(source, target, path.bend + int(math.copysign(_EXTRA_BEND, path.bend)) * (earlier % 5))
