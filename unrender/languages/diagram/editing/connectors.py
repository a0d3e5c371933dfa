"""Follows a stroke that was missed to the nodes at its ends. Lengths are in the pixels of `Leftovers`."""

import heapq
import math
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.editing.leftovers import FAINT_INK, Leftovers, disc
from unrender.languages.diagram.executor import polylines
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.languages.diagram.outlines import border_point, distances, outline, resampled
from unrender.languages.diagram.routes import route_of, simplified

_GAP, _GAP_AT_NODE = 5, 14
"""Half the widest gap in a stroke, and how far short of its node it may end."""
_PAPER_COST, _EXPLAINED_COST = 12, 3
"""A step on strong ink costs 1."""
_MAX_PIXELS = 40_000
_MAX_NEAR_NODES = 60
_MIN_COVER, _MIN_NEW_SHARE = 0.9, 0.4
_HEAD_LENGTH, _HEAD_REACH = 16, 7


class _Way(NamedTuple):
    """From the clicked pixel to a node, or else to where the ink ends."""

    line: Array
    node: Node | None


class Connector(NamedTuple):
    """`line` follows the ink more closely than the edge's few points. A whole one joins two nodes with hardly a gap."""

    edge: Edge
    line: Array
    is_whole: bool = False


def connector_through(leftovers: Leftovers, pixel: complex) -> Connector | None:
    """None if the stroke reaches no node, or runs mostly along edges that the figure has."""
    found = _straight(leftovers, pixel) or _traced(leftovers, pixel)
    if found is None or 1 - _values_at(leftovers.edges, found.line).mean() < _MIN_NEW_SHARE:
        return None
    middle = found.line[len(found.line) // 6 : -(len(found.line) // 6) or None]
    is_whole = (
        None not in found.edge.ends and np.mean(_values_at(leftovers.darkness, middle) > FAINT_INK / 2) > _MIN_COVER
    )
    return Connector(_with_heads(found.edge, leftovers), found.line, found.is_whole or bool(is_whole))


def _straight(leftovers: Leftovers, pixel: complex) -> Connector | None:
    """A line between two centres, which is found even where many others cross it."""
    nodes = [node for node in leftovers.figure.nodes.values() if node.shape != "plate"]
    nodes = sorted(nodes, key=lambda node: node.box.gap(Box.at(pixel, 0, 0)))[:_MAX_NEAR_NODES]
    near_ink, found = cv2.dilate((leftovers.darkness > FAINT_INK).view(np.uint8), disc(2)), []
    for first, second in combinations(nodes, 2):
        if (away := distances(np.array([pixel]), np.array([first.box.centre, second.box.centre]))[0]) > 3:
            continue
        ends = border_point(first, second.box.centre), border_point(second, first.box.centre)
        line = resampled(np.array(ends), 1)
        is_clear = len(set(_values_at(leftovers.nodes, line).tolist()) - {0}) <= 2
        if is_clear and (cover := _values_at(near_ink, line).mean()) >= _MIN_COVER:
            found.append((cover - 0.02 * away, Connector(Edge(first.id, second.id, points=ends), line, True)))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _traced(leftovers: Leftovers, pixel: complex) -> Connector | None:
    """The cheapest way along the ink to a node, and then the cheapest that keeps off the first."""
    is_ink = leftovers.darkness > FAINT_INK
    costs = np.where(is_ink, np.maximum(150 / np.maximum(leftovers.darkness, 1), 1) ** 3, _PAPER_COST)
    costs[leftovers.edges] *= _EXPLAINED_COST
    is_at_node = cv2.dilate((leftovers.nodes > 0).view(np.uint8), disc(_GAP_AT_NODE))
    costs[cv2.bitwise_or(cv2.dilate(is_ink.view(np.uint8), disc(_GAP)), is_at_node) == 0] = 0
    if (back := _cheapest_way(leftovers, costs, pixel)).node is None:
        return None
    taken = np.zeros(costs.shape, np.uint8)
    polylines(taken, [back.line], 1, 13)
    rows, columns = np.arange(len(costs))[:, None], np.arange(costs.shape[1])
    way = back.line[:9][-1] - pixel
    offsets = columns + 0.5 + 1j * (rows + 0.5) - pixel
    taken[(np.abs(offsets) < 9) & ((offsets * way.conjugate()).real < 0.5 * abs(way) * np.abs(offsets))] = 0
    forth = _cheapest_way(leftovers, np.where(taken, 0, costs), pixel)
    line = np.r_[_on_outline(back.node, back.line[-1]), back.line[::-1], forth.line]
    line = np.append(line, _on_outline(forth.node, line[-1])) if forth.node else line
    if len(line) < 0.3 * leftovers.unit:
        return None
    route, points = route_of(line, leftovers.unit)
    if forth.node is back.node:
        route, points = "loop", simplified(line, 0.03 * leftovers.unit)
    return Connector(Edge(back.node.id, forth.node.id if forth.node else None, route=route, points=points), line)


def _cheapest_way(leftovers: Leftovers, costs: Array, pixel: complex) -> _Way:
    """Dijkstra's search. A cost of 0 bars a pixel."""
    width = costs.shape[1] + 2
    flat, owners = np.pad(costs, 1).ravel(), np.pad(leftovers.nodes, 1).ravel()
    is_new = np.pad(leftovers.mask, 1).ravel()
    steps = [(down * width + across, math.hypot(across, down)) for down in (-1, 0, 1) for across in (-1, 0, 1)]
    end = start = (int(pixel.imag) + 1) * width + int(pixel.real) + 1
    queue, parents = [(0.0, start)], {start: start}
    while queue and len(parents) < _MAX_PIXELS and not owners[end]:
        cost, place = heapq.heappop(queue)
        end = place if owners[place] or is_new[place] else end
        for step, length in steps:
            if (after := place + step) not in parents and (price := flat.item(after)):
                parents[after] = place
                heapq.heappush(queue, (cost + length * price, after))
    path = [end]
    while path[-1] != start:
        path.append(parents[path[-1]])
    rows, columns = np.divmod(path[::-1], width)
    node = list(leftovers.figure.nodes.values())[owners[end] - 1] if owners[end] else None
    return _Way(columns - 0.5 + 1j * (rows - 0.5), node)


def _on_outline(node: Node, point: complex) -> complex:
    border = resampled(outline(node), 1)
    return complex(border[np.abs(border - point).argmin()])


def _with_heads(edge: Edge, leftovers: Leftovers) -> Edge:
    """The head is the end with more ink on both sides of the stroke. If neither has any, it is like most edges."""
    line = resampled(np.array(edge.points), 1)
    darkness = np.where(leftovers.nodes > 0, 0, leftovers.darkness)
    stroke = float(np.median(_across(darkness, line).max(1)))
    is_ink = _across(darkness, line) > max(0.6 * stroke, FAINT_INK)
    offsets = np.arange(-_HEAD_REACH, _HEAD_REACH + 1)
    widths = np.where(is_ink, offsets, -_HEAD_REACH).max(1) - np.where(is_ink, offsets, _HEAD_REACH).min(1)
    extra = np.maximum(widths - max(np.percentile(widths[widths >= 0], 30) if is_ink.any() else 0, 0) - 1, 0)
    length = max(min(_HEAD_LENGTH, len(line) // 2), 1)
    tail, head = extra[:length].sum(), extra[-length:].sum()
    if max(tail, head) < 4 and None not in edge.ends:
        others = leftovers.figure.edges
        return edge._replace(arrow=2 * sum(other.arrow for other in others) > len(others))
    return edge if head >= tail else edge._replace(source=edge.target, target=edge.source, points=edge.points[::-1])


def _across(values: Array, line: Array) -> Array:
    """[point, offset]: the values on both sides of a line."""
    normals = 1j * np.gradient(line)
    normals /= np.maximum(np.abs(normals), 1e-9)
    return _values_at(values, line[:, None] + normals[:, None] * np.arange(-_HEAD_REACH, _HEAD_REACH + 1))


def _values_at(values: Array, points: Array) -> Array:
    rows, columns = values.shape
    return values[points.imag.astype(int).clip(0, rows - 1), points.real.astype(int).clip(0, columns - 1)]
