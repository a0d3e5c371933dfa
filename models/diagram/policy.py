"""The network as a policy. It writes the labels, then chooses nodes, and then edges.

It goes through the candidates from the likeliest down, and takes or passes over each by its probability. What it has
passed over is not offered again, so there is one way to each figure, and that way's probability is the figure's.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.contracts.policy import Proposal, Request, Transition
from unrender.contracts.problem import Problem
from unrender.models.common.take_or_pass import Candidate, NextStep, take_or_pass
from unrender.models.diagram.calls import edge_call, label_calls, node_call
from unrender.models.diagram.candidates.edge_kinds import NO_EDGE, ChosenEdge
from unrender.models.diagram.candidates.edges import EdgeCandidates
from unrender.models.diagram.candidates.features import VALUE_FEATURES
from unrender.models.diagram.candidates.picture import PictureCandidates
from unrender.models.diagram.candidates.value_features import FinishedEdges, value_features
from unrender.models.diagram.inference import DiagramInference
from unrender.models.diagram.scale_search import maps_at_best_scale
from unrender.program.statements import Call, Program

_MIN_PROBABILITY = 1e-2
"""A less likely candidate is not offered."""
_NEGLIGIBLE = 2e-3
_MIN_DOUBT = 1e-4
"""Even the surest candidate is passed over with this probability."""
_MAX_SCORED_EDGES = 300_000
"""A few seconds' work, after which every state is a dead end. Clutter could otherwise keep a search busy for minutes.

The limit is twice as high until some state has been likelier to end than to go on. For a figure with more clear nodes
than `_LARGE_FIGURE`, it is then higher by the square of the ratio, as is the work of writing that figure once.
"""
_LARGE_FIGURE = 150


class _Choices(NamedTuple):
    """The candidates that a state has taken and passed over."""

    label_count: int = 0
    nodes: tuple[int, ...] = ()
    edges: tuple[ChosenEdge, ...] = ()
    passed: frozenset[int] = frozenset()
    """Paths once there is an edge, and nodes until then."""
    probabilities: tuple[float, ...] = ()
    """Those with which the nodes, and then the edges, were taken."""


class _Action(NamedTuple):
    """The search opens few actions, so the call is made only when it is asked for."""

    make_call: Callable[[], Call]
    choices_after: _Choices


class DiagramEpisode:
    """The policy on the maps of one picture. It answers only for states that its own proposals have led to."""

    def __init__(self, inference: DiagramInference, picture: PictureCandidates) -> None:
        self._inference = inference
        self._picture = picture
        self._nodes = picture.nodes
        self._labels = list(label_calls(picture))
        self._choices: dict[Program, _Choices] = {(): _Choices()}
        self._next_steps: dict[Program, NextStep[_Action]] = {}
        self._values: dict[Program, float] = {}
        self._scored_edges = 0
        self._has_found_end = False

    def transitions(self, states: Sequence[Program]) -> list[Transition]:
        return [self._transition(state) for state in states]

    def proposals(self, requests: Sequence[Request]) -> list[Iterator[Proposal]]:
        return [self._proposals(request.state, request.function) for request in requests]

    def judge(self, programs: Sequence[Program]) -> list[float]:
        """The learned value of finished programs: the log-probability that no node has a fault."""
        for program in set(programs) - self._values.keys():
            self._values[program] = float(self._inference.node_values(self.value_features(program)).sum())
        return [self._values[program] for program in programs]

    def value_features(self, program: Program) -> Array:
        """Returns [node, feature], in the order of the program's nodes."""
        choices = self._choices[program]
        if not (count := len(choices.nodes)):
            return VALUE_FEATURES.allocate(0)
        finished = None
        if edges := self._picture.edges_between(choices.nodes):
            rows = edges.remaining(edge.path for edge in choices.edges)
            by_kind = self._inference.edge_probabilities(edges.features(choices.edges, rows), edges.allowed[rows])
            finished = FinishedEdges(edges, choices.edges, choices.probabilities[count:], rows, 1 - by_kind[:, NO_EDGE])
        return value_features(self._nodes, choices.nodes, choices.probabilities[:count], finished)

    def _transition(self, state: Program) -> Transition:
        allowance = 1 if self._has_found_end else 2 * max(1, self._picture.maps.clear_nodes / _LARGE_FIGURE) ** 2
        if self._scored_edges > _MAX_SCORED_EDGES * allowance:
            return Transition(oof=1.0)
        self._next_steps[state] = take_or_pass(self._candidates(self._choices[state]), negligible=_NEGLIGIBLE)
        transition = self._next_steps[state].transition
        self._has_found_end |= transition.eop > max(transition.functions.values(), default=0)
        return transition

    def _proposals(self, state: Program, function: str) -> Iterator[Proposal]:
        for action, probability in self._next_steps[state].ranked(function):
            call = action.make_call()
            self._choices.setdefault((*state, call), action.choices_after)
            yield Proposal(call, probability)

    def _candidates(self, choices: _Choices) -> Iterator[Candidate[_Action]]:
        """Yields them in the order in which they are considered. The chooser runs only once they are reached."""
        if choices.label_count < len(self._labels):
            after = choices._replace(label_count=choices.label_count + 1)
            yield Candidate("label", [(_Action(lambda: self._labels[after.label_count - 1], after), 1)])
        if not choices.edges:
            yield from self._node_candidates(choices)
            choices = choices._replace(passed=frozenset())
        if edges := self._picture.edges_between(choices.nodes):
            yield from self._edge_candidates(edges, choices)

    def _node_candidates(self, choices: _Choices) -> Iterator[Candidate[_Action]]:
        rows = np.setdiff1d(np.arange(len(self._nodes)), [*choices.nodes, *choices.passed])
        if not len(rows):
            return
        probabilities = self._inference.node_probabilities(self._nodes.features(choices.nodes, rows))
        for node, (_, probability), passed in _likeliest_first(rows, probabilities, choices.passed, lambda row: {row}):
            after = choices._replace(
                nodes=(*choices.nodes, node), passed=passed, probabilities=(*choices.probabilities, probability)
            )
            yield Candidate(
                "node", [(_Action(partial(node_call, self._picture, node, probability), after), probability)]
            )

    def _edge_candidates(self, edges: EdgeCandidates, choices: _Choices) -> Iterator[Candidate[_Action]]:
        rows = edges.remaining([*(edge.path for edge in choices.edges), *choices.passed])
        if not len(rows):
            return
        self._scored_edges += len(rows)
        probabilities = self._inference.edge_probabilities(edges.features(choices.edges, rows), edges.allowed[rows])
        for path, by_kind, passed in _likeliest_first(rows, probabilities, choices.passed, edges.duplicates):
            variants = []
            for kind, probability in enumerate(by_kind):
                if kind != NO_EDGE and probability >= _NEGLIGIBLE * (1 - by_kind[NO_EDGE]):
                    edge = ChosenEdge(path, kind)
                    after = choices._replace(
                        edges=(*choices.edges, edge), passed=passed, probabilities=(*choices.probabilities, probability)
                    )
                    variants.append(
                        (_Action(partial(edge_call, self._picture, edges, edge, probability), after), probability)
                    )
            yield Candidate("edge", variants)


def begin_episode(inference: DiagramInference, problem: Problem) -> DiagramEpisode:
    return DiagramEpisode(inference, PictureCandidates(maps_at_best_scale(inference, problem.target)))


def _likeliest_first(
    rows: Array, probabilities: Array, passed: frozenset[int], duplicates: Callable[[int], set[int]]
) -> Iterator[tuple[int, list[float], frozenset[int]]]:
    """Yields each row with its probabilities, and with all that has been passed over before it.

    `probabilities` is [row, class], where class 0 rejects the row. To pass over a row is to pass over its duplicates.
    """
    rejections = probabilities[:, 0]
    for index in np.argsort(rejections, kind="stable"):
        if rejections[index] > 1 - _MIN_PROBABILITY:
            return
        if (row := int(rows[index])) not in passed:
            yield row, (probabilities[index].astype(float) * (1 - _MIN_DOUBT)).tolist(), passed
            passed |= duplicates(row)
