"""Compares a found figure with a true one. Nodes match by their boxes, and edges by the nodes at their ends."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from unrender.contracts.language import Tally
from unrender.languages.diagram.figure import Edge, Figure, Id

MIN_IOU = 0.5


class Comparison(NamedTuple):
    nodes: Tally
    edges: Tally

    @property
    def is_whole(self) -> bool:
        return not any(tally.extra or tally.missing for tally in self)


def matched(found: Figure, true: Figure) -> dict[Id, Id]:
    """For each found node that has one, its true node. The best overlaps go first."""
    pairs = [
        (iou, a.id, b.id)
        for a in found.nodes.values()
        for b in true.nodes.values()
        if (iou := a.box.iou(b.box)) >= MIN_IOU
    ]
    matches: dict[Id, Id] = {}
    for _, a, b in sorted(pairs, key=lambda pair: -pair[0]):
        if a not in matches and b not in matches.values():
            matches[a] = b
    return matches


def link(edge: Edge, names: Mapping[Id, Id] | None = None) -> Hashable:
    """Its ends under those names, in order if the edge points one way. A node with no name equals no other."""
    ends = tuple(end if names is None or end is None else names.get(end, (end,)) for end in edge[:2])
    return ends if edge.arrow and not edge.two_way else frozenset(ends)


def compare(found: Figure, true: Figure) -> Comparison:
    """Doubtful true nodes, found nodes on them, and the edges of either count neither way."""
    free = {key for key, node in true.nodes.items() if node.doubtful}
    scored = true._replace(nodes={key: node for key, node in true.nodes.items() if key not in free})
    matches = matched(found, scored)
    boxes = [true.nodes[key].box for key in free]
    spared = {
        key
        for key, node in found.nodes.items()
        if key not in matches and any(node.box.iou(box) >= MIN_IOU for box in boxes)
    }
    own = Counter(link(edge, matches) for edge in found.edges if spared.isdisjoint(edge[:2]))
    wanted = Counter(link(edge) for edge in true.edges if edge.source not in free and edge.target not in free)
    return Comparison(
        Tally(len(matches), len(found.nodes) - len(matches) - len(spared), len(scored.nodes) - len(matches)),
        Tally((own & wanted).total(), (own - wanted).total(), (wanted - own).total()),
    )


def unmatched(found: Figure, true: Figure) -> Figure | None:
    """The true nodes and edges that are not yet found; None if a found one is not true."""
    matches = matched(found, true)
    own, edges = Counter(link(edge, matches) for edge in found.edges), []
    for edge in true.edges:
        own[link(edge)] -= 1
        edges += [edge] if own[link(edge)] < 0 else []
    if len(matches) < len(found.nodes) or +own:
        return None
    return Figure({key: node for key, node in true.nodes.items() if key not in matches.values()}, edges, [])
