"""The `shape` language, put together."""

from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.contracts.problem import Example, Problem
from unrender.errors import UnrenderError
from unrender.languages.shape.executor import bits_of, drawn_bits, fill, iou
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.options import ShapeOptions
from unrender.languages.shape.parts import kind_of
from unrender.languages.shape.reading import inputs
from unrender.languages.shape.writing import views
from unrender.languages.shape.writing.writers import WRITERS
from unrender.program.statements import Call, Program

_SIZE_OF_NEXT = 0.4
"""A part may come next if it is this share of the largest that is missing."""
_FIT_TOLERANCE = 0.05


class Shape(Language):
    name = "shape"
    grammar = GRAMMAR
    max_statements = 12
    simulations = 9
    network = "unrender.models.shape.network:ShapeNetwork"
    min_fit = 0.6
    suffixes = inputs.SUFFIXES
    writers = WRITERS
    approximate = True
    scored_by_fit = True
    Options = ShapeOptions
    options: ShapeOptions

    def execute(self, calls: Sequence[Call], start: Array | None = None) -> Array:
        return fill(calls, start)

    def fits(self, problem: Problem, programs: Sequence[Program]) -> list[float]:
        target = bits_of(problem.target)
        return [iou(target, drawn_bits(program)) for program in programs]

    def sample(self, rng: np.random.Generator) -> Example:
        from unrender.languages.shape.sampling.sampler import sample  # SciPy is slow to import

        return sample(rng)

    def good_next(self, example: Example, state: Program) -> Program:
        """Large parts come first. A statement that is nearly right stands in for the one that it covers."""
        missing = {each: drawn_bits([each]) for each in example.program if each not in state}
        strays = drawn_bits(each for each in state if each not in example.program)
        sizes = {
            each: bits.bit_count()
            for each, bits in missing.items()
            if (bits & strays).bit_count() * 2 <= bits.bit_count()
        }
        return tuple(each for each, size in sizes.items() if size >= _SIZE_OF_NEXT * max(sizes.values()))

    def state_key(self, problem: Problem, state: Program) -> Hashable:
        return drawn_bits(state)

    def is_right(self, example: Example, program: Program) -> bool:
        """A rough target does not fix every number, so the parts must be the same and the fit about as good."""
        own, true = self.fits(example.problem, [program, example.program])
        return own >= true - _FIT_TOLERANCE and Counter(map(kind_of, program)) == Counter(map(kind_of, example.program))

    def refine(self, problem: Problem, program: Program) -> Program:
        from unrender.languages.shape.refining.tuner import tuned  # Numba is slow to import

        return tuned(problem.target, program)

    def refine_within(self, problem: Problem, program: Program, max_statements: int) -> Program:
        from unrender.languages.shape.refining.tuner import tuned

        return tuned(problem.target, program, max_statements)

    def read(self, path: Path) -> Sequence[Problem | UnrenderError]:
        return inputs.read_shapes(path, self.options.up)

    def convert(self, value: object) -> Problem:
        return inputs.shape_of(value, self.options.up)

    def picture(self, problem: Problem) -> bytes:
        return views.picture(problem.target)

    def overlay(self, problem: Problem, calls: Sequence[Call]) -> bytes:
        return views.overlay(problem.target, calls)

    def preview(self, problem: Problem, calls: Sequence[Call], columns: int) -> str:
        return views.side_by_side(problem.target, calls, columns)
