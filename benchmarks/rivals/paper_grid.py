"""The `paper` preset on the 5 x 5 grid."""

from collections.abc import Sequence

from benchmarks.rivals.paper import PaperNetwork
from benchmarks.rivals.small_grid import grid_planes, targets_and_canvases
from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.program.statements import Program


class PaperGridNetwork(PaperNetwork):
    """It reads the same planes as the token models."""

    def state_planes(self, problem: Problem, states: Sequence[Program]) -> Array:
        return grid_planes(*targets_and_canvases(problem, states)).numpy()
