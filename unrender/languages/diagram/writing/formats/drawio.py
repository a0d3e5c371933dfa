"""Writes a layout as a draw.io file, whose edges are connected to their nodes."""

import html
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.writing.formats.node_shapes import syntax_of
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.edge_path import EdgePath
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode, RoutedEdge
from unrender.languages.diagram.writing.layout.text import POINT

_PIXELS_PER_CENTIMETRE = 50
_MARGIN = 0.8
"""In centimetres."""
_HORIZONTAL_WORDS = {-1: "left", 0: "center", 1: "right"}
_VERTICAL_WORDS = {-1: "top", 0: "middle", 1: "bottom"}


def document(layout: FigureLayout) -> str:
    file = Element("mxfile")
    root = SubElement(SubElement(SubElement(file, "diagram", id="diagram", name="Page-1"), "mxGraphModel"), "root")
    SubElement(root, "mxCell", id="0")
    SubElement(root, "mxCell", {"id": "1", "parent": "0"})
    cells = _CellWriter(root, layout)
    for placed in layout.nodes.values():
        cells.add_node(placed)
    for number, routed in enumerate(layout.edges, 1):
        cells.add_edge(routed, f"edge-{number}")
    for number, label in enumerate(layout.labels, 1):
        cells.add_label(label, f"label-{number}")
    indent(file)
    return tostring(file, encoding="unicode") + "\n"


class _CellWriter:
    """Adds an `mxCell` to `root` for each node, edge and label. An empty string in a list of styles is left out."""

    def __init__(self, root: Element, layout: FigureLayout) -> None:
        self._root, self._layout = root, layout
        self._origin = layout.bounds.grown(_MARGIN).corners[0]

    def add_node(self, placed: PlacedNode) -> None:
        node, syntax = placed.node, syntax_of(placed.node)
        styles = [syntax.drawio, "rounded=1" * bool(node.rounded and node.shape in ("box", "plate"))]
        if node.style == "filled":
            styles.append(f"fillColor={'#000000' if placed.is_dot else '#cccccc'}")
        elif node.style == "double":
            styles.append(syntax.drawio_double)
        styles += _caption_styles(placed.caption) if placed.caption else ["whiteSpace=wrap"]
        self._add_vertex(f"node-{node.id}", node.text, styles, node.box)

    def add_label(self, label: Caption, name: str) -> None:
        """An empty label would be invisible, so it says "Text", as draw.io's own new labels do."""
        styles = ["text", "horizontal=0" * label.rotated, "align=center", "verticalAlign=middle"]
        self._add_vertex(name, "\n".join(label.lines) or "Text", styles, label.box)

    def add_edge(self, routed: RoutedEdge, name: str) -> None:
        edge, path = routed.edge, routed.path
        waypoints = path.polyline[4:-1:4].tolist() if path.is_curve else path.points[1:-1]
        styles = [
            f"endArrow={'classic' if edge.arrow or edge.two_way else 'none'}",
            "startArrow=classic" * edge.two_way,
            "dashed=1" * (not edge.solid),
            "curved=1" if path.is_curve or path.rounded_corners else "rounded=0",
            "edgeStyle=orthogonalEdgeStyle" * _is_orthogonal(path),
        ]
        ends = {}
        for role, prefix, key, point, is_pinned in (
            ("source", "exit", edge.source, path.points[0], path.pinned_tail),
            ("target", "entry", edge.target, path.points[-1], path.pinned_head),
        ):
            if key is not None:
                ends[role] = f"node-{key}"
                if is_pinned or waypoints:
                    styles.append(_connection_point(prefix, self._layout.nodes[key].node, point))
        cell = self._add_cell(name, edge.text, styles, edge="1", **ends)
        geometry = SubElement(cell, "mxGeometry", {"relative": "1", "as": "geometry"})
        if edge.source is None:
            SubElement(geometry, "mxPoint", {**self._coordinates(path.points[0]), "as": "sourcePoint"})
        if waypoints:
            array = SubElement(geometry, "Array", {"as": "points"})
            array.extend(Element("mxPoint", self._coordinates(point)) for point in waypoints)

    def _add_vertex(self, name: str, text: str, styles: list[str], box: Box) -> None:
        size = {"width": _pixels(box.width), "height": _pixels(box.height)}
        cell = self._add_cell(name, text, styles, vertex="1")
        SubElement(cell, "mxGeometry", {**self._coordinates(box.corners[0]), **size, "as": "geometry"})

    def _add_cell(self, name: str, text: str, styles: list[str], **attributes: str) -> Element:
        font_pixels = round(0.9 * self._layout.font_size * POINT * _PIXELS_PER_CENTIMETRE)
        style = ";".join([*filter(None, styles), "html=1", f"fontSize={font_pixels};"])
        value = html.escape(text, quote=False).replace("\n", "<br>")
        return SubElement(
            self._root, "mxCell", {"id": name, "value": value, "style": style, "parent": "1", **attributes}
        )

    def _coordinates(self, point: complex) -> dict[str, str]:
        return {"x": _pixels((point - self._origin).real), "y": _pixels((point - self._origin).imag)}


def _pixels(centimetres: float) -> str:
    return f"{round(centimetres * _PIXELS_PER_CENTIMETRE, 1):g}"


def _is_orthogonal(path: EdgePath) -> bool:
    """Whether the path has corners, and only horizontal and vertical legs."""
    steps = np.diff(path.polyline)
    return bool(len(steps) > 1 and not path.is_curve and np.minimum(abs(steps.real), abs(steps.imag)).max() < 1e-6)


def _connection_point(prefix: str, node: Node, point: complex) -> str:
    """The style that fixes an edge's "exit" or "entry" to a point, as shares of the node's width and height."""
    x, y = (point.real - node.box.x1) / node.box.width, (point.imag - node.box.y1) / node.box.height
    return f"{prefix}X={round(x, 3) + 0:g};{prefix}Y={round(y, 3) + 0:g};{prefix}Perimeter=0"  # -0.0 + 0 is 0.0


def _caption_styles(caption: Caption) -> list[str]:
    """The styles that put a node's text where its caption is."""
    side = caption.side * 1j if caption.rotated else caption.side
    styles = [f"align={_HORIZONTAL_WORDS[-int(side.real)]}", f"verticalAlign={_VERTICAL_WORDS[-int(side.imag)]}"]
    is_outside = (caption.side * caption.anchor.conjugate()).real > 0
    if is_outside:
        styles += [
            f"labelPosition={_HORIZONTAL_WORDS[int(caption.side.real)]}",
            f"verticalLabelPosition={_VERTICAL_WORDS[int(caption.side.imag)]}",
        ]
    return [*styles, "horizontal=0" * caption.rotated]
