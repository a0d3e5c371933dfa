"""The `grid` language: its five core members, joined with the modules that override the other bases."""

from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.contracts.problem import Example, Problem
from unrender.languages.grid.executor import paint, result_of
from unrender.languages.grid.grammar import GRAMMAR
from unrender.languages.grid.learning import GridLearning
from unrender.languages.grid.presenting import GridPresenting
from unrender.languages.grid.reading import GridReading
from unrender.languages.grid.refining import GridRefining
from unrender.languages.grid.sampling import pairs
from unrender.languages.grid.sampling.scenes import scene_pair
from unrender.languages.grid.scoring import GridScoring
from unrender.languages.grid.searching import GridSearching
from unrender.program.statements import Call, Program


class Grid(GridSearching, GridLearning, GridRefining, GridScoring, GridReading, GridPresenting, Language):
    """A problem's start and target are grids of one size, uint8 [row, column], whose cells are colours from 0 to 9."""

    name = "grid"
    grammar = GRAMMAR

    def execute(self, calls: Sequence[Call], start: Array | None = None) -> Array:
        return paint(calls, start)

    def fits(self, problem: Problem, programs: Sequence[Program]) -> list[float]:
        """The share of the cells that have the right colour."""
        target = problem.target
        return [int(np.count_nonzero(result_of(program, problem) == target)) / target.size for program in programs]

    def sample(self, rng: np.random.Generator) -> Example:
        """Of the examples, 40% are scenes of any size, 20% the paper's pairs, and 40% 5 x 5 pairs of 3 to 5 calls."""
        if (kind := rng.random()) < 0.4:
            return scene_pair(rng)
        if kind < 0.6:
            return pairs.paper_pair(rng)
        return pairs.small_pair(rng, int(rng.integers(3, 6)), [pairs.actions()])
