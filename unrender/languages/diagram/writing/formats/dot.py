"""Writes a layout as Graphviz DOT. `dot` arranges it afresh, and `neato -n` keeps the positions."""

import html
import re
from collections.abc import Iterator
from textwrap import indent

from unrender.languages.diagram.figure import Edge, Node
from unrender.languages.diagram.mathematics.plain import Run, plain_text, runs_of
from unrender.languages.diagram.mathematics.spans import has_formula
from unrender.languages.diagram.writing.formats.node_shapes import SIGNS, syntax_of
from unrender.languages.diagram.writing.layout.compartments import compartments_of
from unrender.languages.diagram.writing.layout.paints import BLACK, SHADED, Paint
from unrender.languages.diagram.writing.layout.records import UNREAD, FigureLayout, PlacedNode, RoutedEdge
from unrender.languages.diagram.writing.marks import dash_of, heads_of

_CENTIMETRES_PER_INCH = 2.54
_POINTS_PER_CENTIMETRE = 72 / _CENTIMETRES_PER_INCH
_ARROWS = {"open": "vee", "triangle": "empty", "diamond": "odiamond", "filled_diamond": "diamond", "crow": "crow"}
_DIRECTIONS = {(False, False): ["dir=none"], (False, True): [], (True, False): ["dir=back"], (True, True): ["dir=both"]}
"""By whether an edge has a head at its source and at its target."""
_RANK_DIRECTIONS = {"up": "BT", "right": "LR", "down": "TB", "left": "RL"}
_CLUSTER_DEFAULTS = {"color": "black", "fillcolor": "lightgrey", "fontcolor": "black", "penwidth": "1"}


def document(layout: FigureLayout) -> str:
    lines = [
        f"graph [rankdir={_RANK_DIRECTIONS[layout.flow]}, compound=true, fontsize={layout.font_size:g}];",
        f'node [fontsize={layout.font_size:g}, margin="0.04,0.02"];',
        f"edge [fontsize={layout.font_size:g}, arrowsize=0.6];",
        *_nodes(layout),
    ]
    for number, routed in enumerate(layout.edges, 1):
        lines += _edge(routed, layout, number)
    for number, label in enumerate(layout.labels, 1):
        text = _label("\n".join(label.lines))
        options = ["shape=plaintext", f"label={text}", *_colour("fontcolor", label.paint), _position(label.box.centre)]
        lines.append(f"_label{number} [{', '.join(options)}];")
    return "digraph {\n" + indent("\n".join(lines), "  ") + "\n}\n"


def _label(label: str) -> str:
    """A label with a formula is one of Graphviz's HTML-like ones, which has italics and scripts."""
    if not has_formula(label):
        return _quoted(label)
    return "<" + "<BR/>".join("".join(map(_html, runs_of(line))) or " " for line in label.split("\n")) + ">"


def _html(run: Run) -> str:
    text = html.escape(run.text, quote=False).replace("\\", "\\\\").replace("]", "&#93;")
    for tag, applies in (("I", run.is_italic), ("B", run.is_bold), ("SUB", run.mark == "_"), ("SUP", run.mark == "^")):
        text = f"<{tag}>{text}</{tag}>" if applies else text
    return text


def _quoted(label: str) -> str:
    text = plain_text(label)
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\n") + '"'


def _colour(attribute: str, paint: Paint | None) -> list[str]:
    return [f'{attribute}="{paint.hex}"'] if paint else []


def _pen(part: Node | Edge, line: Paint | None, text: Paint | None) -> list[str]:
    return ["penwidth=2"] * part.thick + _colour("color", line) + _colour("fontcolor", text)


def _position(point: complex) -> str:
    return f'pos="{round(point.real * _POINTS_PER_CENTIMETRE)},{round(-point.imag * _POINTS_PER_CENTIMETRE)}"'


def _nodes(layout: FigureLayout) -> Iterator[str]:
    """A plate is a cluster. That cannot end an edge and is not drawn when empty, so it may need an invisible node."""
    edge_ends = {key for routed in layout.edges for key in (routed.edge.source, routed.edge.target)}
    parents = {placed.parent for placed in layout.nodes.values()}
    is_sideways = layout.flow in ("left", "right")
    plates = [placed for placed in layout.nodes.values() if placed.node.shape == "plate"]
    inherited = {option.partition("=")[0] for plate in plates if plate.node.id in parents for option in _paints(plate)}
    for depth, placed in layout.nested_nodes():
        if placed is None:
            lines = ["}"]
        elif (node := placed.node).shape == "plate":
            lines = _cluster_opening(placed, inherited, needs_node=node.id in edge_ends or node.id not in parents)
        else:
            lines = [_node(placed, is_sideways)]
        yield from ("  " * depth + line for line in lines)


def _paints(placed: PlacedNode) -> list[str]:
    """The attributes for a node's colours and the width of its outline."""
    fill, line, text = placed.paints
    filling = (
        ["fillcolor=black"] if fill == BLACK else _colour("fillcolor", None if fill == SHADED and not line else fill)
    )
    return filling + _pen(placed.node, line, text)


def _styles(placed: PlacedNode, is_rounded: bool) -> list[str]:
    is_filled, dash = bool(placed.paints.fill), dash_of(placed.node)
    return ["rounded"] * is_rounded + ["filled"] * is_filled + ([dash] if dash else [])


def _cluster_opening(placed: PlacedNode, inherited: set[str], needs_node: bool) -> list[str]:
    """A cluster takes the attributes of the one around it, so it resets those of `inherited` that it has not."""
    plate, paints = placed.node, _paints(placed)
    styles = _styles(placed, bool(plate.rounded or plate.oval)) or ["solid"]
    unset = inherited - {option.partition("=")[0] for option in paints} if placed.parent else set()
    options = [f"label={_label(plate.text)}", f'style="{",".join(styles)}"', *paints]
    options += [f"{name}={value}" for name, value in _CLUSTER_DEFAULTS.items() if name in unset]
    lines = [f"subgraph cluster_{plate.id} {{", f"  graph [{', '.join(options)}];"]
    if needs_node:
        lines.append(f"  {plate.id} [shape=point, style=invis, {_position(plate.box.centre)}];")
    return lines


def _node(placed: PlacedNode, is_sideways: bool) -> str:
    node, shape = placed.node, syntax_of(placed.node).dot
    text = SIGNS.get(node.shape) or "\n".join(placed.lines) or UNREAD * (node.shape == "text")
    options = [f"shape={shape}", f"label={_record(node, is_sideways) if node.dividers else _label(text)}"]
    options += [f"xlabel={_label(node.text)}"] * bool(placed.caption) + ["peripheries=2"] * (node.style == "double")
    if styles := _styles(placed, bool(node.rounded and shape == "box")):
        options.append(f'style="{",".join(styles)}"')
    options += _paints(placed)
    width, height = node.box.width / _CENTIMETRES_PER_INCH, node.box.height / _CENTIMETRES_PER_INCH
    return f"{node.id} [{', '.join(options)}, width={width:.2f}, height={height:.2f}, {_position(node.box.centre)}];"


def _record(node: Node, is_sideways: bool) -> str:
    """The label of a record. Its fields lie across the direction of the ranks, unless they are in braces."""
    title, *others = (
        [re.sub("[{}|<>]", r"\\\g<0>", _quoted(line)[1:-1]) for line in lines] for lines in compartments_of(node)
    )
    fields = "|".join(["\\n".join(title), *("".join(f"{line}\\l" for line in lines) for lines in others)])
    return f'"{fields}"' if is_sideways else f'"{{{fields}}}"'


def _edge(routed: RoutedEdge, layout: FigureLayout, number: int) -> Iterator[str]:
    """A loose end is an invisible node."""
    edge, (tail, head), dash = routed.edge, heads_of(routed.edge), dash_of(routed.edge)
    source, target = edge.source or f"_start{number}", edge.target or f"_end{number}"
    if None in edge.ends:
        name, index = (source, 0) if edge.source is None else (target, -1)
        yield f"{name} [shape=point, style=invis, {_position(routed.whole_path.points[index])}];"
    options = [f"label={_label(edge.text)}"] * bool(routed.caption) + [f"style={dash}"] * bool(dash)
    options += _DIRECTIONS[bool(tail), bool(head)]
    options += [f"arrow{end}={_ARROWS[kind]}" for end, kind in (("tail", tail), ("head", head)) if kind in _ARROWS]
    options += [f"taillabel={_label(edge.tail_text)}"] * bool(routed.tail_caption)
    options += [f"headlabel={_label(edge.head_text)}"] * bool(routed.head_caption)
    options += ["labeldistance=1.8"] * bool(routed.tail_caption or routed.head_caption)  # clear of the heads
    options += _pen(edge, routed.paint, routed.text_paint)
    for option, key in (("ltail", edge.source), ("lhead", edge.target)):
        if key is not None and layout.nodes[key].node.shape == "plate":
            options.append(f"{option}=cluster_{key}")
    bracketed = f" [{', '.join(options)}]" if options else ""
    yield f"{source} -> {target}{bracketed};"
