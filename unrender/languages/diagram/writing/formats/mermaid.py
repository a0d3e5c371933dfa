"""Writes a layout as a Mermaid flowchart. Mermaid arranges the nodes itself."""

from collections import defaultdict
from collections.abc import Iterator

from unrender.languages.diagram.figure import Edge, Node
from unrender.languages.diagram.mathematics.spans import Span, joined, split
from unrender.languages.diagram.writing.formats.mermaid_text import quoted
from unrender.languages.diagram.writing.formats.node_shapes import SIGNS, syntax_of
from unrender.languages.diagram.writing.layout.paints import SHADED, Paint
from unrender.languages.diagram.writing.layout.records import UNREAD, FigureLayout, RoutedEdge
from unrender.languages.diagram.writing.marks import dash_of, heads_of

_HEADS = {"open": ">", "filled": ">", "triangle": ">", "diamond": "o", "filled_diamond": "o"}
"""Mermaid's nearest head to each kind. It has nothing like a crow's foot."""
_DASHES = {"dashed": "stroke-dasharray:5 5", "dotted": "stroke-dasharray:1 3"}
_DIRECTIONS = {"up": "BT", "right": "LR", "down": "TD", "left": "RL"}
_THICK = "stroke-width:3px"


def document(layout: FigureLayout) -> str:
    lines = ["    " * depth + (_node(placed.node) if placed else "end") for depth, placed in layout.nested_nodes()]
    for number, routed in enumerate(layout.edges, 1):
        lines += _edge(routed, number)
    for number, label in enumerate(layout.labels, 1):
        text = quoted("\n".join(label.lines))
        lines.append(f"Label{number}[{text}]:::bare")
    lines += ["classDef bare fill:none,stroke:none"] * any(line.endswith(":::bare") for line in lines)
    lines += [*_classes(layout), *_link_styles(layout)]
    return "".join([f"flowchart {_DIRECTIONS[layout.flow]}\n", *(f"    {line}\n" for line in lines)])


def _classes(layout: FigureLayout) -> Iterator[str]:
    """Defines a class for each colour and kind of outline, and gives it to its nodes."""
    members = defaultdict(list)
    for key, placed in layout.nodes.items():
        fill, line, text = placed.paints
        looks = _paint_class(fill, "Fill", "fill") | _paint_class(line, "Line", "stroke")
        looks |= _paint_class(text, "Text", "color") | ({"thick": _THICK} if placed.node.thick else {})
        for look in (looks | ({dash: _DASHES[dash]} if (dash := dash_of(placed.node)) else {})).items():
            members[look].append(str(key))
    for number, label in enumerate(layout.labels, 1):
        for look in _paint_class(label.paint, "Text", "color").items():
            members[look].append(f"Label{number}")
    for (name, style), keys in members.items():
        yield from (f"classDef {name} {style}", f"class {','.join(keys)} {name}")


def _paint_class(paint: Paint | None, role: str, key: str) -> dict[str, str]:
    if paint == SHADED:
        return {"shaded": "fill:#ccc"}
    return {paint.name[0] + paint.name.title().replace(" ", "")[1:] + role: f"{key}:{paint.hex}"} if paint else {}


def _link_styles(layout: FigureLayout) -> Iterator[str]:
    """What the links themselves cannot say. Links that look alike share a line."""
    numbers = defaultdict(list)
    for number, routed in enumerate(layout.edges):
        edge, text = routed.edge, routed.text_paint
        styles = [f"{key}:{paint.hex}" for key, paint in (("stroke", routed.paint), ("color", text)) if paint]
        styles += [_DASHES["dotted"]] * edge.dotted + [_THICK] * bool(edge.thick and dash_of(edge))
        numbers[",".join(styles)].append(str(number))
    return (f"linkStyle {','.join(links)} {style}" for style, links in numbers.items() if style)


def _node(node: Node) -> str:
    label = "\n".join(filter(None, [SIGNS.get(node.shape), node.text])) or UNREAD * (node.shape == "text")
    parts = label.split("\n\n")
    text, syntax = quoted(*parts, *[""] * (len(node.dividers) + 1 - len(parts))), syntax_of(node)
    if node.shape == "plate":
        return f"subgraph {node.id} [{text}]"
    brackets = syntax.mermaid_double if node.style == "double" and syntax.mermaid_double else syntax.mermaid
    return f"{node.id}{brackets % text}"


def _edge(routed: RoutedEdge, number: int) -> Iterator[str]:
    """A loose end is an invisible node. Mermaid has a head at the start only if the end has the same."""
    edge = routed.edge
    source, target = edge.source or f"Start{number}", edge.target or f"End{number}"
    if None in edge.ends:
        yield f'{source if edge.source is None else target}[" "]:::bare'
    tail, head = (_HEADS.get(kind or "", "") for kind in heads_of(edge))
    texts = [edge.tail_text, edge.text, edge.head_text]
    if tail and not head:
        source, target, tail, head, texts = target, source, "", tail, texts[::-1]
    start = tail.replace(">", "<") * (tail == head)
    text = joined([span for text in texts if text for span in (Span(" … "), *split(text))][1:])
    text = "… " * bool(texts[2] and not any(texts[:2])) + text + " …" * bool(texts[0] and not any(texts[1:]))
    yield f"{source} {start}{_link(edge, head)}{f'|{quoted(text)}|' * bool(routed.captions)} {target}"


def _link(edge: Edge, head: str) -> str:
    if dash_of(edge):
        return f"-.-{head}"
    return f"=={head or '='}" if edge.thick else f"--{head or '-'}"
