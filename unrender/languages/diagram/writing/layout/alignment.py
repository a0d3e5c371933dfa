"""Makes equal what was drawn nearly equal: rows, columns, gaps and sizes. Lengths are in centimetres."""

import cmath
import itertools
import statistics
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from unrender.languages.diagram.figure import Box, Figure, Id, Node

_Key = TypeVar("_Key")

_SAME_SIZE = 1.45
_ROUND = 1.35
_IN_LINE, _IN_LINE_IF_JOINED = 0.3, 0.6
"""As shares of a node's size."""
_LEVEL = 0.2
_SAME_SIDE, _STACKED = 0.15, 0.6


def upright(figure: Figure) -> Figure:
    """Turned back by the angle at which the page was photographed, if most of its strokes agree on one."""
    steps = np.concatenate([[], *(np.diff(edge.points) for edge in figure.edges if edge.route != "bent")])
    tilts = np.angle(steps[steps != 0] ** 4) / 4
    if len(tilts) < 4:
        return figure
    tilt = float(np.median(tilts))
    if not 0.015 < abs(tilt) < _LEVEL or np.mean(abs(tilts - tilt) < 0.05) < 0.6:
        return figure
    return figure.moved(lambda point: point * cmath.rect(1, -tilt))


def rounded_off(node: Node) -> Node:
    """A circle for an ellipse that is nearly one, and likewise a square."""
    width, height = node.box.width, node.box.height
    limit = {"ellipse": _ROUND, "diamond": _ROUND, "box": 1.08}.get(node.shape, 1)
    if max(width, height) >= limit * min(width, height):
        return node
    return node._replace(box=Box.at(node.box.centre, (width + height) / 2, (width + height) / 2))


def shared_sizes(nodes: Sequence[Node], needs: Mapping[Id, complex]) -> dict[Id, complex]:
    """Nodes of one shape and nearly one size get the same, which is at least what each `needs`."""
    kinds: dict[object, list[Node]] = {}
    for node in nodes:
        kinds.setdefault((node.shape, is_regular(node.box)), []).append(node)
    sizes = dict.fromkeys((node.id for node in nodes), 0j)
    for kind, axis in itertools.product(kinds.values(), (1, 1j)):
        lengths = {node.id: max(_length(node.box, axis), (needs[node.id] / axis).real) for node in kind}
        for group in _groups({key: float(np.log(length)) for key, length in lengths.items()}, np.log(_SAME_SIZE)):
            least = max((needs[key] / axis).real for key in group)
            length = max(least, statistics.median(lengths[key] for key in group))
            for key in group:
                sizes[key] += axis * length
    return sizes


def is_regular(box: Box) -> bool:
    return abs(box.width - box.height) < 1e-6


def lined_up(figure: Figure) -> dict[Id, complex]:
    """The centres of its nodes, but for plates."""
    boxes = {key: node.box for key, node in figure.nodes.items() if node.shape != "plate"}
    joined = [
        (edge.source, edge.target)
        for edge in figure.edges
        if edge.source is not None and edge.source in boxes and edge.target in boxes and edge.route == "straight"
    ]
    xs, ys = (_evened(_lines(boxes, joined, axis)) for axis in (1, 1j))
    return {key: complex(xs[key], ys[key]) for key in boxes}


def shared_sides(plates: Mapping[Id, Box]) -> dict[Id, Box]:
    """Plates that are stacked line up, and lanes that nearly touch come to touch."""
    sides = {key: list(box) for key, box in plates.items()}
    apart = [
        key
        for key, box in plates.items()
        if sum(box.overlap(o) > 0.1 * min(o.area, box.area) for o in plates.values()) == 1
    ]
    passes = [(apart, [place], _STACKED) for place in range(4)]
    for keys, places, spread in [*passes, (list(plates), [0, 2], _SAME_SIDE), (list(plates), [1, 3], _SAME_SIDE)]:
        drawn = {(key, place): sides[key][place] for key in keys for place in places}
        for group in _groups(drawn, spread):
            shared = statistics.fmean(drawn[each] for each in group)
            for key, place in group:
                sides[key][place] = shared
    return {key: box if min((box := Box(*sides[key])).width, box.height) > 0 else plates[key] for key in plates}


def _length(box: Box, axis: complex) -> float:
    return box.width if axis == 1 else box.height


def _groups(values: Mapping[_Key, float], spread: float) -> list[list[_Key]]:
    """It cuts at the widest gaps, until no group spreads wider."""
    waiting, groups = [sorted(values, key=values.__getitem__)] if values else [], []
    while waiting:
        group = waiting.pop()
        if values[group[-1]] - values[group[0]] <= spread:
            groups.append(group)
        else:
            cut = 1 + int(np.diff([values[key] for key in group]).argmax())
            waiting += [group[:cut], group[cut:]]
    return groups


def _lines(boxes: Mapping[Id, Box], joined: Sequence[tuple[Id, Id]], axis: complex) -> dict[Id, float]:
    """Each centre's place on the axis. Nodes that an edge joins are lined up first, and from farther apart."""
    place = {key: (box.centre / axis).real for key, box in boxes.items()}
    along = {key: (box.centre / axis).imag for key, box in boxes.items()}
    lines = {key: [key] for key in boxes}

    def apart(pair: tuple[Id, Id]) -> float:
        return abs(place[pair[0]] - place[pair[1]])

    def merge(a: Id, b: Id, share: float) -> None:
        if lines[a] is lines[b]:
            return
        line = sorted(lines[a] + lines[b], key=along.__getitem__)
        middle = statistics.fmean(place[key] for key in line)
        usual = statistics.median(min(boxes[key].width, boxes[key].height) for key in line)
        gap = abs(statistics.fmean(place[key] for key in lines[a]) - statistics.fmean(place[key] for key in lines[b]))
        if share == _IN_LINE_IF_JOINED:  # a chain may drift, and small nodes far apart are aimed less well
            gap, usual = apart((a, b)), max(usual, 0.2 * abs(along[a] - along[b]))
        if gap > share * usual or any(abs(place[key] - middle) > (share + _IN_LINE) * usual for key in line):
            return
        across = 1j if axis == 1 else 1
        for first, second in itertools.pairwise(line):
            if 2 * (along[second] - along[first]) < _length(boxes[first], across) + _length(boxes[second], across):
                return
        lines.update(dict.fromkeys(line, line))

    for a, b in sorted(joined, key=apart):
        if apart((a, b)) < _LEVEL * abs(along[a] - along[b]):
            merge(a, b, _IN_LINE_IF_JOINED)
    order = sorted(boxes, key=place.__getitem__)
    for a, b in sorted([*itertools.pairwise(order), *zip(order, order[2:], strict=False)], key=apart):
        merge(a, b, _IN_LINE)
    return {key: statistics.fmean(place[each] for each in line) for key, line in lines.items()}


def _evened(places: dict[Id, float]) -> dict[Id, float]:
    lines = sorted(set(places.values()))
    if len(lines) < 3:
        return places
    gaps = np.diff(lines)
    step = round(float(gaps.mean()), 1)
    if abs(gaps - step).max() > 0.15 * step:
        return places
    first = round(statistics.fmean(lines) - step * len(gaps) / 2, 1)
    return {key: first + step * lines.index(place) for key, place in places.items()}
