"""Pushes apart what would collide in print, and nothing else. Lengths are in centimetres.

Each side of an item hangs on a knot, which is a coordinate on its axis. A collision becomes a least distance between
two knots. Knots keep their order, so their moves make a `Warp` of the whole page, which other parts can follow.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.neighbours import box_array, neighbourhoods

NODE, TEXT, LINE = range(3)
_GAPS = np.array([[0.4, 0.08, 0.3], [0.08, 0.06, 0.06], [0.3, 0.06, 0.15]])
"""The room to keep between two kinds of item that face each other. Between nodes, an arrow needs it."""
_MIN_NODE_GAP = 0.25
"""Two nodes that still have this much between them do not collide, and stay where they are."""
_CORNER_GAP = 0.3
"""The most room to keep between items that lie diagonally."""
_DRAWN_GAP_SHARE = 0.7
"""Items that were drawn closer than the usual room keep this share of their gap, and at least half that room."""
_TOUCHING = 0.005
"""Nodes that were drawn with less of a gap were meant to touch."""
_CORE_SHARE = 0.7
"""Items were drawn apart if their boxes, shrunk to this share, do not overlap."""
_MIN_KNOT_SHARE = 0.25
"""Two knots keep at least this share of their distance."""
_WIDTH_COSTS = (2.5, 2.5, 8, 25)
"""By tightness: width is scarcer than height, by this factor."""
_MAX_GAPS_ACROSS = (0.4, 0.4, 0.4, _MIN_NODE_GAP)
"""By tightness."""
_MAX_ROUNDS = 9
_MAX_NEIGHBOURS = 12
"""In one round, an item is parted from no more than so many others."""
_MAX_SPAN = 400
"""TeX has no length over 575 cm."""


class Item(NamedTuple):
    """Its printed box is the warp of `knots`, plus `offsets`. `drawn` is its box at the figure's natural scale."""

    kind: int
    drawn: Box
    knots: Box
    offsets: Box
    owners: tuple[int, int] = (-1, -1)
    """The indices of up to two earlier items that it may touch, as a leg does the node at which it ends."""


class Warp(NamedTuple):
    """For each axis, the knots in ascending order, and how far each has moved."""

    knots: tuple[Array, Array]
    moves: tuple[Array, Array]

    def __call__(self, point: complex) -> complex:
        return complex(self.of_line(np.array(point)))

    def of_line(self, points: Array) -> Array:
        across = np.interp(points.real, self.knots[0], self.moves[0])
        return points + across + 1j * np.interp(points.imag, self.knots[1], self.moves[1])

    @property
    def moves_anything(self) -> bool:
        return any(moves.any() for moves in self.moves)


class Spacing(NamedTuple):
    warp: Warp
    size: complex
    """Of all the items together."""
    min_size: complex
    """The least that they could be packed into."""


def spaced(items: Sequence[Item], room: complex, tightness: int = 0) -> Spacing:
    """Parts the items that collide, and keeps them all within a width and a height of `room` if that can be done."""
    if not items:
        return Spacing(Warp((np.zeros(1), np.zeros(1)), (np.zeros(1), np.zeros(1))), 0j, 0j)
    kinds, owners = np.array([item.kind for item in items]), np.array([item.owners for item in items])
    drawn, knots = box_array(item.drawn for item in items), box_array(item.knots for item in items)
    offsets = box_array(item.offsets for item in items)
    axes = [_Axis(knots[:, axis::2], offsets[:, axis::2], limit) for axis, limit in enumerate((room.real, room.imag))]
    for attempt in range(_MAX_ROUNDS):
        printed = np.stack([axis.solve() for axis in axes], -1).reshape(-1, 4)
        added = 0
        for group, near in neighbourhoods(printed, printed, _GAPS.max()):
            is_close = (_gaps(printed[group, None], printed[near]).max(-1) < _GAPS.max()) & (group[:, None] > near)
            is_close &= (owners[group, None] != near[:, None]).all(-1)
            rows, columns = np.nonzero(is_close)
            firsts, seconds = group[rows], near[columns]
            if not attempt:  # parting the items that face each other often parts diagonal ones too
                face = (_gaps(drawn[firsts], drawn[seconds]) <= 0).any(1)
                firsts, seconds, added = firsts[face], seconds[face], added + (not face.all())
            added += _part(axes, firsts, seconds, kinds, drawn, printed, tightness)
        if not added:
            break
    across, down = axes
    width, height = (float(np.ptp(axis.solve())) for axis in axes)
    warp = Warp((across.knots, down.knots), (across.places - across.knots, down.places - down.knots))
    return Spacing(warp, complex(width, height), complex(across.min_span, down.min_span))


def _gaps(boxes: Array, others: Array) -> Array:
    """[..., axis]. A gap is negative where they overlap."""
    return np.maximum(boxes[..., :2] - others[..., 2:], others[..., :2] - boxes[..., 2:])


def _cores(boxes: Array) -> Array:
    insets = (1 - _CORE_SHARE) / 2 * (boxes[:, 2:] - boxes[:, :2])
    return boxes + np.c_[insets, -insets]


def _part(
    axes: Sequence["_Axis"], firsts: Array, seconds: Array, kinds: Array, drawn: Array, printed: Array, tightness: int
) -> int:
    """Parts those of the pairs that are too close, along an axis on which they were drawn apart. Returns how many."""
    is_apart = _gaps(_cores(drawn[firsts]), _cores(drawn[seconds])) > 0
    drawn_gaps, printed_gaps = _gaps(drawn[firsts], drawn[seconds]), _gaps(printed[firsts], printed[seconds])
    usual = _GAPS[kinds[firsts], kinds[seconds]]
    usual = np.where((drawn_gaps > 0).all(1), np.minimum(usual, _CORNER_GAP), usual)[:, None]
    are_nodes = ((kinds[firsts] == NODE) & (kinds[seconds] == NODE))[:, None]
    are_lines = (kinds[firsts] == LINE) & (kinds[seconds] == LINE)
    wanted = np.clip(_DRAWN_GAP_SHARE * drawn_gaps, usual / 2 * ~are_lines[:, None], usual)
    wanted = np.where(are_nodes & (drawn_gaps < _TOUCHING).all(1, keepdims=True), np.minimum(drawn_gaps, 0), wanted)
    wanted[:, 0] = wanted[:, 0].clip(max=_MAX_GAPS_ACROSS[tightness])
    lacks = np.where(is_apart, wanted, 0) - printed_gaps
    collides = (lacks > np.where(are_nodes, (wanted - _MIN_NODE_GAP).clip(0), 0) + 1e-3).all(1)
    is_thin = drawn[:, 2:] - drawn[:, :2] < 1e-9
    is_apart &= ~are_lines[:, None] | (is_thin[firsts] & is_thin[seconds])  # lines are parted only from parallel ones
    counts: dict[int, int] = defaultdict(int)
    for pair in np.flatnonzero(collides & is_apart.any(1)).tolist():
        first, second = int(firsts[pair]), int(seconds[pair])
        if counts[first] >= _MAX_NEIGHBOURS:
            continue
        for axis in (0, 1) if _WIDTH_COSTS[tightness] * lacks[pair, 0] < lacks[pair, 1] else (1, 0):
            order = (first, second) if drawn[first, axis] < drawn[second, axis] else (second, first)
            if is_apart[pair, axis] and axes[axis].keep_apart(*order, float(wanted[pair, axis])):
                counts[first] += 1
                break
    return sum(counts.values())


class _Axis:
    """The knots of one axis, with the least distances between them. Arrays of items are [item, low or high side]."""

    def __init__(self, item_knots: Array, offsets: Array, room: float) -> None:
        self.knots, indices = np.unique(item_knots.round(6), return_inverse=True)
        self.places, self.min_span = self.knots, 0.0
        self._indices, self._offsets, self._room = indices.reshape(-1, 2), offsets, room
        self._distances = {(i, i + 1): _MIN_KNOT_SHARE * gap for i, gap in enumerate(np.diff(self.knots).tolist())}
        self._reaches = np.zeros((2, len(self.knots)))
        np.maximum.at(self._reaches[0], self._indices[:, 0], -offsets[:, 0])
        np.maximum.at(self._reaches[1], self._indices[:, 1], offsets[:, 1])
        self._is_solved = False

    def keep_apart(self, low_item: int, high_item: int, gap: float) -> bool:
        """False if that asks for nothing new, or if the order of their knots does not allow it."""
        knots = int(self._indices[low_item, 1]), int(self._indices[high_item, 0])
        distance = float(self._offsets[low_item, 1] + gap - self._offsets[high_item, 0])
        if knots[0] >= knots[1] or distance <= self._distances.get(knots, 0):
            return False
        self._distances[knots], self._is_solved = distance, False
        return True

    def solve(self) -> Array:
        """Sets `places`, and returns the items' sides. Colliding items give way in equal parts."""
        if not self._is_solved:
            distances, (before, after) = sorted(self._distances.items()), self._reaches
            lowest, highest = _pushed(before, distances, 1), _pushed(-after, distances, -1)
            self.min_span = float((lowest + after).max())
            places = _shared_out(self.knots, distances)
            start, end = (places - before).min(), (places + after).max()
            if end - start > (room := max(self._room, self.min_span)) + 1e-6:
                start = (start + end - room) / 2
                places = _shared_out(places.clip(start + lowest, start + room + highest), distances)
            self.places, self._is_solved = places * min(1, _MAX_SPAN / max(np.ptp(places), 1)), True
        return self.places[self._indices] + self._offsets


def _shared_out(places: Array, distances: Sequence[tuple[tuple[int, int], float]]) -> Array:
    return (_pushed(places, distances, 1) + _pushed(places, distances, -1)) / 2


def _pushed(places: Array, distances: Sequence[tuple[tuple[int, int], float]], sign: int) -> Array:
    """The nearest places that keep the sorted `distances`, if knots may only move in the direction of `sign`."""
    moved = places.tolist()
    if sign > 0:
        for (low, high), distance in distances:
            moved[high] = max(moved[high], moved[low] + distance)
    else:
        for (low, high), distance in reversed(distances):
            moved[low] = min(moved[low], moved[high] - distance)
    return np.array(moved)
