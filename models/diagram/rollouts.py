"""Makes the chooser's training rows. The chooser picks its own way through a picture's candidates, and the true figure
gives the target of each step. Unlike `batches.py`, this needs the weights.
"""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Example
from unrender.contracts.trace import Trace
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.matching import MIN_IOU
from unrender.languages.diagram.scale import NODE_SIZE, usual_node_size
from unrender.models.diagram.batches import concatenated
from unrender.models.diagram.candidates.edge_kinds import FORWARD, NO_EDGE, ChosenEdge
from unrender.models.diagram.candidates.edges import EdgeCandidates
from unrender.models.diagram.candidates.ground_truth import EdgeMatches, MatchedCandidates
from unrender.models.diagram.config import DiagramConfig
from unrender.models.diagram.inference import DiagramInference
from unrender.models.diagram.views import Mirror, ScaledView
from unrender.program.statements import Program

_SHARE_WHILE_MAPS_LEARN = 1 / 16
"""The share of traces that get a rollout when all modules learn. A whole picture costs as much as a dozen crops."""
_CACHED_PICTURES = 2000
_REFRESH_SHARE = 0.05
"""How often a cached picture gets a new rollout, with the chooser as it is by then."""
_MIN_TAKEN_PROBABILITY = 0.25
"""A rollout takes any candidate that is this likely, so that it also sees the states that a search would try."""
_ROWS_PER_STEP = 4


class Rollouts:
    """Decides which traces get a rollout. While only the chooser learns, it caches their candidates and rows."""

    def __init__(self, inference: DiagramInference, config: DiagramConfig) -> None:
        self._inference = inference
        self._trains = config.trains
        self._cache: dict[int, tuple[MatchedCandidates, dict[str, Array]]] = {}  # the least recently used first

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> dict[str, Array]:
        """Returns the arrays of `roll_out`, joined over the traces."""
        parts = []
        for trace in traces:
            if self._trains == "choices" or (self._trains == "all" and rng.random() < _SHARE_WHILE_MAPS_LEARN):
                parts.append(self._rows(trace, states_per_trace, rng))
        return concatenated(parts)

    def _rows(self, trace: Trace, state_count: int, rng: np.random.Generator) -> dict[str, Array]:
        key = zlib.crc32(trace.example.problem.target.tobytes())
        candidates, rows = self._cache.pop(key, None) or (matched_candidates(self._inference, trace.example), None)
        if rows is None or rng.random() < _REFRESH_SHARE:
            visits = rng.integers(len(trace.visits), size=state_count - 1)  # the empty program is one of the states
            rows = roll_out(self._inference, candidates, [trace.visits[index].state for index in visits], rng)
        if self._trains == "choices":
            self._cache[key] = candidates, rows
            if len(self._cache) > _CACHED_PICTURES:
                del self._cache[next(iter(self._cache))]
        return rows


def matched_candidates(inference: DiagramInference, example: Example) -> MatchedCandidates:
    """Finds an example's candidates. Its figure gives the scale, which the policy has to search for."""
    truth = Figure.of(example.program)
    oversize = usual_node_size(truth) / NODE_SIZE
    view = ScaledView(inference, example.problem.target, 1 if 0.8 < oversize < 1.25 else 1 / oversize)
    view.add_mirror(Mirror(x=True, y=True))  # the policy's maps are averages too
    return MatchedCandidates(view.classified_maps(), truth)


def roll_out(
    inference: DiagramInference, candidates: MatchedCandidates, states: Sequence[Program], rng: np.random.Generator
) -> dict[str, Array]:
    """Chooses nodes from the empty program, and then edges: once from none, and once from those of each state.

    Returns `node_features`, `node_targets` and `node_weights`, and the same for edges with `edge_allowed`. Each has a
    leading row axis. Those of nodes or of edges are left out if there is no such candidate.
    """
    nodes, parts = _roll_out_nodes(inference, candidates, rng)
    if candidates.strokes and nodes:
        edges = EdgeCandidates(candidates.strokes, candidates.nodes, nodes)
        matches = candidates.edge_matches(edges, nodes)
        for is_written in _written_edges(candidates.truth, [(), *states]):
            parts += _roll_out_edges(inference, edges, matches, is_written, rng)
    return concatenated(parts)


def _roll_out_nodes(
    inference: DiagramInference, candidates: MatchedCandidates, rng: np.random.Generator
) -> tuple[list[int], list[dict[str, Array]]]:
    """Returns the nodes that were taken, and the rows of each step."""
    chosen: list[int] = []
    steps = []
    remaining, ious = np.arange(len(candidates.nodes)), candidates.node_ious.copy()
    while len(remaining):
        features = candidates.nodes.features(chosen, remaining)
        _, probabilities = inference.node_probabilities(features).T
        targets = (ious[remaining] >= MIN_IOU).any(1).astype(int)
        is_any_likely = probabilities.max() >= _MIN_TAKEN_PROBABILITY
        is_last = not is_any_likely and not targets.any()
        rows, weights = _sampled_rows(probabilities, is_last, rng)
        steps.append({"node_features": features[rows], "node_targets": targets[rows], "node_weights": weights})
        if is_last:
            break
        best = int((probabilities if is_any_likely else probabilities * targets).argmax())
        if targets[best]:  # the true node is now found, so other candidates for it are wrong
            ious[:, ious[remaining[best]].argmax()] = 0
        chosen.append(int(remaining[best]))
        remaining = np.delete(remaining, best)
    return chosen, steps


def _written_edges(truth: Figure, states: Sequence[Program]) -> list[list[bool]]:
    """Returns, for each distinct set of edges among the states, which of the true edges it holds."""
    links = (frozenset((edge.source, edge.target) for edge in Figure.of(state).edges) for state in states)
    return [[(edge.source, edge.target) in written for edge in truth.edges] for written in dict.fromkeys(links)]


def _roll_out_edges(
    inference: DiagramInference,
    edges: EdgeCandidates,
    matches: EdgeMatches,
    is_written: list[bool],
    rng: np.random.Generator,
) -> Iterator[dict[str, Array]]:
    """Yields the rows of each step, starting with the closest path for each true edge that is already written."""
    is_match = matches.kinds != NO_EDGE
    closest_paths = np.where(is_match, matches.distances, np.inf).argmin(0)
    chosen = [
        ChosenEdge(int(closest_paths[index]), int(matches.kinds[closest_paths[index], index]))
        for index in np.flatnonzero(is_written)
        if is_match[:, index].any()
    ]
    is_missing = ~np.array([*is_written, False])  # the last is for the spare column of `matches`
    remaining = edges.remaining(edge.path for edge in chosen)
    while len(remaining):
        features, allowed = edges.features(chosen, remaining), edges.allowed[remaining]
        by_kind = inference.edge_probabilities(features, allowed)
        probabilities = 1 - by_kind[:, NO_EDGE]
        true_edges = np.where(is_match[remaining] & is_missing, matches.distances[remaining], np.inf).argmin(1)
        targets = np.where(is_missing[true_edges], matches.kinds[remaining, true_edges], NO_EDGE)
        is_good, is_near = targets != NO_EDGE, matches.is_near[remaining] & is_missing
        is_near_miss = is_near.any(1) & ~is_good  # it is neither right nor wrong, so it gets no weight
        is_any_likely = probabilities.max() >= _MIN_TAKEN_PROBABILITY
        is_last = not is_any_likely and not is_good.any()
        rows, weights = _sampled_rows(probabilities, is_last, rng)
        yield {
            "edge_features": features[rows],
            "edge_allowed": allowed[rows],
            "edge_targets": targets[rows],
            "edge_weights": weights * ~is_near_miss[rows],
        }
        if is_last or len(chosen) > 2 * len(is_missing):
            break
        best = int((probabilities if is_any_likely else (probabilities + 1e-6) * is_good).argmax())
        if is_good[best]:
            is_missing[true_edges[best]] = False
        elif is_near_miss[best]:
            is_missing[is_near[best].argmax()] = False
        chosen.append(ChosenEdge(int(remaining[best]), FORWARD + int(by_kind[best, FORWARD:].argmax())))
        remaining = np.delete(remaining, best)


def _sampled_rows(probabilities: Array, is_last: bool, rng: np.random.Generator) -> tuple[Array, Array]:
    """Returns the likeliest rows, on which the choice depends, and a few at random, with their weights in the loss.

    The last step gets more rows and more weight, since it teaches when to stop.
    """
    likeliest = np.argsort(-probabilities)[: _ROWS_PER_STEP * (4 if is_last else 1)]
    others = rng.integers(len(probabilities), size=_ROWS_PER_STEP)
    weights = np.r_[np.full(len(likeliest), 1 if is_last else 0.5), np.full(len(others), 0.25)]
    return np.r_[likeliest, others], weights.astype(np.float32)
