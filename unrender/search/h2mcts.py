"""Hierarchical heterogeneous Monte-Carlo tree search (Duan et al. 2022, section 5.1 and Algorithm 1)."""

import math
from collections.abc import Generator
from functools import cached_property, partial
from typing import NamedTuple

from unrender.contracts.policy import Judge
from unrender.program.statements import Program
from unrender.search.base import Search
from unrender.search.tree import Edge, Ending, EndNode, FunctionNode, Node, ParameterNode

_VALUE_SHARPNESS = 0.5
"""The share of a child's shortfall in value that is taken from the logarithm of its score."""


class Outcome(NamedTuple):
    """Where one simulation stopped, and the edges that it took from the root on."""

    ending: Ending
    steps: tuple[Edge, ...]

    @property
    def path(self) -> list[ParameterNode]:
        return [step.node for step in self.steps if isinstance(step.node, ParameterNode)]

    @property
    def state(self) -> Program:
        return self.path[-1].state


class H2MCTS(Search):
    """It is anytime: `outcomes` is valid after any call of `simulate`, and more may follow.

    With no `judge` it is the paper's search. With one, the values of finished programs are backed up, and a child
    loses score as far as the best program below it falls short of the best below its parent.
    """

    judge: Judge | None = None
    _outcomes_backed_up = 0

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return []

    def simulate(self, simulations: int) -> None:
        """Runs that many descents, or fewer if the tree is exhausted. The first of a search is the greedy one."""
        while simulations > 0 and not self.root.exhausted:
            # The greedy descent goes alone, so that it is the same whatever the budget.
            width = min(simulations, self._config.batch_size) if self.root.visits else 1
            self._back_up()
            descents = [self._descend() for _ in range(width)]
            simulations -= len(descents)
            # Each descent runs until it stands at a node that needs the policy.
            while waiting := dict.fromkeys(node for descent in descents if (node := next(descent, None))):
                self._open_states([node for node in waiting if isinstance(node, ParameterNode)])
                self._open_functions([node for node in waiting if isinstance(node, FunctionNode)])

    def _back_up(self) -> None:
        """Judges the programs that have been finished since the last call, and raises the values on their paths."""
        if not self.judge:
            return
        new = [outcome for outcome in self.outcomes[self._outcomes_backed_up :] if outcome.ending is Ending.EOP]
        self._outcomes_backed_up = len(self.outcomes)
        for outcome, value in zip(new, self.judge([outcome.state for outcome in new]), strict=True):
            for _, node in outcome.steps:
                node.value = value if node.value is None else max(node.value, value)

    def _descend(self) -> Generator[Node, None, None]:
        # Visits are counted on the way down, not backed up after, so that the descents of a batch spread out.
        self.root.visits += 1
        steps = [Edge(1.0, self.root)]
        while True:
            node = steps[-1].node
            if _needs_policy(node):
                yield node
            # With no open child, this order has reached a state that another order exhausted. It must stop, not try
            # again: n calls that commute have 2^n states, all with the same ending.
            if not (edge := self._select(node)):
                break
            edge.node.visits += 1
            steps.append(edge)
        if isinstance(node, EndNode):
            self.outcomes.append(Outcome(node.ending, tuple(steps)))
        for step in reversed(steps):
            step.node.exhausted = not step.node.has_open_path()

    def _score(self, parent: Node, edge: Edge) -> float:
        """Eq. 11. A child with no value yet counts as equal to the best."""
        score = edge.probability / math.sqrt(1 + self._config.beta * edge.node.visits)
        if parent.value is None or edge.node.value is None:
            return score
        return score * math.exp(_VALUE_SHARPNESS * min(0, edge.node.value - parent.value))

    def _select(self, node: Node) -> Edge | None:
        score = partial(self._score, node)
        best = max((edge for edge in node.children if not edge.node.exhausted), key=score, default=None)
        # No unopened child can score above the probability of the next proposal.
        while isinstance(node, FunctionNode) and node.upcoming:
            if best and score(best) >= node.upcoming.probability:
                break
            edge = self._open_parameters(node)
            if not edge.node.exhausted and (best is None or score(edge) > score(best)):
                best = edge
        return best


def _needs_policy(node: Node) -> bool:
    if isinstance(node, ParameterNode):
        return node.transition is None
    return isinstance(node, FunctionNode) and node.proposals is None
