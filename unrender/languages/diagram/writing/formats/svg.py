"""Writes a layout as SVG, in points: a named group for each node, a path for each edge, and text as text."""

from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Edge, Node
from unrender.languages.diagram.outlines import inner_lines, is_elliptical, outline
from unrender.languages.diagram.writing.formats.svg_text import FONT_FAMILY, FONT_SCALE, text_elements
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction
from unrender.languages.diagram.writing.layout.paints import BLACK, PLACEHOLDER_LINE, Paint
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode, RoutedEdge
from unrender.languages.diagram.writing.layout.text import POINT
from unrender.languages.diagram.writing.marks import HEAD_SHAPES, dash_of, hills

_MARGIN, _EDGE_CORNER_RADIUS, _NODE_CORNER_RADIUS = 0.2, 0.2, 0.14
"""In centimetres."""
_LINE_WIDTH, _THICK_WIDTH, _HEAD_LENGTH, _THICK_HEAD_LENGTH = 0.6, 1.2, 5.4, 7.2
"""In points."""
_DASHES = {None: "", "dashed": ' stroke-dasharray="3 3"', "dotted": ' stroke-dasharray="0.2 2" stroke-linecap="round"'}


def document(layout: FigureLayout) -> str:
    box = layout.bounds.grown(_MARGIN)
    width, height = _length(box.width), _length(box.height)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="{_length(box.x1)} {_length(box.y1)} {width} {height}" fill="none" stroke="black" '
        f'stroke-width="{_LINE_WIDTH}" font-family="{FONT_FAMILY}" '
        f'font-size="{FONT_SCALE * layout.font_size:.3g}" text-anchor="middle" style="background-color: white">'
    )
    markers = dict.fromkeys(marker for routed in layout.edges for marker in _markers(routed))
    parts = [f"<defs>{''.join(marker.element() for marker in markers)}</defs>"] * bool(markers)
    parts += [*map(_node, layout.nodes.values()), *map(_edge, layout.edges)]
    parts += [_caption(caption, layout.font_size) for caption in layout.captions if caption.lines]
    return "\n  ".join([head, *parts]) + "\n</svg>\n"


class _Marker(NamedTuple):
    """A kind of head, for one end of the edges that have that pen."""

    kind: str
    at_head: bool
    paint: Paint
    is_thick: bool

    @property
    def name(self) -> str:
        colour, kind = self.paint.name * (self.paint != BLACK), self.kind * (self.kind != "filled")
        words = "unrender", "thick" * self.is_thick, colour, kind, "head" if self.at_head else "tail"
        return "-".join(filter(None, words))

    def element(self) -> str:
        """A solid head reaches a line's width past the end, so that it covers the line's corners."""
        (corners, inside), heading, colour = HEAD_SHAPES[self.kind], 1 if self.at_head else -1, self.paint.hex
        length, width = (_THICK_HEAD_LENGTH, _THICK_WIDTH) if self.is_thick else (_HEAD_LENGTH, _LINE_WIDTH)
        points = heading * (length * np.array(corners) + width * (inside == "solid")) * POINT
        look = f' fill="{"white" if inside == "hollow" else "none"}" stroke="{colour}" stroke-width="{width}"'
        look = f' fill="{colour}" stroke="none"' if inside == "solid" else f'{look} stroke-dasharray="none"'
        shape = _points_element("polyline" if inside == "open" else "polygon", points, look)
        return (
            f'<marker id="{self.name}" viewBox="-16 -8 32 16" markerWidth="32" markerHeight="16" '
            f'markerUnits="userSpaceOnUse" orient="auto">{shape}</marker>'
        )


def _markers(routed: RoutedEdge) -> list[_Marker]:
    ends = zip(routed.heads, (False, True), strict=True)
    return [_Marker(kind, at_head, routed.paint or BLACK, routed.edge.thick) for kind, at_head in ends if kind]


def _pen(part: Node | Edge, paint: Paint | None) -> str:
    colour = f' stroke="{paint.hex}"' if paint else ""
    return colour + f' stroke-width="{_THICK_WIDTH}"' * part.thick + _DASHES[dash_of(part)]


def _length(centimetres: float) -> str:
    return f"{round(centimetres / POINT, 1) + 0:g}"  # -0.0 + 0 is 0.0


def _point(point: complex) -> str:
    return f"{_length(point.real)},{_length(point.imag)}"


def _node(placed: PlacedNode) -> str:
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
        inside = _points_element("polygon", hills(box), f' fill="{PLACEHOLDER_LINE.hex}" stroke="none"')
    look = f' fill="{fill.hex}"' if fill else ""
    look += ' stroke="none"' if node.shape == "text" else _pen(node, line)
    return f'<g id="{node.id}"{look}>{shape}{inside}</g>'


def _element(tag: str, lengths: dict[str, float], style: str = "") -> str:
    attributes = " ".join(f'{name}="{_length(length)}"' for name, length in lengths.items())
    return f"<{tag} {attributes}{style}/>"


def _points_element(tag: str, points: Array, style: str = "") -> str:
    return f'<{tag} points="{" ".join(map(_point, points.tolist()))}"{style}/>'


def _edge(routed: RoutedEdge) -> str:
    heads = (f' marker-{"end" if marker.at_head else "start"}="url(#{marker.name})"' for marker in _markers(routed))
    look = "".join(heads) + _pen(routed.edge, routed.paint)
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


def _caption(caption: Caption, font_size: float) -> str:
    box = caption.box
    lengths = {"x": box.x1, "y": box.y1, "width": box.width, "height": box.height}
    mask = _element("rect", lengths, ' fill="white" stroke="none"') * caption.is_masked
    transform = (
        f"translate({_point(box.centre - box.width / 2 * caption.left_aligned)})" + " rotate(-90)" * caption.rotated
    )
    look = f'transform="{transform}" fill="{caption.paint.hex if caption.paint else "black"}" stroke="none"'
    return mask + text_elements(caption.lines, font_size, caption.left_aligned, look)
