"""The searches that H2MCTS is compared with. They take a statement by its joint probability, over all levels."""

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from unrender.search.base import Search
from unrender.search.tree import ControlNode, Edge, FunctionNode, Node, ParameterNode

_SMC_CHOICES = 32
_SMC_FIT_WEIGHT = 20.0
"""A particle that gains a 20th of fit on another is e times as likely to be kept."""


class _FlatSearch(Search):
    def _open(self, nodes: Iterable[ParameterNode]) -> None:
        new = [node for node in nodes if node.transition is None]
        self._open_states(new)
        self._open_functions([e.node for node in new for e in _below(node) if isinstance(e.node, FunctionNode)])

    def _choices(self, node: ParameterNode) -> Iterator[Edge]:
        """The next states and the endings, the likeliest first."""
        return heapq.merge(*map(self._under, _below(node)), key=lambda edge: -edge.probability)

    def _under(self, edge: Edge) -> Iterator[Edge]:
        if not isinstance(node := edge.node, FunctionNode):
            yield edge
            return
        for index in itertools.count():
            if index == len(node.children) and not node.upcoming:
                return
            child = node.children[index] if index < len(node.children) else self._open_parameters(node)
            yield Edge(edge.probability * child.probability, child.node)


class BeamSearch(_FlatSearch):
    """Keeps the `simulations` likeliest programs of each length."""

    def simulate(self, simulations: int) -> None:
        beam = {self.root: 0.0}
        while beam:
            self._open(beam)
            reached: dict[Node, float] = {}
            for node, log_probability in beam.items():
                for probability, child in itertools.islice(self._choices(node), simulations):
                    if probability:
                        reached[child] = max(reached.get(child, -math.inf), log_probability + math.log(probability))
            best = heapq.nlargest(simulations, reached, key=reached.__getitem__)
            beam = {node: reached[node] for node in best if isinstance(node, ParameterNode)}


class Greedy(BeamSearch):
    """Takes the likeliest statement each time, whatever the budget."""

    def simulate(self, simulations: int) -> None:
        super().simulate(1)


class DepthFirst(_FlatSearch):
    """After each ending, backs up to the last state that has another choice. An ending is one simulation."""

    def simulate(self, simulations: int) -> None:
        self._open([self.root])
        stack = [(self.root, self._choices(self.root))]
        while stack and simulations:
            parent, choices = stack[-1]
            if (edge := next(choices, None)) is None or (self._exact and len(parent.state) >= self._max_statements):
                simulations -= parent.visits == 0
                stack.pop()
                continue
            parent.visits += 1
            # A state that another order has reached counts as an ending, since n calls that commute have 2^n states.
            if not isinstance(node := edge.node, ParameterNode) or node.transition is not None:
                simulations -= 1
            else:
                self._open([node])
                stack.append((node, self._choices(node)))


class SequentialMonteCarlo(_FlatSearch):
    """`simulations` particles each draw a statement, and are then resampled by the fit that it gained. It is seeded."""

    def simulate(self, simulations: int) -> None:
        rng = np.random.default_rng(0)
        particles, fits = {self.root: simulations}, {self.root: self._fit([()])[0]}
        while particles:
            self._open(particles)
            moves: Counter[tuple[ParameterNode, ParameterNode]] = Counter()
            for node, count in particles.items():
                if edges := list(itertools.islice(self._choices(node), _SMC_CHOICES)):
                    for edge, drawn in zip(edges, _draw(rng, count, [e.probability for e in edges]), strict=True):
                        if drawn and isinstance(edge.node, ParameterNode):
                            moves[node, edge.node] += drawn
            if not moves:
                return
            new = list(dict.fromkeys(child for _, child in moves))
            fits.update(zip(new, self._fit([node.state for node in new]), strict=True))
            weights = [count * math.exp(_SMC_FIT_WEIGHT * (fits[b] - fits[a])) for (a, b), count in moves.items()]
            particles = {}
            for (_, child), kept in zip(moves, _draw(rng, moves.total(), weights), strict=True):
                if kept:
                    particles[child] = particles.get(child, 0) + kept


def _draw(rng: np.random.Generator, count: int, weights: list[float]) -> list[int]:
    """How many fall to each weight. The draws are evenly spaced, so none gets far from its share."""
    edges = np.cumsum(weights)
    return np.diff(np.floor(count * (edges / edges[-1]) + rng.random()), prepend=0).astype(int).tolist()


def _below(node: Node) -> Iterator[Edge]:
    """Its function nodes and endings, through any control nodes."""
    for edge in node.children:
        if isinstance(edge.node, ControlNode):
            yield from (Edge(edge.probability * share, child) for share, child in edge.node.children)
        else:
            yield edge
