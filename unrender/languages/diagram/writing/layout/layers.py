"""Finds the edges of dense layers and of trees, which are printed by rule and not as each was drawn."""

from collections import defaultdict

from unrender.languages.diagram.figure import Edge, Figure, Node
from unrender.languages.diagram.writing.marks import heads_of

_MIN_DEGREE, _MIN_EDGES = 3, 12
"""Layers are dense if there are so many straight edges whose nodes both have so many straight edges."""
_MAX_SIZE_RATIO = 2
"""A node that is so many times as large as its neighbour is a bar or a bus, which edges meet wherever they like."""


def dense_edges(figure: Figure) -> set[int]:
    """The indices of the edges of dense layers. Each runs from centre to centre, and says nothing about rows."""
    straight = {
        index: pair
        for index, pair in _straight_pairs(figure).items()
        if max(map(_longer_side, pair)) < _MAX_SIZE_RATIO * min(map(_longer_side, pair))
    }
    neighbours = defaultdict(set)
    for a, b in straight.values():
        neighbours[a.id].add(b.id)
        neighbours[b.id].add(a.id)
    dense = {
        index
        for index, (a, b) in straight.items()
        if min(len(neighbours[a.id]), len(neighbours[b.id])) >= _MIN_DEGREE
        and neighbours[a.id].isdisjoint(neighbours[b.id])  # layers have no triangles, and a mesh has many
    }
    slanted = sum(_is_slanted(*straight[index]) for index in dense)  # those of a lattice are not
    return dense if len(dense) >= _MIN_EDGES and 2 * slanted >= len(dense) else set()


def tree_edges(figure: Figure) -> set[int]:
    """The indices of the plain lines from a bare text down to another, if no text has two of them above it."""
    children = {}
    for index, pair in _straight_pairs(figure).items():
        upper, lower = sorted(pair, key=lambda node: node.box.y1)
        is_plain = not any(heads_of(figure.edges[index]))
        if is_plain and upper.shape == lower.shape == "text" and upper.box.y2 < lower.box.y1:
            children[index] = lower.id
    return set(children) if len(set(children.values())) == len(children) else set()


def with_ranks_in_order(figure: Figure) -> Figure:
    """An edge with no head may be written either way round. In a tree or a layer, all are made to run the same way."""
    steps = {index: b.box.centre - a.box.centre for index, (a, b) in _straight_pairs(figure).items()}
    dense = dense_edges(figure)
    across_layers = max((1, 1j), key=lambda axis: min((abs((steps[index] / axis).real) for index in dense), default=0))
    axes = dict.fromkeys(dense, across_layers) | dict.fromkeys(tree_edges(figure), 1j)
    backward = {index for index, axis in axes.items() if (steps[index] / axis).real < 0}
    edges = [
        _turned_round(edge) if index in backward and not any(heads_of(edge)) else edge
        for index, edge in enumerate(figure.edges)
    ]
    return figure._replace(edges=edges)


def _turned_round(edge: Edge) -> Edge:
    return edge._replace(
        source=edge.target,
        target=edge.source,
        points=edge.points[::-1],
        head_text=edge.tail_text,
        head_text_box=edge.tail_text_box,
        tail_text=edge.head_text,
        tail_text_box=edge.head_text_box,
    )


def _straight_pairs(figure: Figure) -> dict[int, tuple[Node, Node]]:
    """The two nodes of each straight edge that joins two, neither of which is a plate."""
    pairs = {
        index: (figure.nodes[edge.source], figure.nodes[edge.target])
        for index, edge in enumerate(figure.edges)
        if edge.route == "straight" and edge.source is not None and edge.target is not None
    }
    return {index: (a, b) for index, (a, b) in pairs.items() if a is not b and "plate" not in (a.shape, b.shape)}


def _longer_side(node: Node) -> float:
    return max(node.box.width, node.box.height)


def _is_slanted(a: Node, b: Node) -> bool:
    step = b.box.centre - a.box.centre
    return min(abs(step.real), abs(step.imag)) > 0.3 * min(a.box.width, a.box.height)
