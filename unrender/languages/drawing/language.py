"""The `drawing` language, put together."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.contracts.problem import Example, Problem, Reflection
from unrender.languages.drawing.executor import draw
from unrender.languages.drawing.fit import Ink
from unrender.languages.drawing.grammar import GRAMMAR, SIDE, UNIT
from unrender.languages.drawing.reading import ellis, ink
from unrender.languages.drawing.reflections import reflections
from unrender.languages.drawing.sampling.hand import draw_by_hand
from unrender.languages.drawing.sampling.scenes import sample_scene
from unrender.languages.drawing.writing import views
from unrender.languages.drawing.writing.formats import gif, svg, tikz
from unrender.pictures import images
from unrender.program.folding import fold
from unrender.program.statements import Call, Program


class Drawing(Language):
    name = "drawing"
    grammar = GRAMMAR
    suffixes = images.SUFFIXES
    writers = MappingProxyType(
        {
            "tikz": lambda program, problem: tikz.snippet(program),
            "tex": lambda program, problem: tikz.document(program),
            "svg": lambda program, problem: svg.document(program),
            "png": lambda program, problem: views.picture(program),
            "gif": lambda program, problem: gif.gif(program),
        }
    )
    min_fit = 0.85
    overlay_legend = (
        "In the difference, the result is blue, ink that it leaves unexplained is orange, "
        "and strokes with no ink under them are pink."
    )

    def execute(self, calls: Sequence[Call], start: Array | None = None) -> Array:
        return draw(calls) if start is None else np.maximum(start, draw(calls))

    def fits(self, problem: Problem, programs: Sequence[Program]) -> list[float]:
        target = Ink(problem.target)
        return [target.fit(Ink(self.execute(GRAMMAR.unroll(program), problem.start))) for program in programs]

    def sample(self, rng: np.random.Generator) -> Example:
        calls = sample_scene(rng)
        return Example(Problem(draw_by_hand(calls, rng)), tuple(calls))

    def planes(self, canvas: Array) -> Array:
        half = UNIT // 2
        planes = np.zeros((1, SIDE, SIDE), np.uint8)
        planes[0, half:, half:] = canvas[: half - 1 : -1, :-half]
        return planes

    def reflections(self, problem: Problem) -> Sequence[Reflection]:
        return reflections(problem.target) if problem.start is None else ()

    def tidy(self, program: Program) -> Program:
        return fold(GRAMMAR.unroll(program), GRAMMAR, GRAMMAR.controls["translate"])

    def read(self, path: Path) -> list[Problem]:
        return [Problem(ink.read_ink(path, SIDE))]

    def convert(self, value: object) -> Problem:
        return Problem(ink.ink_of(value, SIDE))

    def published_labels(self, folder: Path) -> Mapping[Path, Callable[[], Program]] | None:
        return ellis.labels(folder)

    def picture(self, problem: Problem) -> bytes:
        return images.to_png(255 - problem.target)

    def overlay(self, problem: Problem, calls: Sequence[Call]) -> bytes:
        return views.overlay(problem.target, calls)

    def preview(self, problem: Problem, calls: Sequence[Call], columns: int) -> str:
        return views.side_by_side(problem.target, calls, columns)
