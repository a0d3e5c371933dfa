"""What stands out in the maps: nodes, plates, texts, and the ends of connectors. Many will prove false."""

from itertools import product

import cv2
import numpy as np
from unrender.models.diagram import layout as at
from unrender.models.diagram.layout import Maps

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.grammar import STYLES
from unrender.languages.diagram.outlines import inside
from unrender.languages.diagram.reading.ink import UNIT

_MOST_NODES, _MOST_TEXTS, _MOST_ENDS, _MOST_CORNERS, _MOST_PLATES = 160, 120, 500, 20, 24
_MAPS_SAY = 0.5
"""How much the maps' guess at a node's shape and style weighs beside a close look."""


def solid_nodes(maps: Maps) -> list[tuple[Node, float]]:
    """Each with the height of its peak, the highest first. Ids count from 0."""
    nodes = []
    for index, (box, heat, values) in enumerate(_boxes(maps, at.NODE, at.NODE_BOX, 0.05, _MOST_NODES)):
        look = _MAPS_SAY * np.r_[values[at.SHAPE], values[at.STYLE], 0, 8 * (values[at.ROUNDED] - 0.5)]
        if maps.looks is not None:
            look += maps.looks[index]
        shape, style = at.SOLID_SHAPES[look[at.LOOK_SHAPE].argmax()], STYLES[look[at.LOOK_STYLE].argmax()]
        rounded = bool(look[at.LOOK_ROUNDED].argmax()) if shape == "box" else None
        nodes.append((Node(index, shape, box, style, rounded=rounded), heat))
    return nodes


def texts(maps: Maps) -> list[tuple[Box, float]]:
    """A small one that holds the tip of an arrow is its head."""
    kept: list[tuple[Box, float]] = []
    tips, _ = _fine_peaks(maps, at.TIP, 0.3, _MOST_ENDS)
    for box, heat, _ in _boxes(maps, at.TEXT, at.TEXT_BOX, 0.15, _MOST_TEXTS):
        is_head = heat < 0.6 and max(box.width, box.height) < 0.45 * UNIT and inside(tips, box.grown(2)).any()
        if not is_head and all(box.overlap(other) < 0.45 * min(box.area, other.area) for other, _ in kept):
            kept.append((box, heat))
    return kept


def ends(maps: Maps) -> Array:
    points, heats = zip(*(_fine_peaks(maps, each, 0.035, _MOST_ENDS) for each in (at.TIP, at.PLAIN_END)), strict=True)
    found = np.concatenate(points)[np.argsort(-np.concatenate(heats))][:_MOST_ENDS]
    return found[~np.tril(abs(found[:, None] - found) < 4.5, -1).any(1)]


def plates(maps: Maps) -> list[tuple[Box, list[float]]]:
    """Each with the evidence at its four corners and along its four sides, the weakest first."""
    corners = [_fine_peaks(maps, at.CORNERS.start + each, 0.06, _MOST_CORNERS) for each in range(4)]
    rim = cv2.dilate(np.ascontiguousarray(maps.fine[..., at.RIM]), np.ones((3, 3), np.uint8))
    rims, found = Maps(rim, rim, maps.scale), []
    for first, second in ((0, 3), (1, 2)):
        for a, b in product(corners[first][0].tolist(), corners[second][0].tolist()):
            if min((b - a).imag, (b - a).real * (-1 if first else 1)) < 0.55 * UNIT:
                continue
            x1, y1, x2, y2 = Box.around((a, b))
            guesses = complex(x1, y1), complex(x2, y1), complex(x1, y2), complex(x2, y2)
            reach = 8 + 0.05 * abs(b - a)
            quad, heats = zip(
                *(_nearest(*each, at_, reach) for each, at_ in zip(corners, guesses, strict=True)), strict=True
            )
            sides = rims.at(np.linspace(np.array(quad), np.array(quad)[[1, 3, 0, 2]], 32)).mean(0).tolist()
            if min(sides) > 0.25:
                left, right, top, bottom = ((quad[i] + quad[j]) / 2 for i, j in ((0, 2), (1, 3), (0, 1), (2, 3)))
                found.append((Box.around((left, right, top, bottom)), [*sorted(heats), *sorted(sides)]))
    kept: list[tuple[Box, list[float]]] = []
    for box, evidence in sorted(found, key=lambda each: -sum(each[1])):
        if len(kept) < _MOST_PLATES and all(box.iou(other) < 0.88 for other, _ in kept):
            kept.append((box, evidence))
    return kept


def _nearest(points: Array, heats: Array, guess: complex, reach: float) -> tuple[complex, float]:
    if not len(points) or abs(points[index := abs(points - guess).argmin()] - guess) > reach:
        return guess, 0.0
    return complex(points[index]), float(heats[index])


def _peaks(heat: Array, floor: float, most: int) -> tuple[Array, Array, Array]:
    """For each: the rows and the columns of the 9 cells around it, and their heat. The peak is the fifth."""
    heat = np.ascontiguousarray(heat)
    rows, columns = np.nonzero((heat > floor) & (heat >= cv2.dilate(heat, np.ones((3, 3), np.uint8))))
    best = np.argsort(-heat[rows, columns])[:most]
    rows = (rows[best, None] + np.arange(9) // 3 - 1).clip(0, heat.shape[0] - 1)
    columns = (columns[best, None] + np.arange(9) % 3 - 1).clip(0, heat.shape[1] - 1)
    return rows, columns, heat[rows, columns]


def _fine_peaks(maps: Maps, channel: int, floor: float, most: int) -> tuple[Array, Array]:
    rows, columns, heats = _peaks(maps.fine[..., channel], floor, most)
    return ((columns + 0.5 + 1j * (rows + 0.5)) * heats**2).sum(1) / (heats**2).sum(1) * at.FINE, heats[:, 4]


def _boxes(maps: Maps, centre: int, channels: slice, floor: float, most: int) -> list[tuple[Box, float, Array]]:
    """With the coarse map's values there."""
    rows, columns, heats = _peaks(maps.coarse[..., centre], floor, most)
    values, shares = maps.coarse[rows, columns], heats**3 / (heats**3).sum(1, keepdims=True)
    values[..., channels.start] += columns + 0.5
    values[..., channels.start + 1] += rows + 0.5
    boxes = []
    for mean, heat in zip((values * shares[..., None]).sum(1), heats[:, 4].tolist(), strict=True):
        width, height = (UNIT * np.exp(mean[channels][2:].clip(-2.5, 3))).tolist()
        boxes.append((Box.at(complex(*mean[channels][:2]) * at.COARSE, width, height), heat, mean))
    return boxes
