"""Adds edges to a draft. Each function returns whether it did, since an edge that no one could read is refused."""

import cmath

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram import routes
from unrender.languages.diagram.figure import Edge, Node
from unrender.languages.diagram.outlines import border_point, resampled
from unrender.languages.diagram.sampling.draft import Draft, Junction

_MAX_EDGES = 150
_POINT_SPACING = 2
"""A stroke is checked at points this far apart. The limits below count such points."""
_MIN_POINTS = 7
_MIN_DASHED_POINTS = 14
_MAX_POINTS_BY_OWN_NODES = 12
_MAX_CROSSING_POINTS = 9
"""A stroke that stays on another for this long runs along it, and does not just cross it."""


def add_straight_edge(draft: Draft, source: Node, target: Node, offset: float = 0) -> bool:
    """`offset` moves it sideways, to make room for an edge that goes the other way."""
    sideways = 1j * cmath.rect(offset, cmath.phase(target.box.centre - source.box.centre))
    tail, head = _straight_end(draft, source, target, sideways), _straight_end(draft, target, source, sideways)
    return _add_edge(draft, source, target, "straight", np.array([tail, head]))


def add_bent_edge(draft: Draft, source: Node, target: Node, angle: float) -> bool:
    """It leaves at that angle to the straight line. It is mostly symmetric, and otherwise lopsided or like an S."""
    random, stroke = draft.random, routes.bend(source, target, angle)
    if random.chance(0.3):
        tail, head = stroke[0], stroke[-1]
        headings = stroke[1] - tail, random.choice(stroke[-2] - head, source.box.centre - target.box.centre)
        out, back = (heading / abs(heading) * abs(head - tail) * random.uniform(0.2, 0.6) for heading in headings)
        stroke = routes.curve(tail, tail + out, head + back, head)
    return _add_edge(draft, source, target, "bent", stroke)


def add_loop(draft: Draft, node: Node, side: complex) -> bool:
    random, size = draft.random, min(node.box.width, node.box.height)
    angle, height = random.uniform(0.22, 0.75), max(size, 28) * random.uniform(0.35, 0.95)
    stroke = routes.loop(node, side, angle, height, random.uniform(0.3, 2.2))
    return _add_edge(draft, node, node, "loop", stroke[:: random.choice(1, -1)])


def add_start_arrow(draft: Draft, node: Node, side: complex) -> bool:
    head = border_point(node, node.box.centre + side)
    return _add_edge(draft, None, node, "straight", np.array([head + side * draft.random.uniform(14, 48), head]))


def add_elbowed_edge(draft: Draft, source: Node, target: Node, out: complex, into: complex) -> bool:
    """It leaves the source by its side `out`, and enters the target by its side `into`."""
    tail, head = _port(draft, source, out), _port(draft, target, into)
    stroke = np.array([tail, *_elbow_corners(draft, tail, head, out, into), head])
    legs = np.diff(stroke)
    if abs(legs).min() < 9 or (legs[1:] / legs[:-1]).real.min() < -0.01:  # a leg is too short, or doubles back
        return False
    return _add_edge(draft, source, target, "elbowed", stroke)


def _straight_end(draft: Draft, node: Node, other: Node, sideways: complex) -> complex:
    """Where a straight edge to `other` meets the node. A hand does not aim exactly at the centre."""
    heading = cmath.rect(1, cmath.phase(other.box.centre - node.box.centre))
    size = min(node.box.width, node.box.height)
    error = draft.random.normal_point(0.045 * size * draft.by_hand * (node.shape != "diamond"))
    return border_point(node, node.box.centre + (heading * size / 2 + sideways + error), draft.corner_share)


def _port(draft: Draft, node: Node, side: complex) -> complex:
    """Where an elbowed edge meets that side: in its middle, or now and then elsewhere on a box."""
    off_centre = draft.random.uniform(-0.6, 0.6) if node.shape == "box" and draft.random.chance(0.3) else 0
    heading = side * complex(1, off_centre)
    toward = node.box.centre + complex(heading.real * node.box.width, heading.imag * node.box.height)
    return border_point(node, toward, draft.corner_share)


def _elbow_corners(draft: Draft, tail: complex, head: complex, out: complex, into: complex) -> list[complex]:
    random, ahead = draft.random, ((head - tail) / out).real
    if into == out:  # like a U
        reach = max(ahead, 0) + random.uniform(14, 55)
        return [tail + reach * out, head + (reach - ahead) * out]
    if into == -out and ahead > 24:  # like a Z
        reach = ahead * random.choice(0.5, 0.5, random.uniform(0.3, 0.7))
        return [tail + reach * out, head + (reach - ahead) * out]
    if into != -out and ahead > 12 and ((tail - head) / into).real > 12:  # like an L
        return [tail + ahead * out]
    # A side faces away from the other node, so the edge goes round three corners, or four.
    first, last = tail + random.uniform(12, 28) * out, head + random.uniform(14, 45) * into
    if into != -out:
        return [first, first + ((last - first) / into).real * into, last]
    detour = 1j * out * random.choice(1, -1) * random.uniform(45, 100)
    return [first, first + detour, first + detour + ((last - first) / out).real * out, last]


def _add_edge(draft: Draft, source: Node | None, target: Node, route: str, stroke: Array) -> bool:
    """Refuses a stroke that is too short, runs over a node or a text, or runs along an edge that it may not join."""
    random, edges, points = draft.random, draft.figure.edges, resampled(stroke, _POINT_SPACING)
    if len(points) < _MIN_POINTS or len(edges) > _MAX_EDGES:
        return False
    areas, strokes = draft.occupancy.areas_at(points), draft.occupancy.strokes_at(points)
    by_own_nodes = np.isin(areas, [source.id if source else 0, target.id])
    if (areas[~by_own_nodes] > 0).any() or (by_own_nodes & (areas > 0)).sum() > _MAX_POINTS_BY_OWN_NODES:
        return False
    joinable = [
        number
        for number, edge in enumerate(edges, 1)
        if route == "elbowed" and source and _may_share_a_stretch(edge, source, target, stroke)
    ]
    shared = np.isin(strokes, joinable)
    crossing = (strokes > 0) & ~shared & (areas == 0)
    longest_crossing = np.convolve(crossing, np.ones(_MAX_CROSSING_POINTS), "same").max()
    if longest_crossing >= min(_MAX_CROSSING_POINTS, len(points) / 2) or (~shared).sum() < _MIN_POINTS:
        return False
    solid = bool(shared.any()) or len(points) < _MIN_DASHED_POINTS or not random.chance(draft.dashed_share)
    arrow = draft.has_arrows or source is None
    joins_two_nodes = source is not None and source is not target
    two_way = arrow and joins_two_nodes and not joinable and len(points) > 16 and random.chance(0.025)
    if arrow and route == "elbowed":
        _add_junctions(draft, stroke, merges=bool(shared[-1]))
    source_id = source.id if source else None
    edges.append(Edge(source_id, target.id, arrow, solid, route, two_way=two_way, points=tuple(stroke.tolist())))
    draft.occupancy.add_edge(stroke, len(edges))
    return True


def _may_share_a_stretch(edge: Edge, source: Node, target: Node, stroke: Array) -> bool:
    """Whether a new elbowed stroke may fork from that edge or merge into it. It may not do both."""
    if not edge.solid or edge.two_way or edge.route not in ("straight", "elbowed"):
        return False
    forks = edge.source == source.id and abs(edge.points[0] - stroke[0]) < 2
    merges = edge.target == target.id and abs(edge.points[-1] - stroke[-1]) < 2
    return forks != merges


def _add_junctions(draft: Draft, stroke: Array, merges: bool) -> None:
    """Some people draw each leg of an elbow as an arrow, and some put an arrowhead where one line joins another."""
    corners = range(1, len(stroke) - 1)
    if not draft.random.chance(0.3 * draft.by_hand):
        corners = corners[-1:] if merges and draft.random.chance(0.6) else range(0)
    draft.junctions += [Junction(stroke[corner], stroke[corner] - stroke[corner - 1]) for corner in corners]
