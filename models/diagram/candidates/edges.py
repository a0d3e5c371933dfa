"""The edges that a picture may hold: the candidate strokes, attached to the nodes that have been chosen."""

from collections.abc import Iterable, Sequence

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.scale import NODE_SIZE
from unrender.models.diagram.candidates.edge_context import EdgeContext
from unrender.models.diagram.candidates.edge_kinds import BACKWARD, EDGE_KINDS, FORWARD, NO_EDGE, ChosenEdge
from unrender.models.diagram.candidates.features import END_FEATURES, PATH_FEATURES, edge_features
from unrender.models.diagram.candidates.geometry import FAR_GAP
from unrender.models.diagram.candidates.nodes import NodeCandidates
from unrender.models.diagram.candidates.strokes import CandidateStrokes

FREE_END = -1
"""Stands for the node at an end that is attached to none."""
_MAX_GAP = 20
"""An end that is this many pixels or more from every node is free."""
_PLATE_PENALTY = 5
"""Pixels that are added to the gap to a plate, so that a solid node beside its border wins."""
_DOT_AREA = 120
"""Square pixels."""
_FEATURED_SHAPES = ("ellipse", "box", "diamond", "plate", "note", "cylinder")


class EdgeCandidates:
    """One candidate for each path, given one or more chosen nodes."""

    def __init__(self, strokes: CandidateStrokes, nodes: NodeCandidates, chosen_nodes: Sequence[int]) -> None:
        self.strokes = strokes
        self._node_count = len(nodes)
        self._duplicates: dict[int, set[int]] = {}
        chosen = np.array(chosen_nodes)
        is_plate = np.array([nodes.nodes[index].shape == "plate" for index in chosen_nodes])
        gaps = strokes.node_gaps[..., chosen] + _PLATE_PENALTY * is_plate
        two_least_gaps = np.sort(np.dstack([gaps, np.full((*gaps.shape[:2], 1), FAR_GAP)]))[..., :2].clip(max=NODE_SIZE)
        nearest, is_attached = chosen[gaps.argmin(2)], two_least_gaps[..., 0] < _MAX_GAP

        self.end_nodes = np.where(is_attached, nearest, FREE_END)
        """[path, end]: the candidate node there, or `FREE_END`."""
        self.allowed = _allowed_kinds(is_attached)
        """bool [path, kind]. A path that is attached at neither end has no kind, not even `NO_EDGE`."""
        self._end_features = END_FEATURES.write(
            strokes.end_features.copy(),
            attachment=_attachment(strokes, nodes, nearest, is_attached, two_least_gaps),
            attached_node=_attached_node(nodes, nearest, is_attached),
            attached_kind=_attached_kind(nodes, nearest, is_attached),
        )
        solid = chosen[~is_plate]
        self._path_features = PATH_FEATURES.write(
            strokes.path_features.copy(),
            crossed_nodes=np.log1p(strokes.crossed_nodes[..., solid].sum(2)).T,
            passed_nodes=strokes.passed_nodes[..., solid].max(2, initial=0).T,
            is_loop=[self.end_nodes[:, 0] == self.end_nodes[:, 1]],
        )

    def remaining(self, excluded: Iterable[int]) -> Array:
        """Returns the paths that are attached to a node, but for the excluded ones."""
        return np.setdiff1d(np.flatnonzero(self.allowed[:, NO_EDGE]), list(excluded))

    def duplicates(self, path: int) -> set[int]:
        """Returns the paths that join the same nodes as this one and share an end with it, itself included."""
        if path not in self._duplicates:
            ends, pairs = self.strokes.end_indices, np.sort(self.end_nodes)
            is_duplicate = np.isin(ends, ends[path]).any(1) & (pairs == pairs[path]).all(1)
            self._duplicates[path] = set(np.flatnonzero(is_duplicate).tolist())
        return self._duplicates[path]

    def features(self, chosen: Sequence[ChosenEdge], rows: Array) -> Array:
        """Returns [row, direction, feature] for the paths at `rows`, given the edges that are already chosen."""
        context = EdgeContext(self.strokes, self.end_nodes, self._node_count, chosen)
        ends = END_FEATURES.write(
            self._end_features[rows],
            end_uses=context.end_uses(rows),
            node_degrees=context.node_degrees(rows),
            parallel_edges=context.parallel_edges(rows),
            end_coverage=context.end_coverage(rows),
        )
        paths = PATH_FEATURES.write(
            self._path_features[rows], coverage=context.coverage(rows), chosen_edges=context.chosen_edges()
        )
        return edge_features(ends, paths)


def _allowed_kinds(is_attached: Array) -> Array:
    """An arrow may come from nowhere, or end in nothing. The other kinds need a node at both ends."""
    allowed = np.repeat(is_attached.all(1, keepdims=True), len(EDGE_KINDS), 1)
    allowed[:, [NO_EDGE, FORWARD, BACKWARD]] = is_attached.any(1, keepdims=True)
    return allowed


def _attachment(
    strokes: CandidateStrokes, nodes: NodeCandidates, nearest: Array, is_attached: Array, two_least_gaps: Array
) -> list[Array]:
    """Whether the end is attached, its gaps to the two nearest nodes, and how straight it points at the nearest."""
    to_centre = np.array([node.box.centre for node in nodes.nodes])[nearest] - strokes.end_points
    aim = np.cos(np.angle(to_centre) - np.angle(strokes.outward))
    return [is_attached, *np.moveaxis(two_least_gaps, 2, 0) / 10, aim * is_attached]


def _attached_node(nodes: NodeCandidates, nearest: Array, is_attached: Array) -> list[Array]:
    """The confidence, the size and the shape of the node that the end is attached to."""
    shapes = np.array([node.shape for node in nodes.nodes])[nearest]
    log_areas = np.log([node.box.area for node in nodes.nodes])[nearest]
    return [
        nodes.confidences[nearest] * is_attached,
        log_areas.clip(5, 9) / 2 * is_attached - 3.5,
        *((shapes == shape) & is_attached for shape in _FEATURED_SHAPES),
    ]


def _attached_kind(nodes: NodeCandidates, nearest: Array, is_attached: Array) -> list[Array]:
    """Whether the end is attached to a bare text, to an icon, to a summing circle, and to a dot."""
    kinds = [
        (node.shape == "text", node.shape == "icon", node.shape.startswith("circled"), node.box.area < _DOT_AREA)
        for node in nodes.nodes
    ]
    return [is_kind[nearest] & is_attached for is_kind in np.array(kinds).T]
