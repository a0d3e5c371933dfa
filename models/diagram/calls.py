"""Writes a picture's candidates as calls, in the picture's own pixels."""

from collections.abc import Iterator

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Edge, Label
from unrender.languages.diagram.grammar import ARROWHEADS, HEADS
from unrender.languages.diagram.routes import route_of, simplified, trimmed_to_nodes
from unrender.languages.diagram.scale import NODE_SIZE
from unrender.models.diagram.candidates import peaks
from unrender.models.diagram.candidates.edge_kinds import BACKWARD, TWO_WAY, UNDIRECTED, ChosenEdge
from unrender.models.diagram.candidates.edges import FREE_END, EdgeCandidates
from unrender.models.diagram.candidates.picture import PictureCandidates
from unrender.program.statements import Call

_MIN_TEXT_CONFIDENCE, _MIN_TEXT_CONFIDENCE_ON_FILL = 0.22, 0.6
"""A text in a filled node needs more, since shading by hand looks a little like writing."""
_SURE = 0.9
"""A node or an edge with a lower probability is marked as doubtful."""
_MIN_HEAD_PROBABILITY = 0.5
_GIVES_DIRECTION = np.isin(HEADS, ARROWHEADS)


def label_calls(candidates: PictureCandidates) -> Iterator[Call]:
    """Yields the texts that become labels. The chooser has no say in them."""
    fills = [node.box for node in candidates.nodes.nodes if node.style == "filled"]
    for box, confidence in candidates.nodes.texts:
        is_on_fill = any(fill.contains(box.centre) for fill in fills)
        if confidence > (_MIN_TEXT_CONFIDENCE_ON_FILL if is_on_fill else _MIN_TEXT_CONFIDENCE):
            yield Label(_divided(box, candidates.maps.scale)).call()


def node_call(candidates: PictureCandidates, index: int, probability: float) -> Call:
    node, scale = candidates.nodes.nodes[index], candidates.maps.scale
    dividers = peaks.dividers(candidates.maps, node.box) if node.shape == "box" else ()
    return node._replace(
        box=_divided(node.box, scale), dividers=tuple(y / scale for y in dividers), doubtful=probability < _SURE
    ).call()


def edge_call(candidates: PictureCandidates, edges: EdgeCandidates, edge: ChosenEdge, probability: float) -> Call:
    step = -1 if edge.kind == BACKWARD else 1
    (source, target), line = edges.end_nodes[edge.path, ::step].tolist(), edges.strokes.lines[edge.path][::step]
    if FREE_END not in (source, target) and source != target:
        line = trimmed_to_nodes(line, *(candidates.nodes.nodes[index].box.grown(2) for index in (source, target)))
    route, points = ("loop", simplified(line, 0.04 * NODE_SIZE)) if source == target else route_of(line, NODE_SIZE)
    at_tail, at_head = edges.strokes.heads[edge.path, ::step]
    return Edge(
        None if source == FREE_END else source,
        None if target == FREE_END else target,
        arrow=edge.kind != UNDIRECTED,
        solid=bool(edges.strokes.dashed[edge.path] < 0.5),
        route=route,
        two_way=edge.kind == TWO_WAY,
        points=tuple(point / candidates.maps.scale for point in points),
        doubtful=probability < _SURE,
        head=_head(at_head, is_arrowhead=edge.kind != UNDIRECTED),
        tail=_head(at_tail, is_arrowhead=edge.kind == TWO_WAY),
    ).call()


def _head(probabilities: Array, is_arrowhead: bool) -> str | None:
    """The kind of an arrowhead, or else of a head that gives no direction, if the classifier is sure enough of one."""
    possible = probabilities * (is_arrowhead == _GIVES_DIRECTION)
    return HEADS[possible.argmax()] if possible.max() > _MIN_HEAD_PROBABILITY else None


def _divided(box: Box, scale: float) -> Box:
    return Box(*(coordinate / scale for coordinate in box))
