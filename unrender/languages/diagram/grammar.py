"""The functions of `diagram`: node, edge and label. Coordinates are pixels of the upright picture, with y downward."""

import re
from dataclasses import dataclass
from typing import Any

from unrender.program.grammar import Constraint, Function, Grammar
from unrender.program.parameters import Category, Real, Reference, Text
from unrender.program.statements import Call

SHAPES = ("ellipse", "box", "diamond", "parallelogram", "hexagon", "document", "cylinder", "note", "plate")
"""The shapes of a node. A plate is a frame around other nodes. It must stay last, since the network finds it apart.

A new shape goes in before "plate", and needs all of these:

1. An outline: a case in `outline` in `outlines.py`, and one in `inner_lines` there if it has lines inside.
2. Samples: a weight in `SHAPE_WEIGHTS` in `sampling/kinds/flowchart.py`, which also lists the tall and slanted ones.
3. Writers: a row in `writing/formats/node_shapes.py`, for TikZ, Graphviz, Mermaid and draw.io. SVG and PNG draw the
   outline. Check also `writing/layout/text.py`, which says how much room a shape has for text, and
   `writing/layout/elbows.py`, which lists the shapes with flat sides.
4. Retraining: the network has an output for each shape, so older weights no longer load. The model card,
   `models/weights/diagram.md`, has the commands that train new ones.
5. Its name in `docs/diagram.md`.

`tests/languages/diagram/test_shapes.py` fails until the first three are there.
"""
STYLES = ("plain", "filled", "double")
"""How a node is drawn: with one outline, shaded, or with two outlines."""
ROUTES = ("straight", "elbowed", "bent", "loop")
"""How an edge runs: in one line, in level and upright legs, in a curve, or back to its own node."""
MAX_COORDINATE = 99_999
"""The largest absolute value of a coordinate."""
MAX_POINTS = 64
"""The most points that an edge may have."""

_POINT = r"-?[0-9]{1,5},-?[0-9]{1,5}"


@dataclass(frozen=True)
class _NodeId(Text):
    expected = "a whole number, or text in quotes"

    def accepts(self, value: object) -> bool:
        return type(value) in (int, str)


@dataclass(frozen=True)
class _PlainText(Text):
    """Refuses LaTeX that the quotes have mangled: \\alpha or \\theta would silently start with a control character."""

    expected = "plain text in quotes, with any backslash doubled (in place of LaTeX, type the sign itself)"

    def accepts(self, value: object) -> bool:
        if type(value) is not str:
            return False
        suspects = "\a\b\f\v\t\r" if "$" in value else "\a\b\f\v"  # outside mathematics, a tab may well be meant
        return not re.search(f"[{suspects}][a-z]", value)


@dataclass(frozen=True)
class _Coordinate(Real):
    expected = f"a number from -{MAX_COORDINATE} to {MAX_COORDINATE}"

    def accepts(self, value: object) -> bool:
        return super().accepts(value) and isinstance(value, int | float) and abs(value) <= MAX_COORDINATE


@dataclass(frozen=True)
class _PointList(Text):
    expected = f"'' or 2 to {MAX_POINTS} points of whole numbers, as in '10,20 90,20'"

    def accepts(self, value: object) -> bool:
        return type(value) is str and bool(re.fullmatch(rf"({_POINT}( {_POINT}){{1,{MAX_POINTS - 1}}})?", value))


@dataclass(frozen=True)
class _TextBox(Text):
    expected = "'' or two corners of whole numbers, as in '10,20 90,40'"

    def accepts(self, value: object) -> bool:
        return type(value) is str and bool(re.fullmatch(rf"({_POINT} {_POINT})?", value))


def _flag(name: str) -> Category:
    return Category(name, (False, True))


_BOX = [_Coordinate(name) for name in ("x1", "y1", "x2", "y2")]
_CORNER_ORDER = "x1 < x2 and y1 < y2"

NODE = Function(
    "node",
    [
        _NodeId("id"),
        Category("shape", SHAPES),
        *_BOX,
        Category("style", STYLES),
        _PlainText("text"),
        Category("rounded", (None, False, True)),
        _TextBox("text_box"),
        _flag("doubtful"),
    ],
    [Constraint(_CORNER_ORDER, lambda _, shape, x1, y1, x2, y2, *rest: x1 < x2 and y1 < y2)],
    {"style": "plain", "text": "", "rounded": None, "text_box": "", "doubtful": False},
)
EDGE = Function(
    "edge",
    [
        Reference("source", "node", "id", optional=True),
        Reference("target", "node", "id"),
        _flag("arrow"),
        _flag("solid"),
        Category("route", ROUTES),
        _PlainText("text"),
        _flag("two_way"),
        _PointList("points"),
        _TextBox("text_box"),
        _flag("doubtful"),
    ],
    defaults={
        "arrow": True,
        "solid": True,
        "route": "straight",
        "text": "",
        "two_way": False,
        "points": "",
        "text_box": "",
        "doubtful": False,
    },
)
LABEL = Function(
    "label",
    [*_BOX, _PlainText("text")],
    [Constraint(_CORNER_ORDER, lambda x1, y1, x2, y2, _: x1 < x2 and y1 < y2)],
    {"text": ""},
)


class _DiagramGrammar(Grammar):
    def written_arguments(self, call: Call) -> dict[str, Any]:
        """Leaves out the arguments that have their defaults. An empty slot keeps `text=''`, to show where to type."""
        arguments, defaults = self.arguments(call), self.functions[call.function].defaults
        is_slot = call.function == "label" or arguments["text_box"]
        return {
            name: value
            for name, value in arguments.items()
            if name not in defaults or value != defaults[name] or (name == "text" and is_slot)
        }


GRAMMAR = _DiagramGrammar([NODE, EDGE, LABEL])
