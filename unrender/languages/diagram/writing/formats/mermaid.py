"""A layout as a Mermaid flowchart. Mermaid arranges the nodes itself."""

import re
from collections.abc import Iterator

from unrender.languages.diagram.writing.layout.alignment import is_regular
from unrender.languages.diagram.writing.layout.builder import Layout, Link, Part

_BRACKETS = {
    "ellipse": "([%s])",
    "box": "[%s]",
    "diamond": "{%s}",
    "parallelogram": "[/%s/]",
    "hexagon": "{{%s}}",
    "cylinder": "[(%s)]",
    "document": "@{ shape: doc, label: %s }",
    "note": "@{ shape: notch-rect, label: %s }",
}
_SPECIAL = re.compile(r"""["#$%&*:<>\\_`{}]|(?<=direction)\s""")
"""Even in quotes, these could begin markup, mathematics, an icon or a directive."""


def document(layout: Layout) -> str:
    lines = ["    " * depth + (_node(part) if part else "end") for depth, part in layout.nested()]
    for number, link in enumerate(layout.links, 1):
        lines += _edge(link, f"Start{number}")
    for number, label in enumerate(layout.labels, 1):
        text = _quoted("\n".join(label.lines))
        lines.append(f"Label{number}[{text}]:::bare")
    if any(line.endswith(":::bare") for line in lines):
        lines.append("classDef bare fill:none,stroke:none")
    if shaded := [str(key) for key, part in layout.parts.items() if part.node.style == "filled"]:
        lines += ["classDef shaded fill:#ccc", f"class {','.join(shaded)} shaded"]
    return "".join([f"flowchart {'LR' if layout.runs_across else 'TD'}\n", *(f"    {line}\n" for line in lines)])


def _quoted(text: str) -> str:
    return '"' + (_SPECIAL.sub(lambda found: f"#{ord(found[0])};", text).replace("\n", "<br>") or " ") + '"'


def _node(part: Part) -> str:
    node, text = part.node, _quoted(part.node.text)
    return f"subgraph {node.id} [{text}]" if node.shape == "plate" else f"{node.id}{_brackets(part) % text}"


def _brackets(part: Part) -> str:
    node = part.node
    if node.style == "double" and node.shape in ("ellipse", "box"):
        return "(((%s)))" if node.shape == "ellipse" else "[[%s]]"
    if node.shape == "ellipse" and is_regular(node.box):
        return "((%s))"
    return "(%s)" if node.shape == "box" and node.rounded else _BRACKETS[node.shape]


def _edge(link: Link, start: str) -> Iterator[str]:
    edge = link.edge
    if edge.source is None:
        yield f'{start}[" "]:::bare'
    has_head = edge.arrow or edge.two_way
    line = ("-->" if has_head else "---") if edge.solid else ("-.->" if has_head else "-.-")
    label = f"|{_quoted(edge.text)}|" if link.label else ""
    yield f"{edge.source or start} {'<' * edge.two_way}{line}{label} {edge.target}"
