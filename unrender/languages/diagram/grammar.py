"""The three functions. Coordinates are pixels of the upright picture, with y downward."""

import re
from dataclasses import dataclass
from typing import Any

from unrender.program.grammar import Constraint, Function, Grammar
from unrender.program.parameters import Category, Real, Reference, Text
from unrender.program.statements import Call

SHAPES = ("ellipse", "box", "diamond", "parallelogram", "hexagon", "document", "cylinder", "note", "plate")
STYLES = ("plain", "filled", "double")
ROUTES = ("straight", "elbowed", "bent", "loop")
FARTHEST = 99_999
MAX_POINTS = 64

_POINT = r"-?[0-9]{1,5},-?[0-9]{1,5}"


@dataclass(frozen=True)
class _Name(Text):
    expected = "a whole number, or text in quotes"

    def accepts(self, value: object) -> bool:
        return type(value) in (int, str)


@dataclass(frozen=True)
class _Words(Text):
    """In quotes, the start of \\alpha or \\theta becomes a control character, and would be lost without a word."""

    expected = "plain text in quotes, with any backslash doubled (in place of LaTeX, type the sign itself)"

    def accepts(self, value: object) -> bool:
        return type(value) is str and not re.search("[\a\b\f\v][a-z]" + "|[\t\r][a-z]" * ("$" in value), value)


@dataclass(frozen=True)
class _Coordinate(Real):
    expected = f"a number from -{FARTHEST} to {FARTHEST}"

    def accepts(self, value: object) -> bool:
        return super().accepts(value) and isinstance(value, int | float) and abs(value) <= FARTHEST


@dataclass(frozen=True)
class _Points(Text):
    expected = f"'' or 2 to {MAX_POINTS} points of whole numbers, as in '10,20 90,20'"

    def accepts(self, value: object) -> bool:
        return type(value) is str and bool(re.fullmatch(rf"({_POINT}( {_POINT}){{1,{MAX_POINTS - 1}}})?", value))


@dataclass(frozen=True)
class _Corners(Text):
    expected = "'' or two corners of whole numbers, as in '10,20 90,40'"

    def accepts(self, value: object) -> bool:
        return type(value) is str and bool(re.fullmatch(rf"({_POINT} {_POINT})?", value))


def _flag(name: str) -> Category:
    return Category(name, (False, True))


_BOX = [_Coordinate(name) for name in ("x1", "y1", "x2", "y2")]
_ORDER = "x1 < x2 and y1 < y2"

NODE = Function(
    "node",
    [
        _Name("id"),
        Category("shape", SHAPES),
        *_BOX,
        Category("style", STYLES),
        _Words("text"),
        Category("rounded", (None, False, True)),
        _Corners("text_box"),
        _flag("doubtful"),
    ],
    [Constraint(_ORDER, lambda _, shape, x1, y1, x2, y2, *rest: x1 < x2 and y1 < y2)],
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
        _Words("text"),
        _flag("two_way"),
        _Points("points"),
        _Corners("text_box"),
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
    "label", [*_BOX, _Words("text")], [Constraint(_ORDER, lambda x1, y1, x2, y2, _: x1 < x2 and y1 < y2)], {"text": ""}
)


class _Terse(Grammar):
    def _written(self, call: Call) -> dict[str, Any]:
        """Defaults are left out, but for the text of an empty slot."""
        arguments, defaults = self.arguments(call), self.functions[call.function].defaults
        is_slot = call.function == "label" or arguments["text_box"]
        return {
            name: value
            for name, value in arguments.items()
            if name not in defaults or value != defaults[name] or (name == "text" and is_slot)
        }


GRAMMAR = _Terse([NODE, EDGE, LABEL])
