"""Makes equal what was drawn nearly equal: rows, columns, gaps and sizes. Lengths are in centimetres.

A size is width + height * 1j. An axis is 1 for x or 1j for y, so `(point / axis).real` is the coordinate on it.
"""

import cmath
import itertools
import statistics
from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

import numpy as np

from unrender.languages.diagram.figure import Box, Figure, Id, Node
from unrender.languages.diagram.neighbours import box_array, neighbourhoods, overlaps
from unrender.languages.diagram.writing.layout.layers import dense_edges
from unrender.languages.diagram.writing.layout.rows import MAX_TILT, aligned_coordinates

_Key = TypeVar("_Key")

_AXES = 1, 1j
_MAX_SIZE_RATIO = 1.45
"""Nodes whose sizes differ by no more than this factor are given the same size."""
_MAX_REGULAR_ASPECT = {"ellipse": 1.35, "diamond": 1.35, "box": 1.08, "icon": 1.15}
"""For each shape, the ratio of its sides below which they are made equal."""
_MAX_SIDE_GAP, _MAX_STACKED_SIDE_GAP = 0.15, 0.6
"""How far apart the sides of two plates may be and still be lined up: any two plates, and those that overlap none."""
_X_SIDES, _Y_SIDES = ("x1", "x2"), ("y1", "y2")


def deskewed(figure: Figure) -> Figure:
    """The figure turned back by the angle at which the page was photographed, if most of its strokes agree on one."""
    steps = np.concatenate([[], *(np.diff(edge.points) for edge in figure.edges if edge.route != "bent")])
    tilts = np.angle(steps[steps != 0] ** 4) / 4  # the angle of each step from the nearest axis
    if len(tilts) < 4:
        return figure
    tilt = float(np.median(tilts))
    if not 0.015 < abs(tilt) < MAX_TILT or np.mean(abs(tilts - tilt) < 0.05) < 0.6:
        return figure
    return figure.moved(lambda point: point * cmath.rect(1, -tilt))


def regularized(node: Node) -> Node:
    """Makes a circle of an ellipse that is nearly one, and likewise a square of a box or a diamond."""
    width, height = node.box.width, node.box.height
    if node.dividers or max(width, height) >= _MAX_REGULAR_ASPECT.get(node.shape, 1) * min(width, height):
        return node
    return node._replace(box=Box.at(node.box.centre, (width + height) / 2, (width + height) / 2))


def is_square(box: Box) -> bool:
    return abs(box.width - box.height) < 1e-6


def shared_sizes(nodes: Sequence[Node], min_sizes: Mapping[Id, complex]) -> dict[Id, complex]:
    """Gives one size to nodes of the same shape and nearly the same size. None is smaller than its `min_sizes`."""
    kinds: dict[tuple[object, ...], list[Node]] = {}
    for node in nodes:
        kinds.setdefault((node.shape, is_square(node.box), bool(node.dividers)), []).append(node)
    sizes = dict.fromkeys((node.id for node in nodes), 0j)
    for kind, axis in itertools.product(kinds.values(), _AXES):
        lengths = {node.id: max(_extent(node.box, axis), (min_sizes[node.id] / axis).real) for node in kind}
        log_lengths = {key: float(np.log(length)) for key, length in lengths.items()}
        for cluster in _clusters(log_lengths, np.log(_MAX_SIZE_RATIO)):
            min_length = max((min_sizes[key] / axis).real for key in cluster)
            length = max(min_length, statistics.median(lengths[key] for key in cluster))
            for key in cluster:
                sizes[key] += axis * length
    return sizes


def aligned_centres(figure: Figure) -> dict[Id, complex]:
    """The centres of all nodes but plates, moved into rows and columns."""
    boxes = {key: node.box for key, node in figure.nodes.items() if node.shape != "plate"}
    dense = dense_edges(figure)
    joined = [
        (edge.source, edge.target)
        for index, edge in enumerate(figure.edges)
        if edge.source in boxes and edge.target in boxes and edge.route == "straight" and index not in dense
    ]
    bare = [key for key, node in figure.nodes.items() if node.shape == "text"]
    xs, ys = (_evenly_spaced(aligned_coordinates(boxes, joined, bare, axis)) for axis in _AXES)
    if dense:
        _space_layers(figure, dense, xs, ys)
    return {key: complex(xs[key], ys[key]) for key in boxes}


def _space_layers(figure: Figure, dense: Collection[int], xs: dict[Id, float], ys: dict[Id, float]) -> None:
    """Makes the gaps equal within each layer that the `dense` edges join, since layers need not share their rows."""
    pairs = [[key for key in figure.edges[index].ends if key is not None] for index in dense]
    across, along = sorted(
        [xs, ys], key=lambda axis: -min(abs(axis[source] - axis[target]) for source, target in pairs)
    )
    layers: dict[float, dict[Id, float]] = {}
    for key in itertools.chain(*pairs):
        layers.setdefault(across[key], {})[key] = along[key]
    for layer in layers.values():
        along |= _evenly_spaced(layer)


def aligned_plates(plates: Mapping[Id, Box]) -> dict[Id, Box]:
    """Lines up the sides of stacked plates, and closes the gap between plates that nearly touch, such as lanes."""
    sides = {key: box._asdict() for key, box in plates.items()}
    separate = _separate_plates(plates)

    def align(keys: Sequence[Id], names: Sequence[str], max_gap: float) -> None:
        drawn = {(key, name): sides[key][name] for key in keys for name in names}
        for cluster in _clusters(drawn, max_gap):
            mean = statistics.fmean(drawn[side] for side in cluster)
            for key, name in cluster:
                sides[key][name] = mean

    for side_name in Box._fields:
        align(separate, [side_name], _MAX_STACKED_SIDE_GAP)
    for side_names in (_X_SIDES, _Y_SIDES):
        align(list(plates), side_names, _MAX_SIDE_GAP)
    aligned = {key: Box(**sides[key]) for key in plates}
    return {key: box if min(box.width, box.height) > 0 else plates[key] for key, box in aligned.items()}


def _separate_plates(plates: Mapping[Id, Box]) -> list[Id]:
    """The plates that overlap no other to speak of."""
    boxes, areas = box_array(plates.values()), np.array([box.area for box in plates.values()])
    counts = np.zeros(len(plates), int)
    for group, near in neighbourhoods(boxes, boxes):
        counts[group] = (overlaps(boxes[group], boxes[near]) > 0.1 * np.minimum(areas[group, None], areas[near])).sum(1)
    return [key for key, count in zip(plates, counts, strict=True) if count == 1]  # each overlaps itself


def _extent(box: Box, axis: complex) -> float:
    return box.width if axis == 1 else box.height


def _clusters(values: Mapping[_Key, float], max_spread: float) -> list[list[_Key]]:
    """Groups the keys by value. A group that spreads wider than `max_spread` is split at its widest gap."""
    keys = sorted(values, key=values.__getitem__)
    gaps = np.diff([values[key] for key in keys])
    pending, clusters = [(0, len(keys) - 1)] if keys else [], []
    while pending:
        first, last = pending.pop()
        if values[keys[last]] - values[keys[first]] <= max_spread:
            clusters.append(keys[first : last + 1])
        else:
            widest = first + int(gaps[first:last].argmax())
            pending += [(first, widest), (widest + 1, last)]
    return clusters


def _evenly_spaced(coordinates: dict[Id, float]) -> dict[Id, float]:
    """Makes the gaps between rows, or between columns, equal if all of them nearly are."""
    lines = sorted(set(coordinates.values()))
    if len(lines) < 3:
        return coordinates
    gaps = np.diff(lines)
    step = round(float(gaps.mean()), 1)
    if abs(gaps - step).max() > 0.15 * step:
        return coordinates
    first = round(statistics.fmean(lines) - step * len(gaps) / 2, 1)
    spaced = {line: first + step * index for index, line in enumerate(lines)}
    return {key: spaced[coordinate] for key, coordinate in coordinates.items()}
