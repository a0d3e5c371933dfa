"""The `diagram` language, put together."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Language, Tally
from unrender.contracts.problem import Example, Problem
from unrender.languages.diagram.executor import draw
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.fit import Ink
from unrender.languages.diagram.grammar import GRAMMAR
from unrender.languages.diagram.matching import compare, unmatched
from unrender.languages.diagram.options import DiagramOptions
from unrender.languages.diagram.presenting import DiagramPresenting
from unrender.languages.diagram.reading import hdbpmn
from unrender.languages.diagram.reading.ink import greys_of
from unrender.languages.diagram.refining import DiagramRefining
from unrender.languages.diagram.refining.ownership import attached, detached, renumbered
from unrender.languages.diagram.refining.refiner import refined
from unrender.languages.diagram.sampling.real_examples import Album
from unrender.languages.diagram.sampling.sampler import sample
from unrender.pictures import images
from unrender.program.statements import Call, Program


class Diagram(DiagramRefining, DiagramPresenting, Language):
    name = "diagram"
    grammar = GRAMMAR
    Options = DiagramOptions
    max_statements = 400
    network = "unrender.models.diagram.network:DiagramNetwork"
    suffixes = images.SUFFIXES
    fit_weight = 0.0
    approximate = True
    _album: Album | None = None
    _real_share = 0.0

    def execute(self, calls: Sequence[Call], start: Array | None = None) -> Array:
        return draw(Figure.of(calls), start)

    def fits(self, problem: Problem, programs: Sequence[Program]) -> list[float]:
        figures = list(map(Figure.of, programs))
        ink = Ink(problem.target, max(figures, key=lambda each: len(each.nodes), default=Figure.of(())))
        return list(map(ink.fit, figures))

    def sample(self, rng: np.random.Generator) -> Example:
        example = self._album.sample(rng) if self._album and rng.random() < self._real_share else sample(rng)
        return example._replace(program=detached(Figure.of(example.program)).calls())

    def sample_for_test(self, rng: np.random.Generator) -> Example:
        return sample(rng)

    def with_data(self, folder: Path, share: float) -> Self:
        mixed = copy(self)
        mixed._album, mixed._real_share = Album(self, folder), share
        return mixed

    def published_labels(self, folder: Path) -> Mapping[Path, Callable[[], Program]] | None:
        return hdbpmn.labels(folder)

    def good_next(self, example: Example, state: Program) -> Program | None:
        """Labels come first, then nodes, then edges. A part that matches a true one stands in for it."""
        written = set(state)
        missing = [each for each in example.program if each not in written]
        if len(missing) + len(state) != len(example.program):
            if (left := unmatched(Figure.of(state), Figure.of(example.program))) is None:
                return None
            missing = list(left.calls())
        for function in ("label", "node", "edge"):
            if calls := tuple(each for each in missing if isinstance(each, Call) and each.function == function):
                return calls
        return ()

    def state_key(self, problem: Problem, state: Program) -> Hashable:
        """Figures that differ only in the course of a stroke are one."""
        return frozenset(Counter(map(_gist, state)).items())

    def refine(self, problem: Problem, program: Program) -> Program:
        figure = Figure.of(program)
        return program if (better := refined(figure)) == figure else better.calls()

    def cut_to_length(self, problem: Problem, program: Program, max_statements: int) -> Program:
        """Edges refer to the nodes before them, so the last calls go."""
        return program[:max_statements]

    def for_scoring(self) -> Self:
        return self.with_options(ocr=False)

    def tidy(self, program: Program) -> Program:
        return renumbered(attached(Figure.of(program))).calls()

    def is_right(self, example: Example, program: Program) -> bool:
        return compare(Figure.of(program), Figure.of(example.program)).is_whole

    def tallies(self, example: Example, program: Program) -> Mapping[str, Tally]:
        return dict(zip(("node", "edge"), compare(Figure.of(program), Figure.of(example.program)), strict=True))

    def read(self, path: Path) -> list[Problem]:
        with images.opened(path) as picture:
            return [self.convert(picture)]

    def convert(self, value: object) -> Problem:
        return Problem(greys_of(value))


@lru_cache(maxsize=4096)
def _gist(call: Call) -> Hashable:
    """An edge's ends and arrowheads, or the place of a node or a label."""
    return (*call.values[:3], call.values[6]) if call.function == "edge" else call.values[:6]
