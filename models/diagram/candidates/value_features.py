"""Computes `VALUE_FEATURES`, which describe each node of a finished figure together with its edges.

The chooser takes a node before it knows of any edge, and an edge before it knows of the less likely ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.grammar import SHAPES
from unrender.models.diagram.candidates.edge_kinds import BACKWARD, FORWARD, ChosenEdge
from unrender.models.diagram.candidates.edges import FREE_END, EdgeCandidates
from unrender.models.diagram.candidates.features import VALUE_FEATURES, scaled_logit
from unrender.models.diagram.candidates.nodes import NodeCandidates


class FinishedEdges(NamedTuple):
    candidates: EdgeCandidates
    chosen: Sequence[ChosenEdge]
    chosen_probabilities: Sequence[float]
    """Those that they had when they were chosen."""
    remaining: Array
    """The other paths."""
    remaining_probabilities: Array
    """That each is an edge which the figure lacks."""


def value_features(
    nodes: NodeCandidates, chosen: Sequence[int], probabilities: Sequence[float], edges: FinishedEdges | None
) -> Array:
    """Returns [chosen node, feature]. `probabilities` are those that the nodes had when they were chosen."""
    shapes = np.array([nodes.nodes[index].shape for index in chosen])
    log_areas = np.log([nodes.nodes[index].box.area for index in chosen])
    degrees, weakest, missing, unused = (columns[:, list(chosen)] for columns in _by_node(len(nodes), edges))
    is_peer = (shapes[:, None] == shapes) & ~np.eye(len(shapes), dtype=bool)
    lacks = np.array([degrees[0] == 0, degrees[1] == 0, degrees[:3].sum(0) == 0])
    return VALUE_FEATURES.write(
        VALUE_FEATURES.allocate(len(chosen)),
        node=[
            scaled_logit(np.array(probabilities)),
            nodes.confidences[list(chosen)],
            (log_areas - np.median(log_areas)).clip(-4, 4) / 2,
        ],
        shape=[shapes == shape for shape in SHAPES],
        degrees=[*degrees.clip(max=3) / 2, *lacks, degrees[:3].sum(0) == 1],
        peers=(lacks @ is_peer.astype(float) + 0.5) / (is_peer.sum(1) + 1),
        weakest_edge=scaled_logit(weakest),
        likeliest_missing_edge=scaled_logit(missing),
        unused_ends=unused,
        figure=[np.log(len(chosen)) / 2, lacks[2].mean()],
    )


def _by_node(node_count: int, edges: FinishedEdges | None) -> tuple[Array, Array, Array, Array]:
    """Returns four arrays [column, candidate node], with a spare node at the end for what `FREE_END` indexes:

    - the numbers of its edges that come in, go out, have no direction, are loose, and repeat another;
    - the least probability of those edges;
    - the greatest probability of an edge that it lacks, to another node and to none;
    - the surest connector end beside it that no edge uses, with an arrowhead and without.
    """
    degrees, weakest = np.zeros((5, node_count + 1)), np.ones((1, node_count + 1))
    missing, unused = np.zeros((2, 2, node_count + 1))
    if edges is None:
        return degrees, weakest, missing, unused
    end_nodes, strokes, paths = (
        edges.candidates.end_nodes,
        edges.candidates.strokes,
        [edge.path for edge in edges.chosen],
    )
    pairs = [frozenset(pair) for pair in end_nodes[paths].tolist()]
    for (path, kind), probability, pair in zip(edges.chosen, edges.chosen_probabilities, pairs, strict=True):
        ends = end_nodes[path]
        np.add.at(degrees, ({FORWARD: [1, 0], BACKWARD: [0, 1]}.get(kind, [2, 2]), ends), 1)
        degrees[3:, ends] += [[FREE_END in pair], [pairs.count(pair) > 1]]
        weakest[0, ends] = weakest[0, ends].clip(max=probability)
    others = end_nodes[edges.remaining]
    is_loose = (others == FREE_END).any(1, keepdims=True).astype(int)
    np.maximum.at(missing, (is_loose, others), edges.remaining_probabilities[:, None])
    ends, firsts = np.unique(strokes.end_points, return_index=True)
    is_unused = abs(ends[:, None] - strokes.end_points[paths].ravel()).min(1, initial=np.inf) > 8
    peaks = strokes.end_peaks.reshape(-1, 2)[firsts] * is_unused[:, None]
    np.maximum.at(unused.T, end_nodes.ravel()[firsts], peaks)
    return degrees, weakest, missing, unused
