"""Finds the places that each label outside the nodes could take: a node's caption, a title, or a text of an edge."""

import statistics
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Figure, Id, Node
from unrender.languages.diagram.neighbours import box_array, overlaps
from unrender.languages.diagram.outlines import distances, outline, resampled
from unrender.languages.diagram.refining.inner_labels import CROSSED_SHAPES
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.scale import usual_node_size

_MAX_DISTANCE = 0.5
"""In usual node sizes. A label that is further than this from every node and edge stands alone."""
_END_SHARE = 0.36
"""A text of an end stands within this share of the edge's length from it."""
_END_REACH, _MAX_END_TEXT_WIDTH, _MAX_END_TEXT_HEIGHT = 2.5, 7, 1.7
_TITLE_REACH, _TITLE_REACH_ABOVE = 2, 1
"""These five are in lines of text."""


class Place(NamedTuple):
    """A text field of the node with `node_id` or, if that is None, of the edge at `edge_index`."""

    cost: float
    label_index: int
    node_id: Id | None = None
    edge_index: int = -1
    field: str = "text"


class Places:
    """Each list is sorted, with the best place first."""

    def __init__(self, figure: Figure) -> None:
        self._figure, self._unit = figure, usual_node_size(figure)
        self._strokes = [stroke_of(edge, figure) for edge in figure.edges]
        boxes = [label.box for label in figure.labels]
        self.line_height = statistics.median_low(
            min(box.width, box.height) if _is_upright(box) else box.height for box in boxes
        )
        self.nearby: list[Place] = []
        """The `text` of nodes and edges."""
        self.titles: list[Place] = []
        self.ends: list[Place] = []
        self.close_ends: list[Place] = []
        """Those of `ends` that all but touch the tip."""
        self.signs: list[Place] = []
        """Those of `ends` that are one letter wide, where an edge runs into a circled cross."""

        nodes = list(figure.nodes.values())
        reach = max(_MAX_DISTANCE * self._unit, _TITLE_REACH * self.line_height) + 0.3 * self._unit
        around = box_array(box.grown(reach) for box in boxes)
        near_nodes = overlaps(around, box_array(node.box for node in nodes))
        near_edges = overlaps(around, box_array(Box.around(stroke.tolist()).grown(1) for stroke in self._strokes))
        for index, box in enumerate(boxes):
            self._add(index, box, [nodes[at] for at in near_nodes[index].nonzero()[0]], near_edges[index].nonzero()[0])
        for places in (self.nearby, self.titles, self.ends, self.close_ends, self.signs):
            places.sort(key=lambda place: place.cost)

    def _add(self, index: int, box: Box, nodes: list[Node], edge_indices: Array) -> None:
        xs, ys = np.linspace(box.x1, box.x2, 5), np.linspace(box.y1, box.y2, 3)
        grid, limit, to_edges = (xs + 1j * ys[:, None]).ravel(), _MAX_DISTANCE * self._unit, {}
        captioned = [node.box for node in nodes if node.shape == "text" and _is_under(box, node.box)]
        to_captioned = min(map(box.gap, captioned), default=np.inf)
        for edge_index in edge_indices.tolist():
            to_stroke = distances(grid, self._strokes[edge_index])
            to_edges[edge_index] = float(to_stroke.min())
            is_caption = to_captioned < 0.7 * min(to_stroke.min(), self.line_height)
            if (cost := 0.7 * to_stroke.min() + 0.2 * to_stroke[len(grid) // 2]) < limit and not is_caption:
                self.nearby.append(Place(cost, index, edge_index=edge_index))
                if to_stroke.min() < 1.5 * self.line_height:
                    self._add_ends(Place(cost, index, edge_index=edge_index), box)
        to_edge = min(to_edges.values(), default=np.inf)
        for node in nodes:
            if (cost := self._cost_for_node(box, node)) < limit:
                self.nearby.append(Place(cost, index, node.id))
            if node.shape == "plate" and (title_cost := self._title_cost(box, grid, node, to_edge, nodes)) is not None:
                self.titles.append(Place(title_cost, index, node.id))

    def _add_ends(self, place: Place, box: Box) -> None:
        """A short text that stands by an end, and clearly nearer to it than to the middle."""
        edge, line = self._figure.edges[place.edge_index], self.line_height
        if (
            edge.source == edge.target
            or box.width > _MAX_END_TEXT_WIDTH * line
            or box.height > _MAX_END_TEXT_HEIGHT * line
        ):
            return
        stroke = self._strokes[place.edge_index]
        points = resampled(stroke, abs(np.diff(stroke)).sum() / 50 + 1e-9)
        share = abs(points - box.centre).argmin() / (len(points) - 1)
        for field, node_id, tip, away in (
            ("tail_text", edge.source, points[0], share),
            ("head_text", edge.target, points[-1], 1 - share),
        ):
            if node_id is None:
                continue
            gap, shape = box.gap(Box.at(tip, 0, 0)), self._figure.nodes[node_id].shape
            is_answer = field == "tail_text" and edge.arrow and shape == "diamond"
            if away < _END_SHARE and gap < _END_REACH * line and not is_answer:
                self.ends.append(end := place._replace(cost=place.cost + 0.3 * gap, field=field))
                if gap < line:
                    self.close_ends.append(end)
                if field == "head_text" and shape in CROSSED_SHAPES and box.width < 1.2 * line:
                    self.signs.append(end)

    def _cost_for_node(self, box: Box, node: Node) -> float:
        """Text in line with the node's centre counts as nearer. Text by a diamond more often belongs to an edge.

        A plate's text usually stands inside it, near its border. A sign by a circled cross belongs to an edge.
        """
        unit, offset = self._unit, box.centre - node.box.centre
        if node.shape == "plate":
            if not node.box.contains(box.centre):
                return 2 * box.gap(node.box) + 0.3 * unit
            return max(min(_margins(box, node.box)), 0) * 0.6 + 0.08 * unit
        if node.shape == "text" or node.dividers or (node.shape in CROSSED_SHAPES and box.width < 1.5 * box.height):
            return np.inf
        cost = box.gap(node.box) + 0.15 * min(abs(offset.real), abs(offset.imag))
        if node.shape == "icon":
            return cost - unit * (0.3 if _is_under(box, node.box) else 0.15)
        return cost + unit * (0.15 if node.shape in ("diamond", *CROSSED_SHAPES) else -0.1)

    def _title_cost(self, box: Box, grid: Array, plate: Node, to_edge: float, nodes: list[Node]) -> float | None:
        """None unless the text stands where titles do, and is not the label of an edge or the caption of a node."""
        line = min(self.line_height, box.width if _is_upright(box) else box.height)
        left, top, right, bottom = _margins(box, plate.box)
        depth, length = box.height, plate.box.width
        if box.height > 1.5 * max(box.width, self.line_height):  # it runs upward, so its top is at the left
            left, top, right, bottom, depth, length = bottom, left, top, right, box.width, plate.box.height
        is_at_top, side = top < bottom, min(left, right)
        is_in_corner = side < _TITLE_REACH * line and not plate.oval
        gap = float(distances(grid, outline(plate)).min()) if plate.oval else max(min(top, bottom), -depth - top, 0)
        is_outside = side < -line or bottom < -depth or top < -depth - _TITLE_REACH_ABOVE * line
        if is_outside or gap > _TITLE_REACH * line or not (is_in_corner or abs(left - right) < 0.3 * length):
            return None
        if to_edge < 0.6 * line and not (is_in_corner and max(gap, side) < line):
            return None
        for node in nodes:
            takes_caption = node.shape not in ("plate", "text") and not (node.text_box or node.text)
            if takes_caption and box.gap(node.box) < line:
                is_nearer = box.gap(node.box) < max(gap, side if is_in_corner else line)
                if _is_under(box, node.box) or (is_nearer and not is_at_top):
                    return None
        return gap + line * ((not is_at_top) + (top < -depth))


def _margins(box: Box, outer: Box) -> tuple[float, float, float, float]:
    """How far the box is inside the outer one at the left, top, right and bottom. Beyond a side it is negative."""
    return box.x1 - outer.x1, box.y1 - outer.y1, outer.x2 - box.x2, outer.y2 - box.y2


def _is_under(box: Box, other: Box) -> bool:
    return box.centre.imag > other.y2 and abs(box.centre.real - other.centre.real) < 0.35 * max(box.width, other.width)


def _is_upright(box: Box) -> bool:
    """Whether the text runs up or down, rather than being one narrow letter."""
    return box.height > 3 * box.width
