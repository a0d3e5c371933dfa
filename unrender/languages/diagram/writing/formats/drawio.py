"""Writes a layout as a draw.io file, whose edges are connected to their nodes."""

import html
import itertools
import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.languages.diagram.mathematics.formula import parse_formula
from unrender.languages.diagram.mathematics.latex import web_latex
from unrender.languages.diagram.mathematics.spans import Span, has_formula, split
from unrender.languages.diagram.writing.formats.node_shapes import quarter_turns, syntax_of
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, nearest_on
from unrender.languages.diagram.writing.layout.paints import Paint
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode, RoutedEdge
from unrender.languages.diagram.writing.layout.text import POINT, TRAPEZIUM_INSET
from unrender.languages.diagram.writing.marks import dash_of, heads_of

_PIXELS_PER_CENTIMETRE = 50
_MARGIN = 0.8
"""In centimetres."""
_HORIZONTAL_WORDS = {-1: "left", 0: "center", 1: "right"}
_VERTICAL_WORDS = {-1: "top", 0: "middle", 1: "bottom"}
_ARROWS = {
    "filled": "{0}Arrow=classic",
    "open": "{0}Arrow=open",
    "triangle": "{0}Arrow=block;{0}Fill=0;{0}Size=10",
    "diamond": "{0}Arrow=diamondThin;{0}Fill=0;{0}Size=14",
    "filled_diamond": "{0}Arrow=diamondThin;{0}Size=14",
    "crow": "{0}Arrow=ERmany;{0}Size=10",
}
"""The style of each kind of head, for the "start" or the "end"."""
_COMPARTMENT = "shape=partialRectangle;left=0;right=0;bottom=0;fillColor=none;connectable=0;align=left;spacingLeft=4"


def document(layout: FigureLayout) -> str:
    file = Element("mxfile")
    has_formulas = any(has_formula(line) for caption in layout.captions for line in caption.lines)
    page = SubElement(file, "diagram", id="diagram", name="Page-1")
    root = SubElement(SubElement(page, "mxGraphModel", {"math": "1"} if has_formulas else {}), "root")
    SubElement(root, "mxCell", id="0")
    SubElement(root, "mxCell", {"id": "1", "parent": "0"})
    cells = _CellWriter(root, layout, has_formulas)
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

    def __init__(self, root: Element, layout: FigureLayout, has_formulas: bool) -> None:
        self._root, self._layout, self._has_formulas = root, layout, has_formulas
        self._origin = layout.bounds.grown(_MARGIN).corners[0]

    def add_node(self, placed: PlacedNode) -> None:
        node, syntax = placed.node, syntax_of(placed.node)
        styles = [syntax.drawio, "rounded=1" * bool(node.rounded and node.shape in ("box", "plate"))]
        fill, line, text = placed.paints
        styles += [_colour("fillColor", fill), syntax.drawio_double * (node.style == "double"), *_pen(node, line, text)]
        if node.shape == "trapezium":
            styles.append(f"size={_pixels(TRAPEZIUM_INSET * min(node.box.width, node.box.height))}")
        if node.dividers:
            self._add_compartments(placed, styles)
            return
        if placed.caption:
            styles += _caption_styles(placed.caption)
        elif node.shape != "text":
            styles.append("whiteSpace=wrap")
        self._add_vertex(f"node-{node.id}", node.text or "Text" * (node.shape == "text"), styles, node.box)

    def _add_compartments(self, placed: PlacedNode, styles: list[str]) -> None:
        """A list as draw.io's own classes are: a title bar, with a child for each compartment below it."""
        node, (fill, line, text) = placed.node, placed.paints
        name, (title, *others) = f"node-{node.id}", placed.compartments
        bar = [f"startSize={_pixels(node.dividers[0] - node.box.y1)}", _colour("swimlaneFillColor", fill)]
        self._add_vertex(name, "\n".join(title), styles + bar, node.box)
        spans = itertools.pairwise([*node.dividers, node.box.y2])
        for number, (lines, (top, bottom)) in enumerate(zip(others, spans, strict=True), 2):
            part_styles = [_COMPARTMENT, "top=0" * (number == 2), *_pen(node, line, text)]
            cell = self._add_cell(f"{name}-part-{number}", "\n".join(lines), part_styles, vertex="1", parent=name)
            lengths = {"y": top - node.box.y1, "width": node.box.width, "height": bottom - top}
            SubElement(
                cell, "mxGeometry", {key: _pixels(length) for key, length in lengths.items()} | {"as": "geometry"}
            )

    def add_label(self, label: Caption, name: str) -> None:
        """An empty label would be invisible, so it says "Text", as draw.io's own new labels do."""
        styles = ["text", "horizontal=0" * label.rotated, "align=center", "verticalAlign=middle"]
        styles.append(_colour("fontColor", label.paint))
        self._add_vertex(name, "\n".join(label.lines) or "Text", styles, label.box)

    def add_edge(self, routed: RoutedEdge, name: str) -> None:
        edge, path, (tail, head) = routed.edge, routed.whole_path, heads_of(routed.edge)
        waypoints = path.polyline[4:-1:4].tolist() if path.is_curve else path.points[1:-1]
        styles = [
            _ARROWS[head].format("end") if head else "endArrow=none",
            _ARROWS[tail].format("start") if tail else "",
            *_pen(edge, routed.paint, routed.caption and routed.caption.paint),
            "curved=1" if path.is_curve or path.rounded_corners else "rounded=0",
            "edgeStyle=orthogonalEdgeStyle" * _is_orthogonal(path),
            "horizontal=0" * bool(routed.caption and routed.caption.rotated),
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
        cell = self._add_cell(name, "\n".join(routed.caption.lines) if routed.caption else "", styles, edge="1", **ends)
        geometry = SubElement(cell, "mxGeometry", {"relative": "1", "as": "geometry"})
        if routed.caption:
            _place_label(geometry, routed.caption, np.array([path.points[0], *waypoints, path.points[-1]]))
        if None in edge.ends:
            role, point = ("source", path.points[0]) if edge.source is None else ("target", path.points[-1])
            SubElement(geometry, "mxPoint", {**self._coordinates(point), "as": f"{role}Point"})
        if waypoints:
            array = SubElement(geometry, "Array", {"as": "points"})
            array.extend(Element("mxPoint", self._coordinates(point)) for point in waypoints)
        if routed.tail_caption:
            self._add_end_label(routed.tail_caption, name, "tail", path.points[0])
        if routed.head_caption:
            self._add_end_label(routed.head_caption, name, "head", path.points[-1])

    def _add_end_label(self, caption: Caption, edge_name: str, end: str, point: complex) -> None:
        """A child of the edge, which keeps its offset from that end."""
        styles = ["edgeLabel", "align=center", "verticalAlign=middle", _colour("fontColor", caption.paint)]
        text = "\n".join(caption.lines) or "Text"
        cell = self._add_cell(f"{edge_name}-{end}", text, styles, vertex="1", connectable="0", parent=edge_name)
        place = {"x": "1" if end == "head" else "-1", "relative": "1", "as": "geometry"}
        _add_offset(SubElement(cell, "mxGeometry", place), caption.box.centre - point)

    def _add_vertex(self, name: str, text: str, styles: list[str], box: Box) -> None:
        size = {"width": _pixels(box.width), "height": _pixels(box.height)}
        cell = self._add_cell(name, text, styles, vertex="1")
        SubElement(cell, "mxGeometry", {**self._coordinates(box.corners[0]), **size, "as": "geometry"})

    def _add_cell(self, name: str, text: str, styles: list[str], **attributes: str) -> Element:
        font_pixels = round(0.9 * self._layout.font_size * POINT * _PIXELS_PER_CENTIMETRE)
        last_of_each = {entry.partition("=")[0]: entry for entry in ";".join(styles).split(";") if entry}
        style = ";".join([*last_of_each.values(), "html=1", f"fontSize={font_pixels};"])
        value = "".join(map(self._html, split(text)))
        return SubElement(
            self._root, "mxCell", {"id": name, "value": value, "style": style, "parent": "1", **attributes}
        )

    def _html(self, span: Span) -> str:
        """draw.io gives a page with formulas to MathJax, which finds no delimiter that has an element of its own."""
        if span.is_formula:
            return f"\\({web_latex(parse_formula(span.text))}\\)"
        text = html.escape(span.text, quote=False).replace("\n", "<br>")
        return re.sub(r"[\\$`]", r"<span>\g<0></span>", text) if self._has_formulas else text

    def _coordinates(self, point: complex) -> dict[str, str]:
        return {"x": _pixels((point - self._origin).real), "y": _pixels((point - self._origin).imag)}


def _pixels(centimetres: float) -> str:
    return f"{round(centimetres * _PIXELS_PER_CENTIMETRE, 1):g}"


def _place_label(geometry: Element, caption: Caption, line: Array) -> None:
    """Attaches an edge's text to the nearest point of its line, whose length draw.io counts from -1 to 1."""
    position, point = nearest_on(line, caption.box.centre)
    lengths = np.cumsum([0, *abs(np.diff(line))])
    share = np.interp(position, range(len(line)), lengths) / max(lengths[-1], 1e-9)
    geometry.set("x", f"{round(2 * share - 1, 3) + 0:g}")
    _add_offset(geometry, caption.box.centre - point)


def _add_offset(geometry: Element, offset: complex) -> None:
    SubElement(geometry, "mxPoint", {"x": _pixels(offset.real), "y": _pixels(offset.imag), "as": "offset"})


def _colour(key: str, paint: Paint | None) -> str:
    return f"{key}={paint.hex}" if paint else ""


def _pen(part: Node | Edge, line: Paint | None, text: Paint | None) -> list[str]:
    dash = "dashed=1" * bool(dash_of(part)) + ";dashPattern=1 2" * part.dotted
    return [dash, "strokeWidth=2" * part.thick, _colour("strokeColor", line), _colour("fontColor", text)]


def _is_orthogonal(path: EdgePath) -> bool:
    """Whether the path has corners, and only horizontal and vertical legs."""
    steps = np.diff(path.polyline)
    return bool(len(steps) > 1 and not path.is_curve and np.minimum(abs(steps.real), abs(steps.imag)).max() < 1e-6)


def _connection_point(prefix: str, node: Node, point: complex) -> str:
    """The style that fixes an edge's "exit" or "entry" to a point, as shares of the node's width and height.

    draw.io turns that point with the shape.
    """
    x, y = (point.real - node.box.x1) / node.box.width, (point.imag - node.box.y1) / node.box.height
    for _ in range(quarter_turns(node.shape, node.pointing)):
        x, y = y, 1 - x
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
