"""The types of a function's parameters. Each fills one keyword argument (a field), and a point fills two."""

import keyword
import math
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from unrender.errors import UnrenderError
from unrender.program.statements import Value


@dataclass(frozen=True)
class Integer:
    """A whole number from `low` to `high`, both included."""

    name: str
    low: int
    high: int

    def __post_init__(self) -> None:
        if type(self.low) is not int or type(self.high) is not int:
            raise UnrenderError(f"{self.name}: low and high must be of type int, not {self.low!r} and {self.high!r}")
        if self.low > self.high:
            raise UnrenderError(f"{self.name}: the range from {self.low} to {self.high} is empty")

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
    options: Sequence[Value]

    def __post_init__(self) -> None:
        if isinstance(self.options, str | set | frozenset) or not isinstance(self.options, Iterable):
            raise UnrenderError(f"{self.name}: the options must be a tuple or a list, not {self.options!r}")
        object.__setattr__(self, "options", tuple(self.options))
        if not self.options:
            raise UnrenderError(f"{self.name}: a category needs at least one option")
        for option in self.options:
            if not (option is None or type(option) in (bool, str) or Real(self.name).accepts(option)):
                raise UnrenderError(f"{self.name}: an option is a str, int, float, bool or None, not {option!r}")
            if self.options.count(option) > 1:
                raise UnrenderError(f"{self.name}: the option {option!r} is given twice")

    @property
    def expected(self) -> str:
        return " or ".join(map(repr, self.options))

    def accepts(self, value: object) -> bool:
        kinds = (int, float) if type(value) is int else (type(value),)  # JSON may spell 1.0 as 1
        return any(type(option) in kinds and value == option for option in self.options)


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

    def __post_init__(self) -> None:
        if type(self.size) is not int or self.size < 1:
            raise UnrenderError(f"{self.name}: a point's size must be a whole number from 1, not {self.size!r}")
        if self.joined_by not in ("line", "box"):
            raise UnrenderError(f"{self.name}: joined_by must be 'line' or 'box', not {self.joined_by!r}")

    @property
    def name(self) -> str:
        return f"{self.x}_{self.y}"


Field: TypeAlias = Integer | Category | Real | Text | Reference
Parameter: TypeAlias = Field | Point


def fields_of(parameter: Parameter) -> tuple[Field, ...]:
    if isinstance(parameter, Point):
        return Integer(parameter.x, 0, parameter.size - 1), Integer(parameter.y, 0, parameter.size - 1)
    return (parameter,)


def check_names(kind: str, names: Sequence[str]) -> None:
    """Refuses names that program text could not hold, or not tell apart."""
    for name in names:
        if not isinstance(name, str) or not name.isidentifier() or not unicodedata.is_normalized("NFKC", name):
            raise UnrenderError(f"the {kind} name {name!r} is not a Python identifier; use letters, digits and _")
        if keyword.iskeyword(name):
            raise UnrenderError(f"the {kind} name {name!r} is a Python keyword; choose another")
        if names.count(name) > 1:
            raise UnrenderError(f"the {kind} name {name!r} is given twice")
