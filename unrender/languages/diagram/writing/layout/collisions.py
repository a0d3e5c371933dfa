"""Tells which nodes an edge runs through, and finds it a way round them. Lengths are in centimetres."""

from collections.abc import Iterator, Mapping

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.detours import Detours
from unrender.languages.diagram.figure import Box, Edge, Figure, Id, Node
from unrender.languages.diagram.neighbours import box_array, overlaps
from unrender.languages.diagram.outlines import distances, is_elliptical, resampled
from unrender.languages.diagram.writing.layout import curves
from unrender.languages.diagram.writing.layout.edge_path import EdgePath
from unrender.languages.diagram.writing.layout.elbows import ROUNDED

_SAMPLE_SPACING = 0.05
_MIN_OBSTACLE_SIZE = 0.3
"""An edge may pass over a smaller node, which is a dot on it."""
_BEND_ANGLES = (10, 15, 20, 30, 45, 60)
_CLEARANCE, _DETOUR_MARGIN = 0.06, 0.3
_RIM = 0.08
_KEPT_SHARES, _MIN_LEG_LENGTH = (0.8, 0.6, 0.4, 0.2, 0.1), 0.2
_MAX_REROUTED = 12
"""A figure with more edges that run through nodes is a tangle, and the rest stay as they are."""


def is_inside(points: Array, node: Node, margin: float = 0) -> Array:
    """Whether each point lies in the node, grown by `margin`. Any but an ellipse or a diamond counts as its box."""
    box = node.box.grown(margin)
    offsets = points - box.centre
    across, down = 2 * abs(offsets.real) / box.width, 2 * abs(offsets.imag) / box.height
    if is_elliptical(node):
        return np.hypot(across, down) < 1
    return (across + down if node.shape == "diamond" else np.maximum(across, down)) < 1


class Obstacles:
    """The printed nodes that an edge should not run through."""

    def __init__(self, nodes: Mapping[Id, Node]) -> None:
        self._nodes, self._rerouted = nodes, 0
        solid = (node for node in nodes.values() if node.shape != "plate")
        self._solid = [node for node in solid if node.text or min(node.box.width, node.box.height) > _MIN_OBSTACLE_SIZE]
        self._boxes = box_array(node.box for node in self._solid)

    def blocks(self, edge: Edge, path: EdgePath, margin: float = -0.02) -> bool:
        """Whether the path runs through a node that touches none of its own, or deep into one of those."""
        if self._enters_its_ends(edge, path):
            return True
        line = path.polyline
        extent = Box.around(line.tolist()).grown(_CLEARANCE)
        near = (self._solid[index] for index in np.flatnonzero(overlaps(np.array([extent]), self._boxes)[0]).tolist())
        if not (others := [node for node in near if node.id not in edge.ends]):
            return False
        own = [self._nodes[key].box for key in edge.ends if key is not None and self._nodes[key].shape != "plate"]
        reaches = np.array([abs(node.box.corners[0] - node.box.centre) for node in others]) + _CLEARANCE
        is_near = distances(np.array([node.box.centre for node in others]), line) < reaches
        others = [node for node, near in zip(others, is_near, strict=True) if near]
        points = resampled(line, _SAMPLE_SPACING) if others else line
        return any(
            is_inside(points, node, margin).any()
            for node in others
            if not any(node.box.overlap(box) > 0.3 * min(node.box.area, box.area) for box in own)
        )

    def _enters_its_ends(self, edge: Edge, path: EdgePath) -> bool:
        """As it may where a node has grown over a corner."""
        ends = [self._nodes[key] for key in edge.ends if key is not None]
        is_direct = len(path.points) == 2 and not (path.pinned_tail or path.pinned_head)
        if is_direct or (len(ends) == 2 and ends[0].box.overlap(ends[1].box)):
            return False
        cores = (node._replace(box=_core(node)) for node in ends if node.text and node.shape != "plate")
        return any(is_inside(resampled(path.polyline, _SAMPLE_SPACING), core).any() for core in cores)

    def cleared(self, edge: Edge, path: EdgePath) -> EdgePath:
        """The path, or one like it that is not blocked. A straight edge that was typed with no points stays so."""
        is_typed = edge.route == "straight" and not edge.points
        if is_typed or edge.source == edge.target or self._rerouted >= _MAX_REROUTED or not self.blocks(edge, path):
            return path
        self._rerouted += 1
        if edge.source is None or edge.target is None:
            options = _shortened(path, at_head=edge.target is None)
        else:
            options = self._alternatives(self._nodes[edge.source], self._nodes[edge.target], edge.route, path)
        return next((option for option in options if not self.blocks(edge, option, _CLEARANCE)), path)

    def _alternatives(self, source: Node, target: Node, route: str, path: EdgePath) -> Iterator[EdgePath]:
        if route != "elbowed" and "plate" not in (source.shape, target.shape):
            bends = [curves.bend(source, target, sign * angle) for angle in _BEND_ANGLES for sign in (1, -1)]
            yield from sorted(bends, key=lambda bend: distances(bend.polyline, path.polyline).mean())
        if points := Detours(Figure(dict(self._nodes), [], []), _DETOUR_MARGIN).between(source, target):
            yield EdgePath(points, rounded_corners=route in ("bent", ROUNDED) and len(points) > 2)


def _core(node: Node) -> Box:
    """The box of a part of the node that no outline comes near."""
    box, is_exact = node.box, node.shape in ("box", "text", "diamond", "ellipse")
    width, height = (max(side - 2 * _RIM, side / 3) if is_exact else side / 3 for side in (box.width, box.height))
    return Box.at(box.centre, width, height) if node.shape != "triangle" else Box.at(box.centre, 0.01, 0.01)


def _shortened(path: EdgePath, at_head: bool) -> Iterator[EdgePath]:
    """The path with less and less of its loose end, down to a straight stub at its node."""
    outward = path if at_head else path.reversed()
    points = outward.points[:2] if path.is_curve else outward.points
    for count in range(len(points) - 1, 0, -1):
        step = points[count] - points[count - 1]
        for share in (share for share in _KEPT_SHARES if share * abs(step) >= _MIN_LEG_LENGTH):
            shorter = EdgePath.pinned(*points[:count], points[count - 1] + share * step)
            yield shorter if at_head else shorter.reversed()
