"""A layout as SVG, in points: a named group for each node, a path for each edge, and text as text."""

import itertools
from xml.sax.saxutils import escape

from unrender.arrays import Array
from unrender.languages.diagram.outlines import details, outline
from unrender.languages.diagram.writing.layout.builder import Layout, Link, Part
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.edge_path import direction
from unrender.languages.diagram.writing.layout.text import LEADING, POINT

_MARGIN = 0.2
_ROUNDING = 0.2
_TIP = (
    '<marker id="unrender-{}" viewBox="0 0 10 10" refX="{}" refY="5" markerWidth="9" markerHeight="9" orient="auto">'
    '<path d="{}" fill="black" stroke="none"/></marker>'
)
_TIPS = _TIP.format("head", 9, "M0,1 L10,5 L0,9 L2.5,5 Z") + _TIP.format("tail", 1, "M10,1 L0,5 L10,9 L7.5,5 Z")


def document(layout: Layout) -> str:
    box = layout.bounds.grown(_MARGIN)
    width, height = _points(box.width), _points(box.height)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="{_points(box.x1)} {_points(box.y1)} {width} {height}" fill="none" stroke="black" stroke-width="0.6" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="{0.92 * layout.font:.3g}" text-anchor="middle" '
        'style="background-color: white">'
    )
    nodes, edges = map(_node, layout.parts.values()), map(_edge, layout.links)
    texts = [_text(caption, layout.font) for caption in layout.captions]
    return "\n  ".join([head, f"<defs>{_TIPS}</defs>", *nodes, *edges, *texts]) + "\n</svg>\n"


def _points(centimetres: float) -> str:
    return f"{round(centimetres / POINT, 1) + 0:g}"


def _pair(point: complex) -> str:
    return f"{_points(point.real)},{_points(point.imag)}"


def _node(part: Part) -> str:
    node, box = part.node, part.node.box
    fill = ' fill="black"' if part.is_dot else ' fill="#ccc"' if node.style == "filled" else ""
    if node.shape == "ellipse":
        sizes = {"cx": box.centre.real, "cy": box.centre.imag, "rx": box.width / 2, "ry": box.height / 2}
        shape = _element("ellipse", sizes)
    elif node.shape in ("box", "plate") and not (node.rounded and node.style == "double"):
        sizes = {"x": box.x1, "y": box.y1, "width": box.width, "height": box.height}
        shape = _element("rect", sizes | ({"rx": min(0.14, box.height / 2)} if node.rounded else {}))
    else:
        shape = _line("polygon", outline(node)[:-1])
    inner = "".join(_line("polyline", line, ' fill="none"') for line in details(node))
    return f'<g id="{node.id}"{fill}>{shape}{inner}</g>'


def _element(tag: str, lengths: dict[str, float]) -> str:
    attributes = " ".join(f'{name}="{_points(length)}"' for name, length in lengths.items())
    return f"<{tag} {attributes}/>"


def _line(tag: str, line: Array, style: str = "") -> str:
    return f'<{tag} points="{" ".join(map(_pair, line.tolist()))}"{style}/>'


def _edge(link: Link) -> str:
    edge, points = link.edge, link.course.points
    steps = [f"L{_pair(point)}" for point in points[1:]]
    if link.course.angles:
        steps = [f"C{' '.join(map(_pair, points[1:]))}"]
    elif link.course.smooth:
        for index, ((a, b), (_, c)) in enumerate(itertools.pairwise(itertools.pairwise(points))):
            before, after = (b + direction(end - b) * min(_ROUNDING, abs(end - b) / 2) for end in (a, c))
            steps[index] = f"L{_pair(before)} Q{_pair(b)} {_pair(after)}"
    styles = ' marker-end="url(#unrender-head)"' * (edge.arrow or edge.two_way)
    styles += ' marker-start="url(#unrender-tail)"' * edge.two_way + ' stroke-dasharray="3 3"' * (not edge.solid)
    return f'<path d="M{_pair(points[0])} {" ".join(steps)}"{styles}/>'


def _text(caption: Caption, font: int) -> str:
    centre, lines = caption.box.centre, caption.lines
    spans = "".join(
        f'<tspan x="0" y="{font * (LEADING * (index - (len(lines) - 1) / 2) + 0.3):.1f}">{escape(line)}</tspan>'
        for index, line in enumerate(lines)
    )
    place = f"translate({_pair(centre)})" + " rotate(-90)" * caption.turned
    return f'<text transform="{place}" fill="black" stroke="none">{spans}</text>'
