"""Gives each edge a printed path like its drawn stroke, between the nodes as they were placed."""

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
from unrender.languages.diagram.writing.layout import curves, elbows, layers, loose_ends, trunks
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction, exit_point
from unrender.languages.diagram.writing.layout.elbows import Leg

_PARALLEL_GAP = 0.25
"""Centimetres between straight edges that join the same two nodes."""
_MAX_CENTRE_LINE_DISTANCE = 0.4
"""Centimetres from the line between the nodes' centres, past which a straight edge keeps the ends that were drawn."""
_DEFAULT_BEND, _EXTRA_BEND = 30, 20
"""Degrees: the bend of an edge with no stroke, and what is added to a bend that an earlier edge already has."""
_MAX_START_ARROW_LENGTH = 2
_MAX_SHARP_POINTS = 4
"""A bent trunk that was drawn with no more points than this has corners, and is no curve."""
_CELL_SIDE = 0.5
_CENTRED_SHAPES = frozenset(["ellipse", "diamond", "text", "circled_plus", "circled_times"])
"""A straight edge between two of these points at their centres, even if it was drawn level or upright."""


class EdgeRouter:
    """`drawn` is the figure as it was drawn, and `nodes` are its nodes as they are printed, both in centimetres."""

    def __init__(self, drawn: Figure, nodes: Mapping[Id, Node], align: bool) -> None:
        self._drawn, self._nodes, self._align = drawn, nodes, align
        self._strokes = [stroke_of(edge, drawn) for edge in drawn.edges]
        self._dense, self._tree = layers.dense_edges(drawn), layers.tree_edges(drawn)
        self._legs = [self._legs_of(index, edge) for index, edge in enumerate(drawn.edges)]
        self._tracks = trunks.shared_tracks(drawn.edges, self._strokes, self._legs)
        self._track_coordinates: dict[trunks.LegKey, float] = {}
        self._on_tracks = {index for index, _ in self._tracks}
        if not align:
            for index in set(filter(self._is_straight, range(len(drawn.edges)))) - self._on_tracks:
                self._legs[index] = []
        solid = [node for node in nodes.values() if node.shape != "plate"]
        self._obstacles = BoxGrid((node.box for node in solid), _CELL_SIDE)
        self._obstacle_indices = {node.id: index for index, node in enumerate(solid)}
        legs_on_side: dict[tuple[Id | None, complex], list[float]] = defaultdict(list)
        self._straight_edges: dict[frozenset[Id | None], list[int]] = defaultdict(list)
        self._parallel_ranks: dict[tuple[Id, Id], dict[int, int]] = {}
        self._loop_sides: dict[Id, set[int]] = defaultdict(set)
        self._bends_used: Counter[tuple[Id, Id, int]] = Counter()
        self._edge_ends: dict[Id | None, list[tuple[int, int]]] = defaultdict(list)
        for index, (edge, legs) in enumerate(zip(drawn.edges, self._legs, strict=True)):
            if edge.source != edge.target:
                self._edge_ends[edge.source].append((index, 0))
                self._edge_ends[edge.target].append((index, -1))
            if legs:
                legs_on_side[edge.source, legs[0].heading].append(legs[0].coordinate)
                legs_on_side[edge.target, -legs[-1].heading].append(legs[-1].coordinate)
            if self._is_straight(index):
                self._straight_edges[frozenset((edge.source, edge.target))].append(index)
        self._legs_on_side = {side: np.array(coordinates) for side, coordinates in legs_on_side.items()}

    def paths(self) -> list[EdgePath]:
        """A path for each edge, in the figure's order. Call it once, since loops and bends avoid earlier ones."""
        edges = self._drawn.edges

        def freedom(index: int) -> tuple[int, bool]:
            """The edge with the least freedom says where a shared track lies."""
            return (len(self._legs[index]), None in edges[index].ends) if index in self._on_tracks else (0, False)

        paths = {}
        for index in sorted(range(len(edges)), key=freedom):
            paths[index] = self._path(index, edges[index])
            self._note_tracks(index, paths[index])
        free = {index for index, stroke in enumerate(self._strokes) if len(stroke) > 2 and not self._legs[index]}
        free = {index for index in free if not self._is_straight(index)}
        for branch in trunks.branches(edges, self._strokes, free):
            if branch.trunk in free:
                paths[branch.trunk] = self._as_trunk(branch, paths[branch.trunk])
            paths[branch.edge] = self._grafted(branch, paths[branch.trunk])
            free -= {branch.edge, branch.trunk}
        return [paths[index] for index in range(len(edges))]

    def _is_straight(self, index: int) -> bool:
        return self._drawn.edges[index].route == "straight" or len(self._strokes[index]) == 2

    def _legs_of(self, index: int, edge: Edge) -> list[Leg]:
        """The horizontal and vertical legs of the stroke, if it should be printed as such."""
        stroke = self._strokes[index]
        if edge.source == edge.target or index in self._dense or index in self._tree:
            return []
        if elbows.is_elbowed(edge) and len(stroke) > 2:
            legs = elbows.legs_of(tuple(stroke.tolist()), max_slope=0.5)
            boxes = (self._drawn.nodes[key].box for key in self._ends(index))
            return elbows.with_stubs(legs, stroke, *boxes) if edge.route == elbows.ROUNDED else legs
        return elbows.legs_of((stroke[0], stroke[-1]), max_slope=0.2) if edge.points and edge.route != "bent" else []

    def _path(self, index: int, edge: Edge) -> EdgePath:
        if edge.source is None or edge.target is None:
            return self._loose(index, edge)
        source, target, legs = self._nodes[edge.source], self._nodes[edge.target], self._legs[index]
        stroke = self._moved_with_nodes(index)
        if source is target:
            taken = self._loop_sides[target.id] | (set() if edge.points else self._busy_sides(target))
            side = curves.loop_side(target, stroke if edge.points else None, taken)
            self._loop_sides[target.id].add(side)
            return curves.loop(target, side)
        if abs(source.box.centre - target.box.centre) < 0.1:  # concentric nodes give an edge no direction
            return EdgePath.pinned(
                border_point(source, source.box.centre - 1), border_point(target, target.box.centre + 1)
            )
        straight_edges = self._straight_edges[frozenset((edge.source, edge.target))]
        is_straight, is_rounded = self._is_straight(index), edge.route == elbows.ROUNDED
        if is_straight and len(straight_edges) > 1 and "plate" not in (source.shape, target.shape):
            return self._parallel(source, target, index, straight_edges)
        if index in self._tree and (hanging := _hanging(source, target)):
            return hanging
        if legs and (orthogonal := self._orthogonal(index, source, target)):
            return orthogonal._replace(rounded_corners=is_rounded and index not in self._on_tracks)
        if is_straight or (legs and not is_rounded):
            step = target.box.centre - source.box.centre
            is_in_line = (
                legs and abs(legs[0].coordinate_of(step)) < 1e-6 and "plate" not in (source.shape, target.shape)
            )
            keeps_its_ends = edge.points and is_straight and index not in self._dense and not is_in_line
            return self._straight(source, target, stroke if keeps_its_ends else None)
        if edge.route == "elbowed":
            return curves.rounded_polyline(source, target, stroke)._replace(rounded_corners=False)
        return self._bent(source, target, stroke if edge.points else None)

    def _busy_sides(self, node: Node) -> set[int]:
        """The sides on which a loop would lie across another edge of the node."""
        ends = [self._strokes[index][end] for index, end in self._edge_ends[node.id]]
        return curves.sides_near(self._drawn.nodes[node.id], ends)

    def _shift(self, key: Id) -> complex:
        return self._nodes[key].box.centre - self._drawn.nodes[key].box.centre

    def _moved_with_nodes(self, index: int) -> Array:
        """The stroke with each end moved as far as its node was, and the points between in proportion."""
        stroke, shifts = self._strokes[index], [self._shift(key) for key in self._ends(index)]
        along = np.append(0, np.abs(np.diff(stroke)).cumsum())
        return stroke + shifts[0] + (shifts[-1] - shifts[0]) * along / max(along[-1], 1e-9)

    def _ends(self, index: int) -> list[Id]:
        return [key for key in self._drawn.edges[index].ends if key is not None]

    def _loose(self, index: int, edge: Edge) -> EdgePath:
        """An edge with one node. Its path is found outward from that node, and turned round for a start arrow."""
        node, is_start = self._nodes[self._ends(index)[0]], edge.source is None
        stroke, path = trunks.outward(self._moved_with_nodes(index), is_start), None
        max_length = _MAX_START_ARROW_LENGTH if is_start and index not in self._on_tracks else math.inf
        leads_inward = node.shape == "plate" and node.box.contains(stroke[-1])
        if self._legs[index] and not leads_inward:
            legs, port = self._rounded(self._legs[index]), -1 if is_start else 0
            drawn = self._legs[index][port]
            legs[port] = self._at_port(drawn, node, -drawn.heading if is_start else drawn.heading)
            legs = self._on_their_tracks(index, legs)
            legs = [leg._replace(heading=-leg.heading) for leg in legs[::-1]] if is_start else legs
            path = loose_ends.orthogonal(node, stroke, legs, max_length)
        has_course = not self._is_straight(index) and (
            not is_start or abs(stroke[-1] - stroke[0]) > _MAX_START_ARROW_LENGTH
        )
        if not path and edge.points and (node.shape == "plate" or has_course):
            is_bent = edge.route == "bent"
            path = loose_ends.curved(node, stroke) if is_bent else loose_ends.as_drawn(node, stroke, rounded=False)
        path = path or loose_ends.radial(node, stroke, self._align, max_length)
        return path.reversed() if is_start else path

    def _orthogonal(self, index: int, source: Node, target: Node) -> EdgePath | None:
        """A path of horizontal and vertical legs, or None if a line between the nodes' centres serves better."""
        legs = self._legs[index]
        first, last = (
            self._at_port(legs[0], source, legs[0].heading),
            self._at_port(legs[-1], target, -legs[-1].heading),
        )
        if len(legs) == 1:
            return self._single_leg(index, source, target, first, last)
        legs = self._on_their_tracks(index, [first, *self._rounded(legs[1:-1]), last])
        if (index, 2) in self._tracks and elbows.is_nearly_straight(legs):
            legs[0] = legs[2]
        if not (path := elbows.elbowed_path(source, target, legs)):
            return None
        ends = [self._obstacle_indices[node.id] for node in (source, target) if node.shape != "plate"]
        legs = elbows.avoiding(partial(self._obstacles.near, without=ends), legs, path, source, target)
        return elbows.elbowed_path(source, target, self._on_their_tracks(index, legs)) or path

    def _rounded(self, legs: list[Leg]) -> list[Leg]:
        return [leg._replace(coordinate=round(leg.coordinate, 1 if self._align else 2)) for leg in legs]

    def _on_their_tracks(self, index: int, legs: list[Leg]) -> list[Leg]:
        """The edge's legs, with each moved to where an earlier edge has put the track that they share."""
        tracks = (self._tracks.get((index, number)) for number in range(len(legs)))
        return [
            leg._replace(coordinate=self._track_coordinates.get(track, leg.coordinate)) if track else leg
            for leg, track in zip(legs, tracks, strict=True)
        ]

    def _note_tracks(self, index: int, path: EdgePath) -> None:
        legs = self._legs[index]
        for number, leg in enumerate(legs):
            a, b = path.points[number : number + 2] if len(path.points) == len(legs) + 1 else path.points[:2]
            if (index, number) in self._tracks and abs(leg.coordinate_of(b - a)) < 1e-6:
                self._track_coordinates.setdefault(self._tracks[index, number], leg.coordinate_of(a))

    def _as_trunk(self, branch: trunks.Branch, path: EdgePath) -> EdgePath:
        """The trunk's path with sharp corners, at which branches can meet it, unless it was drawn as a curve."""
        index = branch.trunk
        if path.is_curve and len(self._strokes[index]) > _MAX_SHARP_POINTS:
            return path
        if None not in self._drawn.edges[index].ends:
            source, target = (self._nodes[key] for key in self._ends(index))
            path = curves.rounded_polyline(source, target, self._moved_with_nodes(index))
            if (far := source if branch.at_head else target).shape != "plate":  # it ends there as a branch would
                points = trunks.outward(path.polyline, branch.at_head).tolist()
                path = EdgePath((*points[:-1], border_point(far, points[-2])), pinned_tail=True)
                return path.reversed() if branch.at_head else path
        return path._replace(rounded_corners=False)

    def _grafted(self, branch: trunks.Branch, trunk: EdgePath) -> EdgePath:
        far = self._drawn.edges[branch.edge].ends[not branch.at_head]
        fork = branch.fork + self._shift(self._ends(branch.edge)[-1 if branch.at_head else 0])
        rest = trunks.outward(self._moved_with_nodes(branch.edge), branch.at_head)[branch.shared_points :]
        trunk = trunk.reversed() if branch.at_head else trunk
        path = trunks.grafted(trunk, fork, rest, None if far is None else self._nodes[far])
        return path.reversed() if branch.at_head else path

    def _at_port(self, leg: Leg, node: Node, side: complex) -> Leg:
        tolerance = 0.3 if self._align else 0.02
        return elbows.at_port(leg, self._drawn.nodes[node.id], node, self._legs_on_side[node.id, side], tolerance)

    def _single_leg(self, index: int, source: Node, target: Node, at_source: Leg, at_target: Leg) -> EdgePath | None:
        """One leg cannot pass through both ports, so it takes that of a diamond, or else that of the narrower node."""
        if "plate" not in (source.shape, target.shape) and index not in self._on_tracks:
            is_in_line = abs(at_source.coordinate_of(source.box.centre - target.box.centre)) < 1e-6
            sides = (source.id, at_source.heading), (target.id, -at_target.heading)
            is_alone = all(len(self._legs_on_side[side]) == 1 for side in sides)
            if (is_in_line and is_alone) or {source.shape, target.shape} <= _CENTRED_SHAPES:
                return None
        prefers_source = at_source.breadth_of(source.box) <= at_source.breadth_of(target.box)
        if (source.shape == "diamond") != (target.shape == "diamond"):
            prefers_source = source.shape == "diamond"
        leg = elbows.clamped(at_source if prefers_source else at_target, source, target)
        return elbows.single_leg_path(source, target, self._on_their_tracks(index, [leg])[0])

    def _straight(self, source: Node, target: Node, stroke: Array | None) -> EdgePath:
        centres = np.array([source.box.centre, target.box.centre])
        if (
            stroke is not None
            and not source.shape == target.shape == "text"
            and (
                "plate" in (source.shape, target.shape)
                or distances(stroke[[0, -1]], centres).max() > _MAX_CENTRE_LINE_DISTANCE
            )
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


def _hanging(source: Node, target: Node) -> EdgePath | None:
    """A line from below the middle of the upper node to above that of the lower one, if there is room for it."""
    upper, lower = sorted([source.box, target.box], key=lambda box: box.y1)
    path = EdgePath.pinned(complex(upper.centre.real, upper.y2), complex(lower.centre.real, lower.y1))
    return None if upper.y2 >= lower.y1 else path if upper is source.box else path.reversed()
