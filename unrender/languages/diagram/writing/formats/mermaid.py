"""Writes a layout as a Mermaid flowchart. Mermaid arranges the nodes itself."""

import re
from collections.abc import Iterator

from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.writing.formats.node_shapes import syntax_of
from unrender.languages.diagram.writing.layout.records import FigureLayout, RoutedEdge

_NEEDS_ESCAPE = re.compile(r"""["#$%&*:<>\\_`{}]|(?<=direction)\s""")
"""Even in quotes, these could begin markup, mathematics, an icon or a directive."""


def document(layout: FigureLayout) -> str:
    lines = ["    " * depth + (_node(placed.node) if placed else "end") for depth, placed in layout.nested_nodes()]
    for number, routed in enumerate(layout.edges, 1):
        lines += _edge(routed, f"Start{number}")
    for number, label in enumerate(layout.labels, 1):
        text = _quoted("\n".join(label.lines))
        lines.append(f"Label{number}[{text}]:::bare")
    if any(line.endswith(":::bare") for line in lines):
        lines.append("classDef bare fill:none,stroke:none")
    if shaded := [str(key) for key, placed in layout.nodes.items() if placed.node.style == "filled"]:
        lines += ["classDef shaded fill:#ccc", f"class {','.join(shaded)} shaded"]
    return "".join([f"flowchart {'LR' if layout.flows_sideways else 'TD'}\n", *(f"    {line}\n" for line in lines)])


def _quoted(text: str) -> str:
    return '"' + (_NEEDS_ESCAPE.sub(lambda found: f"#{ord(found[0])};", text).replace("\n", "<br>") or " ") + '"'


def _node(node: Node) -> str:
    text, syntax = _quoted(node.text), syntax_of(node)
    if node.shape == "plate":
        return f"subgraph {node.id} [{text}]"
    brackets = syntax.mermaid_double if node.style == "double" and syntax.mermaid_double else syntax.mermaid
    return f"{node.id}{brackets % text}"


def _edge(routed: RoutedEdge, start_name: str) -> Iterator[str]:
    """An edge with no source starts at an invisible node called `start_name`."""
    edge = routed.edge
    if edge.source is None:
        yield f'{start_name}[" "]:::bare'
    has_head = edge.arrow or edge.two_way
    line = ("-->" if has_head else "---") if edge.solid else ("-.->" if has_head else "-.-")
    text = f"|{_quoted(edge.text)}|" if routed.caption else ""
    yield f"{edge.source or start_name} {'<' * edge.two_way}{line}{text} {edge.target}"
