"""The network as a policy. It writes the labels, then chooses nodes, and then edges.

It considers the proposals from the likeliest down, and takes or passes over each by its probability. What it has
passed over is not offered again, so each figure has one way to it, and the belief in that way is the figure's.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from unrender.models.diagram.chooser import Chooser
from unrender.models.diagram.edge_pool import BACKWARD, NOTHING, PLAIN, TWO_WAY, EdgePool, Strokes
from unrender.models.diagram.layout import Maps
from unrender.models.diagram.node_pool import NodePool

from unrender.arrays import Array
from unrender.contracts.policy import Proposal, Request, Transition
from unrender.languages.diagram.figure import Box, Edge, Label
from unrender.languages.diagram.reading.ink import UNIT
from unrender.languages.diagram.routes import between, route_of, simplified
from unrender.program.statements import Call, Program

_TEXT_HEAT, _TEXT_HEAT_ON_FILL = 0.22, 0.6
"""Shading by hand looks a little like writing."""
_SURE = 0.9
_UNLIKELY, _NEGLIGIBLE = 1e-2, 2e-3
_LEAST_DOUBT = 1e-4
_MOST_WORK = 300_000
"""Edge proposals scored: a few seconds' worth. Clutter could otherwise keep the search busy for minutes."""
_KEPT_POOLS = 16


class _Progress(NamedTuple):
    labels: int = 0
    nodes: tuple[int, ...] = ()
    edges: tuple[tuple[int, int], ...] = ()
    passed: frozenset[int] = frozenset()
    """Edges once there is one, and nodes until then."""


class _Offer(NamedTuple):
    """The search opens few of them, so the call is made only when it is asked for."""

    function: str
    probability: float
    call: Callable[[], Call]
    progress: _Progress


class DiagramEpisode:
    def __init__(self, chooser: Chooser, maps: Maps) -> None:
        self._chooser = chooser
        self._maps = maps
        self._nodes = NodePool(maps)
        fills = [node.box for node in self._nodes.nodes if node.style == "filled"]
        self._labels = [
            Label(self._in_picture(box))
            for box, heat in self._nodes.texts
            if heat > (_TEXT_HEAT_ON_FILL if any(each.holds(box.centre) for each in fills) else _TEXT_HEAT)
        ]
        self._progress: dict[Program, _Progress] = {(): _Progress()}
        self._offers: dict[Program, list[_Offer]] = {}
        self._pools: dict[frozenset[int], EdgePool] = {}
        self._work, self._has_ended = 0, False

    def transitions(self, states: Sequence[Program]) -> list[Transition]:
        return list(map(self._transition, states))

    def proposals(self, requests: Sequence[Request]) -> list[Iterator[Proposal]]:
        return [self._proposals(request.state, request.function) for request in requests]

    def _proposals(self, state: Program, function: str) -> Iterator[Proposal]:
        offers = [each for each in self._offers[state] if each.function == function]
        total = sum(each.probability for each in offers)
        for offer in sorted(offers, key=lambda each: -each.probability):
            self._progress.setdefault((*state, call := offer.call()), offer.progress)
            yield Proposal(call, offer.probability / total)

    def _transition(self, state: Program) -> Transition:
        if self._work > _MOST_WORK * (1 if self._has_ended else 2):
            return Transition(oof=1.0)
        offers = self._offers[state] = []
        functions: dict[str, float] = {}
        left = 1.0
        for choices in self._considered(self._progress[state]):
            offers += [each._replace(probability=left * each.probability) for each in choices]
            function, share = choices[0].function, sum(each.probability for each in choices)
            functions[function] = functions.get(function, 0) + left * share
            if (left := left * (1 - share)) < _NEGLIGIBLE:
                return Transition({name: each / (1 - left) for name, each in functions.items()})
        self._has_ended |= left > max(functions.values(), default=0)
        return Transition(functions, eop=left)

    def _considered(self, progress: _Progress) -> Iterator[list[_Offer]]:
        """Each proposal in turn, as the calls that it may be."""
        if progress.labels < len(self._labels):
            yield [
                _Offer("label", 1, self._labels[progress.labels].call, progress._replace(labels=progress.labels + 1))
            ]
        if not progress.edges:
            yield from self._considered_nodes(progress)
            progress = progress._replace(passed=frozenset())
        if progress.nodes:
            yield from self._considered_edges(progress)

    def _considered_nodes(self, progress: _Progress) -> Iterator[list[_Offer]]:
        rows = np.setdiff1d(np.arange(len(self._nodes)), [*progress.nodes, *progress.passed])
        if not len(rows):
            return
        odds, _ = self._chooser.node_odds(self._nodes, progress.nodes, rows)
        for row, (_, belief), passed in _in_turn(rows, odds, progress.passed, lambda row: {row}):
            after = progress._replace(nodes=(*progress.nodes, row), passed=passed)
            yield [_Offer("node", belief, partial(self._node, row, belief), after)]

    def _considered_edges(self, progress: _Progress) -> Iterator[list[_Offer]]:
        if (key := frozenset(progress.nodes)) not in self._pools:
            self._pools = dict(list(self._pools.items())[-_KEPT_POOLS:])
            self._pools[key] = EdgePool(self._strokes, self._nodes, progress.nodes)
        pool, used = self._pools[key], [path for path, _ in progress.edges]
        rows = np.setdiff1d(np.flatnonzero(pool.allowed[:, NOTHING]), [*used, *progress.passed])
        if not len(rows):
            return
        self._work += len(rows)
        odds, _ = self._chooser.edge_odds(pool, progress.edges, rows)
        for row, beliefs, passed in _in_turn(rows, odds, progress.passed, pool.twins):
            yield [
                _Offer(
                    "edge",
                    belief,
                    partial(self._edge, pool, row, kind, belief),
                    progress._replace(edges=(*progress.edges, (row, kind)), passed=passed),
                )
                for kind, belief in enumerate(beliefs)
                if kind != NOTHING and belief >= _NEGLIGIBLE * (1 - beliefs[NOTHING])
            ]

    def _node(self, row: int, belief: float) -> Call:
        node = self._nodes.nodes[row]
        return node._replace(box=self._in_picture(node.box), doubtful=belief < _SURE).call()

    def _edge(self, pool: EdgePool, path: int, kind: int, belief: float) -> Call:
        way = -1 if kind == BACKWARD else 1
        (source, target), line = pool.joins[path, ::way].tolist(), self._strokes.lines[path][::way]
        if source not in (-1, target):
            line = between(line, *(self._nodes.nodes[each].box.grown(2) for each in (source, target)))
        route, points = ("loop", simplified(line, 0.04 * UNIT)) if source == target else route_of(line, UNIT)
        return Edge(
            None if source < 0 else source,
            target,
            arrow=kind != PLAIN,
            solid=bool(self._strokes.dashed[path] < 0.5),
            route=route,
            two_way=kind == TWO_WAY,
            points=tuple(each / self._maps.scale for each in points),
            doubtful=belief < _SURE,
        ).call()

    @cached_property
    def _strokes(self) -> Strokes:
        return Strokes(self._maps, self._nodes)

    def _in_picture(self, box: Box) -> Box:
        return Box(*(each / self._maps.scale for each in box))


def _in_turn(
    rows: Array, odds: Array, passed: frozenset[int], twins: Callable[[int], set[int]]
) -> Iterator[tuple[int, list[float], frozenset[int]]]:
    """The likeliest first, each with its probabilities and with all that was passed over before it.

    To pass over a proposal is to pass over its twins, which say the same.
    """
    for index in np.argsort(odds[:, NOTHING], kind="stable"):
        if odds[index, NOTHING] > 1 - _UNLIKELY:
            return
        if (row := int(rows[index])) not in passed:
            yield row, (odds[index].astype(float) * (1 - _LEAST_DOUBT)).tolist(), passed
            passed |= twins(row)
