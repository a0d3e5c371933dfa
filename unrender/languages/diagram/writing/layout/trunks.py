"""Finds the stretches that edges share where a connector branches or merges, so that they are printed as one line.

Such a stretch is a trunk. It starts at a node that its edges have in common, and ends at a fork.
"""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Edge, Figure, Id, Node
from unrender.languages.diagram.outlines import border_point, distances, outline, resampled
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.writing.layout.curves import corners_of
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction, nearest_on
from unrender.languages.diagram.writing.layout.elbows import SAME_LINE, Leg, corners_between

LegKey: TypeAlias = tuple[int, int]
"""The index of an edge, and that of one of its legs."""

MAX_TRUNKS = 32
"""An edge is held against no more than this many others at one node."""
_MIN_JOIN_GAP, _MAX_JOIN_DISTANCE = 0.25, 0.15
"""In node sizes: a stroke joins another if it ends at least so far from its node, and at most so far from the other."""
_TOLERANCE, _MIN_TRUNK_LENGTH, _CORNER_REACH = 0.05, 0.3, 0.2
"""In centimetres: how near two strokes run and for how long, and the distance from which a corner draws a fork."""


class Branch(NamedTuple):
    """An edge that leaves the edge `trunk` at the point `fork`, and not along the axes. Both are given by index."""

    edge: int
    trunk: int
    at_head: bool
    fork: complex
    shared_points: int
    """How many of its stroke's points lie on the trunk."""


def outward(line: Array, at_head: bool) -> Array:
    """The line of an edge, starting from the end that is meant."""
    return line[::-1] if at_head else line


def with_joins_completed(figure: Figure, node_size: float) -> Figure:
    """Where a stroke ends on another that leads to its node, it goes on along that one. Lengths are in pixels."""
    edges = list(figure.edges)
    for (key, at_head), indices in _edges_by_end(edges).items():
        if len(indices) < 2 or not any(edges[index].points for index in indices):
            continue
        strokes = {index: outward(stroke_of(edges[index], figure), at_head) for index in indices}
        ends = np.array([stroke[0] for stroke in strokes.values()])
        gaps = dict(zip(indices, distances(ends, outline(figure.nodes[key])) / node_size, strict=True))
        trunks: list[int] = []
        for index in sorted(indices, key=gaps.__getitem__):
            nearer = (strokes[other] for other in trunks[:MAX_TRUNKS] if gaps[index] - gaps[other] > _MIN_JOIN_GAP)
            joined = (_joined(strokes[index], trunk, node_size, gaps[index] > 1) for trunk in nearer)
            if edges[index].points and (stroke := next((found for found in joined if len(found)), None)) is not None:
                strokes[index], route = stroke, "bent" if edges[index].route == "bent" else "elbowed"
                edges[index] = edges[index]._replace(points=tuple(outward(stroke, at_head).tolist()), route=route)
            elif gaps[index] > 1:
                continue
            trunks.append(index)
    return figure._replace(edges=edges)


def _joined(stroke: Array, trunk: Array, node_size: float, is_far: bool) -> Array:
    """The trunk as far as the stroke's start, and then the stroke. It is empty if they do not meet.

    Near the node, they must meet at an angle, since strokes that only stop short of it lie close together too.
    """
    position, fork = nearest_on(trunk, stroke[0])
    leg = min(int(position), len(trunk) - 2)
    turn = direction(stroke[1] - stroke[0]) / direction(trunk[leg + 1] - trunk[leg])
    if abs(fork - stroke[0]) > _MAX_JOIN_DISTANCE * node_size or not (is_far or abs(turn.imag) > 0.5):
        return stroke[:0]
    return np.r_[trunk[: leg + 1], fork, stroke[1:]]


def shared_tracks(
    edges: Sequence[Edge], strokes: Sequence[Array], legs: Sequence[Sequence[Leg]]
) -> dict[LegKey, LegKey]:
    """For each level or upright leg that must stay in line with others, one of them that stands for all."""
    parents: dict[LegKey, LegKey] = {}

    def root(key: LegKey) -> LegKey:
        while parents.setdefault(key, key) != key:
            parents[key] = parents[parents[key]]
            key = parents[key]
        return key

    def coordinate(key: LegKey) -> float:
        return legs[key[0]][key[1]].coordinate

    def at_start(key: LegKey, step: int) -> float:
        """The leg's coordinate where it leaves the trunk. The two arms of a tilted bar agree only there."""
        stroke, corners = strokes[key[0]], corners_between(legs[key[0]])
        corner = [stroke[0], *corners, stroke[-1]][key[1] + (step < 0)]
        return legs[key[0]][key[1]].coordinate_of(stroke[abs(stroke - corner).argmin()])

    pending: list[tuple[list[LegKey], int]] = []
    for (_, at_head), indices in _edges_by_end(edges).items():
        sides = defaultdict(list)
        for index in (index for index in indices if legs[index]):
            leg = len(legs[index]) - 1 if at_head else 0
            sides[legs[index][leg].heading].append((index, leg))
        pending += [(keys, -1 if at_head else 1) for keys in sides.values()]
    while pending:
        keys, step = pending.pop()
        if len(keys) < 2:
            continue
        keys.sort(key=coordinate)
        gaps = np.minimum(np.diff(list(map(coordinate, keys))), abs(np.diff([at_start(key, step) for key in keys])))
        breaks = np.flatnonzero(gaps > SAME_LINE) + 1
        for first, last in itertools.pairwise([0, *breaks.tolist(), len(keys)]):
            track = keys[first:last]
            if len(track) > 1 and any(len(legs[index]) > 1 for index, _ in track):
                for key in track:
                    parents[root(key)] = root(track[0])
                pending.append(([(i, leg + step) for i, leg in track if 0 <= leg + step < len(legs[i])], step))
    return {key: root(key) for key in list(parents)}


def branches(edges: Sequence[Edge], strokes: Sequence[Array], free: Collection[int]) -> Iterator[Branch]:
    """The branches among the edges in `free`, each after the branch that is its trunk. Lengths are in centimetres."""
    settled: set[int] = set()
    for (_, at_head), indices in _edges_by_end(edges).items():
        order = sorted((index for index in indices if edges[index].points), key=lambda index: index in free)
        for place, index in enumerate(order):
            if index not in free or index in settled:
                continue
            others = (other for other in order[: min(place, MAX_TRUNKS)] if edges[other].ends != edges[index].ends)
            found = [_branch(index, other, at_head, strokes) for other in others]
            if longest := max(filter(None, found), key=lambda branch: branch.shared_points, default=None):
                settled |= {index, longest.trunk}
                yield longest


def _branch(index: int, trunk: int, at_head: bool, strokes: Sequence[Array]) -> Branch | None:
    stroke, other = outward(strokes[index], at_head), outward(strokes[trunk], at_head)
    if abs(stroke[0] - other[0]) > _CORNER_REACH:
        return None
    points = resampled(stroke, _TOLERANCE)
    shared = int((distances(points, other) > _TOLERANCE).argmax())
    if shared * _TOLERANCE < _MIN_TRUNK_LENGTH:
        return None
    position, fork = _drawn_to_corner(stroke, points[shared - 1])
    return Branch(index, trunk, at_head, fork, min(int(position) + 1, len(stroke) - 1))


def grafted(trunk: EdgePath, fork: complex, rest: Array, node: Node | None) -> EdgePath:
    """A path along the trunk to its point nearest `fork`, and then along `rest` to the node, if there is one."""
    line = trunk.polyline
    position, fork = _drawn_to_corner(line, fork)
    corners = corners_of(np.r_[fork, rest], fork, rest[-1])
    is_pinned = node is None or node.shape == "plate"
    end = complex(rest[-1]) if node is None else border_point(node, rest[-1] if is_pinned else [fork, *corners][-1])
    points = *line[: int(np.ceil(position))].tolist(), fork, *corners, end
    return EdgePath(points, pinned_tail=True, pinned_head=is_pinned, rounded_corners=len(corners) > 1)


def _drawn_to_corner(line: Array, point: complex) -> tuple[float, complex]:
    """As `nearest_on`, but a corner is taken if one is nearly as near."""
    gaps = abs(line[1:-1] - point)
    if gaps.min(initial=np.inf) > _CORNER_REACH:
        return nearest_on(line, point)
    return float(gaps.argmin() + 1), complex(line[gaps.argmin() + 1])


def _edges_by_end(edges: Sequence[Edge]) -> dict[tuple[Id, bool], list[int]]:
    """The indices of the edges, other than loops, by a node and whether it is at their heads."""
    found = defaultdict(list)
    for index, edge in enumerate(edges):
        for key, at_head in ((edge.target, True), (edge.source, False)):
            if key is not None and edge.source != edge.target:
                found[key, at_head].append(index)
    return found
