"""How the default network numbers a language's calls and pictures its states."""

import math
from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np

from unrender.errors import UnrenderError
from unrender.models.encoder import CANVAS_CELL
from unrender.program.language import Array, Language, Problem
from unrender.program.parameters import Category, Integer, Point
from unrender.program.statements import Call, Program, Value


class Layout:
    """A call is a list of choices, one to a parameter. A point is the number y * size + x; the first is the anchor."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self.functions = list(language.grammar.functions)
        self.parameters: dict[str, list[Point | Integer | Category]] = {}
        sizes = set()
        for name, function in language.grammar.functions.items():
            self.parameters[name] = [p for p in function.parameters if isinstance(p, Point | Integer | Category)]
            if len(self.parameters[name]) < len(function.parameters) or not isinstance(function.parameters[0], Point):
                raise UnrenderError(
                    f"{name}: the default network needs a point, then only points, integers and categories"
                )
            sizes |= {each.size for each in function.parameters if isinstance(each, Point)}
        self.size = max(sizes)
        self.channels, rows, columns = language.planes(language.execute([])).shape
        self.cell = rows // self.size
        if len(sizes) > 1 or rows != columns or rows % (4 * self.size):
            raise UnrenderError("the default network needs one square lattice, with a multiple of 4 pixels to a cell")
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
        """The canvases [state, channel, row, column] and the marks [state, y, x, mark]."""
        language, grammar = self._language, self._language.grammar
        canvases, side = [], CANVAS_CELL * self.size
        marks = np.zeros((len(states), self.size**2, self.marks), np.float32)
        for row, (problem, state) in enumerate(states):
            calls = grammar.unroll(state)
            planes = language.planes(language.execute(calls, problem.start))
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
