"""What the search asks of a language: its budget, when a program ends, and which states are the same."""

from collections.abc import Hashable, Sequence

from unrender.contracts.language.coordinates import Coordinates
from unrender.contracts.problem import Problem, Reflection
from unrender.program.statements import Call, Program


class Searching(Coordinates):
    max_statements: int = 64
    """The search's depth limit."""
    simulations: int = 16
    """The search's usual budget."""
    fit_weight: float = 400.0
    """Answers are ranked by their log-probability plus this times their fit."""
    value_weight: float = 1.0
    """If the model has a learned value, this times the value is added to that."""
    exact: bool = False
    """Targets have no noise. A fit of 1 then ends a program, nothing else does, and the shortest program is best."""
    approximate: bool = False
    """A program leaves details out, so it counts as finished wherever the policy gives EOP a small probability."""

    def simulations_for(self, problem: Problem) -> int:
        """The budget for one problem, when the user gives none."""
        return self.simulations

    def precedes(self, earlier: Call, later: Call) -> bool:
        """Whether two calls of a program must keep their order, as when one paints over the other."""
        return False

    def state_key(self, problem: Problem, state: Program) -> Hashable:
        """A key that is equal for states which draw the same."""
        calls = self.grammar.unroll(state)
        if type(self).precedes is Searching.precedes:
            return frozenset(map(self.grammar.canonical, calls))
        depths: list[int] = []  # the longest chain of calls that must precede each call, which no allowed order changes
        for call in calls:
            before = (depth for depth, other in zip(depths, calls, strict=False) if self.precedes(other, call))
            depths.append(1 + max(before, default=0))
        return frozenset(zip(depths, map(self.grammar.canonical, calls), strict=True))

    def reflections(self, problem: Problem) -> Sequence[Reflection]:
        """Mirror images that are as likely as the problem itself. The policy averages its predictions over them."""
        return ()
