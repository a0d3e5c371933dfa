"""How the default network sees a language: a call as a list of numbered choices, and a state as arrays."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias, cast

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Learning
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.models.default.pooling import pooled_levels, pooled_places
from unrender.program.grammar import Function
from unrender.program.parameters import Category, Integer, Point, Real
from unrender.program.statements import Call, Program, Value

OWN_NETWORK_ADVICE = "or give the language a `network` of its own"
CANVAS_CELL = 4
"""Pixels along a lattice cell of the canvas, which has no noise and so can be read coarsely."""
_MAX_OPTIONS = 1024
_MAX_LATTICE = 20
"""The tables of strokes grow with the sixth power of a lattice's size."""

Chosen: TypeAlias = Integer | Category | Real
"""A field whose value one head chooses among its `options`."""


class StateArrays(NamedTuple):
    canvases: Array
    """uint8 [state, channel, row, column]: what each state draws, and then the language's `state_planes`."""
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
        self.extra_channels = 0
        """The channels of the language's `state_planes`."""
        if type(language).state_planes is not Learning.state_planes:
            problem = language.sample(np.random.default_rng(0)).problem
            extra = language.state_planes(problem, (), language.execute([], problem.start))
            self.extra_channels = 0 if extra is None else max(len(np.atleast_1d(extra)), 1)

    def planes(self, canvas: Array) -> Array:
        """The language's `planes` of a target or a canvas, which must always have the same shape."""
        if (planes := self.language.planes(canvas)).shape != self.planes_shape:
            raise UnrenderError(
                f"the default network needs planes of one shape, but got {planes.shape} and, for no calls, "
                f"{self.planes_shape}; pad them in `planes`, {OWN_NETWORK_ADVICE}"
            )
        return planes

    def _drawn(self, problem: Problem, calls: Sequence[Call]) -> Array:
        """A state's planes."""
        canvas = self.language.execute(calls, problem.start)
        if not self.extra_channels:
            return self.planes(canvas)
        extra = np.asarray(self.language.state_planes(problem, tuple(calls), canvas))
        rows, columns = self.planes_shape[1:]
        if extra.shape != (self.extra_channels, rows, columns) or extra.dtype not in (np.uint8, bool):
            raise UnrenderError(
                f"`state_planes` must give uint8 or bool [channel, {rows}, {columns}], with as many channels for "
                f"every state, not {extra.dtype} {list(extra.shape)}"
            )
        return np.concatenate([self.planes(canvas), extra * np.uint8(255) if extra.dtype == bool else extra])

    def as_written(self, state: Program) -> tuple[Call, ...]:
        """The state as the network would have written it: with no loops, and each `Real` at one of its levels."""
        return tuple(self.at_levels(call) or call for call in self.language.grammar.unroll(state))

    def at_levels(self, call: Call) -> Call | None:
        """The nearest call that the constraints allow with each `Real` at the level below or above it, if any."""
        function = self.language.grammar.functions[call.function]
        if not any(function.tolerances):
            return call
        if function.allows((nearest := self.call(call.function, self.choices(call))).values):
            return nearest
        around: list[Sequence[Value]] = [
            field.levels_around(cast(float, value)) if isinstance(field, Real) else (value,)
            for field, value in zip(function.fields.values(), call.values, strict=True)
        ]

        def distance(values: Sequence[Value]) -> float:
            rows: Iterable[Any] = zip(values, call.values, function.tolerances, strict=True)
            return math.hypot(*((a - b) / tolerance for a, b, tolerance in rows if a != b))

        allowed = [values for values in itertools.product(*around) if function.allows(values)]
        return Call(call.function, min(allowed, key=distance)) if allowed else None

    @abstractmethod
    def pooled(self, function: str, head: int, probabilities: Array) -> Array:
        """A head's probabilities [call, option], with those of options that mean nearly the same gathered in one.

        Heads are numbered from 0, after the anchor.
        """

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
    points = [point for function in functions for point in function.parameters if isinstance(point, Point)]
    sizes = {point.cells for point in points}
    starts_at_points = all(function.parameters and isinstance(function.parameters[0], Point) for function in functions)
    if len(sizes) == 1 and rows == columns and starts_at_points:
        (size,) = sizes
        if size <= _MAX_LATTICE and rows % (4 * size) == 0:  # the target encoder halves the picture twice
            return LatticeRepresentation(language, planes.shape, size)
    if any(point.cell > 1 for point in points):
        raise UnrenderError(
            f"a Point with a `cell` needs the lattice form: every function starts with a Point, all have the same "
            f"size / cell, of at most {_MAX_LATTICE}, and the planes ({rows} x {columns}) are square with a multiple "
            "of 4 pixels to a cell"
        )
    return PlainRepresentation(language, planes.shape)


def _check_fields(function: Function) -> None:
    for field in function.fields.values():
        if not isinstance(field, Integer | Category | Real):
            raise UnrenderError(
                f"{function.name}: the default network needs numbers, categories and points, but {field.name} is "
                f"a {type(field).__name__}; make it an Integer or a Category, {OWN_NETWORK_ADVICE}"
            )
        if isinstance(field, Real) and not field.has_range:
            raise UnrenderError(
                f"{function.name}: {field.name} is a Real with no range, which the default network needs; "
                f'write Real("{field.name}", low, high), {OWN_NETWORK_ADVICE}'
            )
        if field.levels > _MAX_OPTIONS if isinstance(field, Real) else field.options[_MAX_OPTIONS:]:
            raise UnrenderError(
                f"{function.name}: the default network needs at most {_MAX_OPTIONS} values of {field.name}; "
                f"split it into two parameters, {OWN_NETWORK_ADVICE}"
            )


def _option(field: Chosen, value: Value) -> int:
    return field.nearest_level(cast(float, value)) if isinstance(field, Real) else field.options.index(cast(int, value))


class PlainRepresentation(Representation):
    """For a language with no lattice. The anchor is always 0, and each field is one more choice.

    Marks are [state, mark]. The first half counts how often the state's calls take each option of each head, and the
    second half is 1 at the options of its last call.
    """

    anchor_count = 1

    def __init__(self, language: Learning, planes_shape: tuple[int, ...]) -> None:
        super().__init__(language, planes_shape)
        self.fields = {
            name: cast(list[Chosen], list(function.fields.values()))
            for name, function in language.grammar.functions.items()
        }
        self.head_names = {name: ["called", *(field.name for field in fields)] for name, fields in self.fields.items()}
        self._first_marks, count = {}, 0
        for name, fields in self.fields.items():
            *self._first_marks[name], count = np.cumsum([count, 1, *(len(field.options) for field in fields)]).tolist()
        self.mark_count = 2 * count

    def choices(self, call: Call) -> tuple[int, ...]:
        return 0, *map(_option, self.fields[call.function], call.values)

    def pooled(self, function: str, head: int, probabilities: Array) -> Array:
        return pooled_levels(probabilities) if isinstance(self.fields[function][head], Real) else probabilities

    def call(self, function: str, choices: Sequence[int]) -> Call:
        chosen = zip(self.fields[function], choices[1:], strict=True)
        return Call(function, tuple(field.options[choice] for field, choice in chosen))

    def state_arrays(self, states: Sequence[tuple[Problem, Program]]) -> StateArrays:
        language, canvases = self.language, []
        counts, last_call = np.zeros((2, len(states), self.mark_count // 2), np.float32)
        for row, (problem, state) in enumerate(states):
            calls, taken = language.grammar.unroll(state), []
            canvases.append(self._drawn(problem, calls))
            for call in calls:
                taken = np.add(self._first_marks[call.function], self.choices(call)).tolist()
                counts[row, taken] += 1
            last_call[row, taken] = 1
        return StateArrays(np.array(canvases), np.hstack([counts, last_call]))


class LatticeRepresentation(Representation):
    """Each parameter is a choice. A point is the number y * size + x, and a function's first point is its anchor.

    For a point with cells, that is the number of its cell. Its place in the cell is one more choice, after the others.

    Marks are [state, y, x, mark], and count the calls that have a point there. Each point of each function has a mark
    for every combination of the function's categories.
    """

    def __init__(self, language: Learning, planes_shape: tuple[int, ...], size: int) -> None:
        super().__init__(language, planes_shape)
        self.size, self.anchor_count = size, size**2
        self.parameters = {
            name: cast(Sequence[Point | Chosen], function.parameters)
            for name, function in language.grammar.functions.items()
        }
        self.fine_points = {
            name: [parameter for parameter in parameters if isinstance(parameter, Point) and parameter.cell > 1]
            for name, parameters in self.parameters.items()
        }
        self.head_names, self._first_mark, self.mark_count = {}, {}, 0
        for name, parameters in self.parameters.items():
            self.head_names[name] = [parameter.name for parameter in parameters]
            self.head_names[name] += [place_head_name(point) for point in self.fine_points[name]]
            self._first_mark[name] = self.mark_count
            categories = [parameter for parameter in parameters if isinstance(parameter, Category)]
            points = sum(isinstance(parameter, Point) for parameter in parameters)
            self.mark_count += points * math.prod(len(category.options) for category in categories)

    def choices(self, call: Call) -> tuple[int, ...]:
        values, choices, places = iter(cast(tuple[int, ...], call.values)), [], []
        for parameter in self.parameters[call.function]:
            if not isinstance(parameter, Point):
                choices.append(_option(parameter, next(values)))
                continue
            (column, x), (row, y) = divmod(next(values), parameter.cell), divmod(next(values), parameter.cell)
            choices.append(row * self.size + column)
            if parameter.cell > 1:
                places.append(y * parameter.cell + x)
        return *choices, *places

    def call(self, function: str, choices: Sequence[int]) -> Call:
        values: list[Value] = []
        places = iter(choices[len(self.parameters[function]) :])
        for parameter, choice in zip(self.parameters[function], choices, strict=False):
            if isinstance(parameter, Point):
                cell = parameter.cell
                (row, column), (y, x) = divmod(choice, self.size), divmod(next(places) if cell > 1 else 0, cell)
                values += column * cell + x, row * cell + y
            else:
                values.append(parameter.options[choice])
        return Call(function, tuple(values))

    def pooled(self, function: str, head: int, probabilities: Array) -> Array:
        parameters = self.parameters[function][1:]
        if head >= len(parameters):
            return pooled_places(probabilities)
        return pooled_levels(probabilities) if isinstance(parameters[head], Real) else probabilities

    def state_arrays(self, states: Sequence[tuple[Problem, Program]]) -> StateArrays:
        grammar = self.language.grammar
        canvases, side = [], CANVAS_CELL * self.size
        marked: list[int] = []  # as indices into the flattened marks
        for row, (problem, state) in enumerate(states):
            calls = grammar.unroll(state)
            planes = self._drawn(problem, calls)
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
        for parameter, choice in zip(self.parameters[call.function], self.choices(call), strict=False):
            if isinstance(parameter, Point):
                points.append(choice)
            elif isinstance(parameter, Category):
                combination = combination * len(parameter.options) + choice
        first = self._first_mark[call.function] + combination * len(points)
        return [(point, first + index) for index, point in enumerate(points)]


def place_head_name(point: Point) -> str:
    return f"{point.name}-place"  # no parameter can have this name
