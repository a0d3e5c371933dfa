"""The nodes that a picture may hold, with the evidence for each given those already chosen."""

from collections.abc import Sequence

import numpy as np
from unrender.models.diagram import layout as at
from unrender.models.diagram import spotting
from unrender.models.diagram.layout import Maps

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.outlines import distances, inside, outline, resampled
from unrender.languages.diagram.reading.ink import UNIT

FEATURES = 50


def gaps(points: Array, node: Node) -> Array:
    """How far each point is from joining the node. A plate is joined at its rim."""
    near = inside(points, node.box.grown(UNIT))
    away, line = np.full(len(points), 2 * UNIT), outline(node)
    away[near] = distances(points[near], line)
    if node.shape == "plate":
        return away
    offsets = line - points[near, None]
    is_within = np.zeros(len(points), bool)
    is_within[near] = abs(np.angle(offsets[:, 1:] * offsets[:, :-1].conj()).sum(1)) > np.pi
    return np.where(is_within, away / 4, away)


def logit(probabilities: Array) -> Array:
    """Shrunk to the size of the other features."""
    return np.log((probabilities + 1e-3) / (1.001 - probabilities)) / 3


class NodePool:
    """A node's id is its index."""

    def __init__(self, maps: Maps) -> None:
        self.ends, self.texts = spotting.ends(maps), spotting.texts(maps)
        solid, plates = spotting.solid_nodes(maps), spotting.plates(maps)
        self.nodes = [node for node, _ in solid]
        self.nodes += [Node(len(solid) + index, "plate", box, rounded=False) for index, (box, _) in enumerate(plates)]
        self.heats = np.array([heat for _, heat in solid] + [float(np.mean(evidence)) for _, evidence in plates])
        if not self.nodes:
            return
        self._is_plate = np.arange(len(self.nodes)) >= len(solid)
        boxes = np.array([node.box for node in self.nodes])
        self._areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
        self._common = _overlaps(boxes, boxes) * (1 - np.eye(len(boxes)))
        sure = (self.heats > 0.5) & ~self._is_plate
        sizes, shapes = np.log(self._areas), np.array([node.shape for node in self.nodes])
        alike = sure & (shapes[:, None] == shapes) & ~np.eye(len(boxes), dtype=bool)
        apart = np.hypot(*(boxes[:, None, :2] + boxes[:, None, 2:] - boxes[:, :2] - boxes[:, 2:]).T) / 2
        self._fixed = np.column_stack(
            [
                self.heats,
                logit(self.heats),
                np.log((boxes[:, 2:] - boxes[:, :2]) / UNIT) / 2,
                shapes[:, None] == [*at.SOLID_SHAPES, "plate"],
                [node.style == "filled" for node in self.nodes],
                np.array([[0.0] * 8] * len(solid) + [evidence for _, evidence in plates]),
                np.where(alike, abs(sizes[:, None] - sizes), 2).min(1),
                np.log1p(alike.sum(1)) / 2,
                np.log1p((self._common > 0.9 * self._areas) @ sure.astype(float)),
                np.full(len(boxes), self.heats[sure].mean() if sure.any() else 0),
                (sizes - (np.median(sizes[sure]) if sure.any() else sizes)).clip(-4, 4) / 2,
                (self._common > 0.9 * self._areas) @ sure.astype(float) == 0,
                np.log(np.where(sure & (self._common == 0) & (apart > 0), apart, 8 * UNIT).min(1) / UNIT),
                self._text_evidence(boxes),
                [self._surroundings(maps, node) for node in self.nodes],
            ]
        )

    def __len__(self) -> int:
        return len(self.nodes)

    def features(self, chosen: Sequence[int]) -> Array:
        """[node, FEATURES]."""
        columns = []
        for kind in (False, True):
            others = [each for each in chosen if self._is_plate[each] == kind]
            common, own, other = self._common[:, others], self._areas[:, None], self._areas[others]
            columns += [(common / each).max(1, initial=0) for each in (own, other, own + other - common)]
        return np.column_stack([self._fixed, *columns, np.full(len(self), not chosen)]).astype(np.float32)

    def _text_evidence(self, boxes: Array) -> Array:
        """Whether a text lies in the node, or the node in a text, or the two are one."""
        texts = np.array([box for box, _ in self.texts]).reshape(-1, 4)
        heats, other = np.array([heat for _, heat in self.texts]), (texts[:, 2:] - texts[:, :2]).prod(1)
        common, own = _overlaps(boxes, texts), self._areas[:, None]
        return np.column_stack(
            [(heats * common / each).max(1, initial=0) for each in (own, other, own + other - common)]
        )

    def _surroundings(self, maps: Maps, node: Node) -> list[float]:
        """The strongest ends at its rim; how much the maps take its middle for a node, and its rim for a connector."""
        heats = maps.at(self.ends)[:, at.TIP : at.PLAIN_END + 1].sum(1) * np.exp(-((gaps(self.ends, node) / 8) ** 2))
        middle = Box.at(node.box.centre, 0.6 * node.box.width, 0.6 * node.box.height)
        x1, y1, x2, y2 = (max(int(each // at.COARSE), 0) for each in middle)
        body = maps.coarse[y1 : y2 + 1, x1 : x2 + 1, at.BODY]
        on_rim = maps.at(outline(node))
        return [
            *np.sort(np.append(heats, [0, 0, 0]))[-3:],
            *((body.mean(), body.min()) if body.size else (0, 0)),
            on_rim[:, at.INK].max(1).mean(),
            on_rim[:, at.RIM].mean(),
            maps.at(resampled(outline(node._replace(box=node.box.grown(9))), 3))[:, at.INK].max(),
            float(
                np.mean(
                    [
                        not Box(0, 0, *np.multiply(maps.fine.shape[1::-1], at.FINE)).holds(each)
                        for each in node.box.corners
                    ]
                )
            ),
            maps.at(np.array([node.box.centre]))[0, at.INK].max(),
            maps.at(np.array([node.box.centre]))[0, at.TIP],
        ]


def _overlaps(a: Array, b: Array) -> Array:
    return (np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])).clip(0).prod(2)
