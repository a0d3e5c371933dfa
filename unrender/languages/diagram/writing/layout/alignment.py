"""Makes equal what was drawn nearly equal: rows, columns, gaps and sizes. Lengths are in centimetres.

A size is width + height * 1j. An axis is 1 for x or 1j for y, so `(point / axis).real` is the coordinate on it.
"""

import cmath
import itertools
import statistics
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from unrender.languages.diagram.figure import Box, Figure, Id, Node

_Key = TypeVar("_Key")

_AXES = 1, 1j
_MAX_SIZE_RATIO = 1.45
"""Nodes whose sizes differ by no more than this factor are given the same size."""
_MAX_REGULAR_ASPECT = {"ellipse": 1.35, "diamond": 1.35, "box": 1.08}
"""For each shape, the ratio of its sides below which they are made equal."""
_MAX_OFFSET, _MAX_OFFSET_IF_JOINED = 0.3, 0.6
"""How far out of line two nodes may be and still be lined up, as a share of a node's size."""
_MAX_TILT = 0.2
"""The largest angle from an axis, in radians, that counts as an accident."""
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
    if not 0.015 < abs(tilt) < _MAX_TILT or np.mean(abs(tilts - tilt) < 0.05) < 0.6:
        return figure
    return figure.moved(lambda point: point * cmath.rect(1, -tilt))


def regularized(node: Node) -> Node:
    """Makes a circle of an ellipse that is nearly one, and likewise a square of a box or a diamond."""
    width, height = node.box.width, node.box.height
    if max(width, height) >= _MAX_REGULAR_ASPECT.get(node.shape, 1) * min(width, height):
        return node
    return node._replace(box=Box.at(node.box.centre, (width + height) / 2, (width + height) / 2))


def is_square(box: Box) -> bool:
    return abs(box.width - box.height) < 1e-6


def shared_sizes(nodes: Sequence[Node], min_sizes: Mapping[Id, complex]) -> dict[Id, complex]:
    """Gives one size to nodes of the same shape and nearly the same size. None is smaller than its `min_sizes`."""
    kinds: dict[tuple[str, bool], list[Node]] = {}
    for node in nodes:
        kinds.setdefault((node.shape, is_square(node.box)), []).append(node)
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
    joined = [
        (edge.source, edge.target)
        for edge in figure.edges
        if edge.source is not None and edge.source in boxes and edge.target in boxes and edge.route == "straight"
    ]
    xs, ys = (_evenly_spaced(_aligned_coordinates(boxes, joined, axis)) for axis in _AXES)
    return {key: complex(xs[key], ys[key]) for key in boxes}


def aligned_plates(plates: Mapping[Id, Box]) -> dict[Id, Box]:
    """Lines up the sides of stacked plates, and closes the gap between plates that nearly touch, such as lanes."""
    sides = {key: box._asdict() for key, box in plates.items()}
    separate = [
        key
        for key, box in plates.items()
        if sum(box.overlap(other) > 0.1 * min(other.area, box.area) for other in plates.values()) == 1  # only itself
    ]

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


def _extent(box: Box, axis: complex) -> float:
    return box.width if axis == 1 else box.height


def _clusters(values: Mapping[_Key, float], max_spread: float) -> list[list[_Key]]:
    """Groups the keys by value. A group that spreads wider than `max_spread` is split at its widest gap."""
    pending, clusters = [sorted(values, key=values.__getitem__)] if values else [], []
    while pending:
        cluster = pending.pop()
        if values[cluster[-1]] - values[cluster[0]] <= max_spread:
            clusters.append(cluster)
        else:
            split = 1 + int(np.diff([values[key] for key in cluster]).argmax())
            pending += [cluster[:split], cluster[split:]]
    return clusters


def _aligned_coordinates(boxes: Mapping[Id, Box], joined: Sequence[tuple[Id, Id]], axis: complex) -> dict[Id, float]:
    """Each centre's coordinate on the axis, once nodes that are nearly in one row or column are merged into a line.

    Nodes that an edge joins are merged first, and from farther out of line.
    """
    coordinate = {key: (box.centre / axis).real for key, box in boxes.items()}
    along_line = {key: (box.centre / axis).imag for key, box in boxes.items()}
    line_axis = 1j if axis == 1 else 1
    lines = {key: [key] for key in boxes}

    def offset(pair: tuple[Id, Id]) -> float:
        return abs(coordinate[pair[0]] - coordinate[pair[1]])

    def mean(line: list[Id]) -> float:
        return statistics.fmean(coordinate[key] for key in line)

    def would_overlap(a: Id, b: Id) -> bool:
        return 2 * (along_line[b] - along_line[a]) < _extent(boxes[a], line_axis) + _extent(boxes[b], line_axis)

    def merge(a: Id, b: Id, are_joined: bool) -> None:
        if lines[a] is lines[b]:
            return
        line = sorted(lines[a] + lines[b], key=along_line.__getitem__)
        middle, size = mean(line), statistics.median(min(boxes[key].width, boxes[key].height) for key in line)
        gap, share = abs(mean(lines[a]) - mean(lines[b])), _MAX_OFFSET
        if are_joined:  # a chain may drift, and small nodes that are far apart are aimed less well
            gap, share = offset((a, b)), _MAX_OFFSET_IF_JOINED
            size = max(size, 0.2 * abs(along_line[a] - along_line[b]))
        if gap > share * size or any(abs(coordinate[key] - middle) > (share + _MAX_OFFSET) * size for key in line):
            return
        if not any(itertools.starmap(would_overlap, itertools.pairwise(line))):
            lines.update(dict.fromkeys(line, line))

    for a, b in sorted(joined, key=offset):
        if offset((a, b)) < _MAX_TILT * abs(along_line[a] - along_line[b]):
            merge(a, b, are_joined=True)
    order = sorted(boxes, key=coordinate.__getitem__)
    for a, b in sorted([*itertools.pairwise(order), *zip(order, order[2:], strict=False)], key=offset):
        merge(a, b, are_joined=False)
    return {key: mean(line) for key, line in lines.items()}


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
    return {key: first + step * lines.index(coordinate) for key, coordinate in coordinates.items()}
