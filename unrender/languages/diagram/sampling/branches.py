"""Adds connectors that branch or merge. Each pair of nodes that one joins is an edge, and a dot at a fork is a node."""

from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.languages.diagram.sampling.draft import SIDES, Draft, Junction
from unrender.languages.diagram.sampling.edges import elbowed_stroke, is_readable, port, record_edge

_MIN_LEG = 22
"""A shorter leg of an edge has no room for a fork."""


def add_branch(draft: Draft, index: int, node: Node, merges: bool = False) -> bool:
    """Forks the edge with that index toward the node or, if it `merges`, leads a line from the node into the edge."""
    random, trunk = draft.random, draft.figure.edges[index]
    if trunk.route not in ("straight", "elbowed") or trunk.two_way or node.id in trunk.ends:
        return False
    first, last = (node.id, trunk.target) if merges else (trunk.source, node.id)
    if (first, last) in _pairs(draft):
        return False
    points = np.array(trunk.points)
    leg = random.integer(0, len(points) - 2)
    start, step = points[leg], points[leg + 1] - points[leg]
    if abs(step) < _MIN_LEG:
        return False
    fork = complex(start + step * random.uniform(0.3, 0.6))
    branch = _branch(draft, fork, step, node)
    if branch is None or not is_readable(draft, branch, [node.id]):
        return False
    before, after, branch = (*points[: leg + 1], fork), (fork, *points[leg + 1 :]), branch[:: -1 if merges else 1]
    is_alone = sum(edge.points[0] == points[0] or edge.points[-1] == points[-1] for edge in draft.figure.edges) == 1
    if draft.dots_forks and is_alone and draft.occupancy.areas_at(np.array([fork]))[0] == 0:
        size = random.uniform(3.5, 6.5) + draft.by_hand
        dot = draft.add_node("ellipse", Box.at(fork, size, size), "filled")
        draft.figure.edges[index] = trunk._replace(target=dot.id, arrow=False, points=before)
        record_edge(draft, trunk._replace(source=dot.id, points=after))
        source, target = (node.id, dot.id) if merges else (dot.id, node.id)
        record_edge(draft, Edge(source, target, trunk.arrow and not merges, trunk.solid, "elbowed", points=(*branch,)))
        return True
    if merges and trunk.arrow and random.chance(0.5):
        draft.junctions.append(Junction(fork, branch[-1] - branch[-2]))
    stroke = (*branch, *after[1:]) if merges else (*before, *branch[1:])
    record_edge(draft, Edge(first, last, trunk.arrow, trunk.solid, "elbowed", points=stroke))
    return True


def add_bus(draft: Draft, root: Node, others: Sequence[Node], out: complex, inward: bool = False) -> None:
    """A trunk from the root's side `out` to a bar, and from there a line to each of the others, as in an organigram."""
    tail = port(draft, root, out, is_central=True)
    heads = [port(draft, other, -out, is_central=True) for other in others]
    reach = min(((head - tail) / out).real for head in heads) * draft.random.uniform(0.4, 0.65)
    for other, head in zip(others, heads, strict=True):
        corners = tail + reach * out, head - (((head - tail) / out).real - reach) * out
        is_straight = abs(corners[1] - corners[0]) < 4
        points = (tail, head) if is_straight else (tail, *corners, head)
        source, target = (other.id, root.id) if inward else (root.id, other.id)
        route = "straight" if is_straight else "elbowed"
        record_edge(draft, Edge(source, target, draft.has_arrows, route=route, points=points[:: -1 if inward else 1]))


def _pairs(draft: Draft) -> set[object]:
    return {edge.ends for edge in draft.figure.edges}


def _branch(draft: Draft, fork: complex, step: complex, node: Node) -> Array | None:
    """A stroke to the node from a point on a leg that runs along `step`."""
    random, to_node = draft.random, node.box.centre - fork
    across = [side for side in SIDES if abs((side * abs(step) / step).real) < 0.5]
    if not across:
        return None
    out = random.choice(*across, max(across, key=lambda side: (to_node / side).real))
    into = random.choice(*SIDES, -out)
    head = port(draft, node, into)
    if ((head - fork) / out).real > 10 and into == -out and (abs(((head - fork) / out).imag) < 3 or random.chance(0.2)):
        return np.array([fork, head])
    return elbowed_stroke(draft, fork, head, out, into)
