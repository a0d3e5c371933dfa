"""Draws the end classifier's training rows from a picture and its figure."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Figure
from unrender.languages.diagram.grammar import ARROWHEADS
from unrender.languages.diagram.outlines import outline, resampled
from unrender.languages.diagram.scale import NODE_SIZE, reading_size
from unrender.models.diagram.end_patches import EndCutter, class_mask

_NECK = 14
"""An end's direction is measured over this many of the maps' pixels."""
_RARE_WEIGHTS = {"triangle": 2, "diamond": 8, "filled_diamond": 8, "crow": 4}
"""Such an end gives this many times as many rows as another."""
_NO_END_SHARE = 0.12
_SHRUNK_SHARE = 0.18
"""Samples are drawn at the maps' scale, so only a patch that is shrunk shows a head that is tiny and sharp."""
_CLEARANCE = 10
"""A place that stands for no end is at least this far from every true one."""


class TrueEnd(NamedTuple):
    point: complex
    outward: complex
    classes: tuple[str, ...]
    """Those that it may have. Real ground truth does not say what kind an arrowhead is."""


def true_ends(figure: Figure) -> Iterator[TrueEnd]:
    """`figure` is in the maps' pixels."""
    for edge in (edge for edge in figure.edges if edge.points):
        line = resampled(np.array(edge.points), 1)
        for points, head, is_known in zip((line[::-1], line), edge.drawn_heads(), (edge.tail, edge.head), strict=True):
            classes = ("plain",) if head is None else (head,) if is_known else ARROWHEADS
            yield TrueEnd(points[-1], np.exp(1j * np.angle(points[-1] - points[-_NECK:][0])), classes)


def end_rows(greys: Array, figure: Figure, count: int, rng: np.random.Generator) -> dict[str, Array]:
    """Draws about that many ends, and cuts their patches with errors like those of the maps, half of them mirrored."""
    scale = NODE_SIZE / reading_size(figure)
    figure = figure.moved(lambda point: point * scale)
    if not (ends := list(true_ends(figure))):
        return {}
    weights = np.array([_RARE_WEIGHTS.get(end.classes[0], 1) for end in ends])
    false_count = rng.binomial(count, _NO_END_SHARE)
    true_count = max(round((count - false_count) * weights.mean()), 1)
    drawn = [ends[index] for index in rng.choice(len(ends), true_count, p=weights / weights.sum())]
    drawn += _false_ends(figure, np.array([end.point for end in ends]), false_count, rng)
    points, outward = np.array([end[:2] for end in drawn]).T
    along, across, turn, zoom = rng.normal(0, 1, (4, len(drawn)))
    points = points + outward * rng.uniform(0.3, 1.3, len(drawn)) * (2.2 * along + 1.4j * across - 0.5)
    zoom = 0.2 * zoom + 0.55 * (rng.random(len(drawn)) < _SHRUNK_SHARE)
    pixels = EndCutter(greys, scale).patches(points, outward * np.exp(zoom + 0.17j * turn))
    pixels[::2] = pixels[::2, ::-1]
    return {"end_patches": pixels, "end_classes": np.array([class_mask(end.classes) for end in drawn])}


def _false_ends(figure: Figure, true_points: Array, count: int, rng: np.random.Generator) -> Iterator[TrueEnd]:
    """At most that many places along edges, outlines and texts."""
    lines = [np.array(edge.points) for edge in figure.edges if edge.points]
    lines += [outline(node) for node in figure.nodes.values() if node.shape not in UNOUTLINED_SHAPES]
    lines += [np.array(box.corners) for box in figure.text_boxes[::2]]
    for index in rng.integers(len(lines), size=count):
        line = resampled(lines[index], 2)[:: rng.choice((1, -1))]
        step = int(rng.integers(len(line)))
        if step and abs(true_points - line[step]).min() > _CLEARANCE:
            yield TrueEnd(line[step], np.exp(1j * np.angle(line[step] - line[max(step - 7, 0)])), ("no_end",))
