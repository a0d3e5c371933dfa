"""What all searches share: a tree that grows as the policy is asked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TypeAlias

from pydantic import Field

from unrender.cancellation import raise_if_cancelled
from unrender.contracts.policy import Episode, Request, Transition
from unrender.program.statements import Program
from unrender.search.tree import ControlNode, Edge, Ending, EndNode, FunctionNode, ParameterNode
from unrender.settings import Settings

Fit: TypeAlias = Callable[[list[Program]], list[float]]


class SearchConfig(Settings):
    beta: float = Field(default=1.0, ge=0, description="How fast visits lower a node's score (Eq. 11).")
    cutoff: float = Field(
        default=0.01, ge=0, lt=1, description="Drop a child below this share of its likeliest sibling."
    )
    batch_size: int = Field(
        default=8, ge=1, description="Simulations that descend together and share calls to the policy."
    )


class Search(ABC):
    """A search on one problem. States of one length with equal `key` share a node.

    If `exact`, a fit of 1 ends a program and nothing else does. After that, only shorter programs are sought.
    """

    def __init__(
        self,
        episode: Episode,
        key: Callable[[Program], Hashable],
        max_statements: int,
        config: SearchConfig,
        fit: Fit = lambda states: [0.0] * len(states),
        exact: bool = False,
    ) -> None:
        self._episode = episode
        self._key = key
        self._max_statements = max_statements
        self._config = config
        self._fit = fit
        self._exact = exact
        self._nodes: dict[Hashable, ParameterNode] = {}
        self.root = self._node(())

    @abstractmethod
    def simulate(self, simulations: int) -> None: ...

    @property
    def visited(self) -> list[ParameterNode]:
        """The states that it has reached."""
        return [node for node in self._nodes.values() if node.transition is not None]

    def _node(self, state: Program) -> ParameterNode:
        key = len(state), self._key(state)  # the length rules out cycles
        if key not in self._nodes:
            self._nodes[key] = ParameterNode(state)
        return self._nodes[key]

    def _open_parameters(self, node: FunctionNode) -> Edge:
        """Makes a child of the upcoming proposal."""
        assert node.upcoming is not None
        node.children.append(
            Edge(node.upcoming.probability, self._node((*node.request.state, node.upcoming.statement)))
        )
        self._advance(node)
        return node.children[-1]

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
        raise_if_cancelled()
        if nodes and self._exact:
            nodes = self._settle(nodes)
        if nodes:
            for node, transition in zip(nodes, self._episode.transitions([node.state for node in nodes]), strict=True):
                self._attach(node, _never_ending(transition) if self._exact else transition)

    def _settle(self, nodes: list[ParameterNode]) -> list[ParameterNode]:
        """Ends the states that are solved or too long to be the shortest, and returns the rest."""
        limit = self._max_statements
        for node, fit in zip(nodes, self._fit([node.state for node in nodes]), strict=True):
            if fit == 1:
                self._attach(node, Transition(eop=1.0))
                self._max_statements = min(self._max_statements, len(node.state) - 1)
        for node in nodes:
            if node.transition is None and len(node.state) >= self._max_statements:
                node.transition, node.children = Transition(), [Edge(1.0, EndNode(Ending.LIMIT))]
        if self._max_statements < limit:
            self._prune()
        return [node for node in nodes if node.transition is None]

    def _prune(self) -> None:
        for node in sorted(self.visited, key=lambda node: -len(node.state)):
            if len(node.state) >= self._max_statements:
                node.children = [edge for edge in node.children if isinstance(edge.node, EndNode)]
            node.update_exhausted()

    def _attach(self, node: ParameterNode, transition: Transition) -> None:
        node.transition = transition
        node.children = self._likely(self._children(node.state, transition))

    def _children(self, state: Program, transition: Transition) -> Iterator[Edge]:
        yield Edge(transition.eop, EndNode(Ending.EOP))
        yield Edge(transition.oof, EndNode(Ending.OOF))
        going_on = sum(transition.functions.values())
        if len(state) >= self._max_statements:
            yield Edge(going_on, EndNode(Ending.LIMIT))
        elif not transition.controls or not going_on:
            yield from _function_nodes(state, transition.functions, None, 1)
        else:
            for control, probability in transition.controls.items():
                own = transition.under.get(control)
                functions = self._likely(
                    _function_nodes(state, own or transition.functions, control, 1 if own else going_on)
                )
                yield Edge(going_on * probability, ControlNode(control, children=functions))

    def _likely(self, edges: Iterable[Edge]) -> list[Edge]:
        children = list(edges)
        floor = self._config.cutoff * max((edge.probability for edge in children), default=0.0)
        return [edge for edge in children if edge.probability > floor]


def _function_nodes(state: Program, shares: Mapping[str, float], control: str | None, total: float) -> Iterator[Edge]:
    for function, probability in shares.items():
        yield Edge(probability / total, FunctionNode(Request(state, function, control)))


def _never_ending(transition: Transition) -> Transition:
    """The functions share what the policy gave to EOP."""
    if not (going_on := sum(transition.functions.values())):
        return Transition(oof=1.0)
    functions = {name: share / going_on * (1 - transition.oof) for name, share in transition.functions.items()}
    return Transition(functions, oof=transition.oof, controls=transition.controls, under=transition.under)
