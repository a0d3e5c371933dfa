"""Hierarchical heterogeneous Monte-Carlo tree search (Duan et al. 2022, section 5.1 and Algorithm 1)."""

import math
from collections.abc import Generator
from functools import cached_property
from typing import NamedTuple

from unrender.program.statements import Program
from unrender.search.base import Search
from unrender.search.tree import Edge, Ending, EndNode, FunctionNode, Node, ParameterNode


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
    """It is anytime: `outcomes` is valid after any call of `simulate`, and more may follow."""

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return []

    def simulate(self, simulations: int) -> None:
        """Runs that many descents, or fewer if the tree is exhausted. The first of a search is the greedy one."""
        while simulations > 0 and not self.root.exhausted:
            # The greedy descent goes alone, so that it is the same whatever the budget.
            width = min(simulations, self._config.batch_size) if self.root.visits else 1
            descents = [self._descend() for _ in range(width)]
            simulations -= len(descents)
            # Each descent runs until it stands at a node that needs the policy.
            while waiting := dict.fromkeys(node for descent in descents if (node := next(descent, None))):
                self._open_states([node for node in waiting if isinstance(node, ParameterNode)])
                self._open_functions([node for node in waiting if isinstance(node, FunctionNode)])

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

    def _score(self, edge: Edge) -> float:
        """Eq. 11."""
        return edge.probability / math.sqrt(1 + self._config.beta * edge.node.visits)

    def _select(self, node: Node) -> Edge | None:
        best = max((edge for edge in node.children if not edge.node.exhausted), key=self._score, default=None)
        # No unopened child can score above the probability of the next proposal.
        while isinstance(node, FunctionNode) and node.upcoming:
            if best and self._score(best) >= node.upcoming.probability:
                break
            edge = self._open_parameters(node)
            if not edge.node.exhausted and (best is None or self._score(edge) > self._score(best)):
                best = edge
        return best


def _needs_policy(node: Node) -> bool:
    if isinstance(node, ParameterNode):
        return node.transition is None
    return isinstance(node, FunctionNode) and node.proposals is None
