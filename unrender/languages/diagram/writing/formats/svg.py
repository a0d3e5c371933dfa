"""Writes a layout as SVG, in points: a named group for each node, a path for each edge, and text as text."""

from xml.sax.saxutils import escape

from unrender.arrays import Array
from unrender.languages.diagram.outlines import inner_lines, outline
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode, RoutedEdge
from unrender.languages.diagram.writing.layout.text import LINE_SPACING, POINT

_MARGIN, _EDGE_CORNER_RADIUS, _NODE_CORNER_RADIUS = 0.2, 0.2, 0.14
"""In centimetres."""
_MARKER = (
    '<marker id="unrender-{}" viewBox="0 0 10 10" refX="{}" refY="5" markerWidth="9" markerHeight="9" orient="auto">'
    '<path d="{}" fill="black" stroke="none"/></marker>'
)
_HEAD_MARKER = _MARKER.format("head", 9, "M0,1 L10,5 L0,9 L2.5,5 Z")
_TAIL_MARKER = _MARKER.format("tail", 1, "M10,1 L0,5 L10,9 L7.5,5 Z")


def document(layout: FigureLayout) -> str:
    box = layout.bounds.grown(_MARGIN)
    width, height = _length(box.width), _length(box.height)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="{_length(box.x1)} {_length(box.y1)} {width} {height}" fill="none" stroke="black" stroke-width="0.6" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="{0.92 * layout.font_size:.3g}" text-anchor="middle" '
        'style="background-color: white">'
    )
    nodes, edges = map(_node, layout.nodes.values()), map(_edge, layout.edges)
    texts = [_text(caption, layout.font_size) for caption in layout.captions]
    return "\n  ".join([head, f"<defs>{_HEAD_MARKER}{_TAIL_MARKER}</defs>", *nodes, *edges, *texts]) + "\n</svg>\n"


def _length(centimetres: float) -> str:
    return f"{round(centimetres / POINT, 1) + 0:g}"  # -0.0 + 0 is 0.0


def _point(point: complex) -> str:
    return f"{_length(point.real)},{_length(point.imag)}"


def _node(placed: PlacedNode) -> str:
    node, box = placed.node, placed.node.box
    fill = ' fill="black"' if placed.is_dot else ' fill="#ccc"' if node.style == "filled" else ""
    if node.shape == "ellipse":
        lengths = {"cx": box.centre.real, "cy": box.centre.imag, "rx": box.width / 2, "ry": box.height / 2}
        shape = _element("ellipse", lengths)
    elif node.shape in ("box", "plate") and not (node.rounded and node.style == "double"):
        lengths = {"x": box.x1, "y": box.y1, "width": box.width, "height": box.height}
        shape = _element("rect", lengths | ({"rx": min(_NODE_CORNER_RADIUS, box.height / 2)} if node.rounded else {}))
    else:
        shape = _points_element("polygon", outline(node)[:-1])
    inside = "".join(_points_element("polyline", line, ' fill="none"') for line in inner_lines(node))
    return f'<g id="{node.id}"{fill}>{shape}{inside}</g>'


def _element(tag: str, lengths: dict[str, float]) -> str:
    attributes = " ".join(f'{name}="{_length(length)}"' for name, length in lengths.items())
    return f"<{tag} {attributes}/>"


def _points_element(tag: str, points: Array, style: str = "") -> str:
    return f'<{tag} points="{" ".join(map(_point, points.tolist()))}"{style}/>'


def _edge(routed: RoutedEdge) -> str:
    edge = routed.edge
    styles = ' marker-end="url(#unrender-head)"' * (edge.arrow or edge.two_way)
    styles += ' marker-start="url(#unrender-tail)"' * edge.two_way + ' stroke-dasharray="3 3"' * (not edge.solid)
    return f'<path d="{_path_data(routed.path)}"{styles}/>'


def _path_data(path: EdgePath) -> str:
    points = path.points
    commands = [f"L{_point(point)}" for point in points[1:]]
    if path.is_curve:
        commands = [f"C{' '.join(map(_point, points[1:]))}"]
    elif path.rounded_corners:
        for index, corner in enumerate(points[1:-1]):
            before, after = (
                corner + direction(neighbour - corner) * min(_EDGE_CORNER_RADIUS, abs(neighbour - corner) / 2)
                for neighbour in (points[index], points[index + 2])
            )
            commands[index] = f"L{_point(before)} Q{_point(corner)} {_point(after)}"
    return f"M{_point(points[0])} {' '.join(commands)}"


def _text(caption: Caption, font_size: int) -> str:
    middle = (len(caption.lines) - 1) / 2
    spans = "".join(
        f'<tspan x="0" y="{font_size * (LINE_SPACING * (index - middle) + 0.3):.1f}">{escape(line)}</tspan>'
        for index, line in enumerate(caption.lines)
    )
    transform = f"translate({_point(caption.box.centre)})" + " rotate(-90)" * caption.rotated
    return f'<text transform="{transform}" fill="black" stroke="none">{spans}</text>'
