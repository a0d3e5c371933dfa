"""Writes a layout as a PDF of one page at its printed size, with no need of TeX.

The same layout always gives the same bytes.
"""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.languages.diagram.mathematics.typesetting import Drawing
from unrender.languages.diagram.outlines import inner_lines, is_elliptical, outline
from unrender.languages.diagram.writing.formats.pdf_font import font_objects, stream
from unrender.languages.diagram.writing.formats.text_lines import text_drawings
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction
from unrender.languages.diagram.writing.layout.paints import BLACK, PLACEHOLDER_LINE, WHITE, Paint
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode, RoutedEdge
from unrender.languages.diagram.writing.layout.text import POINT
from unrender.languages.diagram.writing.marks import dash_of, head_outlines, hills, stretched

_UNITS_PER_CENTIMETRE = 72 / 2.54
_MARGIN, _CORNER_RADIUS = 0.03, 0.2
"""In centimetres, as are all lengths on the page."""
_LINE_WIDTH, _THICK_WIDTH, _HEAD_LENGTH, _THICK_HEAD_LENGTH = (points * POINT for points in (0.6, 1.2, 4.8, 6.4))
_DASHES = {None: "[] 0 d 0 J", "dashed": f"[{3 * POINT:.3f}] 0 d 0 J", "dotted": f"[0.001 {2 * POINT:.3f}] 0 d 1 J"}
_QUARTER_CIRCLE = np.array([1 + 0.5523j, 0.5523 + 1j, 1j])
"""The controls and the end of a cubic curve from the point 1."""


def document(layout: FigureLayout) -> bytes:
    corners = [corner for routed in layout.edges for points, _ in _heads(routed) for corner in points.tolist()]
    page, unit = Box.around([*layout.bounds.corners, *corners]).grown(_MARGIN), _UNITS_PER_CENTIMETRE
    commands = [f"{unit:.5f} 0 0 {-unit:.5f} {-unit * page.x1:.3f} {unit * page.y2:.3f} cm 1 j"]
    commands += [command for placed in layout.nodes.values() for command in _node(placed)]
    commands += [command for routed in layout.edges for command in _edge(routed)]
    texts: dict[int, str] = {}
    for caption in layout.captions:
        drawings = text_drawings(caption.lines, layout.font_size, caption.left_aligned)
        texts |= {glyph.number: glyph.text for drawing in drawings for glyph in drawing.glyphs}
        commands += _caption(caption, drawings)
    return _file("\n".join(commands).encode(), texts, unit * page.width, unit * page.height)


def _file(content: bytes, texts: Mapping[int, str], width: float, height: float) -> bytes:
    """`texts` has what each glyph that is used stands for."""
    resources = b"/Resources << %b>>" % (b"/Font << /F 5 0 R >> " if texts else b"")
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 %.2f %.2f] %b /Contents 4 0 R >>" % (width, height, resources),
        stream(content),
        *(font_objects(texts, 5) if texts else ()),
    ]
    data, table = b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    size = len(objects) + 1
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (size, len(data))
    return b"%bxref\n0 %d\n%b%b" % (data, size, table, trailer)


def _node(placed: PlacedNode) -> Iterator[str]:
    node, (fill, line, _) = placed.node, placed.paints
    border, inner = _polyline(outline(node)), list(map(_polyline, inner_lines(node)))
    if is_elliptical(node):
        border = _ellipse(node.box)
        if node.style == "double":
            inner[-1] = _ellipse(Box.around(inner_lines(node)[-1].tolist()))
    if fill:
        yield _filled(border, fill)
    if node.shape == "icon":
        yield _filled(_polyline(hills(node.box)), PLACEHOLDER_LINE)
    if node.shape != "text":
        yield f"{_pen(node, line)} {border} h {' '.join(inner)} S"


def _edge(routed: RoutedEdge) -> Iterator[str]:
    edge, paint = routed.edge, routed.paint or BLACK
    yield f"{_pen(edge, paint)} {_path(routed.path)} S"
    for points, inside in _heads(routed):
        if inside != "open":
            yield _filled(_polyline(points), WHITE if inside == "hollow" else paint)
        pen = _pen(edge._replace(solid=True, dotted=False), paint)
        yield f"{pen} {_polyline(points)} {'S' if inside == 'open' else 's'}"


def _heads(routed: RoutedEdge) -> list[tuple[Array, str]]:
    return head_outlines(routed.heads, routed.path.polyline, _THICK_HEAD_LENGTH if routed.edge.thick else _HEAD_LENGTH)


def _caption(caption: Caption, drawings: list[Drawing]) -> Iterator[str]:
    box = caption.box
    if caption.is_masked:
        yield _filled(f"{_points([box.corners[0], complex(box.width, box.height)])} re", WHITE)
    origin, turn = box.centre - box.width / 2 * caption.left_aligned, -1j if caption.rotated else 1
    if glyphs := [glyph for drawing in drawings for glyph in drawing.glyphs]:
        yield f"{_colour(caption.paint or BLACK)} rg BT /F 1 Tf"
        for glyph in glyphs:
            ahead, start = turn * POINT * glyph.size, origin + turn * POINT * glyph.start
            yield f"{_points([ahead, -1j * ahead, start])} Tm <{glyph.number:04x}> Tj"
        yield "ET"
    here, commands = origin, []
    for kind, offsets in (segment for drawing in drawings for segment in drawing.rest):
        points = [origin + turn * POINT * offset for offset in offsets]
        operator = {"M": "m", "L": "l", "C": "c", "Z": "h"}.get(kind)
        commands.append(f"{_points(points)} {operator}" if operator else _quadratic(here, *points))
        here = points[-1] if points else here
    if commands:
        yield _filled(" ".join(commands), caption.paint or BLACK)


def _path(path: EdgePath) -> str:
    points = path.points
    if path.is_curve:
        return f"{_points(points[:1])} m {_points(points[1:])} c"
    if not path.rounded_corners:
        return _polyline(np.array(points))
    commands = [f"{_points(points[:1])} m"]
    for previous, corner, following in zip(points, points[1:], points[2:], strict=False):
        before, after = (
            corner + direction(other - corner) * min(_CORNER_RADIUS, abs(other - corner) / 2)
            for other in (previous, following)
        )
        commands += [f"{_points([before])} l", _quadratic(before, corner, after)]
    return " ".join([*commands, f"{_points(points[-1:])} l"])


def _quadratic(start: complex, control: complex, end: complex) -> str:
    return f"{_points([(start + 2 * control) / 3, (end + 2 * control) / 3, end])} c"


def _ellipse(box: Box) -> str:
    arcs = (f"{_points(stretched(_QUARTER_CIRCLE * 1j**turn, box))} c" for turn in range(4))
    return f"{_points([complex(box.x2, box.centre.imag)])} m {' '.join(arcs)}"


def _polyline(line: Array) -> str:
    return " ".join(f"{_points([point])} {'l' if index else 'm'}" for index, point in enumerate(line.tolist()))


def _points(points: Iterable[complex]) -> str:
    return " ".join(f"{point.real:.4f} {point.imag:.4f}" for point in points)


def _pen(part: Node | Edge, paint: Paint | None) -> str:
    width = _THICK_WIDTH if part.thick else _LINE_WIDTH
    return f"{_colour(paint or BLACK)} RG {width:.4f} w {_DASHES[dash_of(part)]}"


def _filled(path: str, paint: Paint) -> str:
    return f"{_colour(paint)} rg {path} f"


def _colour(paint: Paint) -> str:
    return " ".join(f"{level / 255:.3f}" for level in paint.rgb)
