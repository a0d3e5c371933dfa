"""Moves strokes and text along with a node that the user moved by editing the program. Lengths are in pixels."""

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.detours import Detours
from unrender.languages.diagram.figure import Box, Edge, Figure, Id, Node
from unrender.languages.diagram.outlines import border_point, distances, outline
from unrender.languages.diagram.routes import stroke_of


def reattached(figure: Figure, max_gap: float) -> Figure:
    """Brings back to its node any stroke or text that lies more than `max_gap` from it.

    A node's text is also brought back if none of the node's strokes reach it, which shows that it was moved.
    """
    strokes_attached: dict[Id, list[bool]] = {}

    def is_attached(edge: Edge, end: int, key: Id | None) -> bool:
        if not edge.points or key is None:
            return True
        attached = bool(distances(np.array([edge.points[end]]), outline(figure.nodes[key]))[0] <= max_gap)
        strokes_attached.setdefault(key, []).append(attached)
        return attached

    edges, detours = [], Detours(figure)
    for edge in figure.edges:
        at_source, at_target = is_attached(edge, 0, edge.source), is_attached(edge, -1, edge.target)
        if not (at_source and at_target):
            stroke = _new_stroke(edge, figure, at_source, at_target)
            moved = edge._replace(points=tuple(stroke.tolist()))
            if edge.route == "elbowed" and None not in edge.ends and detours.is_blocked(moved):
                moved = edge._replace(points=())
            edge = _with_texts_moved(detours.completed(moved), figure)
        edges.append(edge)
    nodes = dict(figure.nodes)
    for key, node in figure.nodes.items():
        if node.text_box and (node.box.gap(node.text_box) > max_gap or not any(strokes_attached.get(key, [True]))):
            nodes[key] = node._replace(text_box=_default_text_box(node, node.text_box))
    return Figure(nodes, edges, figure.labels)


def _default_text_box(node: Node, old: Box) -> Box:
    """Where a node's text usually stands: in its middle, or in a plate's top left corner."""
    if node.shape == "plate":
        return Box(node.box.x1, node.box.y1, node.box.x1 + old.width, node.box.y1 + old.height)
    return Box.at(node.box.centre, min(old.width, node.box.width), min(old.height, node.box.height))


def _with_texts_moved(edge: Edge, figure: Figure) -> Edge:
    """The edge with its text in the middle of its stroke, and with the texts of its ends at them."""
    stroke = stroke_of(edge, figure)
    middle = (stroke[len(stroke) // 2 - 1] + stroke[len(stroke) // 2]) / 2

    def moved(box: Box | None, centre: complex) -> Box | None:
        return box and Box.at(centre, box.width, box.height)

    return edge._replace(
        text_box=moved(edge.text_box, middle),
        tail_text_box=moved(edge.tail_text_box, stroke[0]),
        head_text_box=moved(edge.head_text_box, stroke[-1]),
    )


def _new_stroke(edge: Edge, figure: Figure, at_source: bool, at_target: bool) -> Array:
    """A stroke like the old one that reaches both nodes. An empty one stands for the usual path of the edge's route."""
    stroke, nodes = np.array(edge.points), [figure.nodes[key] for key in edge.ends if key is not None]
    source, target = nodes[0], nodes[-1]
    if source is target:  # a loop, or an edge with a loose end, is moved as a whole
        foot = stroke[-1] if edge.source is None else stroke[0] if edge.target is None else stroke[[0, -1]].mean()
        return stroke - foot + border_point(target, target.box.centre + stroke.mean() - foot)
    if edge.route == "bent" and stroke[0] != stroke[-1]:  # a curve is turned and scaled
        tail, head = border_point(source, target.box.centre), border_point(target, source.box.centre)
        return tail + (stroke - stroke[0]) * (head - tail) / (stroke[-1] - stroke[0])
    if edge.route != "elbowed" or len(stroke) < 3 or not (at_source or at_target):
        return stroke[:0]
    # Of an elbow, only the leg at the loose end is moved. `points` is a view of the stroke that starts at that end.
    points, node = (stroke[::-1], target) if at_source else (stroke, source)
    step, centre = points[1] - points[0], node.box.centre
    is_horizontal = abs(step.real) >= abs(step.imag)
    points[1] = complex(points[1].real, centre.imag) if is_horizontal else complex(centre.real, points[1].imag)
    points[0] = border_point(node, points[1])
    return stroke
