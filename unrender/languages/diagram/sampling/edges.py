"""Adds edges to a draft. Each function returns whether it did, since an edge that no one could read is refused."""

import cmath
from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram import routes
from unrender.languages.diagram.figure import Edge, Id, Node
from unrender.languages.diagram.outlines import border_point, resampled
from unrender.languages.diagram.sampling.draft import Draft, Junction

_MAX_EDGES = 200
_POINT_SPACING = 2
"""A stroke is checked at points this far apart. The limits below count such points."""
_MIN_POINTS = 5
_MIN_UNSHARED_POINTS = 7
_MIN_DASHED_POINTS = 14
_MAX_POINTS_BY_OWN_NODES = 12
_MAX_CROSSING_POINTS = 9
"""A stroke that stays on another for this long runs along it, and does not just cross it."""


def add_straight_edge(draft: Draft, source: Node, target: Node, offset: float = 0, fans: bool = False) -> bool:
    """`offset` moves it sideways, to make room for an edge that goes the other way. `fans` is as in `add_edge`."""
    sideways = 1j * cmath.rect(offset, cmath.phase(target.box.centre - source.box.centre))
    tail, head = _straight_end(draft, source, target, sideways), _straight_end(draft, target, source, sideways)
    return add_edge(draft, source, target, "straight", np.array([tail, head]), fans)


def add_bent_edge(draft: Draft, source: Node, target: Node, angle: float) -> bool:
    """It leaves at that angle to the straight line. It is mostly symmetric, and otherwise lopsided or like an S."""
    random, stroke = draft.random, routes.bend(draft.as_met(source), draft.as_met(target), angle)
    if random.chance(0.3):
        tail, head = stroke[0], stroke[-1]
        headings = stroke[1] - tail, random.choice(stroke[-2] - head, source.box.centre - target.box.centre)
        out, back = (heading / abs(heading) * abs(head - tail) * random.uniform(0.2, 0.6) for heading in headings)
        stroke = routes.curve(tail, tail + out, head + back, head)
    return add_edge(draft, source, target, "bent", stroke)


def add_loop(draft: Draft, node: Node, side: complex) -> bool:
    random, size = draft.random, min(node.box.width, node.box.height)
    angle, height = random.uniform(0.22, 0.75), max(size, 28) * random.uniform(0.35, 0.95)
    stroke = routes.loop(draft.as_met(node), side, angle, height, random.uniform(0.3, 2.2))
    if random.chance(0.06):  # some programs draw it with corners
        stroke = stroke[random.choice([0, 3, 8, 13, 16], [0, 5, 11, 16])]
    return add_edge(draft, node, node, "loop", stroke[:: random.choice(1, -1)])


def add_loose_arrow(draft: Draft, node: Node, side: complex, leaves: bool = False) -> bool:
    """An arrow on that side of the node, which comes from nowhere, or else `leaves` and ends in nothing."""
    near = port(draft, node, side)
    far = near + side * draft.random.uniform(14, draft.random.choice(45, 60, 130, 190))
    if leaves:
        return add_edge(draft, node, None, "straight", np.array([near, far]))
    return add_edge(draft, None, node, "straight", np.array([far, near]))


def add_aligned_edge(draft: Draft, source: Node, target: Node) -> bool:
    """A level or upright edge, anywhere along the stretch at which the two nodes face each other."""
    a, b = draft.as_met(source).box, draft.as_met(target).box
    for along, low, high in ((1, max(a.y1, b.y1), min(a.y2, b.y2)), (1j, max(a.x1, b.x1), min(a.x2, b.x2))):
        if high - low > 10 and a.gap(b) > 0:
            across = 1j / along * draft.random.choice((low + high) / 2, draft.random.uniform(low + 4, high - 4))
            side = along if ((b.centre - a.centre) / along).real > 0 else -along
            tail, head = (
                across + along * ((box.centre + out * (box.width if along == 1 else box.height) / 2) / along).real
                for box, out in ((a, side), (b, -side))
            )
            return add_edge(draft, source, target, "straight", np.array([tail, head]))
    return False


def add_port_edge(draft: Draft, source: Node, target: Node, out: complex, bulge: float = 0) -> bool:
    """From the source's side `out` to the side of the target that faces it: straight, or with `bulge` like an S."""
    tail, head = port(draft, source, out, is_central=True), port(draft, target, -out, is_central=True)
    reach = bulge * ((head - tail) / out).real * out
    stroke = routes.curve(tail, tail + reach, head - reach, head) if bulge else np.array([tail, head])
    return add_edge(draft, source, target, "bent" if bulge else "straight", stroke, fans=True)


def add_detour(draft: Draft, source: Node, target: Node) -> bool:
    """An edge that goes far round to one side, in a sweep or in a few slanted legs."""
    random, chord = draft.random, target.box.centre - source.box.centre
    aside = 1j * chord / abs(chord) * random.choice(1, -1) * random.uniform(40, 130)
    first, second = (node.box.centre + aside + chord * random.uniform(-0.25, 0.25) for node in (source, target))
    tail, head = border_point(draft.as_met(source), first), border_point(draft.as_met(target), second)
    stroke = routes.curve(tail, first, second, head)
    return add_edge(draft, source, target, "bent", stroke[[0, 5, 11, 16]] if random.chance(0.2) else stroke)


def add_elbowed_edge(draft: Draft, source: Node, target: Node, out: complex, into: complex) -> bool:
    """It leaves the source by its side `out`, and enters the target by its side `into`."""
    stroke = elbowed_stroke(draft, port(draft, source, out), port(draft, target, into), out, into)
    return stroke is not None and add_edge(draft, source, target, "elbowed", stroke)


def elbowed_stroke(draft: Draft, tail: complex, head: complex, out: complex, into: complex) -> Array | None:
    """Returns None if a leg would be too short, or double back."""
    stroke = np.array([tail, *_elbow_corners(draft, tail, head, out, into), head])
    legs = np.diff(stroke)
    return None if abs(legs).min() < 9 or (legs[1:] / legs[:-1]).real.min() < -0.01 else stroke


def _straight_end(draft: Draft, node: Node, other: Node, sideways: complex) -> complex:
    """Where a straight edge to `other` meets the node. A hand does not aim exactly at the centre."""
    node = draft.as_met(node)
    heading = cmath.rect(1, cmath.phase(other.box.centre - node.box.centre))
    size = min(node.box.width, node.box.height)
    error = draft.random.normal_point(0.045 * size * draft.by_hand * (node.shape != "diamond"))
    return border_point(node, node.box.centre + (heading * size / 2 + sideways + error), draft.corner_share)


def port(draft: Draft, node: Node, side: complex, is_central: bool = False) -> complex:
    """Where an elbowed edge meets that side: in its middle, or now and then elsewhere on a box."""
    may_shift = node.shape in ("box", "plate") and not is_central
    node, off_centre = draft.as_met(node), draft.random.uniform(-0.6, 0.6) * (may_shift and draft.random.chance(0.3))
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


def add_edge(
    draft: Draft, source: Node | None, target: Node | None, route: str, stroke: Array, fans: bool = False
) -> bool:
    """Refuses a stroke that is too short, runs over a node or a text, or runs along an edge that it may not join.

    One that `fans` out from a node with others, or into one, may run as close to them as it likes.
    """
    random, edges, points = draft.random, draft.figure.edges, resampled(stroke, _POINT_SPACING)
    ends = source and source.id, target and target.id
    joinable = [
        number
        for number, edge in enumerate(edges, 1)
        if route == "elbowed" and source and target and _may_share_a_stretch(edge, source, target, stroke)
    ]
    if not is_readable(draft, stroke, ends, joinable, fans):
        return False
    shared = np.isin(draft.occupancy.strokes_at(points), joinable)
    solid = bool(shared.any()) or len(points) < _MIN_DASHED_POINTS or not random.chance(draft.dashed_share)
    arrow = draft.has_arrows or None in ends
    joins_two_nodes = None not in ends and source is not target and not joinable and not fans
    two_way = arrow and joins_two_nodes and len(points) > 16 and random.chance(draft.two_way_share)
    if arrow and route == "elbowed":
        _add_junctions(draft, stroke, merges=bool(shared[-1]))
    record_edge(draft, Edge(*ends, arrow, solid, route, two_way=two_way, points=tuple(stroke.tolist())))
    return True


def is_readable(
    draft: Draft, stroke: Array, ends: Sequence[Id | None], joinable: Sequence[int] = (), fans: bool = False
) -> bool:
    """`ends` are the nodes that the stroke may touch, and `joinable` the edges that it may run along, from 1."""
    points = resampled(stroke, _POINT_SPACING)
    if len(points) < _MIN_POINTS or len(draft.figure.edges) > _MAX_EDGES:
        return False
    areas, strokes = draft.occupancy.areas_at(points), draft.occupancy.strokes_at(points)
    by_own_nodes = np.isin(areas, [end for end in ends if end])
    if (areas[~by_own_nodes] > 0).any() or by_own_nodes.sum() > _MAX_POINTS_BY_OWN_NODES * (1 + fans):
        return False
    shared = np.isin(strokes, joinable)
    crossing = (strokes > 0) & ~shared & (areas == 0)
    longest_crossing = np.convolve(crossing, np.ones(_MAX_CROSSING_POINTS), "same").max()
    runs_along = longest_crossing >= min(_MAX_CROSSING_POINTS, len(points) / 2)
    return fans or not (runs_along or (shared.any() and (~shared).sum() < _MIN_UNSHARED_POINTS))


def record_edge(draft: Draft, edge: Edge) -> None:
    """Adds an edge with no check."""
    draft.figure.edges.append(edge)
    draft.occupancy.add_edge(np.array(edge.points), len(draft.figure.edges))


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
