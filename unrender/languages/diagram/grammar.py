"""The functions of `diagram`: node, edge and label. Coordinates are pixels of the upright picture, with y downward.

A new parameter goes last and has a default, since stored replay holds a call's values by position.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from unrender.languages.diagram.mathematics import spans, typed
from unrender.program.grammar import Constraint, Function, Grammar
from unrender.program.parameters import Category, Real, Reference, Text
from unrender.program.statements import Call

SHAPES = (
    *("ellipse", "box", "diamond", "parallelogram", "hexagon", "document", "cylinder", "note"),
    *("text", "triangle", "trapezium", "icon", "circled_plus", "circled_times"),
    "plate",
)
"""The shapes of a node. A text has no outline, and an icon stands for any small picture. A plate is a container around
other nodes. It must stay last, since the network finds it apart.

A new shape goes in before "plate", and needs all of these:

1. An outline: a case in `outline` in `outlines.py`, and one in `inner_lines` there if it has lines inside.
2. Samples: a weight in `SHAPE_WEIGHTS` in `sampling/kinds/flowchart.py`, which also lists the tall and slanted ones.
3. Writers: a row in `writing/formats/node_shapes.py`, for TikZ, Graphviz, Mermaid and draw.io. SVG and PNG draw the
   outline. Check also `writing/layout/text.py`, which says how much room a shape has for text, and
   `writing/layout/elbows.py`, which lists the shapes with flat sides.
4. Weights: the network has an output for each shape, which `models/diagram/migration.py` must fill in for older ones.
   The model card, `models/weights/diagram.md`, has the commands that train new ones.
5. Its name in `docs/diagram.md`.

`tests/languages/diagram/test_shapes.py` fails until the first three are there.
"""
STYLES = ("plain", "filled", "double")
"""How a node is drawn: with one outline, shaded, or with two outlines."""
ROUTES = ("straight", "elbowed", "bent", "loop")
"""How an edge runs: in one line, in level and upright legs, in a curve, or back to its own node."""
DIRECTIONS = ("up", "right", "down", "left")
"""Where a triangle's tip, or a trapezium's short side, points."""
ARROWHEADS = ("open", "filled", "triangle")
"""The heads that give an edge a direction: two barbs, a solid head, and the hollow triangle of inheritance."""
HEADS = (*ARROWHEADS, "diamond", "filled_diamond", "crow")
"""What an edge may end in. The last three give no direction: UML's two diamonds, and the crow's foot of "many"."""
COLOURS = ("black", "grey", "white", "red", "orange", "yellow", "green", "teal", "blue", "purple", "pink", "brown")
MAX_DIVIDERS = 64
"""The most lines that may divide a node into compartments."""
MAX_COORDINATE = 99_999
"""The largest absolute value of a coordinate."""
MAX_SLANT, MAX_LEAN = 60, 45
"""The largest absolute values of a node's two angles, in degrees."""
MAX_POINTS = 64
"""The most points that an edge may have."""

_POINT = r"-?[0-9]{1,5},-?[0-9]{1,5}"


@dataclass(frozen=True)
class _NodeId(Text):
    expected = "a whole number, or text in quotes"

    def accepts(self, value: object) -> bool:
        return type(value) in (int, str)


@dataclass(frozen=True)
class _LabelText(Text):
    """A label. Refuses LaTeX that JSON or format 1 has mangled, where \\beta starts with a control character."""

    expected = "text in quotes, with any backslash doubled"

    def accepts(self, value: object) -> bool:
        if type(value) is not str:
            return False
        suspects = "\a\b\f\v\t\r" if "$" in value else "\a\b\f\v"  # outside mathematics, a tab may well be meant
        return not re.search(f"[{suspects}][a-z]", value)


@dataclass(frozen=True)
class _Name(Text):
    expected = "'' or a name of up to 40 letters, digits and _, starting with a letter"

    def accepts(self, value: object) -> bool:
        return type(value) is str and bool(re.fullmatch("([A-Za-z][A-Za-z0-9_]{0,39})?", value))


@dataclass(frozen=True)
class _Coordinate(Real):
    expected = f"a number from -{MAX_COORDINATE} to {MAX_COORDINATE}"

    def accepts(self, value: object) -> bool:
        return super().accepts(value) and isinstance(value, int | float) and abs(value) <= MAX_COORDINATE


@dataclass(frozen=True)
class _Angle(Real):
    limit: float = 0

    @property
    def expected(self) -> str:
        return f"a number of degrees from -{self.limit} to {self.limit}"

    def accepts(self, value: object) -> bool:
        return super().accepts(value) and isinstance(value, int | float) and abs(value) <= self.limit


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


@dataclass(frozen=True)
class _Heights(Text):
    expected = f"'' or up to {MAX_DIVIDERS} whole numbers, as in '120 160'"

    def accepts(self, value: object) -> bool:
        number = "-?[0-9]{1,5}"
        return type(value) is str and bool(re.fullmatch(rf"({number}( {number}){{0,{MAX_DIVIDERS - 1}}})?", value))


def _flag(name: str) -> Category:
    return Category(name, (False, True))


def _colour(name: str) -> Category:
    return Category(name, (None, *COLOURS))


_BOX = [_Coordinate(name) for name in ("x1", "y1", "x2", "y2")]
_CORNER_ORDER = "x1 < x2 and y1 < y2"
_PEN = [_flag("dotted"), _flag("thick"), _colour("colour"), _colour("text_colour")]
_USUAL_PEN = {"dotted": False, "thick": False, "colour": None, "text_colour": None}

NODE = Function(
    "node",
    [
        _NodeId("id"),
        Category("shape", SHAPES),
        *_BOX,
        Category("style", STYLES),
        _LabelText("text"),
        Category("rounded", (None, False, True)),
        _TextBox("text_box"),
        _flag("doubtful"),
        Category("pointing", DIRECTIONS),
        _flag("oval"),
        _Heights("dividers"),
        _flag("solid"),
        _colour("fill"),
        *_PEN,
        _Angle("slant", limit=MAX_SLANT),
        _Angle("lean", limit=MAX_LEAN),
        _Name("name"),
        _flag("text_doubtful"),
    ],
    [Constraint(_CORNER_ORDER, lambda _, shape, x1, y1, x2, y2, *rest: x1 < x2 and y1 < y2)],
    {
        "style": "plain",
        "text": "",
        "rounded": None,
        "text_box": "",
        "doubtful": False,
        "pointing": "up",
        "oval": False,
        "dividers": "",
        "solid": True,
        "fill": None,
        **_USUAL_PEN,
        "slant": 0,
        "lean": 0,
        "name": "",
        "text_doubtful": False,
    },
)
EDGE = Function(
    "edge",
    [
        Reference("source", "node", "id", optional=True),
        Reference("target", "node", "id", optional=True),
        _flag("arrow"),
        _flag("solid"),
        Category("route", ROUTES),
        _LabelText("text"),
        _flag("two_way"),
        _PointList("points"),
        _TextBox("text_box"),
        _flag("doubtful"),
        Category("head", (None, *HEADS)),
        Category("tail", (None, *HEADS)),
        _LabelText("head_text"),
        _TextBox("head_text_box"),
        _LabelText("tail_text"),
        _TextBox("tail_text_box"),
        *_PEN,
        _flag("text_doubtful"),
    ],
    [Constraint("a node at one end or at both", lambda source, target, *rest: (source, target) != (None, None))],
    {
        "arrow": True,
        "solid": True,
        "route": "straight",
        "text": "",
        "two_way": False,
        "points": "",
        "text_box": "",
        "doubtful": False,
        "head": None,
        "tail": None,
        "head_text": "",
        "head_text_box": "",
        "tail_text": "",
        "tail_text_box": "",
        **_USUAL_PEN,
        "text_doubtful": False,
    },
)
LABEL = Function(
    "label",
    [*_BOX, _LabelText("text"), _colour("text_colour"), _flag("text_doubtful")],
    [Constraint(_CORNER_ORDER, lambda x1, y1, x2, y2, *rest: x1 < x2 and y1 < y2)],
    {"text": "", "text_colour": None, "text_doubtful": False},
)


class _FirstFormat(Grammar):
    """Reads format 1, which had no mathematics: its quotes are Python's, and its dollars are text."""

    def call(self, name: str, arguments: Mapping[str, Any], earlier: Sequence[Call] = ()) -> Call:
        call = super().call(name, arguments, earlier)
        pairs = zip(self.functions[name].fields.values(), call.values, strict=True)
        return Call(name, tuple(spans.literal(str(v)) if isinstance(field, _LabelText) else v for field, v in pairs))


class _DiagramGrammar(Grammar):
    format_version = 2

    def of_format(self, version: int) -> Grammar:
        return _FirstFormat(self.functions.values()) if version == 1 else self

    def respelled(self, source: str) -> str:
        return typed.respelled(source)

    def written_arguments(self, call: Call) -> dict[str, Any]:
        """Leaves out the arguments that have their defaults. An empty slot keeps `text=''`, to show where to type."""
        arguments, defaults = self.arguments(call), self.functions[call.function].defaults
        slots = {"text"} if call.function == "label" else {name for name in arguments if arguments.get(f"{name}_box")}
        return {
            name: value
            for name, value in arguments.items()
            if name not in defaults or value != defaults[name] or name in slots
        }


GRAMMAR = _DiagramGrammar([NODE, EDGE, LABEL])
