"""How the default network numbers a language's calls and pictures its states."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np
from unrender.models.default.encoder import CANVAS_CELL

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.program.parameters import Category, Integer, Point
from unrender.program.statements import Call, Program, Value

OWN_NETWORK = "or give the language a `network` of its own"
_MAX_OPTIONS = 1024
_MAX_LATTICE = 20
"""The tables of strokes grow with the sixth power of a lattice's size."""


class Layout(ABC):
    """A call is a list of choices. The first is its anchor, one of `anchors`."""

    anchors: int
    marks: int
    """Features that tell of a state's calls, where the canvas may not."""
    heads: dict[str, list[str]]
    """For each function, the names of its choices."""

    def __init__(self, language: Language, shape: tuple[int, ...]) -> None:
        self._language = language
        self.functions = list(language.grammar.functions)
        self.shape = shape

    def planes(self, canvas: Array) -> Array:
        if (planes := self._language.planes(canvas)).shape != self.shape:
            raise UnrenderError(
                f"the default network needs planes of one shape, but got {planes.shape} and, for no calls, "
                f"{self.shape}; pad them in `planes`, {OWN_NETWORK}"
            )
        return planes

    @abstractmethod
    def choices(self, call: Call) -> tuple[int, ...]: ...

    @abstractmethod
    def call(self, function: str, choices: Sequence[int]) -> Call: ...

    @abstractmethod
    def pictured(self, states: Sequence[tuple[Problem, Program]]) -> tuple[Array, Array]:
        """The canvases [state, channel, row, column] and the marks [state, ..., mark]."""


def layout_of(language: Language) -> "LatticeLayout | PlainLayout":
    """The lattice's where the language suits it. It refuses what neither can hold."""
    functions = language.grammar.functions.values()
    for function in functions:
        for each in function.fields.values():
            if not isinstance(each, Integer | Category):
                raise UnrenderError(
                    f"{function.name}: the default network needs integers, categories and points, but {each.name} is "
                    f"a {type(each).__name__}; make it an Integer or a Category, {OWN_NETWORK}"
                )
            if each.options[_MAX_OPTIONS:]:
                raise UnrenderError(
                    f"{function.name}: the default network needs at most {_MAX_OPTIONS} values of {each.name}; "
                    f"split it into two parameters, {OWN_NETWORK}"
                )
    planes = language.planes(language.execute([]))
    if planes.ndim != 3 or planes.dtype != np.uint8:
        raise UnrenderError(f"`planes` must give uint8 [channel, row, column], not {planes.dtype} {planes.shape}")
    _, rows, columns = planes.shape
    sizes = {each.size for function in functions for each in function.parameters if isinstance(each, Point)}
    if (
        len(sizes) == 1
        and rows == columns
        and all(f.parameters and isinstance(f.parameters[0], Point) for f in functions)
    ):
        (size,) = sizes
        if size <= _MAX_LATTICE and rows % (4 * size) == 0:
            return LatticeLayout(language, planes.shape, size)
    return PlainLayout(language, planes.shape)


class PlainLayout(Layout):
    """The anchor is always 0, and each field is a choice. Marks count the options used, then give the last call's."""

    anchors = 1

    def __init__(self, language: Language, shape: tuple[int, ...]) -> None:
        super().__init__(language, shape)
        self.fields = {
            name: cast(list[Integer | Category], list(function.fields.values()))
            for name, function in language.grammar.functions.items()
        }
        self.heads = {name: ["called", *(each.name for each in fields)] for name, fields in self.fields.items()}
        self._first_marks, count = {}, 0
        for name, fields in self.fields.items():
            *self._first_marks[name], count = np.cumsum([count, 1, *(len(each.options) for each in fields)]).tolist()
        self.marks = 2 * count

    def choices(self, call: Call) -> tuple[int, ...]:
        values = cast(tuple[int, ...], call.values)
        return 0, *(each.options.index(value) for each, value in zip(self.fields[call.function], values, strict=True))

    def call(self, function: str, choices: Sequence[int]) -> Call:
        chosen = zip(self.fields[function], choices[1:], strict=True)
        return Call(function, tuple(each.options[choice] for each, choice in chosen))

    def pictured(self, states: Sequence[tuple[Problem, Program]]) -> tuple[Array, Array]:
        language, canvases = self._language, []
        marks = np.zeros((len(states), 2, self.marks // 2), np.float32)
        for row, (problem, state) in enumerate(states):
            calls, used = language.grammar.unroll(state), []
            canvases.append(self.planes(language.execute(calls, problem.start)))
            for call in calls:
                used = np.add(self._first_marks[call.function], self.choices(call)).tolist()
                marks[row, 0, used] += 1
            marks[row, 1, used] = 1
        return np.array(canvases), marks.reshape(len(states), -1)


class LatticeLayout(Layout):
    """Each parameter is a choice. A point is the number y * size + x, and a function's first is its anchor."""

    def __init__(self, language: Language, shape: tuple[int, ...], size: int) -> None:
        super().__init__(language, shape)
        self.size, self.anchors = size, size**2
        self.parameters = {
            name: cast(Sequence[Point | Integer | Category], function.parameters)
            for name, function in language.grammar.functions.items()
        }
        self.heads = {name: [each.name for each in parameters] for name, parameters in self.parameters.items()}
        # Each point of each function has a mark for every combination of the function's categories.
        self._first_mark = {}
        self.marks = 0
        for name, parameters in self.parameters.items():
            self._first_mark[name] = self.marks
            kinds = math.prod(len(each.options) for each in parameters if isinstance(each, Category))
            self.marks += kinds * sum(isinstance(each, Point) for each in parameters)

    def choices(self, call: Call) -> tuple[int, ...]:
        values = iter(cast(tuple[int, ...], call.values))
        return tuple(
            next(values) + self.size * next(values) if isinstance(each, Point) else each.options.index(next(values))
            for each in self.parameters[call.function]
        )

    def call(self, function: str, choices: Sequence[int]) -> Call:
        values: list[Value] = []
        for each, choice in zip(self.parameters[function], choices, strict=True):
            values += divmod(choice, self.size)[::-1] if isinstance(each, Point) else [each.options[choice]]
        return Call(function, tuple(values))

    def pictured(self, states: Sequence[tuple[Problem, Program]]) -> tuple[Array, Array]:
        language, grammar = self._language, self._language.grammar
        canvases, side = [], CANVAS_CELL * self.size
        marks = np.zeros((len(states), self.size**2, self.marks), np.float32)
        for row, (problem, state) in enumerate(states):
            calls = grammar.unroll(state)
            planes = self.planes(language.execute(calls, problem.start))
            canvases.append([cv2.resize(plane, (side, side), interpolation=cv2.INTER_AREA) for plane in planes])
            for call in calls:
                for spelling in grammar.spellings(call):
                    for point, mark in self._marks(spelling):
                        marks[row, point, mark] += 1
        return np.array(canvases), marks.reshape(len(states), self.size, self.size, -1)

    def _marks(self, call: Call) -> list[tuple[int, int]]:
        points, kind = [], 0
        for each, choice in zip(self.parameters[call.function], self.choices(call), strict=True):
            if isinstance(each, Point):
                points.append(choice)
            elif isinstance(each, Category):
                kind = kind * len(each.options) + choice
        first = self._first_mark[call.function] + kind * len(points)
        return [(point, first + index) for index, point in enumerate(points)]
