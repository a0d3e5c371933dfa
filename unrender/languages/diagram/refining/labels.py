"""Attaches each label to the node or the edge that it belongs to, and detaches it again."""

from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Figure, Id, Label, Node
from unrender.languages.diagram.outlines import distances
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.scale import usual_node_size

_MAX_DISTANCE = 0.5
"""In usual node sizes. A label that is further than this from every node and edge stands alone."""
_INSIDE_SHARE = 0.6
"""A label is inside a node if more than this share of its area is."""


class _Candidate(NamedTuple):
    """A node or an edge that a label may belong to. Exactly one of `node_id` and `edge_index` is given."""

    distance: float
    label_index: int
    node_id: Id | None = None
    edge_index: int = -1


def with_labels_detached(figure: Figure) -> Figure:
    """The figure with every text as a label of its own, as the search writes it."""
    detached = [Label(owner.text_box, owner.text) for owner in figure.nodes_and_edges if owner.text_box]
    nodes = {node_id: node._replace(text="", text_box=None) for node_id, node in figure.nodes.items()}
    edges = [edge._replace(text="", text_box=None) for edge in figure.edges]
    return Figure(nodes, edges, detached + figure.labels)


def with_labels_attached(figure: Figure) -> Figure:
    """The figure with each label as the text of the node that it lies in, or else of a node or an edge nearby."""
    return _with_nearby_labels_attached(_with_inner_labels_attached(figure))


def _with_inner_labels_attached(figure: Figure) -> Figure:
    """A label goes to the smallest node around it that is not a plate. Several labels in one node become its lines."""
    nodes, outside = dict(figure.nodes), []
    for label in figure.labels:
        around = [
            node
            for node in nodes.values()
            if node.shape != "plate" and node.box.overlap(label.box) > _INSIDE_SHARE * label.box.area
        ]
        if around:
            owner = min(around, key=lambda node: node.box.area)
            box = Box.around([*label.box.corners, *(owner.text_box or label.box).corners])
            nodes[owner.id] = owner._replace(text_box=box, text="\n".join(filter(None, (owner.text, label.text))))
        else:
            outside.append(label)
    return Figure(nodes, figure.edges, outside)


def _with_nearby_labels_attached(figure: Figure) -> Figure:
    """A node or an edge with no text takes at most one label. The nearest pairs are joined first."""
    nodes, edges, unattached = dict(figure.nodes), list(figure.edges), dict(enumerate(figure.labels))
    for _, label_index, node_id, edge_index in sorted(_candidates(figure), key=lambda candidate: candidate.distance):
        owner = edges[edge_index] if node_id is None else nodes[node_id]
        if label_index in unattached and not (owner.text_box or owner.text):
            label = unattached.pop(label_index)
            if node_id is None:
                edges[edge_index] = edges[edge_index]._replace(text_box=label.box, text=label.text)
            else:
                nodes[node_id] = nodes[node_id]._replace(text_box=label.box, text=label.text)
    return Figure(nodes, edges, list(unattached.values()))


def _candidates(figure: Figure) -> list[_Candidate]:
    """Every pair of a label and a node or an edge that is near enough to it."""
    unit, strokes = usual_node_size(figure), [stroke_of(edge, figure) for edge in figure.edges]
    limit, candidates = _MAX_DISTANCE * unit, []
    for label_index, label in enumerate(figure.labels):
        for node in figure.nodes.values():
            measure = _distance_to_plate if node.shape == "plate" else _distance_to_node
            candidates.append(_Candidate(measure(label.box, node, unit), label_index, node_id=node.id))
        for edge_index, stroke in enumerate(strokes):
            if label.box.gap(Box.around(stroke.tolist())) < limit:
                candidates.append(_Candidate(_distance_to_edge(label.box, stroke), label_index, edge_index=edge_index))
    return [candidate for candidate in candidates if candidate.distance < limit]


def _distance_to_edge(text_box: Box, stroke: Array) -> float:
    """A blend of the distances from the stroke to the nearest of 15 points in the box, and to its centre."""
    xs, ys = np.linspace(text_box.x1, text_box.x2, 5), np.linspace(text_box.y1, text_box.y2, 3)
    to_stroke = distances((xs + 1j * ys[:, None]).ravel(), stroke)
    return 0.7 * to_stroke.min() + 0.2 * to_stroke[len(to_stroke) // 2]


def _distance_to_node(text_box: Box, node: Node, unit: float) -> float:
    """Text in line with the node's centre counts as nearer. Text by a diamond more often belongs to an edge."""
    offset = text_box.centre - node.box.centre
    out_of_line = min(abs(offset.real), abs(offset.imag))
    return text_box.gap(node.box) + 0.15 * out_of_line + unit * (0.15 if node.shape == "diamond" else -0.1)


def _distance_to_plate(text_box: Box, plate: Node, unit: float) -> float:
    """A plate's text usually stands inside it, near its border."""
    box = plate.box
    if not box.contains(text_box.centre):
        return 2 * text_box.gap(box) + 0.3 * unit
    to_border = min(text_box.x1 - box.x1, text_box.y1 - box.y1, box.x2 - text_box.x2, box.y2 - text_box.y2)
    return max(to_border, 0) * 0.6 + 0.08 * unit
