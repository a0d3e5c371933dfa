"""How each output format writes each node shape. A new shape in the grammar needs a row in `NODE_SHAPES`.

SVG and PNG need no entry, since they draw the shape's outline. If a shape needs more room around its text than a box
does, it also needs a case in `layout.text.min_node_size`.
"""

from collections.abc import Mapping
from typing import NamedTuple

from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.writing.layout.alignment import is_square


class TikzShape(NamedTuple):
    style: str
    """The name of the style that the picture declares for the shape."""
    options: str
    library: str | None = None


class ShapeSyntax(NamedTuple):
    tikz: TikzShape
    dot: str
    """The value of Graphviz's `shape`."""
    mermaid: str
    """The brackets after a node's name, with %s for its text."""
    drawio: str
    """The part of a cell's style that selects the shape."""
    mermaid_double: str | None = None
    """Replaces `mermaid` for a double outline, if Mermaid has one for this shape."""
    drawio_double: str = "strokeWidth=3"
    """Is added to `drawio` for a double outline. A thick line stands in where draw.io has none."""


NODE_SHAPES: Mapping[str, ShapeSyntax] = {
    "ellipse": ShapeSyntax(
        tikz=TikzShape("oval", "ellipse", "shapes.geometric"),
        dot="ellipse",
        mermaid="([%s])",
        drawio="ellipse",
        mermaid_double="(((%s)))",
        drawio_double="shape=doubleEllipse",
    ),
    "box": ShapeSyntax(
        tikz=TikzShape("box", "rectangle"),
        dot="box",
        mermaid="[%s]",
        drawio="",
        mermaid_double="[[%s]]",
        drawio_double="shape=ext;double=1",
    ),
    "diamond": ShapeSyntax(
        tikz=TikzShape("decision", "diamond", "shapes.geometric"),
        dot="diamond",
        mermaid="{%s}",
        drawio="rhombus",
        drawio_double="double=1",
    ),
    "parallelogram": ShapeSyntax(
        tikz=TikzShape(
            "data",
            "trapezium, trapezium left angle=60, trapezium right angle=120, trapezium stretches body, inner ysep=4pt",
            "shapes.geometric",
        ),
        dot="parallelogram",
        mermaid="[/%s/]",
        drawio="shape=parallelogram;perimeter=parallelogramPerimeter;fixedSize=1;size=12",
    ),
    "hexagon": ShapeSyntax(
        tikz=TikzShape("hexagon", "signal, signal to=east and west, signal pointer angle=120", "shapes.symbols"),
        dot="hexagon",
        mermaid="{{%s}}",
        drawio="shape=hexagon;perimeter=hexagonPerimeter2;fixedSize=1;size=12",
    ),
    "document": ShapeSyntax(
        tikz=TikzShape("document", "tape, tape bend top=none, tape bend height=1.5mm", "shapes.symbols"),
        dot="box",
        mermaid="@{ shape: doc, label: %s }",
        drawio="shape=document;boundedLbl=1",
    ),
    "cylinder": ShapeSyntax(
        tikz=TikzShape("store", "cylinder, shape border rotate=90", "shapes.geometric"),
        dot="cylinder",
        mermaid="[(%s)]",
        drawio="shape=cylinder3;boundedLbl=1;size=7",
    ),
    "note": ShapeSyntax(
        tikz=TikzShape(
            "note",
            "chamfered rectangle, chamfered rectangle corners=north east, chamfered rectangle sep=2.5pt, "
            "inner sep=2.5pt",
            "shapes.misc",
        ),
        dot="note",
        mermaid="@{ shape: notch-rect, label: %s }",
        drawio="shape=note;size=10",
    ),
    # DOT and Mermaid write a plate as a subgraph around its members, and not as a node.
    "plate": ShapeSyntax(
        tikz=TikzShape("plate", "rectangle"), dot="", mermaid="", drawio="fillColor=none;pointerEvents=0"
    ),
}
CIRCLE = NODE_SHAPES["ellipse"]._replace(tikz=TikzShape("round", "circle"), dot="circle", mermaid="((%s))")
_ROUNDED_BOX = NODE_SHAPES["box"]._replace(tikz=TikzShape("rounded box", "rectangle, rounded corners"), mermaid="(%s)")


def syntax_of(node: Node) -> ShapeSyntax:
    """The row for the node's shape. Circles and rounded boxes have rows of their own."""
    if node.shape == "ellipse" and is_square(node.box):
        return CIRCLE
    return _ROUNDED_BOX if node.shape == "box" and node.rounded else NODE_SHAPES[node.shape]
