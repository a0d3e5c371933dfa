"""Removes the nodes and the loose ends that the rest of a figure shows to be false."""

import numpy as np

from unrender.languages.diagram.figure import Edge, Figure, Label
from unrender.languages.diagram.outlines import resampled
from unrender.languages.diagram.routes import route_of, stroke_of
from unrender.languages.diagram.scale import usual_node_size

_MAX_ARROWHEAD_SIZE = 0.3
"""In usual node sizes. A larger node is never taken for an arrowhead."""
_MIN_CORNER = 1.0
"""Radians."""
_MAX_BREAK = 0.4
"""In usual node sizes: the widest gap between two arrows of a chain."""
_MAX_SIGN_LENGTH = 4
"""In heights of the text beside it."""


def refined(figure: Figure) -> Figure:
    figure = _without_written_arrows(_with_chains_joined(_without_arrowhead_nodes(figure)))
    return _without_isolated_nodes(_without_lone_texts(figure))


def _without_written_arrows(figure: Figure) -> Figure:
    """The arrow in a transition such as "a → b" looks like an edge between bare texts.

    Among outlined nodes, a short level arrow is taken for a sign if the texts at its ends have no longer edge.
    """
    texts = {node.id: node.box for node in figure.nodes.values() if node.shape == "text"}

    def is_short(edge: Edge) -> bool:
        heights = [texts[end].height for end in edge.ends if end in texts]
        if not heights or not set(edge.ends) <= {None, *texts} or edge.source == edge.target:
            return False
        stroke = stroke_of(edge, figure)
        step = stroke[-1] - stroke[0]
        return edge.arrow and abs(step.imag) < 0.4 * abs(step.real) and abs(step) < _MAX_SIGN_LENGTH * max(heights)

    short = list(filter(is_short, figure.edges))
    joined = {end for edge in figure.edges if edge not in short for end in edge.ends} - {None}
    if len(joined - set(texts)) < 2:
        return figure
    return figure._replace(edges=[edge for edge in figure.edges if edge not in short or joined & set(edge.ends)])


def _without_lone_texts(figure: Figure) -> Figure:
    """Bare text is a node only if an edge joins it. Otherwise it is a label, which the figure may have already."""
    connected = {end for edge in figure.edges for end in edge.ends}
    lone = {node.id: node for node in figure.nodes.values() if node.shape == "text" and node.id not in connected}
    labels = [Label(node.box, node.text) for node in lone.values()]
    new_labels = [new for new in labels if new.text or not any(new.box.overlap(old.box) for old in figure.labels)]
    nodes = {node_id: node for node_id, node in figure.nodes.items() if node_id not in lone}
    return Figure(nodes, figure.edges, [*figure.labels, *new_labels])


def _without_isolated_nodes(figure: Figure) -> Figure:
    """If most of the sure nodes have an edge, a doubtful one with none is taken for a letter, a hole or a blot."""
    connected = {end for edge in figure.edges for end in edge.ends}
    nodes = [node for node in figure.nodes.values() if node.shape != "plate"]
    isolated = {node.id for node in nodes if node.doubtful and node.id not in connected}
    sure = {node.id for node in nodes if not node.doubtful}
    if 2 * len(sure & connected) <= len(sure):
        return figure
    return figure._replace(nodes={node_id: node for node_id, node in figure.nodes.items() if node_id not in isolated})


def _without_arrowhead_nodes(figure: Figure) -> Figure:
    """Some people draw each leg of an elbowed edge as an arrow, and the head at the corner looks like a small node.

    So a tiny node with one arrow in and one arrow out is removed, and the two arrows become one edge, if it is doubtful
    or is a dot at a corner. Doubtful bare text must stand at a corner too.
    """
    unit = usual_node_size(figure)
    for dot in list(figure.nodes.values()):
        if dot.box.area**0.5 > _MAX_ARROWHEAD_SIZE * unit:
            continue
        incoming = [edge for edge in figure.edges if edge.target == dot.id]
        outgoing = [edge for edge in figure.edges if edge.source == dot.id]
        if len(incoming) != 1 or len(outgoing) != 1:
            continue
        first, second = *incoming, *outgoing
        if first.source == second.target or not (first.arrow and second.arrow):
            continue
        before, after = stroke_of(first, figure), stroke_of(second, figure)
        is_corner = abs(np.angle((after[1] - after[0]) * (before[-1] - before[-2]).conjugate())) > _MIN_CORNER
        is_blot = (dot.shape, dot.style) == ("ellipse", "filled")
        if not ((is_corner and (is_blot or dot.doubtful)) or (dot.doubtful and dot.shape != "text")):
            continue
        figure = figure._replace(
            nodes={node_id: node for node_id, node in figure.nodes.items() if node_id != dot.id},
            edges=[*(edge for edge in figure.edges if dot.id not in edge.ends), _joined(first, second, figure, unit)],
        )
    return figure


def _with_chains_joined(figure: Figure) -> Figure:
    """An arrow that ends in nothing, just where another starts from nothing, is the first leg of one edge."""
    edges, unit = list(figure.edges), usual_node_size(figure)
    for first in (edge for edge in figure.edges if edge.target is None and edge.points):
        starts = [edge for edge in edges if edge.source is None and edge.points and edge.target != first.source]
        second = min(starts, key=lambda edge: abs(edge.points[0] - first.points[-1]), default=None)
        if second and abs(second.points[0] - first.points[-1]) < _MAX_BREAK * unit:
            edges[edges.index(first)] = _joined(first, second, figure, unit)
            edges.remove(second)
    return figure._replace(edges=edges)


def _joined(first: Edge, second: Edge, figure: Figure, unit: float) -> Edge:
    stroke = np.concatenate([stroke_of(first, figure), stroke_of(second, figure)])
    route, points = route_of(resampled(stroke, 0.1 * unit), unit)
    return first._replace(target=second.target, head=second.head, route=route, points=points, doubtful=True)
