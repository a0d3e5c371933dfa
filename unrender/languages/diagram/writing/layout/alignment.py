"""Makes equal what was drawn nearly equal: rows, columns, gaps and sizes.

Only the nodes decide, so that adding or deleting an edge moves none of them. A size is width + height * 1j. An axis is
1 for x or 1j for y, so `(point / axis).real` is the coordinate on it.
"""

import cmath
import itertools
import math
import statistics
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from unrender.languages.diagram.figure import Box, Figure, Id, Label, Node
from unrender.languages.diagram.neighbours import box_array, neighbourhoods, overlaps
from unrender.languages.diagram.writing.layout.rows import MAX_TILT, aligned_coordinates

_Key = TypeVar("_Key")

_AXES = 1, 1j
_MAX_SIZE_RATIO = 1.45
"""Nodes whose sizes differ by no more than this factor are given the same size."""
_MAX_SHARED_GROWTH, _MAX_TIGHT_GROWTH = 1.7, 1.25
"""The factor by which siblings may grow for the text of one of them, as a rule and where width is scarce."""
_TILT_STEP = math.radians(1.5)
_NEIGHBOUR_REACH = 12
"""In node sizes."""
_MAX_EVEN_GAPS = 20
"""With more gaps, rounding each of them would add up to too much."""
_MAX_REGULAR_ASPECT = {"ellipse": 1.35, "diamond": 1.35, "box": 1.08, "icon": 1.15}
"""For each shape, the ratio of its sides below which they are made equal."""
_MAX_SIDE_GAP, _MAX_STACKED_SIDE_GAP = 0.15, 0.6
"""Centimetres between sides of plates that are still lined up: of any two, and of those that overlap none."""
_X_SIDES, _Y_SIDES = ("x1", "x2"), ("y1", "y2")


def deskewed(figure: Figure) -> Figure:
    """The figure turned back by the angle at which the page was photographed, if most neighbours agree on one."""
    boxes = {key: node.box for key, node in figure.nodes.items() if node.shape != "plate"}
    steps = np.array([boxes[b].centre - boxes[a].centre for a, b in _neighbours(boxes)], complex)
    tilts = np.angle(steps[steps != 0] ** 4) / 4  # the angle of each step from the nearest axis
    if len(level := tilts[abs(tilts) < MAX_TILT]) < max(4, len(tilts) / 2):
        return figure
    tilt = _TILT_STEP * round(float(np.median(level)) / _TILT_STEP)
    if not tilt or np.mean(abs(level - tilt) < min(0.04, abs(tilt))) < 0.7:
        return figure
    return figure.moved(lambda point: point * cmath.rect(1, -tilt))


def _neighbours(boxes: Mapping[Id, Box]) -> list[tuple[Id, Id]]:
    """The pairs of a node and the nearest one to its right, or below it."""
    keys, corners = list(boxes), box_array(boxes.values())
    centres, pairs = (corners[:, :2] + corners[:, 2:]) @ np.array([0.5, 0.5j]), []
    reach = _NEIGHBOUR_REACH * float(np.median(corners[:, 2:] - corners[:, :2])) if keys else 0
    for (group, near), axis in itertools.product(neighbourhoods(corners, corners, reach), _AXES):
        steps = (centres[near] - centres[group, None]) / axis
        lengths = np.where(2 * abs(steps.imag) < steps.real, abs(steps), np.inf)
        found = zip(group.tolist(), near[lengths.argmin(1)].tolist(), lengths.min(1).tolist(), strict=True)
        pairs += [(a, b) for a, b, length in found if length < reach]
    return [(keys[a], keys[b]) for a, b in sorted(pairs)]


def regularized(node: Node) -> Node:
    """Makes a circle of an ellipse that is nearly one, and likewise a square of a box or a diamond."""
    width, height = node.box.width, node.box.height
    if node.dividers or max(width, height) >= _MAX_REGULAR_ASPECT.get(node.shape, 1) * min(width, height):
        return node
    return node._replace(box=Box.at(node.box.centre, (width + height) / 2, (width + height) / 2))


def is_square(box: Box) -> bool:
    return abs(box.width - box.height) < 1e-6


def shared_sizes(nodes: Sequence[Node], min_sizes: Mapping[Id, complex], shares_widths: bool) -> dict[Id, complex]:
    """Gives one size to siblings: nodes of the same shape that were drawn at nearly the same size.

    None is smaller than its `min_sizes`. Siblings grow with one of them, unless it needs far more than the rest, or
    unless it needs width and `shares_widths` is off.
    """
    kinds: dict[tuple[object, ...], list[Node]] = {}
    for node in nodes:
        kinds.setdefault((node.shape, is_square(node.box), bool(node.dividers)), []).append(node)
    sizes = dict.fromkeys((node.id for node in nodes), 0j)
    for kind, axis in itertools.product(kinds.values(), _AXES):
        drawn = {node.id: _extent(node.box, axis) for node in kind}
        is_round = kind[0].shape == "ellipse" and is_square(kind[0].box)
        max_growth = _MAX_SHARED_GROWTH if shares_widths or (axis == 1j and not is_round) else _MAX_TIGHT_GROWTH
        for cluster in _clusters({key: math.log(length) for key, length in drawn.items()}, math.log(_MAX_SIZE_RATIO)):
            needs = {key: (min_sizes[key] / axis).real for key in cluster}
            usual = max(statistics.median(drawn[key] for key in cluster), statistics.median_low(needs.values()))
            if max_growth == _MAX_TIGHT_GROWTH:
                usual = statistics.median(drawn[key] for key in cluster)
            shared = max([usual, *(need for need in needs.values() if need <= max_growth * usual)])
            for key in cluster:
                sizes[key] += axis * max(shared, needs[key])
    return sizes


def aligned_centres(figure: Figure) -> dict[Id, complex]:
    """The centres of all nodes but plates, moved into rows and columns."""
    boxes = {key: node.box for key, node in figure.nodes.items() if node.shape != "plate"}
    neighbours = _neighbours(boxes)
    bare = [key for key, node in figure.nodes.items() if node.shape == "text"]
    xs, ys = (_evenly_spaced(aligned_coordinates(boxes, neighbours, bare, axis)) for axis in _AXES)
    _space_layers(boxes, xs, ys, 1j)
    _space_layers(boxes, ys, xs, 1)
    return {key: complex(xs[key], ys[key]) for key in boxes}


def aligned_labels(labels: Sequence[Label]) -> list[Label]:
    """Free labels, moved into rows and columns of their own."""
    boxes: dict[Id, Box] = {index: label.box for index, label in enumerate(labels)}
    xs, ys = (aligned_coordinates(boxes, [], (), axis) for axis in _AXES)
    return [
        label._replace(box=Box.at(complex(xs[index], ys[index]), label.box.width, label.box.height))
        for index, label in enumerate(labels)
    ]


def _space_layers(boxes: Mapping[Id, Box], across: Mapping[Id, float], along: dict[Id, float], axis: complex) -> None:
    """Keeps the gaps equal in a close line of equal nodes along that axis, since layers need not share their rows."""
    layers: dict[float, list[Id]] = {}
    for key in sorted(boxes, key=along.__getitem__):
        layers.setdefault(across[key], []).append(key)
    for keys in (keys for keys in layers.values() if len(keys) > 2):
        drawn = np.array([(boxes[key].centre / axis).real for key in keys])
        gaps, extents = np.diff(drawn), np.array([_extent(boxes[key], axis) for key in keys])
        is_layer = np.ptp(gaps) < 0.3 * gaps.mean() < 0.75 * extents.min() and np.ptp(extents) < 0.3 * extents.min()
        if is_layer and all(is_square(boxes[key]) for key in keys):
            along.update(zip(keys, np.linspace(along[keys[0]], along[keys[-1]], len(keys)).tolist(), strict=True))


def on_grid(centres: Mapping[Id, complex], grid_step: float) -> dict[Id, complex]:
    """The centres at multiples of `grid_step`. Rows or columns that all have one gap keep one."""
    rounded = []
    for axis in _AXES:
        lines = np.unique([(centre / axis).real for centre in centres.values()])
        gaps, steps = np.diff(lines), (lines / grid_step).round()
        if 1 < len(gaps) <= _MAX_EVEN_GAPS and np.ptp(gaps) < 1e-6 and gaps[0] > grid_step:
            steps = steps[0] + round(gaps[0] / grid_step) * np.arange(len(lines))
        rounded.append(dict(zip(lines.tolist(), (steps * grid_step).tolist(), strict=True)))
    return {key: complex(rounded[0][centre.real], rounded[1][centre.imag]) for key, centre in centres.items()}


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
    step = float(gaps.mean())
    if abs(gaps - step).max() > 0.15 * step:
        return coordinates
    first = statistics.fmean(lines) - step * len(gaps) / 2
    spaced = {line: first + step * index for index, line in enumerate(lines)}
    return {key: spaced[coordinate] for key, coordinate in coordinates.items()}
