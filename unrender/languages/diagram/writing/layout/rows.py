"""Finds the rows, or the columns, of a figure. An axis is 1 for x or 1j for y, and nodes line up across it."""

import itertools
from bisect import bisect_left, insort
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from unrender.languages.diagram.figure import Box, Id

MAX_TILT = 0.2
"""The largest angle from an axis, in radians, that counts as an accident."""
_MAX_OFFSET, _MAX_NEIGHBOUR_OFFSET = 0.3, 0.6
"""How far out of line two nodes may be and still be lined up, as a share of a node's size."""
_BARE_SIZE_FACTOR = 2


class _Member(NamedTuple):
    along: float
    """The centre's coordinate along the row."""
    length: float
    """The node's size along the row."""
    number: int
    coordinate: float
    """The centre's coordinate on the axis."""
    size: float
    """The node's shorter side."""


class _Row:
    """Nodes that do not overlap. It keeps running totals, so that a long row need not be read to add a node."""

    def __init__(self, member: _Member) -> None:
        self.members, self.sizes = [member], [member.size]  # both sorted
        self.low = self.high = self.mean = member.coordinate
        self._total = Fraction(member.coordinate)  # exact, so that the order of merging does not change the mean

    def mean_with(self, other: "_Row") -> float:
        return float(self._total + other._total) / (len(self.members) + len(other.members))

    def has_room_for(self, other: "_Row") -> bool:
        """Whether no two neighbours would overlap in the merged row."""
        for place, new in itertools.groupby(other.members, lambda member: bisect_left(self.members, member)):
            run = [*self.members[max(place - 1, 0) : place], *new, *self.members[place : place + 1]]
            if any(2 * (b.along - a.along) < a.length + b.length for a, b in itertools.pairwise(run)):
                return False
        return True

    def absorb(self, other: "_Row") -> None:
        self.low, self.high, self.mean = min(self.low, other.low), max(self.high, other.high), self.mean_with(other)
        self._total += other._total
        for member in other.members:
            insort(self.members, member)
            insort(self.sizes, member.size)


def aligned_coordinates(
    boxes: Mapping[Id, Box], neighbours: Sequence[tuple[Id, Id]], bare: Collection[Id], axis: complex
) -> dict[Id, float]:
    """Each centre's coordinate on the axis, once nodes that are nearly in one row or column are merged into it.

    `neighbours` are merged first, and from farther out of line. So is `bare` text, which has no margin.
    """
    members = {key: _member(number, box, axis) for number, (key, box) in enumerate(boxes.items())}
    members |= {key: members[key]._replace(size=_BARE_SIZE_FACTOR * members[key].size) for key in bare}
    rows = list(map(_Row, members.values()))

    def offset(pair: tuple[_Member, _Member]) -> float:
        return abs(pair[0].coordinate - pair[1].coordinate)

    def merge(a: _Member, b: _Member, are_neighbours: bool) -> None:
        if rows[a.number] is rows[b.number]:
            return
        short, long = sorted([rows[a.number], rows[b.number]], key=lambda row: len(row.members))
        gap, share, size = abs(short.mean - long.mean), _MAX_OFFSET, _median(short.sizes, long.sizes)
        if are_neighbours:  # a chain may drift, and small nodes that are far apart are aimed less well
            gap, share, size = offset((a, b)), _MAX_NEIGHBOUR_OFFSET, max(size, 0.2 * abs(a.along - b.along))
        if gap > share * size:
            return
        middle = long.mean_with(short)
        farthest = max(abs(end - middle) for end in (short.low, short.high, long.low, long.high))
        if farthest <= (share + _MAX_OFFSET) * size and long.has_room_for(short):
            long.absorb(short)
            for member in short.members:
                rows[member.number] = long

    for a, b in sorted(((members[first], members[second]) for first, second in neighbours), key=offset):
        if offset((a, b)) < MAX_TILT * abs(a.along - b.along):
            merge(a, b, are_neighbours=True)
    order = sorted(members.values(), key=lambda member: member.coordinate)
    for a, b in sorted([*itertools.pairwise(order), *zip(order, order[2:], strict=False)], key=offset):
        merge(a, b, are_neighbours=False)
    return {key: row.mean for key, row in zip(boxes, rows, strict=True)}


def _member(number: int, box: Box, axis: complex) -> _Member:
    centre = box.centre / axis
    return _Member(centre.imag, box.height if axis == 1 else box.width, number, centre.real, min(box.width, box.height))


def _median(short: Sequence[float], long: Sequence[float]) -> float:
    """The median of two sorted lists taken together, found by bisection."""

    def ranked(rank: int) -> float:
        """The value that has `rank` others before it. Of those, `taken` are from the short list."""
        taken = bisect_left(
            range(min(rank, len(short))), True, key=lambda count: short[count] >= long[rank - count - 1]
        )
        return min([*short[taken : taken + 1], *long[rank - taken : rank - taken + 1]])

    count = len(short) + len(long)
    return (ranked((count - 1) // 2) + ranked(count // 2)) / 2
