"""Compares a found figure with a true one. Nodes match by their boxes, and edges by the nodes at their ends."""

from collections import Counter
from collections.abc import Collection, Mapping, Set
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


def edge_key(edge: Edge, true_ids: Mapping[Id, Id] | None = None) -> Collection[object]:
    """A key that is equal for edges which match: their ends, in order only if the edge points one way.

    The ends of a found edge are translated by `true_ids`. An end that is not in it then equals no true node.
    """
    ends = tuple(end if true_ids is None or end is None else true_ids.get(end, ("unmatched", end)) for end in edge.ends)
    return ends if edge.arrow and not edge.two_way else frozenset(ends)


def compare(found: Figure, true: Figure) -> Comparison:
    """Doubtful true nodes, the found nodes that lie on them, and the edges of both count neither way."""
    found, true = _scored_parts(found, true)
    matches = matched(found, true)
    found_keys, true_keys = Counter(edge_key(edge, matches) for edge in found.edges), Counter(map(edge_key, true.edges))
    return Comparison(
        nodes=Tally(right=len(matches), extra=len(found.nodes) - len(matches), missing=len(true.nodes) - len(matches)),
        edges=Tally(
            right=(found_keys & true_keys).total(),
            extra=(found_keys - true_keys).total(),
            missing=(true_keys - found_keys).total(),
        ),
    )


def nodes_without_faults(found: Figure, true: Figure) -> dict[Id, bool]:
    """For each found node that `compare` counts: whether it is a true one, with no edge extra or missing."""
    found, true = _scored_parts(found, true)
    matches = matched(found, true)
    found_keys, true_keys = Counter(edge_key(edge, matches) for edge in found.edges), Counter(map(edge_key, true.edges))
    at_fault = {end for key in (found_keys - true_keys) + (true_keys - found_keys) for end in key}
    return {node_id: node_id in matches and matches[node_id] not in at_fault for node_id in found.nodes}


def _scored_parts(found: Figure, true: Figure) -> tuple[Figure, Figure]:
    ignored_true = {node.id: node.box for node in true.nodes.values() if node.doubtful}
    true = _without(true, ignored_true.keys())
    matches = matched(found, true)
    ignored_found = {
        node.id
        for node in found.nodes.values()
        if node.id not in matches and any(node.box.iou(box) >= MIN_IOU for box in ignored_true.values())
    }
    return _without(found, ignored_found), true


def _without(figure: Figure, node_ids: Set[Id]) -> Figure:
    nodes = {node_id: node for node_id, node in figure.nodes.items() if node_id not in node_ids}
    return figure._replace(nodes=nodes, edges=[edge for edge in figure.edges if node_ids.isdisjoint(edge.ends)])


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
