"""How each output format writes each node shape. A new shape in the grammar needs a row in `NODE_SHAPES`.

SVG and PNG need no entry, since they draw the shape's outline. If a shape needs more room around its text than a box
does, it also needs a case in `layout.text.min_node_size`.
"""

from collections.abc import Mapping
from typing import NamedTuple

from unrender.languages.diagram.figure import POINTED_SHAPES, Node
from unrender.languages.diagram.grammar import DIRECTIONS
from unrender.languages.diagram.writing.layout.alignment import is_square


class TikzShape(NamedTuple):
    style: str
    """The name of the style that the picture declares for the shape."""
    options: str
    library: str | None = None
    is_outlined: bool = True


class ShapeSyntax(NamedTuple):
    tikz: TikzShape
    dot: str
    """The value of Graphviz's `shape`, and any attributes that must follow it."""
    mermaid: str
    """The brackets after a node's name, with %s for its text."""
    drawio: str
    """The part of a cell's style that selects the shape."""
    mermaid_double: str | None = None
    """Replaces `mermaid` for a double outline, if Mermaid has one for this shape."""
    drawio_double: str = "strokeWidth=3"
    """Is added to `drawio` for a double outline. A thick line stands in where draw.io has none."""


_STRUTS = r"execute at begin node=\strut, execute at end node=\strut"
"""They give lines one height, whatever their letters, so that texts in a row share a baseline."""
_CROSS = r"circle, inner sep=0pt, path picture={\draw (%s) -- (%s) (%s) -- (%s);}"


def _crossed_circle(style: str, *anchors: str) -> TikzShape:
    return TikzShape(style, _CROSS % tuple(f"path picture bounding box.{anchor}" for anchor in anchors))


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
    "text": ShapeSyntax(
        tikz=TikzShape("bare", f"inner sep=2.5pt, {_STRUTS}", is_outlined=False),
        dot="plaintext",
        mermaid="[%s]:::bare",
        drawio="text;align=center;verticalAlign=middle",
    ),
    "triangle": ShapeSyntax(
        tikz=TikzShape(
            "triangle", "isosceles triangle, isosceles triangle stretches, anchor=lower side", "shapes.geometric"
        ),
        dot="triangle",
        mermaid="@{ shape: tri, label: %s }",
        drawio="triangle",
    ),
    "trapezium": ShapeSyntax(
        tikz=TikzShape("taper", "trapezium, trapezium stretches body", "shapes.geometric"),
        dot="trapezium",
        mermaid="[/%s\\]",
        drawio="shape=trapezoid;perimeter=trapezoidPerimeter;fixedSize=1",
    ),
    "icon": ShapeSyntax(
        tikz=TikzShape("icon", "inner sep=0pt", is_outlined=False),
        dot="box",
        mermaid="[%s]",
        drawio="",
    ),
    "circled_plus": ShapeSyntax(
        tikz=_crossed_circle("sum", "north", "south", "west", "east"),
        dot="circle, fixedsize=true",
        mermaid="((%s))",
        drawio="shape=orEllipse;perimeter=ellipsePerimeter",
    ),
    "circled_times": ShapeSyntax(
        tikz=_crossed_circle("product", "north west", "south east", "south west", "north east"),
        dot="circle, fixedsize=true",
        mermaid="((%s))",
        drawio="shape=sumEllipse;perimeter=ellipsePerimeter",
    ),
    # DOT and Mermaid write a plate as a subgraph around its members, and not as a node.
    "plate": ShapeSyntax(
        tikz=TikzShape("plate", "rectangle"), dot="", mermaid="", drawio="fillColor=none;pointerEvents=0"
    ),
}
CIRCLE = NODE_SHAPES["ellipse"]._replace(tikz=TikzShape("round", "circle"), dot="circle", mermaid="((%s))")
_ROUNDED_BOX = NODE_SHAPES["box"]._replace(tikz=TikzShape("rounded box", "rectangle, rounded corners"), mermaid="(%s)")
_COMPARTMENTS = NODE_SHAPES["box"]._replace(
    tikz=TikzShape(
        "compartments",
        "rectangle split, rectangle split part align={center, left}, align=left, "
        f"every text node part/.style={{align=center}}, inner xsep=4pt, {_STRUTS}",
        "shapes.multipart",
    ),
    dot="record",
    drawio="swimlane;childLayout=stackLayout;horizontalStack=0;resizeParent=1;collapsible=0;fontStyle=0",
    drawio_double="strokeWidth=3",
)
_OVAL_PLATE = NODE_SHAPES["plate"]._replace(
    tikz=TikzShape("oval plate", "ellipse", "shapes.geometric"), drawio=f"ellipse;{NODE_SHAPES['plate'].drawio}"
)
_MERMAID_DOWNWARD = {"triangle": "@{ shape: flip-tri, label: %s }", "trapezium": "[\\%s/]"}
SIGNS = {"circled_plus": "+", "circled_times": "\N{MULTIPLICATION SIGN}"}
"""The text that stands for the cross of a circle, in a format that cannot draw one."""


def syntax_of(node: Node) -> ShapeSyntax:
    """The row for the node's shape. Circles, ovals, and rounded, divided or turned shapes have rows of their own."""
    if node.shape == "ellipse" and is_square(node.box):
        return CIRCLE
    if node.dividers:
        return _COMPARTMENTS._replace(dot="Mrecord", mermaid="(%s)") if node.rounded else _COMPARTMENTS
    if node.shape in POINTED_SHAPES:
        return _turned(node.shape, node.pointing)
    return (
        _OVAL_PLATE if node.oval else _ROUNDED_BOX if node.shape == "box" and node.rounded else NODE_SHAPES[node.shape]
    )


def quarter_turns(shape: str, pointing: str) -> int:
    """The quarter turns, clockwise, from the way that the shape points in TikZ and in draw.io."""
    return (DIRECTIONS.index(pointing) - (shape == "triangle")) % 4 if shape in POINTED_SHAPES else 0


def _turned(shape: str, pointing: str) -> ShapeSyntax:
    row, turns = NODE_SHAPES[shape], quarter_turns(shape, pointing)
    options = row.tikz.options + f", shape border rotate={360 - 90 * turns}" * bool(turns)
    return row._replace(
        tikz=row.tikz._replace(style=f"{row.tikz.style} {pointing}", options=options),
        dot=row.dot + f", orientation={360 - 90 * DIRECTIONS.index(pointing)}" * (pointing != "up"),
        mermaid=_MERMAID_DOWNWARD[shape] if pointing == "down" else row.mermaid,
        drawio=row.drawio + f";direction={('east', 'south', 'west', 'north')[turns]}" * bool(turns),
    )
