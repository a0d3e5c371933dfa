"""The grammar and the colours as JSON. The editor builds its controls from these, so a new argument needs no script."""

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.grammar import ARROWHEADS, COLOURS, GRAMMAR, MAX_COORDINATE, MAX_DIVIDERS, MAX_POINTS
from unrender.languages.diagram.mathematics.commands import NAMES
from unrender.languages.diagram.writing.layout.paints import BLACK, ink, node_paints
from unrender.languages.diagram.writing.marks import HEAD_SHAPES
from unrender.program.grammar import Function
from unrender.program.parameters import Category, Field, Real, Reference


def described() -> dict[str, object]:
    return {
        "format_version": GRAMMAR.format_version,
        "functions": {name: _fields(function) for name, function in GRAMMAR.functions.items()},
        "colours": {name: _paints(name) for name in COLOURS},
        "arrowheads": ARROWHEADS,
        "heads": {
            name: {"points": [(point.real, point.imag) for point in head.points], "inside": head.inside}
            for name, head in HEAD_SHAPES.items()
        },
        "commands_after_backslash_n": sorted(name[2:] for name in NAMES if name.startswith("\\n")),
        "limits": {"coordinate": MAX_COORDINATE, "points": MAX_POINTS, "dividers": MAX_DIVIDERS},
    }


def _fields(function: Function) -> list[dict[str, object]]:
    return [
        {"name": name, "expected": field.expected, **_kind(field)}
        | ({"default": function.defaults[name]} if name in function.defaults else {})
        for name, field in function.fields.items()
    ]


def _kind(field: Field) -> dict[str, object]:
    if isinstance(field, Category):
        return {"kind": "choice", "options": field.options}
    return {"kind": "reference" if isinstance(field, Reference) else "number" if isinstance(field, Real) else "text"}


def _paints(colour: str) -> dict[str, str]:
    """As a line or a text, and as a fill."""
    fill = node_paints(Node(0, "box", Box(0, 0, 1, 1), fill=colour), is_dot=False, holds_text=False).fill
    return {"ink": (ink(colour) or BLACK).hex, "fill": (fill or BLACK).hex}
