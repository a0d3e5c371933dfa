"""Brings a figure, as anyone may have typed it, into the form on which the later steps rely."""

from typing import Any, TypeVar

from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Box, Edge, Figure, Node
from unrender.languages.diagram.writing.layout.compartments import with_clean_compartments
from unrender.languages.diagram.writing.layout.node_names import node_names
from unrender.languages.diagram.writing.layout.paints import CROSSED_SHAPES
from unrender.languages.diagram.writing.layout.text import cleaned

_Part = TypeVar("_Part", Node, Edge)

_CROSSES = ("", *"+xX*⊕⊗\N{MULTIPLICATION SIGN}")
"""What OCR may read in the cross of a circle."""


def sanitized(figure: Figure) -> Figure:
    """The figure with clean text, names in place of ids, plates first, and no box too thin to have proportions."""
    min_side = max(figure.bounds.width, figure.bounds.height, 1) / 5000

    def thickened(box: Box) -> Box:
        return Box.at(box.centre, max(box.width, min_side), max(box.height, min_side))

    def with_boxes_thickened(part: _Part) -> _Part:
        boxes: dict[str, Any] = {name: thickened(box) for name, box in part._asdict().items() if isinstance(box, Box)}
        return part._replace(**boxes)

    clean = [_clean_node(with_boxes_thickened(node)) for node in figure.nodes.values()]
    names = node_names(node._replace(text=node.text.partition("\n\n")[0]) for node in clean)
    plates_first = sorted(clean, key=lambda node: -node.box.area if node.shape == "plate" else 1)
    edges = [
        with_boxes_thickened(edge)._replace(
            source=None if edge.source is None else names[edge.source],
            target=None if edge.target is None else names[edge.target],
            text=cleaned(edge.text),
            head_text=cleaned(edge.head_text),
            tail_text=cleaned(edge.tail_text),
        )
        for edge in figure.edges
    ]
    labels = [label._replace(box=thickened(label.box), text=cleaned(label.text)) for label in figure.labels]
    return Figure({names[node.id]: node._replace(id=names[node.id]) for node in plates_first}, edges, labels)


def in_black_ink(figure: Figure) -> Figure:
    """The figure with all its lines and text in the usual colour."""
    return Figure(
        {key: node._replace(colour=None, text_colour=None) for key, node in figure.nodes.items()},
        [edge._replace(colour=None, text_colour=None) for edge in figure.edges],
        [label._replace(text_colour=None) for label in figure.labels],
    )


def _clean_node(node: Node) -> Node:
    """The node with clean text, and without what its shape has no use for."""
    node = node._replace(oval=node.oval and node.shape == "plate")
    if node.shape == "box" and node.dividers:
        return with_clean_compartments(node)
    node = node._replace(text=cleaned(node.text), dividers=())
    if node.shape in UNOUTLINED_SHAPES:
        style = "filled" if node.style == "filled" else "plain"
        return node._replace(style=style, rounded=None, solid=True, dotted=False, thick=False, colour=None)
    if node.shape in CROSSED_SHAPES:
        side = (node.box.width + node.box.height) / 2
        node = node._replace(box=Box.at(node.box.centre, side, side))
        if node.text in _CROSSES and (not node.text_box or node.box.contains(node.text_box.centre)):
            return node._replace(text="", text_box=None)
    return node
