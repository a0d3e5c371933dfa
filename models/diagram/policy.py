"""The network as a policy. It writes the labels, then chooses nodes, and then edges.

It goes through the candidates from the likeliest down, and takes or passes over each by its probability. What it has
passed over is not offered again, so there is one way to each figure, and that way's probability is the figure's.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.contracts.policy import Proposal, Request, Transition
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Box, Edge, Label
from unrender.languages.diagram.routes import route_of, simplified, trimmed_to_nodes
from unrender.languages.diagram.scale import NODE_SIZE
from unrender.models.common.take_or_pass import Candidate, NextStep, take_or_pass
from unrender.models.diagram.candidates.edge_kinds import BACKWARD, NO_EDGE, TWO_WAY, UNDIRECTED, ChosenEdge
from unrender.models.diagram.candidates.edges import FREE_END, EdgeCandidates
from unrender.models.diagram.candidates.nodes import NodeCandidates
from unrender.models.diagram.candidates.strokes import CandidateStrokes, find_strokes
from unrender.models.diagram.inference import DiagramInference
from unrender.models.diagram.maps import Maps
from unrender.models.diagram.scale_search import maps_at_best_scale
from unrender.program.statements import Call, Program

_MIN_TEXT_CONFIDENCE, _MIN_TEXT_CONFIDENCE_ON_FILL = 0.22, 0.6
"""A text in a filled node needs more, since shading by hand looks a little like writing."""
_SURE = 0.9
"""A node or an edge with a lower probability is marked as doubtful."""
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
_CACHED_NODE_SETS = 16


class _Choices(NamedTuple):
    """The candidates that a state has taken and passed over."""

    label_count: int = 0
    nodes: tuple[int, ...] = ()
    edges: tuple[ChosenEdge, ...] = ()
    passed: frozenset[int] = frozenset()
    """Paths once there is an edge, and nodes until then."""


class _Action(NamedTuple):
    """The search opens few actions, so the call is made only when it is asked for."""

    make_call: Callable[[], Call]
    choices_after: _Choices


class DiagramEpisode:
    """The policy on the maps of one picture. It answers only for states that its own proposals have led to."""

    def __init__(self, inference: DiagramInference, maps: Maps) -> None:
        self._inference = inference
        self._maps = maps
        self._nodes = NodeCandidates(maps)
        self._labels = [Label(self._in_picture(box)) for box in _text_boxes(self._nodes)]
        self._choices: dict[Program, _Choices] = {(): _Choices()}
        self._next_steps: dict[Program, NextStep[_Action]] = {}
        self._edges_by_nodes: dict[frozenset[int], EdgeCandidates] = {}
        self._scored_edges = 0
        self._has_found_end = False

    def transitions(self, states: Sequence[Program]) -> list[Transition]:
        return [self._transition(state) for state in states]

    def proposals(self, requests: Sequence[Request]) -> list[Iterator[Proposal]]:
        return [self._proposals(request.state, request.function) for request in requests]

    def _transition(self, state: Program) -> Transition:
        allowance = 1 if self._has_found_end else 2 * max(1, self._maps.clear_nodes / _LARGE_FIGURE) ** 2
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
            yield Candidate("label", [(_Action(self._labels[choices.label_count].call, after), 1)])
        if not choices.edges:
            yield from self._node_candidates(choices)
            choices = choices._replace(passed=frozenset())
        if choices.nodes and self._strokes:
            yield from self._edge_candidates(self._edges_between(self._strokes, choices.nodes), choices)

    def _node_candidates(self, choices: _Choices) -> Iterator[Candidate[_Action]]:
        rows = np.setdiff1d(np.arange(len(self._nodes)), [*choices.nodes, *choices.passed])
        if not len(rows):
            return
        probabilities = self._inference.node_probabilities(self._nodes.features(choices.nodes, rows))
        for node, (_, probability), passed in _likeliest_first(rows, probabilities, choices.passed, lambda row: {row}):
            after = choices._replace(nodes=(*choices.nodes, node), passed=passed)
            yield Candidate("node", [(_Action(partial(self._node_call, node, probability), after), probability)])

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
                    after = choices._replace(edges=(*choices.edges, edge), passed=passed)
                    variants.append((_Action(partial(self._edge_call, edges, edge, probability), after), probability))
            yield Candidate("edge", variants)

    @cached_property
    def _strokes(self) -> CandidateStrokes | None:
        return find_strokes(self._maps, self._nodes)

    def _edges_between(self, strokes: CandidateStrokes, nodes: Sequence[int]) -> EdgeCandidates:
        if (key := frozenset(nodes)) not in self._edges_by_nodes:
            self._edges_by_nodes = dict(list(self._edges_by_nodes.items())[-_CACHED_NODE_SETS:])
            self._edges_by_nodes[key] = EdgeCandidates(strokes, self._nodes, nodes)
        return self._edges_by_nodes[key]

    def _node_call(self, index: int, probability: float) -> Call:
        node = self._nodes.nodes[index]
        return node._replace(box=self._in_picture(node.box), doubtful=probability < _SURE).call()

    def _edge_call(self, edges: EdgeCandidates, edge: ChosenEdge, probability: float) -> Call:
        step = -1 if edge.kind == BACKWARD else 1
        (source, target), line = edges.end_nodes[edge.path, ::step].tolist(), edges.strokes.lines[edge.path][::step]
        if source not in (FREE_END, target):
            line = trimmed_to_nodes(line, *(self._nodes.nodes[index].box.grown(2) for index in (source, target)))
        route, points = ("loop", simplified(line, 0.04 * NODE_SIZE)) if source == target else route_of(line, NODE_SIZE)
        return Edge(
            None if source == FREE_END else source,
            target,
            arrow=edge.kind != UNDIRECTED,
            solid=bool(edges.strokes.dashed[edge.path] < 0.5),
            route=route,
            two_way=edge.kind == TWO_WAY,
            points=tuple(point / self._maps.scale for point in points),
            doubtful=probability < _SURE,
        ).call()

    def _in_picture(self, box: Box) -> Box:
        """From the maps' pixels to the picture's."""
        return Box(*(coordinate / self._maps.scale for coordinate in box))


def begin_episode(inference: DiagramInference, problem: Problem) -> DiagramEpisode:
    return DiagramEpisode(inference, maps_at_best_scale(inference, problem.target))


def _text_boxes(candidates: NodeCandidates) -> Iterator[Box]:
    """Yields the texts that become labels. The chooser has no say in them."""
    fills = [node.box for node in candidates.nodes if node.style == "filled"]
    for box, confidence in candidates.texts:
        is_on_fill = any(fill.contains(box.centre) for fill in fills)
        if confidence > (_MIN_TEXT_CONFIDENCE_ON_FILL if is_on_fill else _MIN_TEXT_CONFIDENCE):
            yield box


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
