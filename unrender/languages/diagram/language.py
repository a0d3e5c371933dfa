"""The `diagram` language, put together."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from pathlib import Path

import numpy as np

from unrender.languages.diagram.executor import draw
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.fit import Ink
from unrender.languages.diagram.grammar import GRAMMAR
from unrender.languages.diagram.ink import greys_of
from unrender.languages.diagram.matching import compare
from unrender.languages.diagram.presentation import Presentation
from unrender.program import images
from unrender.program.language import Array, Example, Problem
from unrender.program.statements import Call, Program


class Diagram(Presentation):
    name = "diagram"
    grammar = GRAMMAR
    max_statements = 400
    network = "unrender.models.diagram.network:DiagramNetwork"
    suffixes = images.SUFFIXES
    min_fit = 0.45
    fit_weight = 0.0

    def execute(self, calls: Sequence[Call], start: Array | None = None) -> Array:
        return draw(Figure.of(calls), start)

    def fits(self, problem: Problem, programs: Sequence[Program]) -> list[float]:
        figures = list(map(Figure.of, programs))
        ink = Ink(problem.target, max(figures, key=lambda each: len(each.nodes), default=Figure.of(())))
        return list(map(ink.fit, figures))

    def sample(self, rng: np.random.Generator) -> Example:
        raise NotImplementedError

    def is_right(self, example: Example, program: Program) -> bool:
        return compare(Figure.of(program), Figure.of(example.program)).is_whole

    def read(self, path: Path) -> list[Problem]:
        with images.opened(path) as picture:
            return [self.convert(picture)]

    def convert(self, value: object) -> Problem:
        return Problem(greys_of(value))
