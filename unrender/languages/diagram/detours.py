"""The course of an edge whose ends were swapped, or that is elbowed and has no points. Any unit of length will do."""

import heapq
import itertools
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Edge, Figure, Id, Node
from unrender.languages.diagram.neighbours import box_array, overlaps
from unrender.languages.diagram.outlines import border_point, distances, outline
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.scale import usual_node_size

_State: TypeAlias = tuple[int, int, int]
"""A column and a row of the grid, and the index in `_STEPS` of the step that led there."""

_STEPS = (0, 1), (0, -1), (1, 0), (-1, 0)
_MARGIN_SHARE = 0.4
"""The room between a node and a track beside it, as a share of the usual node size."""
_MAX_OBSTACLES = 40
"""Of the nodes around an edge, only so many are avoided: those nearest to the line between its ends."""
_MAX_SEARCHES = 200
"""In one figure. Further edges take the usual course, whatever is in their way."""
_BEND_COST = 4
"""In margins."""
_SHARED_TRACK_COST = 4
"""What a stretch along another edge costs, as a multiple of its length."""


def course_of(edge: Edge, figure: Figure) -> Array:
    """The stroke that the exports follow, from the edge's source to its target."""
    return stroke_of(Detours(figure).completed(oriented(edge, figure)), figure)


def with_courses(figure: Figure) -> Figure:
    """The figure with each edge on the course that `course_of` gives."""
    detours = Detours(figure)
    return figure._replace(edges=[detours.completed(oriented(edge, figure)) for edge in figure.edges])


def oriented(edge: Edge, figure: Figure) -> Edge:
    """The edge with its points turned round, if they lead from its target to its source."""
    if not edge.points or edge.source == edge.target:
        return edge
    ends = np.array([edge.points[0], edge.points[-1]])
    from_source, from_target = (
        np.zeros(2) if key is None else distances(ends, outline(figure.nodes[key])) for key in edge.ends
    )
    is_backward = 2 * (from_source[1] + from_target[0]) < from_source[0] + from_target[1]
    return edge._replace(points=edge.points[::-1]) if is_backward else edge


class Detours:
    """Finds level and upright legs that keep clear of a figure's nodes, and off its other edges if they can."""

    def __init__(self, figure: Figure, margin: float | None = None) -> None:
        self._figure, self._margin, self._searches = figure, margin, 0
        solid = [node for node in figure.nodes.values() if node.shape != "plate"]
        self._places = {node.id: place for place, node in enumerate(solid)}
        self._boxes = box_array(node.box for node in solid)
        self._legs: Array | None = None

    def completed(self, edge: Edge) -> Edge:
        """Gives points to an elbowed edge between two nodes that has none."""
        if edge.route != "elbowed" or edge.points or edge.source is None or edge.target in (None, edge.source):
            return edge
        assert edge.target is not None
        return edge._replace(points=self.between(self._figure.nodes[edge.source], self._figure.nodes[edge.target]))

    def is_blocked(self, edge: Edge) -> bool:
        """Whether a leg of an elbowed edge runs through a node other than its own."""
        others = self._boxes_without(*edge.ends)
        legs = box_array(Box.around(ends).grown(1e-6) for ends in itertools.pairwise(edge.points))
        return bool(overlaps(legs, others).any())

    def between(self, source: Node, target: Node) -> tuple[complex, ...]:
        """The ends and corners of the shortest way with few bends, or none if there is no way."""
        self._searches += 1
        if source.box.overlap(target.box) or self._searches > _MAX_SEARCHES:
            return ()
        if self._margin is None:
            self._margin = _MARGIN_SHARE * usual_node_size(self._figure)
        margin, start, end = self._margin, source.box.centre, target.box.centre
        others = self._boxes_without(source.id, target.id)
        window = Box.around([*source.box.corners, *target.box.corners]).grown(6 * margin)
        others = others[overlaps(box_array([window]), others)[0] > 0]
        centres = (others[:, :2] + others[:, 2:]) @ np.array([0.5, 0.5j])
        others = others[distances(centres, np.array([start, end])).argsort(kind="stable")[:_MAX_OBSTACLES]]
        corners = _Grid(source.box, target.box, others, self._other_legs(), margin).corners()
        if corners is None:
            return ()
        return border_point(source, [*corners, end][0]), *corners, border_point(target, [start, *corners][-1])

    def _boxes_without(self, *keys: Id | None) -> Array:
        return np.delete(self._boxes, [self._places[key] for key in keys if key in self._places], axis=0)

    def _other_legs(self) -> Array:
        """The boxes [leg, 4] of the level and upright legs of the edges whose courses are settled."""
        if self._legs is None:
            edges = (edge for edge in self._figure.edges if edge.points or edge.route == "straight")
            strokes = (stroke_of(edge, self._figure).tolist() for edge in edges)
            legs = (Box.around(ends) for stroke in strokes for ends in itertools.pairwise(stroke))
            self._legs = box_array(leg for leg in legs if min(leg.width, leg.height) < 0.2 * max(leg.width, leg.height))
        return self._legs


class _Grid:
    """The tracks through the centres of two nodes, midway between them, and beside every node."""

    def __init__(self, source: Box, target: Box, others: Array, legs: Array, margin: float) -> None:
        self._margin, own = margin, box_array([source, target])
        start, end = source.centre, target.centre
        end = complex(
            *(a if abs(a - b) < margin / 2 else b for a, b in ((start.real, end.real), (start.imag, end.imag)))
        )
        grown = (2 * np.r_[own, others] / margin + np.array([-2, -2, 2, 2])).round() * margin / 2  # so that few differ
        middles = (own[:, :2].max(0) + own[:, 2:].min(0)) / 2
        self._xs = xs = np.unique(np.r_[start.real, end.real, middles[0], grown[:, 0], grown[:, 2]])
        self._ys = ys = np.unique(np.r_[start.imag, end.imag, middles[1], grown[:, 1], grown[:, 3]])
        self._start, self._end = ((int(xs.searchsorted(z.real)), int(ys.searchsorted(z.imag))) for z in (start, end))
        self._no_bend = _covered(own, xs, ys, margin / 3, margin / 3).tolist()
        is_level = legs[:, 2] - legs[:, 0] > legs[:, 3] - legs[:, 1]
        self._costs = []
        for is_across, (x, y) in enumerate([(xs, (ys[1:] + ys[:-1]) / 2), ((xs[1:] + xs[:-1]) / 2, ys)]):
            reach = (0, margin / 2) if is_across else (margin / 2, 0)
            factors = np.where(_covered(legs[is_level == is_across], x, y, *reach), _SHARED_TRACK_COST, 1.0)
            factors[_covered(others, x, y, margin / 3, margin / 3)] = np.inf
            factors *= (
                np.where(ys == middles[1], 1, 1.001) if is_across else np.where(xs == middles[0], 1, 1.001)[:, None]
            )
            self._costs.append((factors * (np.diff(xs)[:, None] if is_across else np.diff(ys))).tolist())

    def corners(self) -> list[complex] | None:
        """An A* search. Of two ways that are alike, it takes the one that starts upright."""
        queue: list[tuple[float, float, _State, _State | None]] = [
            (0, 0.1 * self._margin * (way > 1), (*self._start, way), None) for way in range(len(_STEPS))
        ]
        before: dict[_State, _State | None] = {}
        xs, ys = self._xs.tolist(), self._ys.tolist()
        while queue:
            _, cost, state, previous = heapq.heappop(queue)
            if state in before:
                continue
            before[state] = previous
            if state[:2] == self._end:
                states = [state]
                while earlier := before[states[-1]]:
                    states.append(earlier)
                turns = (a for a, b in itertools.pairwise(states[::-1]) if a[2] != b[2])
                return [complex(xs[column], ys[row]) for column, row, _ in turns]
            for step_cost, after in self._moves(state):
                if after in before:
                    continue
                across, down = abs(xs[after[0]] - xs[self._end[0]]), abs(ys[after[1]] - ys[self._end[1]])
                rest = across + down + _BEND_COST * self._margin * bool(down if after[2] > 1 else across)
                heapq.heappush(queue, (cost + step_cost + rest, cost + step_cost, after, state))
        return None

    def _moves(self, state: _State) -> Iterator[tuple[float, _State]]:
        column, row, way = state
        for new_way, (across, down) in enumerate(_STEPS):
            is_bend = new_way != way
            if is_bend and (new_way // 2 == way // 2 or self._no_bend[column][row]):
                continue
            if 0 <= column + across < len(self._xs) and 0 <= row + down < len(self._ys):
                cost = self._costs[bool(across)][column + min(across, 0)][row + min(down, 0)]
                if cost < np.inf:
                    yield cost + is_bend * _BEND_COST * self._margin, (column + across, row + down, new_way)


def _covered(boxes: Array, xs: Array, ys: Array, reach_x: float, reach_y: float) -> Array:
    """[x, y]: whether the point lies in one of the boxes, which count as larger by those reaches."""
    x1, y1, x2, y2 = boxes.T
    in_x = (xs[:, None] > x1 - reach_x) & (xs[:, None] < x2 + reach_x)
    in_y = (ys[:, None] > y1 - reach_y) & (ys[:, None] < y2 + reach_y)
    return in_x.astype(np.float32) @ in_y.T.astype(np.float32) > 0
