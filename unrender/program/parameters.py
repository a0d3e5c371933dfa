"""The types of a function's parameters. Each fills one keyword argument (a field), and a point fills two."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

from unrender.program.statements import Value


@dataclass(frozen=True)
class Integer:
    """A whole number from `low` to `high`, both included."""

    name: str
    low: int
    high: int

    @property
    def options(self) -> range:
        return range(self.low, self.high + 1)

    @property
    def expected(self) -> str:
        return f"a whole number from {self.low} to {self.high}"

    def accepts(self, value: object) -> bool:
        return type(value) is int and self.low <= value <= self.high


@dataclass(frozen=True)
class Category:
    """One of a few values with no order among them."""

    name: str
    options: tuple[Value, ...]

    @property
    def expected(self) -> str:
        return " or ".join(map(repr, self.options))

    def accepts(self, value: object) -> bool:
        return any(type(value) is type(option) and value == option for option in self.options)


@dataclass(frozen=True)
class Real:
    """A finite number."""

    name: str
    expected = "a finite number"

    def accepts(self, value: object) -> bool:
        return type(value) is int or (type(value) is float and math.isfinite(value))


@dataclass(frozen=True)
class Text:
    """Any string."""

    name: str
    expected = "text in quotes"

    def accepts(self, value: object) -> bool:
        return type(value) is str


@dataclass(frozen=True)
class Reference:
    """The value that an earlier call of `function` has in its field `key`; None too if `optional`."""

    name: str
    function: str
    key: str
    optional: bool = False

    @property
    def expected(self) -> str:
        return f"the {self.key} of an earlier {self.function}" + (" or None" if self.optional else "")

    def accepts(self, value: object) -> bool:
        return type(value) in (int, str) or (self.optional and value is None)


@dataclass(frozen=True)
class Point:
    """A point of the language's square lattice, with both coordinates from 0 to `size` - 1.

    On any point but a function's first, `joined_by` says where ink runs between the first point and this one.
    """

    x: str
    y: str
    size: int
    joined_by: Literal["line", "box"] = "line"

    @property
    def name(self) -> str:
        return f"{self.x}_{self.y}"


Field: TypeAlias = Integer | Category | Real | Text | Reference
Parameter: TypeAlias = Field | Point


def fields_of(parameter: Parameter) -> tuple[Field, ...]:
    if isinstance(parameter, Point):
        return Integer(parameter.x, 0, parameter.size - 1), Integer(parameter.y, 0, parameter.size - 1)
    return (parameter,)
