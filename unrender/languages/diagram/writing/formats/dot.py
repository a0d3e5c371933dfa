"""Writes a layout as Graphviz DOT. `dot` arranges it afresh, and `neato -n` keeps the positions."""

from collections.abc import Iterator
from textwrap import indent

from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.writing.formats.node_shapes import syntax_of
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode, RoutedEdge

_CENTIMETRES_PER_INCH = 2.54
_POINTS_PER_CENTIMETRE = 72 / _CENTIMETRES_PER_INCH


def document(layout: FigureLayout) -> str:
    lines = [
        f"graph [rankdir={'LR' if layout.flows_sideways else 'TB'}, compound=true, fontsize={layout.font_size}];",
        f'node [fontsize={layout.font_size}, margin="0.04,0.02"];',
        f"edge [fontsize={layout.font_size}, arrowsize=0.6];",
        *_nodes(layout),
    ]
    for number, routed in enumerate(layout.edges, 1):
        lines += _edge(routed, layout, f"_start{number}")
    for number, label in enumerate(layout.labels, 1):
        text = _quoted("\n".join(label.lines))
        lines.append(f"_label{number} [shape=plaintext, label={text}, {_position(label.box.centre)}];")
    return "digraph {\n" + indent("\n".join(lines), "  ") + "\n}\n"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\n") + '"'


def _position(point: complex) -> str:
    return f'pos="{round(point.real * _POINTS_PER_CENTIMETRE)},{round(-point.imag * _POINTS_PER_CENTIMETRE)}"'


def _nodes(layout: FigureLayout) -> Iterator[str]:
    """A plate is a cluster. That cannot end an edge and is not drawn when empty, so it may need an invisible node."""
    edge_ends = {key for routed in layout.edges for key in (routed.edge.source, routed.edge.target)}
    parents = {placed.parent for placed in layout.nodes.values()}
    for depth, placed in layout.nested_nodes():
        if placed is None:
            lines = ["}"]
        elif (node := placed.node).shape == "plate":
            lines = _cluster_opening(node, needs_node=node.id in edge_ends or node.id not in parents)
        else:
            lines = [_node(placed)]
        yield from ("  " * depth + line for line in lines)


def _cluster_opening(plate: Node, needs_node: bool) -> list[str]:
    styles = ["rounded"] * bool(plate.rounded) + ["filled"] * (plate.style == "filled") or ["solid"]
    lines = [f"subgraph cluster_{plate.id} {{", f'  graph [label={_quoted(plate.text)}, style="{",".join(styles)}"];']
    if needs_node:
        lines.append(f"  {plate.id} [shape=point, style=invis, {_position(plate.box.centre)}];")
    return lines


def _node(placed: PlacedNode) -> str:
    node, shape = placed.node, syntax_of(placed.node).dot
    options = [f"shape={shape}", "label=" + _quoted("" if placed.caption else "\n".join(placed.lines))]
    options += [f"xlabel={_quoted(node.text)}"] * bool(placed.caption) + ["peripheries=2"] * (node.style == "double")
    if styles := ["rounded"] * bool(node.rounded and shape == "box") + ["filled"] * (node.style == "filled"):
        options += [f'style="{",".join(styles)}"'] + ["fillcolor=black"] * placed.is_dot
    width, height = node.box.width / _CENTIMETRES_PER_INCH, node.box.height / _CENTIMETRES_PER_INCH
    return f"{node.id} [{', '.join(options)}, width={width:.2f}, height={height:.2f}, {_position(node.box.centre)}];"


def _edge(routed: RoutedEdge, layout: FigureLayout, start_name: str) -> Iterator[str]:
    """An edge with no source starts at an invisible node called `start_name`."""
    edge = routed.edge
    if edge.source is None:
        yield f"{start_name} [shape=point, style=invis, {_position(routed.path.points[0])}];"
    options = [f"label={_quoted(edge.text)}"] * bool(routed.caption) + ["style=dashed"] * (not edge.solid)
    options += ["dir=both"] if edge.two_way else [] if edge.arrow else ["dir=none"]
    for option, key in (("ltail", edge.source), ("lhead", edge.target)):
        if key is not None and layout.nodes[key].node.shape == "plate":
            options.append(f"{option}=cluster_{key}")
    bracketed = f" [{', '.join(options)}]" if options else ""
    yield f"{edge.source or start_name} -> {edge.target}{bracketed};"
