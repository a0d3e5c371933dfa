"""What the chooser learns from: it picks its way through a picture's proposals, and the true figure marks each step."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from unrender.models.diagram.chooser import Chooser
from unrender.models.diagram.edge_pool import BACKWARD, FORWARD, NOTHING, PLAIN, TWO_WAY, EdgePool, Strokes
from unrender.models.diagram.looker import Looker
from unrender.models.diagram.mapper import Mapper
from unrender.models.diagram.node_pool import NodePool
from unrender.models.diagram.survey import View

from unrender.arrays import Array
from unrender.contracts.problem import Example
from unrender.languages.diagram.figure import Box, Edge, Figure, Id, Node
from unrender.languages.diagram.matching import MIN_IOU, matched
from unrender.languages.diagram.outlines import distances, resampled
from unrender.languages.diagram.reading.ink import UNIT, unit_of
from unrender.program.statements import Program

_NEAR = 7
"""Pixels. A path is a true edge if on average each lies this close to the other."""
_LEAST_SIDE = 16
_ROWS_PER_STEP = 4
_TRIED = 0.25
"""It takes a part that is this likely, so that it also sees the states that a search would try."""


class Lesson:
    """One example's proposals. They hold for as long as the maps do not learn."""

    def __init__(self, mapper: Mapper, looker: Looker, example: Example) -> None:
        true = Figure.of(example.program)
        oversize = unit_of(true) / UNIT
        self._scale = 1 if 0.8 < oversize < 1.25 else 1 / oversize
        view = View(mapper, example.problem.target, self._scale)
        view.add(True, True)  # a survey's maps are averages too
        maps = view.looked_at(looker)
        true = true.moved(lambda point: point * self._scale)
        self._true = true._replace(nodes={key: _roomy(node) for key, node in true.nodes.items()})
        self._nodes = NodePool(maps)
        self._proposed = list(map(_roomy, self._nodes.nodes))
        boxes = [node.box for node in self._true.nodes.values()]
        self._ious = np.array([[node.box.iou(box) for box in boxes] for node in self._proposed]).reshape(-1, len(boxes))
        # Until the maps find the nodes, paths would be many, slow and useless.
        is_read = (self._ious >= MIN_IOU).any(0).mean() > 0.5
        self._strokes = Strokes(maps, self._nodes) if is_read else None

    def rows(self, chooser: Chooser, states: Sequence[Program], rng: np.random.Generator) -> dict[str, Array]:
        """From the empty program, and from the edges of each state."""
        rows: dict[str, list[Array]] = defaultdict(list)
        nodes = self._walk_nodes(chooser, rows, rng)
        if self._strokes and self._strokes.lines and nodes:
            pool = EdgePool(self._strokes, self._nodes, nodes)
            names = matched(Figure({each: self._proposed[each] for each in nodes}, [], []), self._true)
            kinds, could_be = self._kinds(pool, names)
            for known in dict.fromkeys([frozenset(), *(frozenset(e[:2] for e in Figure.of(s).edges) for s in states)]):
                given = [index for index, edge in enumerate(self._true.edges) if edge[:2] in known]
                self._walk_edges(chooser, pool, kinds, could_be, given, rows, rng)
        return {name: np.concatenate(each) for name, each in rows.items()}

    def _walk_nodes(self, chooser: Chooser, rows: dict[str, list[Array]], rng: np.random.Generator) -> list[int]:
        chosen: list[int] = []
        left, ious = np.arange(len(self._nodes)), self._ious.copy()
        while len(left):
            odds, features = chooser.node_odds(self._nodes, chosen, left)
            kinds, best = (ious[left] >= MIN_IOU).any(1).astype(int), int(odds[:, 1].argmax())
            is_last = odds[best, 1] < _TRIED and not kinds.any()
            picked, weights = _picked(odds[:, 1], kinds, is_last, rng)
            _record(rows, "node", features=features[picked], kinds=kinds[picked], weights=weights)
            if is_last:
                break
            best = best if odds[best, 1] >= _TRIED else int((odds[:, 1] * kinds).argmax())
            ious[:, ious[left[best]].argmax()] *= not kinds[best]
            chosen.append(int(left[best]))
            left = np.delete(left, best)
        return chosen

    def _walk_edges(
        self,
        chooser: Chooser,
        pool: EdgePool,
        kinds: Array,
        could_be: Array,
        given: list[int],
        rows: dict[str, list[Array]],
        rng: np.random.Generator,
    ) -> None:
        """`kinds` and `could_be` are [path, true edge]."""
        is_missing = np.ones(kinds.shape[1], bool)
        is_missing[given] = False
        paths = np.where(kinds, self._apart, np.inf).argmin(0)
        chosen = [(int(paths[each]), int(kinds[paths[each], each])) for each in given if kinds[:, each].any()]
        left = np.setdiff1d(np.flatnonzero(pool.allowed[:, NOTHING]), [path for path, _ in chosen])
        while len(left):
            odds, features = chooser.edge_odds(pool, chosen, left)
            which = np.where(kinds[left] * is_missing, self._apart[left], np.inf).argmin(1)
            wanted, belief = kinds[left, which] * is_missing[which], 1 - odds[:, NOTHING]
            is_unclear = (could_be[left] & is_missing).any(1) & (wanted == NOTHING)
            is_last = belief.max() < _TRIED and not wanted.any()
            picked, weights = _picked(belief, wanted, is_last, rng)
            kept = {"features": features, "kinds": wanted, "allowed": pool.allowed[left]}
            _record(rows, "edge", weights=weights * ~is_unclear[picked], **{k: v[picked] for k, v in kept.items()})
            if is_last or len(chosen) > 2 * len(is_missing):
                break
            best = int(belief.argmax() if belief.max() >= _TRIED else ((belief + 1e-6) * (wanted > 0)).argmax())
            if wanted[best] or is_unclear[best]:
                is_missing[which[best] if wanted[best] else (could_be[left[best]] & is_missing).argmax()] = False
            chosen.append((int(left[best]), int(odds[best, 1:].argmax()) + 1))
            left = np.delete(left, best)

    def _kinds(self, pool: EdgePool, names: dict[Id, Id]) -> tuple[Array, Array]:
        """For each path and true edge: its kind if it is that edge, and whether it at least joins the same nodes."""
        by_ends: dict[frozenset[object], list[int]] = defaultdict(list)
        for index, edge in enumerate(self._true.edges):
            by_ends[frozenset(edge[:2])].append(index)
        kinds, could_be = (np.zeros(self._apart.shape, kind) for kind in (int, bool))
        for path, joins in enumerate(pool.joins.tolist()):
            ends = [None if each < 0 else names.get(each, ()) for each in joins]
            for index in by_ends.get(frozenset(ends), ()):
                edge, line = self._true.edges[index], pool.strokes.lines[path]
                if np.isinf(self._apart[path, index]):
                    stroke = resampled(np.array(edge.points), 4)
                    self._apart[path, index] = max(distances(line, stroke).mean(), distances(stroke, line).mean())
                could_be[path, index] = self._apart[path, index] < 4 * _NEAR and ends[0] != ends[1]
                kinds[path, index] = _kind(edge, ends[0], line) if self._apart[path, index] < _NEAR else NOTHING
        return kinds, could_be

    @cached_property
    def _apart(self) -> Array:
        """[path, true edge], filled in as needed. A spare column stands for no edge."""
        assert self._strokes
        return np.full((len(self._strokes.lines), len(self._true.edges) + 1), np.inf, np.float32)


def _roomy(node: Node) -> Node:
    """A dot that is two pixels off is the right dot, though the boxes hardly overlap."""
    box = node.box
    return node._replace(box=Box.at(box.centre, max(box.width, _LEAST_SIDE), max(box.height, _LEAST_SIDE)))


def _kind(edge: Edge, first: object, line: Array) -> int:
    if not edge.arrow or edge.two_way:
        return TWO_WAY if edge.arrow else PLAIN
    if edge.source != edge.target:
        return FORWARD if first == edge.source else BACKWARD
    return FORWARD if abs(line[0] - edge.points[0]) < abs(line[0] - edge.points[-1]) else BACKWARD


def _picked(belief: Array, kinds: Array, is_last: bool, rng: np.random.Generator) -> tuple[Array, Array]:
    """The likeliest rows, on which the choice hangs, and a few of the rest. The last step decides when to stop."""
    likeliest = np.argsort(-belief)[: _ROWS_PER_STEP * (4 if is_last else 1)]
    others = rng.integers(len(kinds), size=_ROWS_PER_STEP)
    weights = np.r_[np.full(len(likeliest), 1 if is_last else 0.5), np.full(len(others), 0.25)]
    return np.r_[likeliest, others], weights.astype(np.float32)


def _record(rows: dict[str, list[Array]], function: str, **arrays: Array) -> None:
    for name, array in arrays.items():
        rows[f"{function}_{name}"].append(array)
