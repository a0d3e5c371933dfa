"""A layout as Graphviz DOT. `dot` arranges it afresh, and `neato -n` keeps the positions."""

from collections.abc import Iterator
from textwrap import indent

from unrender.languages.diagram.writing.layout.alignment import is_regular
from unrender.languages.diagram.writing.layout.builder import Layout, Link, Part

_SHAPES = {"document": "box"}
_POINTS = 72 / 2.54


def document(layout: Layout) -> str:
    lines = [
        f"graph [rankdir={'LR' if layout.runs_across else 'TB'}, compound=true, fontsize={layout.font}];",
        f'node [fontsize={layout.font}, margin="0.04,0.02"];',
        f"edge [fontsize={layout.font}, arrowsize=0.6];",
        *_nodes(layout),
    ]
    for number, link in enumerate(layout.links, 1):
        lines += _edge(link, layout, f"_start{number}")
    for number, label in enumerate(layout.labels, 1):
        text = _quoted("\n".join(label.lines))
        lines.append(f"_label{number} [shape=plaintext, label={text}, {_position(label.box.centre)}];")
    return "digraph {\n" + indent("\n".join(lines), "  ") + "\n}\n"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\n") + '"'


def _position(point: complex) -> str:
    return f'pos="{round(point.real * _POINTS)},{round(-point.imag * _POINTS)}"'


def _nodes(layout: Layout) -> Iterator[str]:
    """A cluster cannot end an edge and is not drawn when empty, so it may need a node that is not seen."""
    ends = {key for link in layout.links for key in link.edge[:2]}
    parents = {part.parent for part in layout.parts.values()}
    for depth, part in layout.nested():
        if part is None or part.node.shape != "plate":
            yield "  " * depth + (_node(part) if part else "}")
            continue
        node = part.node
        styles = ["rounded"] * bool(node.rounded) + ["filled"] * (node.style == "filled") or ["solid"]
        lines = [f"subgraph cluster_{node.id} {{", f'  graph [label={_quoted(node.text)}, style="{",".join(styles)}"];']
        if node.id in ends or node.id not in parents:
            lines.append(f"  {node.id} [shape=point, style=invis, {_position(node.box.centre)}];")
        yield from ("  " * depth + line for line in lines)


def _node(part: Part) -> str:
    node = part.node
    shape = "circle" if node.shape == "ellipse" and is_regular(node.box) else _SHAPES.get(node.shape, node.shape)
    options = [f"shape={shape}", "label=" + _quoted("" if part.label else "\n".join(part.lines))]
    options += [f"xlabel={_quoted(node.text)}"] * bool(part.label) + ["peripheries=2"] * (node.style == "double")
    if styles := ["rounded"] * bool(node.rounded and shape == "box") + ["filled"] * (node.style == "filled"):
        options += [f'style="{",".join(styles)}"'] + ["fillcolor=black"] * part.is_dot
    options += [f"width={node.box.width / 2.54:.2f}", f"height={node.box.height / 2.54:.2f}"]
    return f"{node.id} [{', '.join(options)}, {_position(node.box.centre)}];"


def _edge(link: Link, layout: Layout, start: str) -> Iterator[str]:
    edge = link.edge
    if edge.source is None:
        yield f"{start} [shape=point, style=invis, {_position(link.course.points[0])}];"
    options = [f"label={_quoted(edge.text)}"] * bool(link.label) + ["style=dashed"] * (not edge.solid)
    options += ["dir=both"] if edge.two_way else [] if edge.arrow else ["dir=none"]
    for option, key in (("ltail", edge.source), ("lhead", edge.target)):
        if key is not None and layout.parts[key].node.shape == "plate":
            options.append(f"{option}=cluster_{key}")
    listed = f" [{', '.join(options)}]" if options else ""
    yield f"{edge.source or start} -> {edge.target}{listed};"
