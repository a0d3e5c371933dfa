"""A layout as a draw.io file, whose edges are connected to their nodes."""

import html
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.writing.layout.builder import Layout, Link, Part
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.text import POINT

_PIXELS = 50
"""To a centimetre."""
_MARGIN = 0.8
_SHAPES = {
    "ellipse": "ellipse",
    "box": "",
    "diamond": "rhombus",
    "parallelogram": "shape=parallelogram;perimeter=parallelogramPerimeter;fixedSize=1;size=12",
    "hexagon": "shape=hexagon;perimeter=hexagonPerimeter2;fixedSize=1;size=12",
    "document": "shape=document;boundedLbl=1",
    "cylinder": "shape=cylinder3;boundedLbl=1;size=7",
    "note": "shape=note;size=10",
    "plate": "fillColor=none;pointerEvents=0",
}
_DOUBLES = {"ellipse": "shape=doubleEllipse", "box": "shape=ext;double=1", "diamond": "double=1"}


def document(layout: Layout) -> str:
    file = Element("mxfile")
    root = SubElement(SubElement(SubElement(file, "diagram", id="diagram", name="Page-1"), "mxGraphModel"), "root")
    SubElement(root, "mxCell", id="0")
    SubElement(root, "mxCell", {"id": "1", "parent": "0"})
    page = _Page(root, layout)
    for part in layout.parts.values():
        page.node(part)
    for number, link in enumerate(layout.links, 1):
        page.edge(link, f"edge-{number}")
    for number, label in enumerate(layout.labels, 1):
        page.label(label, f"label-{number}")
    indent(file)
    return tostring(file, encoding="unicode") + "\n"


class _Page:
    def __init__(self, root: Element, layout: Layout) -> None:
        self._root, self._layout = root, layout
        self._origin = layout.bounds.grown(_MARGIN).corners[0]

    def node(self, part: Part) -> None:
        node = part.node
        styles = [_SHAPES[node.shape], "rounded=1" * bool(node.rounded and node.shape in ("box", "plate"))]
        if node.style == "filled":
            styles.append(f"fillColor={'#000000' if part.is_dot else '#cccccc'}")
        elif node.style == "double":
            styles.append(_DOUBLES.get(node.shape, "strokeWidth=3"))
        styles += _placing(part.label) if part.label else ["whiteSpace=wrap"]
        self._vertex(f"node-{node.id}", node.text, styles, node.box)

    def label(self, label: Caption, name: str) -> None:
        """An empty one could not be found, so it says what draw.io's own new labels say."""
        self._vertex(
            name,
            "\n".join(label.lines) or "Text",
            ["text", "horizontal=0" * label.turned, "align=center", "verticalAlign=middle"],
            label.box,
        )

    def edge(self, link: Link, name: str) -> None:
        edge, course = link.edge, link.course
        corners = course.line[4:-1:4].tolist() if course.angles else course.points[1:-1]
        steps = np.diff(course.line)
        is_square = len(steps) > 1 and not course.angles and np.minimum(abs(steps.real), abs(steps.imag)).max() < 1e-6
        styles = [
            f"endArrow={'classic' if edge.arrow or edge.two_way else 'none'}",
            "startArrow=classic" * edge.two_way,
        ]
        styles += ["dashed=1" * (not edge.solid), "curved=1" if course.angles or course.smooth else "rounded=0"]
        styles.append("edgeStyle=orthogonalEdgeStyle" * bool(is_square))
        ends = {}
        for role, word, key, end in (("source", "exit", edge.source, 0), ("target", "entry", edge.target, -1)):
            if key is not None:
                ends[role] = f"node-{key}"
                if course.pinned[end] or corners:
                    styles.append(_fixed(word, self._layout.parts[key].node, course.points[end]))
        cell = self._cell(name, edge.text, styles, edge="1", **ends)
        geometry = SubElement(cell, "mxGeometry", {"relative": "1", "as": "geometry"})
        if edge.source is None:
            SubElement(geometry, "mxPoint", {**self._place(course.points[0]), "as": "sourcePoint"})
        if corners:
            SubElement(geometry, "Array", {"as": "points"}).extend(Element("mxPoint", self._place(p)) for p in corners)

    def _vertex(self, name: str, text: str, styles: list[str], box: Box) -> None:
        size = {"width": _pixels(box.width), "height": _pixels(box.height)}
        cell = self._cell(name, text, styles, vertex="1")
        SubElement(cell, "mxGeometry", {**self._place(box.corners[0]), **size, "as": "geometry"})

    def _cell(self, name: str, text: str, styles: list[str], **attributes: str) -> Element:
        style = ";".join(
            [*filter(None, styles), "html=1", f"fontSize={round(0.9 * self._layout.font * POINT * _PIXELS)};"]
        )
        value = html.escape(text, quote=False).replace("\n", "<br>")
        return SubElement(
            self._root, "mxCell", {"id": name, "value": value, "style": style, "parent": "1", **attributes}
        )

    def _place(self, point: complex) -> dict[str, str]:
        return {"x": _pixels((point - self._origin).real), "y": _pixels((point - self._origin).imag)}


def _pixels(centimetres: float) -> str:
    return f"{round(centimetres * _PIXELS, 1):g}"


def _fixed(word: str, node: Node, point: complex) -> str:
    x, y = (point.real - node.box.x1) / node.box.width, (point.imag - node.box.y1) / node.box.height
    return f"{word}X={round(x, 3) + 0:g};{word}Y={round(y, 3) + 0:g};{word}Perimeter=0"


def _placing(label: Caption) -> list[str]:
    across, down = ("center", "right", "left"), ("middle", "bottom", "top")
    side = label.side * 1j if label.turned else label.side
    styles = [f"align={across[-int(side.real)]}", f"verticalAlign={down[-int(side.imag)]}"]
    if (label.side * label.anchor.conjugate()).real > 0:
        styles += [
            f"labelPosition={across[int(label.side.real)]}",
            f"verticalLabelPosition={down[int(label.side.imag)]}",
        ]
    return [*styles, "horizontal=0" * label.turned]
