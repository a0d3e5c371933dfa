"""The search's budget for a pair of grids, and which of its states are the same."""

from collections.abc import Hashable

from unrender.contracts.language import Searching
from unrender.contracts.problem import Problem
from unrender.languages.grid.executor import result_of
from unrender.languages.grid.refining.annealer import exact_program
from unrender.program.statements import Program


class GridSearching(Searching):
    max_statements = 48
    simulations = 4
    exact = True

    def simulations_for(self, problem: Problem) -> int:
        """If even a plain solution is far past the depth limit, no simulation will finish, so one is enough."""
        return 1 if len(exact_program(problem, (), effort=0)) > 2 * self.max_statements else self.simulations

    def state_key(self, problem: Problem, state: Program) -> Hashable:
        """Which cells are right. The colour of a wrong cell makes no difference to what is left to do."""
        return (result_of(state, problem) == problem.target).tobytes()
