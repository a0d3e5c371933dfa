"""The types of a function's parameters. Each fills one keyword argument (a field), and a point fills two."""

import keyword
import math
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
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
    """A finite number, from `low` to `high` if it has a range.

    The default network needs the range, and chooses among `levels` evenly spaced values. The refiner goes between them.
    """

    name: str
    low: float = -math.inf
    high: float = math.inf
    levels: int = 21

    def __post_init__(self) -> None:
        if not all(type(end) in (int, float) for end in (self.low, self.high)) or not self.low < self.high:
            raise UnrenderError(
                f"{self.name}: low and high must be numbers, and low the smaller, not {self.low!r} and {self.high!r}"
            )
        if math.isfinite(self.low) != math.isfinite(self.high):
            raise UnrenderError(f"{self.name}: give both low and high, or neither")
        if type(self.levels) is not int or self.levels < 2:
            raise UnrenderError(f"{self.name}: levels must be a whole number from 2, not {self.levels!r}")

    @property
    def has_range(self) -> bool:
        return math.isfinite(self.low)

    @property
    def expected(self) -> str:
        return f"a number from {self.low} to {self.high}" if self.has_range else "a finite number"

    def accepts(self, value: object) -> bool:
        return (type(value) is int or (type(value) is float and math.isfinite(value))) and (
            self.low <= value <= self.high
        )

    @cached_property
    def spacing(self) -> float:
        """The distance between two levels. Like the members below, it needs a range."""
        return (self.high - self.low) / (self.levels - 1)

    @cached_property
    def options(self) -> tuple[float, ...]:
        return tuple(self.rounded(self.low + level * self.spacing) for level in range(self.levels))

    def nearest_level(self, value: float) -> int:
        return min(max(round((value - self.low) / self.spacing), 0), self.levels - 1)

    def levels_around(self, value: float) -> tuple[float, ...]:
        """The value if it is a level, or else the levels on both sides of it."""
        above = bisect_left(self.options, value)
        return (value,) if value in self.options else self.options[max(above - 1, 0) : above + 1]

    def rounded(self, value: float) -> float:
        """A value in the range, with no more digits than a hundredth of the spacing needs."""
        return float(min(max(round(value, math.ceil(2 - math.log10(self.spacing))), self.low), self.high))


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
    With a `cell` above 1, the default network first chooses a square of that side, and then the place within it.
    """

    x: str
    y: str
    size: int
    joined_by: Literal["line", "box"] = "line"
    cell: int = 1

    def __post_init__(self) -> None:
        if type(self.size) is not int or self.size < 1:
            raise UnrenderError(f"{self.name}: a point's size must be a whole number from 1, not {self.size!r}")
        if self.joined_by not in ("line", "box"):
            raise UnrenderError(f"{self.name}: joined_by must be 'line' or 'box', not {self.joined_by!r}")
        if type(self.cell) is not int or self.cell < 1 or self.size % self.cell:
            raise UnrenderError(f"{self.name}: cell must be a whole number that divides {self.size}, not {self.cell!r}")

    @property
    def cells(self) -> int:
        """The number of cells along each axis."""
        return self.size // self.cell

    @property
    def name(self) -> str:
        return f"{self.x}_{self.y}"


Field: TypeAlias = Integer | Category | Real | Text | Reference
Parameter: TypeAlias = Field | Point


def fields_of(parameter: Parameter) -> tuple[Field, ...]:
    if isinstance(parameter, Point):
        return Integer(parameter.x, 0, parameter.size - 1), Integer(parameter.y, 0, parameter.size - 1)
    return (parameter,)


def tolerance_of(parameter: Parameter) -> float:
    """By how much the default network may miss a value of the parameter, and still count as right."""
    if isinstance(parameter, Point):
        return parameter.cell // 2
    return parameter.spacing if isinstance(parameter, Real) and parameter.has_range else 0


def check_names(kind: str, names: Sequence[str]) -> None:
    """Refuses names that program text could not hold, or not tell apart."""
    for name in names:
        if not isinstance(name, str) or not name.isidentifier() or not unicodedata.is_normalized("NFKC", name):
            raise UnrenderError(f"the {kind} name {name!r} is not a Python identifier; use letters, digits and _")
        if keyword.iskeyword(name):
            raise UnrenderError(f"the {kind} name {name!r} is a Python keyword; choose another")
        if names.count(name) > 1:
            raise UnrenderError(f"the {kind} name {name!r} is given twice")
