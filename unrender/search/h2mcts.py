"""Hierarchical heterogeneous Monte-Carlo tree search (Duan et al. 2022, section 5.1 and Algorithm 1)."""

import math
from collections.abc import Callable, Generator, Hashable, Iterator
from typing import NamedTuple

from pydantic import Field

from unrender.program.policy import Episode, Request, Transition
from unrender.program.statements import Program
from unrender.search.tree import ControlNode, Edge, Ending, EndNode, FunctionNode, Node, ParameterNode
from unrender.settings import Settings


class SearchConfig(Settings):
    beta: float = Field(default=1.0, ge=0, description="How fast visits lower a node's score (Eq. 11).")
    cutoff: float = Field(
        default=0.01, ge=0, lt=1, description="Drop a child below this share of its likeliest sibling."
    )
    batch_size: int = Field(
        default=8, ge=1, description="Simulations that descend together and share calls to the policy."
    )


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


class H2MCTS:
    """A search on one problem. It is anytime: `outcomes` is valid after any call of `simulate`, and more may follow.

    States of one length with equal `key` share a node.
    """

    def __init__(
        self, episode: Episode, key: Callable[[Program], Hashable], max_statements: int, config: SearchConfig
    ) -> None:
        self._episode = episode
        self._key = key
        self._max_statements = max_statements
        self._config = config
        self._nodes: dict[Hashable, ParameterNode] = {}
        self.root = self._node(())
        self.outcomes: list[Outcome] = []

    @property
    def visited(self) -> list[ParameterNode]:
        """The states that the policy was asked about."""
        return [node for node in self._nodes.values() if node.transition is not None]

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
            # With no way on, this order has led into what another has exhausted. It must stop, not back up and try
            # again: n calls that commute have 2^n states, all with the same ending.
            if not (edge := self._select(node)):
                break
            edge.node.visits += 1
            steps.append(edge)
        if isinstance(node, EndNode):
            self.outcomes.append(Outcome(node.ending, tuple(steps)))
        for step in reversed(steps):
            step.node.exhausted = not step.node.has_way_on()

    def _score(self, edge: Edge) -> float:
        """Eq. 11."""
        return edge.probability / math.sqrt(1 + self._config.beta * edge.node.visits)

    def _select(self, node: Node) -> Edge | None:
        best = max((edge for edge in node.children if not edge.node.exhausted), key=self._score, default=None)
        # No unopened child can score above the probability of the next proposal.
        while isinstance(node, FunctionNode) and node.upcoming:
            if best and self._score(best) >= node.upcoming.probability:
                break
            edge = Edge(node.upcoming.probability, self._node((*node.request.state, node.upcoming.statement)))
            node.children.append(edge)
            self._advance(node)
            if not edge.node.exhausted and (best is None or self._score(edge) > self._score(best)):
                best = edge
        return best

    def _node(self, state: Program) -> ParameterNode:
        key = len(state), self._key(state)  # the length rules out cycles
        if key not in self._nodes:
            self._nodes[key] = ParameterNode(state)
        return self._nodes[key]

    def _advance(self, node: FunctionNode) -> None:
        assert node.proposals is not None
        proposal = next(node.proposals, None)
        floor = self._config.cutoff * node.children[0].probability if node.children else 0.0
        node.upcoming = proposal if proposal and proposal.probability > floor else None

    def _open_functions(self, nodes: list[FunctionNode]) -> None:
        if nodes:
            for node, proposals in zip(nodes, self._episode.proposals([node.request for node in nodes]), strict=True):
                node.proposals = iter(proposals)
                self._advance(node)

    def _open_states(self, nodes: list[ParameterNode]) -> None:
        if nodes:
            for node, transition in zip(nodes, self._episode.transitions([node.state for node in nodes]), strict=True):
                node.transition = transition
                node.children = self._likely(self._children(node.state, transition))

    def _children(self, state: Program, transition: Transition) -> Iterator[Edge]:
        yield Edge(transition.eop, EndNode(Ending.EOP))
        yield Edge(transition.oof, EndNode(Ending.OOF))
        going_on = sum(transition.functions.values())
        if len(state) >= self._max_statements:
            yield Edge(going_on, EndNode(Ending.LIMIT))
        elif not transition.controls or not going_on:
            yield from _function_nodes(state, transition, None, 1)
        else:
            for control, probability in transition.controls.items():
                functions = self._likely(_function_nodes(state, transition, control, going_on))
                yield Edge(going_on * probability, ControlNode(control, children=functions))

    def _likely(self, edges: Iterator[Edge]) -> list[Edge]:
        children = list(edges)
        floor = self._config.cutoff * max((edge.probability for edge in children), default=0.0)
        return [edge for edge in children if edge.probability > floor]


def _function_nodes(state: Program, transition: Transition, control: str | None, total: float) -> Iterator[Edge]:
    for function, probability in transition.functions.items():
        yield Edge(probability / total, FunctionNode(Request(state, function, control)))


def _needs_policy(node: Node) -> bool:
    if isinstance(node, ParameterNode):
        return node.transition is None
    return isinstance(node, FunctionNode) and node.proposals is None
