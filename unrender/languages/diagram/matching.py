"""Compares a found figure with a true one. Nodes match by their boxes, and edges by the nodes at their ends."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from unrender.contracts.language import Tally
from unrender.languages.diagram.figure import Edge, Figure, Id

MIN_IOU = 0.5
"""Two nodes can match if the intersection of their boxes is at least this share of the union."""


class Comparison(NamedTuple):
    nodes: Tally
    edges: Tally

    @property
    def is_whole(self) -> bool:
        """Whether the whole graph is right, with no node or edge extra or missing."""
        return not any(tally.extra or tally.missing for tally in self)


def matched(found: Figure, true: Figure) -> dict[Id, Id]:
    """Maps the ids of found nodes to those of true ones, one to one. The best overlaps are matched first."""
    ious = {
        (found_node.id, true_node.id): iou
        for found_node in found.nodes.values()
        for true_node in true.nodes.values()
        if (iou := found_node.box.iou(true_node.box)) >= MIN_IOU
    }
    matches: dict[Id, Id] = {}
    for found_id, true_id in sorted(ious, key=lambda pair: -ious[pair]):
        if found_id not in matches and true_id not in matches.values():
            matches[found_id] = true_id
    return matches


def edge_key(edge: Edge, true_ids: Mapping[Id, Id] | None = None) -> Hashable:
    """A key that is equal for edges which match: their ends, in order only if the edge points one way.

    The ends of a found edge are translated by `true_ids`. An end that is not in it then equals no true node.
    """
    ends = tuple(end if true_ids is None or end is None else true_ids.get(end, ("unmatched", end)) for end in edge.ends)
    return ends if edge.arrow and not edge.two_way else frozenset(ends)


def compare(found: Figure, true: Figure) -> Comparison:
    """Doubtful true nodes, the found nodes that lie on them, and the edges of both count neither way."""
    ignored_true = {node.id: node.box for node in true.nodes.values() if node.doubtful}
    scored = true._replace(nodes={node.id: node for node in true.nodes.values() if not node.doubtful})
    matches = matched(found, scored)
    ignored_found = {
        node.id
        for node in found.nodes.values()
        if node.id not in matches and any(node.box.iou(box) >= MIN_IOU for box in ignored_true.values())
    }
    found_keys = Counter(edge_key(edge, matches) for edge in found.edges if ignored_found.isdisjoint(edge.ends))
    true_keys = Counter(edge_key(edge) for edge in true.edges if ignored_true.keys().isdisjoint(edge.ends))
    return Comparison(
        nodes=Tally(
            right=len(matches),
            extra=len(found.nodes) - len(matches) - len(ignored_found),
            missing=len(scored.nodes) - len(matches),
        ),
        edges=Tally(
            right=(found_keys & true_keys).total(),
            extra=(found_keys - true_keys).total(),
            missing=(true_keys - found_keys).total(),
        ),
    )


def unmatched(found: Figure, true: Figure) -> Figure | None:
    """The true nodes and edges that are not yet found, or None if a found one is not true."""
    matches = matched(found, true)
    unused_keys, missing_edges = Counter(edge_key(edge, matches) for edge in found.edges), []
    for edge in true.edges:
        if unused_keys[edge_key(edge)]:
            unused_keys[edge_key(edge)] -= 1
        else:
            missing_edges.append(edge)
    if len(matches) < len(found.nodes) or unused_keys.total():
        return None
    return Figure({node.id: node for node in true.nodes.values() if node.id not in matches.values()}, missing_edges, [])
