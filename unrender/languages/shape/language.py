"""The `shape` language: its five core members, and the class composed of its other bases."""

from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.contracts.problem import Example, Problem
from unrender.languages.shape.executor import bits_of, drawn_bits, fill, iou
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.learning import ShapeLearning
from unrender.languages.shape.presenting import ShapePresenting
from unrender.languages.shape.reading import ShapeReading
from unrender.languages.shape.refining import ShapeRefining
from unrender.languages.shape.scoring import ShapeScoring
from unrender.languages.shape.searching import ShapeSearching
from unrender.program.statements import Call, Program


class Shape(ShapeSearching, ShapeLearning, ShapeRefining, ShapeScoring, ShapeReading, ShapePresenting, Language):
    """A canvas is a grid of voxels, bool [x, y, z], and the fit is the IoU."""

    name = "shape"
    grammar = GRAMMAR

    def execute(self, calls: Sequence[Call], start: Array | None = None) -> Array:
        return fill(calls, start)

    def fits(self, problem: Problem, programs: Sequence[Program]) -> list[float]:
        target = bits_of(problem.target)
        return [iou(target, drawn_bits(program)) for program in programs]

    def sample(self, rng: np.random.Generator) -> Example:
        from unrender.languages.shape.refining.tuner import adjusted  # Numba is slow to import
        from unrender.languages.shape.sampling.sampler import sample_design

        problem, design = sample_design(rng)
        return Example(problem, adjusted(problem.target, design))
