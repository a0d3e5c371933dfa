"""Writes a layout as SVG, in points: a named group for each node, a path for each edge, and text as text.

Colours and kinds of line are classes of one style sheet, and each kind of head is a marker.
"""

from xml.sax.saxutils import escape

from unrender.arrays import Array
from unrender.languages.diagram.figure import Edge, Node
from unrender.languages.diagram.outlines import inner_lines, is_elliptical, outline
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction
from unrender.languages.diagram.writing.layout.paints import BLACK, PLACEHOLDER_FILL, PLACEHOLDER_LINE, SHADED, Paint
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode, RoutedEdge
from unrender.languages.diagram.writing.layout.text import LINE_SPACING, POINT
from unrender.languages.diagram.writing.marks import HEAD_SHAPES, dash_of, hills

_MARGIN, _EDGE_CORNER_RADIUS, _NODE_CORNER_RADIUS = 0.2, 0.2, 0.14
"""In centimetres."""
_LINE_WIDTH, _THICK_WIDTH, _HEAD_LENGTH, _THICK_HEAD_LENGTH = 0.6, 1.2, 5.4, 7.2
"""In points."""
_LINE_RULES = {
    "dashed": "stroke-dasharray: 3 3",
    "dotted": "stroke-dasharray: 0.2 2; stroke-linecap: round",
    "thick": f"stroke-width: {_THICK_WIDTH}",
}


class _Definitions:
    """Notes each class and marker that is asked for. Its methods give the attributes that refer to them."""

    def __init__(self) -> None:
        self._rules: dict[str, str] = {}
        self._markers: dict[str, str] = {}

    def elements(self) -> list[str]:
        rules = [f"  .{name} {{ {rule} }}" for name, rule in self._rules.items()]
        markers = [f"  {marker}" for marker in self._markers.values()]
        return ["<style>", *rules, "</style>"] * bool(rules) + ["<defs>", *markers, "</defs>"] * bool(markers)

    def classes(self, part: Node | Edge | None = None, **paints: Paint | None) -> str:
        """The keywords are "fill", "line" and "text"."""
        rules = {name: _LINE_RULES[name] for name in ((dash_of(part), "thick" * part.thick) if part else ()) if name}
        for role, paint in paints.items():
            if paint:
                name = paint.name if paint == SHADED else f"{paint.name} {role}"
                rules[name.replace(" ", "-")] = f"{'stroke' if role == 'line' else 'fill'}: {paint.hex}"
        self._rules |= rules
        return f' class="{" ".join(rules)}"' if rules else ""

    def markers(self, routed: RoutedEdge) -> str:
        attributes, paint, is_thick = "", routed.paint, routed.edge.thick
        for kind, place, end in zip(routed.heads, ("start", "end"), ("tail", "head"), strict=True):
            if kind:
                words = "unrender", "thick" * is_thick, paint and paint.name, kind * (kind != "filled"), end
                name = "-".join(filter(None, words))
                self._markers[name] = _marker(name, kind, -1 if end == "tail" else 1, paint or BLACK, is_thick)
                attributes += f' marker-{place}="url(#{name})"'
        return attributes


def _marker(name: str, kind: str, heading: int, paint: Paint, is_thick: bool) -> str:
    """A solid head reaches a line's width past the end, so that it covers the line's corners."""
    corners, inside = HEAD_SHAPES[kind]
    length, width = (_THICK_HEAD_LENGTH, _THICK_WIDTH) if is_thick else (_HEAD_LENGTH, _LINE_WIDTH)
    points = " ".join(_point(heading * (length * corner + width * (inside == "solid")) * POINT) for corner in corners)
    look = f'fill="{"white" if inside == "hollow" else "none"}" stroke="{paint.hex}" stroke-width="{width}"'
    look = f'fill="{paint.hex}" stroke="none"' if inside == "solid" else f'{look} stroke-dasharray="none"'
    return (
        f'<marker id="{name}" viewBox="-16 -8 32 16" markerWidth="32" markerHeight="16" markerUnits="userSpaceOnUse" '
        f'orient="auto"><{"polyline" if inside == "open" else "polygon"} points="{points}" {look}/></marker>'
    )


def document(layout: FigureLayout) -> str:
    box = layout.bounds.grown(_MARGIN)
    width, height = _length(box.width), _length(box.height)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="{_length(box.x1)} {_length(box.y1)} {width} {height}" fill="none" stroke="black" stroke-width="0.6" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="{0.92 * layout.font_size:.3g}" text-anchor="middle" '
        'style="background-color: white">'
    )
    definitions = _Definitions()
    parts = [_node(placed, definitions) for placed in layout.nodes.values()]
    parts += [_edge(routed, definitions) for routed in layout.edges]
    parts += [_text(caption, layout.font_size, definitions) for caption in layout.captions]
    return "\n  ".join([head, *definitions.elements(), *parts]) + "\n</svg>\n"


def _length(centimetres: float) -> str:
    return f"{round(centimetres / POINT, 1) + 0:g}"  # -0.0 + 0 is 0.0


def _point(point: complex) -> str:
    return f"{_length(point.real)},{_length(point.imag)}"


def _node(placed: PlacedNode, definitions: _Definitions) -> str:
    node, box, (fill, line, _) = placed.node, placed.node.box, placed.paints
    if is_elliptical(node):
        lengths = {"cx": box.centre.real, "cy": box.centre.imag, "rx": box.width / 2, "ry": box.height / 2}
        shape = _element("ellipse", lengths)
    elif node.shape in ("box", "plate", "text", "icon") and not (node.rounded and node.style == "double"):
        lengths = {"x": box.x1, "y": box.y1, "width": box.width, "height": box.height}
        shape = _element("rect", lengths | ({"rx": min(_NODE_CORNER_RADIUS, box.height / 2)} if node.rounded else {}))
    else:
        shape = _points_element("polygon", outline(node)[:-1])
    inside = "".join(_points_element("polyline", line, ' fill="none"') for line in inner_lines(node))
    if node.shape == "icon":
        fill, line = fill or PLACEHOLDER_FILL, PLACEHOLDER_LINE
        inside = _points_element("polygon", hills(box), f' fill="{line.hex}" stroke="none"')
    look = definitions.classes(node, fill=fill, line=line) + ' stroke="none"' * (node.shape == "text")
    return f'<g id="{node.id}"{look}>{shape}{inside}</g>'


def _element(tag: str, lengths: dict[str, float]) -> str:
    attributes = " ".join(f'{name}="{_length(length)}"' for name, length in lengths.items())
    return f"<{tag} {attributes}/>"


def _points_element(tag: str, points: Array, style: str = "") -> str:
    return f'<{tag} points="{" ".join(map(_point, points.tolist()))}"{style}/>'


def _edge(routed: RoutedEdge, definitions: _Definitions) -> str:
    look = definitions.markers(routed) + definitions.classes(routed.edge, line=routed.paint)
    return f'<path d="{_path_data(routed.path)}"{look}/>'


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


def _text(caption: Caption, font_size: int, definitions: _Definitions) -> str:
    middle = (len(caption.lines) - 1) / 2
    spans = "".join(
        f'<tspan x="0" y="{font_size * (LINE_SPACING * (index - middle) + 0.3):.1f}">{escape(line)}</tspan>'
        for index, line in enumerate(caption.lines)
    )
    origin = caption.box.centre - caption.box.width / 2 * caption.left_aligned
    transform = f"translate({_point(origin)})" + " rotate(-90)" * caption.rotated
    look = definitions.classes(text=caption.paint) + ' text-anchor="start"' * caption.left_aligned
    return f'<text transform="{transform}"{look} fill="black" stroke="none">{spans}</text>'
