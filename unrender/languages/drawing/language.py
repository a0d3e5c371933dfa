"""The `drawing` language: its five core members, joined with the modules that override the other bases."""

from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.contracts.problem import Example, Problem
from unrender.languages.drawing.executor import draw
from unrender.languages.drawing.fit import InkMap
from unrender.languages.drawing.grammar import GRAMMAR
from unrender.languages.drawing.learning import DrawingLearning
from unrender.languages.drawing.options import DrawingOptions
from unrender.languages.drawing.presenting import DrawingPresenting
from unrender.languages.drawing.reading import DrawingReading
from unrender.languages.drawing.refining import DrawingRefining
from unrender.languages.drawing.sampling.hand import draw_by_hand
from unrender.languages.drawing.sampling.scenes import sample_scene
from unrender.languages.drawing.scoring import DrawingScoring
from unrender.languages.drawing.searching import DrawingSearching
from unrender.program.statements import Call, Program


class Drawing(
    DrawingSearching, DrawingLearning, DrawingRefining, DrawingScoring, DrawingReading, DrawingPresenting, Language
):
    """A target is ink, uint8 [row, column], of 256 x 256 pixels. A program's coordinates are lattice points."""

    name = "drawing"
    grammar = GRAMMAR
    Options = DrawingOptions

    def execute(self, calls: Sequence[Call], start: Array | None = None) -> Array:
        return draw(calls) if start is None else np.maximum(start, draw(calls))

    def fits(self, problem: Problem, programs: Sequence[Program]) -> list[float]:
        target = InkMap(problem.target)
        return [target.fit(InkMap(self.execute(GRAMMAR.unroll(program), problem.start))) for program in programs]

    def sample(self, rng: np.random.Generator) -> Example:
        calls = sample_scene(rng)
        return Example(Problem(draw_by_hand(calls, rng)), tuple(calls))
