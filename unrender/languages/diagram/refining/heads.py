"""Makes the heads of a figure's edges agree, where a difference is more likely misread than meant."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from unrender.languages.diagram.figure import Edge, Figure, Id
from unrender.languages.diagram.grammar import ARROWHEADS
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.scale import usual_node_size

_PLAIN_HEADS = ("open", "filled")
_SAME_TIP, _SHARED_STRETCH = 0.12, 0.4
"""In usual node sizes. Edges share a head if they stay within the first of each other for the last stretch."""
_MIN_MEANT_COUNT, _MIN_MEANT_SHARE = 3, 0.3
"""The rarer of open and filled heads is meant if there are at least so many, and they are so large a share."""


class _End(NamedTuple):
    edge_index: int
    field: str
    """Either "head" or "tail"."""


def with_heads_agreed(figure: Figure) -> Figure:
    """Each head has one vote, however many edges share it."""
    if not any(edge.head or edge.tail for edge in figure.edges):
        return figure
    edges, heads = list(figure.edges), _drawn_heads(figure)
    counts = Counter(_kind(edges, end) for ends in heads for end in ends)
    kinds = [max(_votes(edges, ends).items(), key=lambda vote: (vote[1], counts[vote[0]]))[0] for ends in heads]
    replacements = _replacements(figure, heads, kinds)
    for ends, kind in zip(heads, kinds, strict=True):
        for end in ends:
            edges[end.edge_index] = _with_kind(edges[end.edge_index], end.field, replacements.get(kind, kind))
    agreed = Counter(replacements.get(kind, kind) for kind in kinds)
    return figure._replace(edges=list(map(_with_open_heads, edges)) if agreed["open"] > agreed["filled"] else edges)


def _with_open_heads(edge: Edge) -> Edge:
    """An arrowhead whose kind is not known would be printed filled, and so stand out among open ones."""
    tail, head = edge.drawn_heads("open")
    return edge._replace(tail=edge.tail or tail, head=edge.head or head)


def _drawn_heads(figure: Figure) -> list[list[_End]]:
    """For each head of a known kind, the ends of the edges that run into it."""
    unit = usual_node_size(figure)
    by_node: dict[Id | None, list[tuple[complex, complex, list[_End]]]] = defaultdict(list)
    for index, edge in enumerate(figure.edges):
        stroke = stroke_of(edge, figure)
        for field, node_id, points in (("tail", edge.source, stroke), ("head", edge.target, stroke[::-1])):
            if _kind(figure.edges, end := _End(index, field)):
                along = np.append(0, abs(np.diff(points)).cumsum())
                tip, neck = np.interp([0, _SHARED_STRETCH * unit], along, points).tolist()
                for other_tip, other_neck, ends in by_node[node_id]:
                    if max(abs(tip - other_tip), abs(neck - other_neck)) < _SAME_TIP * unit:
                        ends.append(end)
                        break
                else:
                    by_node[node_id].append((tip, neck, [end]))
    return [ends for heads in by_node.values() for _, _, ends in heads]


def _kind(edges: list[Edge], end: _End) -> str:
    """The kind of head that is drawn there, or "" if there is none or its kind is not known."""
    edge = edges[end.edge_index]
    return (getattr(edge, end.field) and edge.drawn_heads()[end.field == "head"]) or ""


def _votes(edges: list[Edge], ends: Iterable[_End]) -> Counter[str]:
    return Counter(_kind(edges, end) for end in ends)


def _replacements(figure: Figure, heads: list[list[_End]], kinds: list[str]) -> dict[str, str]:
    """The kinds that are noise in this figure, each with the kind that was meant. Class diagrams mix kinds freely."""
    counts = Counter(kinds)
    if counts.keys() - set(_PLAIN_HEADS) or any(node.dividers for node in figure.nodes.values()):
        return {}
    rare, usual = sorted(_PLAIN_HEADS, key=counts.__getitem__)
    lines = {
        name: {figure.edges[ends[0].edge_index].solid for ends, kind in zip(heads, kinds, strict=True) if kind == name}
        for name in _PLAIN_HEADS
    }
    goes_with_dashes = counts[rare] > 1 and not lines[rare] & lines[usual]
    is_meant = goes_with_dashes or counts[rare] >= max(_MIN_MEANT_COUNT, _MIN_MEANT_SHARE * len(kinds))
    return {} if is_meant else {rare: usual}


def _with_kind(edge: Edge, field: str, kind: str) -> Edge:
    """An end keeps its kind if the new one would give or take a direction that the grammar cannot then write."""
    if (kind in ARROWHEADS) == (getattr(edge, field) in ARROWHEADS):
        return edge._replace(head=kind) if field == "head" else edge._replace(tail=kind)
    return edge._replace(head=kind, arrow=kind in ARROWHEADS) if field == "head" and not edge.two_way else edge
