"""Matches the candidates of a training example with its true figure, which says what the good choices are."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Edge, Figure, Id, Node
from unrender.languages.diagram.matching import MIN_IOU, matched, nodes_without_faults
from unrender.languages.diagram.outlines import distances, resampled
from unrender.models.diagram.candidates.edge_kinds import BACKWARD, FORWARD, NO_EDGE, TWO_WAY, UNDIRECTED
from unrender.models.diagram.candidates.edges import FREE_END, EdgeCandidates
from unrender.models.diagram.candidates.picture import PictureCandidates
from unrender.models.diagram.maps import Maps

_MATCH_DISTANCE, _NEAR_MISS_DISTANCE = 7, 28
"""A path is a true edge if on average each lies within the first number of pixels of the other."""
_MIN_SIDE = 16
"""Smaller boxes are enlarged to this before they are compared."""
_UNMATCHED = object()
"""Stands for a chosen node that is no true node."""


class EdgeMatches(NamedTuple):
    """Each array is [path, true edge]. A last, spare column matches no path, so that no row is empty."""

    kinds: Array
    """The kind under which the path is that edge, or `NO_EDGE`."""
    is_near: Array
    """Whether the path joins the same two nodes by roughly the same way."""
    distances: Array
    """In pixels. They are valid wherever there is a kind."""


class MatchedCandidates:
    """The candidates of one picture with its ground truth."""

    def __init__(self, maps: Maps, truth: Figure) -> None:
        """`truth` is in the pixels of the picture before it was resized."""
        truth = truth.moved(lambda point: point * maps.scale)
        self.truth = truth._replace(nodes={key: _enlarged(node) for key, node in truth.nodes.items()})
        self.picture = PictureCandidates(maps)
        self.nodes = self.picture.nodes
        self._enlarged_nodes = [_enlarged(node) for node in self.nodes.nodes]
        true_boxes = [node.box for node in self.truth.nodes.values()]
        ious = [[node.box.iou(box) for box in true_boxes] for node in self._enlarged_nodes]
        self.node_ious = np.array(ious).reshape(len(self.nodes), len(true_boxes))
        """[candidate, true node]."""
        # Until the maps find most nodes, paths would be many, slow and useless.
        finds_most_nodes = (self.node_ious >= MIN_IOU).any(0).sum() > len(true_boxes) / 2
        self.strokes = self.picture.strokes if finds_most_nodes else None
        path_count = len(self.strokes.lines) if self.strokes else 0
        self._distances = np.full((path_count, len(self.truth.edges) + 1), np.inf, np.float32)  # filled in as needed

    def edge_matches(self, edges: EdgeCandidates, chosen_nodes: Sequence[int]) -> EdgeMatches:
        """Compares each path with the true edges between the same nodes."""
        chosen = Figure({index: self._enlarged_nodes[index] for index in chosen_nodes}, [], [])
        true_ids = matched(chosen, self.truth)
        by_ends: dict[frozenset[object], list[int]] = defaultdict(list)
        for index, edge in enumerate(self.truth.edges):
            by_ends[frozenset((edge.source, edge.target))].append(index)
        kinds, is_near = np.full(self._distances.shape, NO_EDGE), np.zeros(self._distances.shape, bool)
        for path, end_nodes in enumerate(edges.end_nodes.tolist()):
            first, second = (None if node == FREE_END else true_ids.get(node, _UNMATCHED) for node in end_nodes)
            for index in by_ends.get(frozenset((first, second)), ()):
                edge, line = self.truth.edges[index], edges.strokes.lines[path]
                if np.isinf(self._distances[path, index]):
                    self._distances[path, index] = _mean_distance(line, edge)
                is_near[path, index] = self._distances[path, index] < _NEAR_MISS_DISTANCE and first != second
                if self._distances[path, index] < _MATCH_DISTANCE:
                    kinds[path, index] = _kind(edge, first, line)
        return EdgeMatches(kinds, is_near, self._distances)

    def faultless_nodes(self, found: Figure) -> dict[Id, bool]:
        """`matching.nodes_without_faults`, for a figure whose ids are those of the candidates."""
        nodes = {node_id: self._enlarged_nodes[int(node_id)] for node_id in found.nodes}
        return nodes_without_faults(found._replace(nodes=nodes), self.truth)


def _enlarged(node: Node) -> Node:
    """A dot that is two pixels off is the right dot, though the boxes hardly overlap."""
    box = node.box
    return node._replace(box=Box.at(box.centre, max(box.width, _MIN_SIDE), max(box.height, _MIN_SIDE)))


def _mean_distance(line: Array, edge: Edge) -> float:
    """The larger of the mean distances from each to the other."""
    stroke = resampled(np.array(edge.points), 4)
    return max(distances(line, stroke).mean(), distances(stroke, line).mean())


def _kind(edge: Edge, first_node: object, line: Array) -> int:
    """The kind under which a line that starts at the true node `first_node` is that edge."""
    if not edge.arrow:
        return UNDIRECTED
    if edge.two_way:
        return TWO_WAY
    if edge.source != edge.target:
        return FORWARD if first_node == edge.source else BACKWARD
    return FORWARD if abs(line[0] - edge.points[0]) < abs(line[0] - edge.points[-1]) else BACKWARD
