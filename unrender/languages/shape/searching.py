"""The search's budget for a shape, and which of its states are the same."""

from collections.abc import Hashable

from unrender.contracts.language import Searching
from unrender.contracts.problem import Problem
from unrender.languages.shape.executor import drawn_bits
from unrender.program.statements import Program


class ShapeSearching(Searching):
    max_statements = 12
    simulations = 5
    approximate = True

    def state_key(self, problem: Problem, state: Program) -> Hashable:
        """Two states are the same if they fill the same voxels, whatever their parts are called."""
        return drawn_bits(state)
