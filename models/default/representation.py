"""How the default network sees a language: a call as a list of numbered choices, and a state as arrays."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, cast

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Learning
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.program.grammar import Function
from unrender.program.parameters import Category, Integer, Point
from unrender.program.statements import Call, Program, Value

OWN_NETWORK_ADVICE = "or give the language a `network` of its own"
CANVAS_CELL = 4
"""Pixels along a lattice cell of the canvas, which has no noise and so can be read coarsely."""
_MAX_OPTIONS = 1024
_MAX_LATTICE = 20
"""The tables of strokes grow with the sixth power of a lattice's size."""


class StateArrays(NamedTuple):
    canvases: Array
    """uint8 [state, channel, row, column]: what each state draws."""
    marks: Array
    """float32 [state, ..., mark]: which calls each state holds, since different calls can draw the same."""


class Representation(ABC):
    """A call is a list of choices, one for each head. The first is its anchor, which the transition module picks."""

    anchor_count: int
    mark_count: int
    head_names: dict[str, list[str]]
    """For each function, the names of its choices."""

    def __init__(self, language: Learning, planes_shape: tuple[int, ...]) -> None:
        self.language = language
        self.functions = list(language.grammar.functions)
        self.planes_shape = planes_shape

    def planes(self, canvas: Array) -> Array:
        """The language's `planes` of a target or a canvas, which must always have the same shape."""
        if (planes := self.language.planes(canvas)).shape != self.planes_shape:
            raise UnrenderError(
                f"the default network needs planes of one shape, but got {planes.shape} and, for no calls, "
                f"{self.planes_shape}; pad them in `planes`, {OWN_NETWORK_ADVICE}"
            )
        return planes

    @abstractmethod
    def choices(self, call: Call) -> tuple[int, ...]:
        """The number of the option that the call takes at each head."""

    @abstractmethod
    def call(self, function: str, choices: Sequence[int]) -> Call:
        """The inverse of `choices`."""

    @abstractmethod
    def state_arrays(self, states: Sequence[tuple[Problem, Program]]) -> StateArrays:
        """The state encoder's input, for states that are each given with their problem."""


def representation_of(language: Learning) -> "LatticeRepresentation | PlainRepresentation":
    """The lattice representation if the language suits it, or else the plain one. Raises if neither can hold it."""
    functions = language.grammar.functions.values()
    for function in functions:
        _check_fields(function)
    planes = language.planes(language.execute([]))
    if planes.ndim != 3 or planes.dtype != np.uint8:
        raise UnrenderError(f"`planes` must give uint8 [channel, row, column], not {planes.dtype} {planes.shape}")
    _, rows, columns = planes.shape
    sizes = {point.size for function in functions for point in function.parameters if isinstance(point, Point)}
    starts_at_points = all(function.parameters and isinstance(function.parameters[0], Point) for function in functions)
    if len(sizes) == 1 and rows == columns and starts_at_points:
        (size,) = sizes
        if size <= _MAX_LATTICE and rows % (4 * size) == 0:  # the target encoder halves the picture twice
            return LatticeRepresentation(language, planes.shape, size)
    return PlainRepresentation(language, planes.shape)


def _check_fields(function: Function) -> None:
    for field in function.fields.values():
        if not isinstance(field, Integer | Category):
            raise UnrenderError(
                f"{function.name}: the default network needs integers, categories and points, but {field.name} is "
                f"a {type(field).__name__}; make it an Integer or a Category, {OWN_NETWORK_ADVICE}"
            )
        if field.options[_MAX_OPTIONS:]:
            raise UnrenderError(
                f"{function.name}: the default network needs at most {_MAX_OPTIONS} values of {field.name}; "
                f"split it into two parameters, {OWN_NETWORK_ADVICE}"
            )


class PlainRepresentation(Representation):
    """For a language with no lattice. The anchor is always 0, and each field is one more choice.

    Marks are [state, mark]. The first half counts how often the state's calls take each option of each head, and the
    second half is 1 at the options of its last call.
    """

    anchor_count = 1

    def __init__(self, language: Learning, planes_shape: tuple[int, ...]) -> None:
        super().__init__(language, planes_shape)
        self.fields = {
            name: cast(list[Integer | Category], list(function.fields.values()))
            for name, function in language.grammar.functions.items()
        }
        self.head_names = {name: ["called", *(field.name for field in fields)] for name, fields in self.fields.items()}
        self._first_marks, count = {}, 0
        for name, fields in self.fields.items():
            *self._first_marks[name], count = np.cumsum([count, 1, *(len(field.options) for field in fields)]).tolist()
        self.mark_count = 2 * count

    def choices(self, call: Call) -> tuple[int, ...]:
        arguments = zip(self.fields[call.function], cast(tuple[int, ...], call.values), strict=True)
        return 0, *(field.options.index(value) for field, value in arguments)

    def call(self, function: str, choices: Sequence[int]) -> Call:
        chosen = zip(self.fields[function], choices[1:], strict=True)
        return Call(function, tuple(field.options[choice] for field, choice in chosen))

    def state_arrays(self, states: Sequence[tuple[Problem, Program]]) -> StateArrays:
        language, canvases = self.language, []
        counts, last_call = np.zeros((2, len(states), self.mark_count // 2), np.float32)
        for row, (problem, state) in enumerate(states):
            calls, taken = language.grammar.unroll(state), []
            canvases.append(self.planes(language.execute(calls, problem.start)))
            for call in calls:
                taken = np.add(self._first_marks[call.function], self.choices(call)).tolist()
                counts[row, taken] += 1
            last_call[row, taken] = 1
        return StateArrays(np.array(canvases), np.hstack([counts, last_call]))


class LatticeRepresentation(Representation):
    """Each parameter is a choice. A point is the number y * size + x, and a function's first point is its anchor.

    Marks are [state, y, x, mark], and count the calls that have a point there. Each point of each function has a mark
    for every combination of the function's categories.
    """

    def __init__(self, language: Learning, planes_shape: tuple[int, ...], size: int) -> None:
        super().__init__(language, planes_shape)
        self.size, self.anchor_count = size, size**2
        self.parameters = {
            name: cast(Sequence[Point | Integer | Category], function.parameters)
            for name, function in language.grammar.functions.items()
        }
        self._value_places = {name: _value_places(parameters) for name, parameters in self.parameters.items()}
        self.head_names, self._first_mark, self.mark_count = {}, {}, 0
        for name, parameters in self.parameters.items():
            self.head_names[name] = [parameter.name for parameter in parameters]
            self._first_mark[name] = self.mark_count
            categories = [parameter for parameter in parameters if isinstance(parameter, Category)]
            points = sum(isinstance(parameter, Point) for parameter in parameters)
            self.mark_count += points * math.prod(len(category.options) for category in categories)

    def choices(self, call: Call) -> tuple[int, ...]:
        values, choices = cast(tuple[int, ...], call.values), []
        for index, options in self._value_places[call.function]:
            value = values[index]
            choices.append(value + self.size * values[index + 1] if options is None else options.index(value))
        return tuple(choices)

    def call(self, function: str, choices: Sequence[int]) -> Call:
        values: list[Value] = []
        for parameter, choice in zip(self.parameters[function], choices, strict=True):
            values += divmod(choice, self.size)[::-1] if isinstance(parameter, Point) else [parameter.options[choice]]
        return Call(function, tuple(values))

    def state_arrays(self, states: Sequence[tuple[Problem, Program]]) -> StateArrays:
        language, grammar = self.language, self.language.grammar
        canvases, side = [], CANVAS_CELL * self.size
        marked: list[int] = []  # as indices into the flattened marks
        for row, (problem, state) in enumerate(states):
            calls = grammar.unroll(state)
            planes = self.planes(language.execute(calls, problem.start))
            canvases.append([cv2.resize(plane, (side, side), interpolation=cv2.INTER_AREA) for plane in planes])
            for call in calls:
                for spelling in grammar.spellings(call):
                    for point, mark in self._marks(spelling):
                        marked.append((row * self.anchor_count + point) * self.mark_count + mark)
        marks = np.zeros(len(states) * self.anchor_count * self.mark_count, np.float32)
        np.add.at(marks, np.array(marked, np.intp), np.float32(1))
        return StateArrays(np.array(canvases), marks.reshape(len(states), self.size, self.size, -1))

    def _marks(self, call: Call) -> list[tuple[int, int]]:
        """Each point of the call, with the mark that it gets."""
        points, combination = [], 0
        for parameter, choice in zip(self.parameters[call.function], self.choices(call), strict=True):
            if isinstance(parameter, Point):
                points.append(choice)
            elif isinstance(parameter, Category):
                combination = combination * len(parameter.options) + choice
        first = self._first_mark[call.function] + combination * len(points)
        return [(point, first + index) for index, point in enumerate(points)]


def _value_places(parameters: Sequence[Point | Integer | Category]) -> list[tuple[int, Sequence[Value] | None]]:
    """For each parameter, the index of its first value in a call, and its options unless it is a point."""
    places: list[tuple[int, Sequence[Value] | None]] = []
    index = 0
    for parameter in parameters:
        places.append((index, None if isinstance(parameter, Point) else parameter.options))
        index += 2 if isinstance(parameter, Point) else 1
    return places
