"""Tells the guided search which of a picture's candidates are good in a state, and which the chooser finds likely.

An explorer runs this, since it needs the weights. `chooser_rows.py` describes the statements and the arrays.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.contracts.guide import LIKELY
from unrender.contracts.problem import Example
from unrender.contracts.trace import Trace, Visit
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.matching import MIN_IOU
from unrender.languages.diagram.scale import NODE_SIZE, reading_size
from unrender.models.diagram.attempts import value_rows
from unrender.models.diagram.batches import concatenated
from unrender.models.diagram.candidates.edge_kinds import FORWARD, NO_EDGE, ChosenEdge
from unrender.models.diagram.candidates.features import split_edge_features
from unrender.models.diagram.candidates.ground_truth import EdgeMatches, MatchedCandidates
from unrender.models.diagram.chooser_rows import END_OF_NODES, edge_choice, node_choice, values_of
from unrender.models.diagram.inference import DiagramInference
from unrender.models.diagram.views import Mirror, ScaledView
from unrender.program.statements import Program, Statement

_ROWS_PER_VISIT = 4


def matched_candidates(inference: DiagramInference, example: Example) -> MatchedCandidates:
    """Finds an example's candidates. Its figure gives the scale, which the policy has to search for."""
    truth = Figure.of(example.program)
    oversize = reading_size(truth) / NODE_SIZE
    view = ScaledView(inference, example.problem.target, 1 if 0.8 < oversize < 1.25 else 1 / oversize)
    view.add_mirror(Mirror(x=True, y=True))  # the policy's maps are averages too
    return MatchedCandidates(view.classified_maps(), truth)


class _ScoredState(NamedTuple):
    """What the true figure and the chooser say of one state, with a sample of the rows that the chooser scored."""

    good: Program
    probabilities: Mapping[Statement, float]
    rows: Mapping[str, Array]


class DiagramGuide:
    """No state is OOF. After a wrong node or edge, the good choices are the true ones that are still missing."""

    def __init__(
        self, inference: DiagramInference, example: Example, candidates: MatchedCandidates, rng: np.random.Generator
    ) -> None:
        self._inference = inference
        self._example = example
        self._candidates = candidates
        self._rng = rng
        self._scored_states: dict[Program, _ScoredState] = {}
        self._matches_by_nodes: dict[frozenset[int], EdgeMatches] = {}
        # An untrained chooser finds every path likely, and there may be thousands.
        self._max_followed_edges = 2 * len(candidates.truth.edges) + 2
        self.max_statements = len(candidates.nodes) + 1 + self._max_followed_edges + len(candidates.truth.edges)

    def good_next(self, state: Program) -> Program:
        return self._scored(state).good

    def probabilities(self, state: Program) -> Mapping[Statement, float]:
        return self._scored(state).probabilities

    def trace(self, visits: Sequence[Visit]) -> Trace:
        parts = []
        for index, visit in enumerate(visits):
            if rows := self._scored(visit.state).rows:
                head = "edge" if END_OF_NODES in visit.state else "node"
                rows = {**rows, "visits": np.full(len(rows["candidates"]), index, np.int32)}
                parts.append({f"{head}_{name}": array for name, array in rows.items()})
        if self._candidates.strokes:
            parts.append(value_rows(self._inference, self._candidates, self.max_statements))
        return Trace(self._example, tuple(visits), arrays=concatenated(parts))

    def _scored(self, state: Program) -> _ScoredState:
        if state not in self._scored_states:
            nodes = [node for (node,) in values_of(state, "node")]
            edges = [ChosenEdge(*values) for values in values_of(state, "edge")]
            scored = self._score_edges(nodes, edges) if END_OF_NODES in state else self._score_nodes(nodes)
            self._scored_states[state] = scored
        return self._scored_states[state]

    def _score_nodes(self, chosen: Sequence[int]) -> _ScoredState:
        remaining = np.setdiff1d(np.arange(len(self._candidates.nodes)), chosen)
        if not len(remaining):
            return _ScoredState((END_OF_NODES,), {}, {})
        features = self._candidates.nodes.features(chosen, remaining)
        _, probabilities = self._inference.node_probabilities(features).T
        is_good = _good_nodes(self._candidates.node_ious, chosen)[remaining]
        sampled, weights = self._sampled_rows(probabilities, is_good)
        return _ScoredState(
            tuple(map(node_choice, remaining[is_good])) or (END_OF_NODES,),
            dict(zip(map(node_choice, remaining), probabilities.tolist(), strict=True)),
            {
                "candidates": remaining[sampled].astype(np.int32),
                "features": features[sampled].astype(np.float16),
                "weights": weights,
            },
        )

    def _score_edges(self, nodes: Sequence[int], chosen: Sequence[ChosenEdge]) -> _ScoredState:
        if not (self._candidates.strokes and (edges := self._candidates.picture.edges_between(nodes))):
            return _ScoredState((), {}, {})
        if (key := frozenset(nodes)) not in self._matches_by_nodes:
            self._matches_by_nodes[key] = self._candidates.edge_matches(edges, nodes)
        matches = self._matches_by_nodes[key]
        if not len(paths := edges.remaining(edge.path for edge in chosen)):
            return _ScoredState((), {}, {})
        features, allowed = edges.features(chosen, paths), edges.allowed[paths]
        by_kind = self._inference.edge_probabilities(features, allowed)
        probabilities = 1 - by_kind[:, NO_EDGE]
        good_kinds, is_near_miss = _good_edges(matches, chosen, paths)
        is_good = good_kinds != NO_EDGE
        good = tuple(map(edge_choice, paths[is_good], good_kinds[is_good]))
        offered: dict[Statement, float] = {}
        if len(chosen) < self._max_followed_edges:
            offered.update(zip(good, by_kind[is_good, good_kinds[is_good]].tolist(), strict=True))
            is_likely = probabilities >= LIKELY  # the likeliest kind of such a path stands for all its kinds
            likely = map(edge_choice, paths[is_likely], FORWARD + by_kind[is_likely, FORWARD:].argmax(1))
            offered.update(zip(likely, probabilities[is_likely].tolist(), strict=True))
        sampled, weights = self._sampled_rows(probabilities, is_good)
        end_features, path_features = split_edge_features(features[sampled].astype(np.float16))
        rows = {
            "candidates": paths[sampled].astype(np.int32),
            "end_features": end_features,
            "path_features": path_features,
            "allowed": allowed[sampled],
            "weights": weights * ~is_near_miss[sampled],
        }
        return _ScoredState(good, offered, rows)

    def _sampled_rows(self, probabilities: Array, is_good: Array) -> tuple[Array, Array]:
        """Returns the likeliest rows, on which the choice depends, and a few at random, with their weights in the loss.

        A state with nothing likely or good left gets more rows and more weight, since it teaches when to stop.
        """
        is_last = probabilities.max() < LIKELY and not is_good.any()
        likeliest = np.argsort(-probabilities)[: _ROWS_PER_VISIT * (4 if is_last else 1)]
        others = self._rng.integers(len(probabilities), size=_ROWS_PER_VISIT)
        weights = np.r_[np.full(len(likeliest), 1 if is_last else 0.5), np.full(len(others), 0.25)]
        return np.r_[likeliest, others], weights.astype(np.float16)


def _good_nodes(ious: Array, chosen: Sequence[int]) -> Array:
    """From [candidate, true node] to whether each candidate is a true node that the chosen ones have not found."""
    ious = ious.copy()
    for node in chosen:
        if (ious[node] >= MIN_IOU).any():
            ious[:, ious[node].argmax()] = 0
    return ious.max(1, initial=0) >= MIN_IOU


def _good_edges(matches: EdgeMatches, chosen: Sequence[ChosenEdge], paths: Array) -> tuple[Array, Array]:
    """Returns the kind under which each path is a missing true edge, or `NO_EDGE`, and whether it is a near miss.

    A near miss is neither right nor wrong, so its rows get no weight. Once chosen, it counts as the true edge.
    """
    is_missing = np.ones(matches.kinds.shape[1], bool)
    for path, _ in chosen:
        if (is_match := (matches.kinds[path] != NO_EDGE) & is_missing).any():
            is_missing[np.where(is_match, matches.distances[path], np.inf).argmin()] = False
        elif (is_near := matches.is_near[path] & is_missing).any():
            is_missing[is_near.argmax()] = False
    kinds = np.where(is_missing, matches.kinds[paths], NO_EDGE)
    closest = np.where(kinds != NO_EDGE, matches.distances[paths], np.inf).argmin(1)
    good_kinds = kinds[np.arange(len(paths)), closest]
    return good_kinds, (matches.is_near[paths] & is_missing).any(1) & (good_kinds == NO_EDGE)
