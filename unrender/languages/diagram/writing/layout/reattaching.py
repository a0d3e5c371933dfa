"""Brings strokes and text after a node that was moved in the program's text."""

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Edge, Figure, Node
from unrender.languages.diagram.outlines import distances, outline, rim
from unrender.languages.diagram.routes import stroke_of


def followed(figure: Figure, unit: float) -> Figure:
    """A stroke that stops more than `unit` short of its node was left behind, and so was text that far from it."""
    reached: dict[object, list[bool]] = {}
    edges = []
    for edge in figure.edges:
        reaches = [True, True]
        for end, key in ((0, edge.source), (-1, edge.target)):
            if edge.points and key is not None:
                reaches[end] = distances(np.array([edge.points[end]]), outline(figure.nodes[key]))[0] <= unit
                reached.setdefault(key, []).append(reaches[end])
        edges.append(edge if all(reaches) else _reattached(edge, figure, reaches))
    nodes = dict(figure.nodes)
    for key, node in figure.nodes.items():
        if node.text_box and (node.box.gap(node.text_box) > unit or not any(reached.get(key, [True]))):
            nodes[key] = node._replace(text_box=_first_text_box(node, node.text_box))
    return Figure(nodes, edges, figure.labels)


def _first_text_box(node: Node, old: Box) -> Box:
    """Where text is looked for first: in the middle, or in a plate's top left corner."""
    if node.shape == "plate":
        return Box(node.box.x1, node.box.y1, node.box.x1 + old.width, node.box.y1 + old.height)
    return Box.at(node.box.centre, min(old.width, node.box.width), min(old.height, node.box.height))


def _reattached(edge: Edge, figure: Figure, reaches: list[bool]) -> Edge:
    stroke = _stroke(edge, figure, reaches)
    edge = edge._replace(points=tuple(stroke.tolist()))
    if not edge.text_box:
        return edge
    stroke = stroke_of(edge, figure)
    middle = (stroke[len(stroke) // 2 - 1] + stroke[len(stroke) // 2]) / 2
    return edge._replace(text_box=Box.at(middle, edge.text_box.width, edge.text_box.height))


def _stroke(edge: Edge, figure: Figure, reaches: list[bool]) -> Array:
    """With no points, the edge takes the usual course for its route."""
    stroke, target = np.array(edge.points), figure.nodes[edge.target]
    if edge.source in (None, edge.target):
        foot = stroke[-1] if edge.source is None else (stroke[0] + stroke[-1]) / 2
        return stroke - foot + rim(target, target.box.centre + stroke.mean() - foot)
    assert edge.source is not None
    source = figure.nodes[edge.source]
    if edge.route == "bent" and stroke[0] != stroke[-1]:
        tail, head = rim(source, target.box.centre), rim(target, source.box.centre)
        return tail + (stroke - stroke[0]) * (head - tail) / (stroke[-1] - stroke[0])
    if edge.route != "elbowed" or len(stroke) < 3 or not any(reaches):
        return stroke[:0]
    ends, node = (stroke[::-1], target) if reaches[0] else (stroke, source)
    step, centre = ends[1] - ends[0], node.box.centre
    is_level = abs(step.real) >= abs(step.imag)
    ends[1] = complex(ends[1].real, centre.imag) if is_level else complex(centre.real, ends[1].imag)
    ends[0] = rim(node, ends[1])
    return stroke
