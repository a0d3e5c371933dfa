"""Computes the groups of `NODE_FEATURES`. Each function returns its group's columns, as arrays [node]."""

from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.outlines import inside, outline, resampled
from unrender.languages.diagram.scale import NODE_SIZE
from unrender.models.diagram import channels
from unrender.models.diagram.candidates.features import FIRST_SHAPES, LATER_SHAPES, NODE_FEATURES, scaled_logit
from unrender.models.diagram.candidates.geometry import box_sizes, centre_distances, gaps_to_node, intersection_areas
from unrender.models.diagram.candidates.peaks import DetectedText
from unrender.models.diagram.candidates.plates import DetectedPlate
from unrender.models.diagram.maps import COARSE_CELL, FINE_CELL, Maps

_SURE = 0.5
"""A solid node with more confidence than this is one that the others are compared with."""


class NodeFeatures:
    """The features of one or more candidates, of which the `plates` come last."""

    def __init__(
        self,
        maps: Maps,
        nodes: Sequence[Node],
        confidences: Array,
        plates: Sequence[DetectedPlate],
        texts: Sequence[DetectedText],
        connector_ends: Array,
    ) -> None:
        boxes, shapes = np.array([node.box for node in nodes]), np.array([node.shape for node in nodes])
        self._is_plate = shapes == "plate"
        self._areas = box_sizes(boxes).prod(1)
        self._intersections = intersection_areas(boxes, boxes) * (1 - np.eye(len(boxes)))
        no_evidence = [[0.0] * len(NODE_FEATURES.columns["plate_evidence"])] * (len(nodes) - len(plates))
        end_gaps = np.array([gaps_to_node(connector_ends, node) for node in nodes])
        self._from_picture = NODE_FEATURES.write(
            NODE_FEATURES.allocate(len(nodes)),
            confidence=[confidences, scaled_logit(confidences)],
            size=(np.log(box_sizes(boxes) / NODE_SIZE) / 2).T,
            shape=[shapes == shape for shape in FIRST_SHAPES],
            later_shape=[shapes == shape for shape in LATER_SHAPES],
            filled=[[node.style == "filled" for node in nodes]],
            plate_evidence=np.array(no_evidence + [plate.evidence for plate in plates]).T,
            among_sure_nodes=self._among_sure_nodes(boxes, shapes, confidences),
            text_overlap=self._text_overlap(boxes, texts),
            connector_ends=_connector_ends(maps, connector_ends, end_gaps),
            body=np.array([_body(maps, node.box) for node in nodes]).T,
            outline=np.array([_outline(maps, node) for node in nodes]).T,
            outside_picture=[[_share_outside_picture(maps, node.box) for node in nodes]],
            centre=_centre(maps, nodes),
            oval=[[node.oval for node in nodes]],
            aimed_ends=_aimed_ends(maps, nodes, connector_ends),
            unclaimed_ends=self._unclaimed_ends(maps, confidences, connector_ends, end_gaps),
        )

    def given(self, chosen: Sequence[int]) -> Array:
        """Returns [node, feature], given the nodes that are already chosen."""
        return NODE_FEATURES.write(
            self._from_picture.copy(),
            chosen_solid_overlap=self._overlap_with([index for index in chosen if not self._is_plate[index]]),
            chosen_plate_overlap=self._overlap_with([index for index in chosen if self._is_plate[index]]),
            is_first=[not chosen],
        )

    def _among_sure_nodes(self, boxes: Array, shapes: Array, confidences: Array) -> list[Array]:
        """How well a node fits in with the sure ones, in size and in place."""
        sure, log_areas = (confidences > _SURE) & ~self._is_plate, np.log(self._areas)
        same_shape = sure & (shapes[:, None] == shapes) & ~np.eye(len(boxes), dtype=bool)
        closest_size = np.where(same_shape, abs(log_areas[:, None] - log_areas), 2).min(1)
        contained_count = (self._intersections > 0.9 * self._areas) @ sure.astype(float)
        mean_confidence = np.full(len(boxes), confidences[sure].mean() if sure.any() else 0)
        relative_size = log_areas - (np.median(log_areas[sure]) if sure.any() else log_areas)
        apart = centre_distances(boxes)
        neighbour_distance = np.where(sure & (self._intersections == 0) & (apart > 0), apart, 8 * NODE_SIZE).min(1)
        return [
            closest_size,
            np.log1p(same_shape.sum(1)) / 2,
            np.log1p(contained_count),
            mean_confidence,
            relative_size.clip(-4, 4) / 2,
            contained_count == 0,
            np.log(neighbour_distance / NODE_SIZE),
        ]

    def _unclaimed_ends(self, maps: Maps, confidences: Array, ends: Array, gaps: Array) -> list[Array]:
        """Of the ends near a node that no surer node is near: the strongest tip and plain end, and the sum of all.

        `gaps` is [node, end]. Such an end is what makes a word a node, and not a label.
        """
        nearness = np.exp(-((gaps / 20) ** 2))
        order = np.argsort(-confidences, kind="stable")
        claims = np.maximum.accumulate((nearness * ((confidences > _SURE) & ~self._is_plate)[:, None])[order])
        claimed = np.empty_like(claims)
        claimed[order] = np.pad(claims[:-1], ((1, 0), (0, 0)))
        strengths = (nearness * (1 - claimed))[..., None] * maps.at(ends)[:, channels.ENDS]
        return [*2 * strengths.max(1, initial=0).T, np.log1p(2 * (strengths**2).sum((1, 2)))]

    def _text_overlap(self, boxes: Array, texts: Sequence[DetectedText]) -> list[Array]:
        """Whether the node lies in a text, a text lies in the node, or the two are one, by the text's confidence."""
        text_boxes = np.array([text.box for text in texts]).reshape(-1, 4)
        confidences = np.array([text.confidence for text in texts])
        common, own, other = intersection_areas(boxes, text_boxes), self._areas[:, None], box_sizes(text_boxes).prod(1)
        return [(confidences * common / area).max(1, initial=0) for area in (own, other, own + other - common)]

    def _overlap_with(self, others: list[int]) -> list[Array]:
        """The largest intersection with any of those nodes: over its own area, over the other's, and over the union."""
        common, own, other = self._intersections[:, others], self._areas[:, None], self._areas[others]
        return [(common / area).max(1, initial=0) for area in (own, other, own + other - common)]


def _connector_ends(maps: Maps, ends: Array, gaps: Array) -> Array:
    """The three strongest connector ends at the node's outline, in ascending order. `gaps` is [node, end]."""
    strengths = maps.end_confidences(ends) * np.exp(-((gaps / 8) ** 2))
    return np.array([np.sort(np.append(row, [0, 0, 0]))[-3:] for row in strengths]).T


def _aimed_ends(maps: Maps, nodes: Sequence[Node], ends: Array) -> Array:
    """The strongest end near the node whose connector runs toward its centre, and the strongest one well inside it."""
    confidences, columns = maps.end_confidences(ends), []
    for node in nodes:
        near, within = inside(ends, node.box.grown(0.6 * NODE_SIZE)), inside(ends, node.box.grown(-5))
        outside = ends[near & ~within]
        behind = outside + 7 * np.exp(1j * np.angle(outside - node.box.centre))
        aimed = confidences[near & ~within] * maps.at(behind)[:, channels.INK].max(1)
        columns.append((aimed.max(initial=0), confidences[within].max(initial=0)))
    return np.array(columns).T


def _body(maps: Maps, box: Box) -> tuple[float, float]:
    """The mean and the least probability that a cell in the middle of the box is inside a node."""
    middle = Box.at(box.centre, 0.6 * box.width, 0.6 * box.height)
    x1, y1, x2, y2 = (max(int(coordinate // COARSE_CELL), 0) for coordinate in middle)
    body = maps.coarse[y1 : y2 + 1, x1 : x2 + 1, channels.NODE_BODY]
    return (body.mean(), body.min()) if body.size else (0, 0)


def _outline(maps: Maps, node: Node) -> tuple[float, float, float]:
    """How much the outline looks like a connector, and like a plate's border; and the surest connector just outside."""
    on_outline = maps.at(outline(node))
    around = maps.at(resampled(outline(node._replace(box=node.box.grown(9))), 3))
    return (
        on_outline[:, channels.INK].max(1).mean(),
        on_outline[:, channels.PLATE_BORDER].mean(),
        around[:, channels.INK].max(),
    )


def _share_outside_picture(maps: Maps, box: Box) -> float:
    """The share of the box's two defining corners that lie outside the maps."""
    rows, columns = maps.fine.shape[:2]
    picture = Box(0, 0, columns * FINE_CELL, rows * FINE_CELL)
    return sum(not picture.contains(corner) for corner in box.corners) / len(box.corners)


def _centre(maps: Maps, nodes: Sequence[Node]) -> list[Array]:
    """Whether a connector runs through the node's centre, and whether an arrow's tip lies there."""
    values = maps.at(np.array([node.box.centre for node in nodes]))
    return [values[:, channels.INK].max(1), values[:, channels.ARROW_TIP]]
