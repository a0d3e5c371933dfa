"""Keeps out of a scene what no reader could recover from its picture."""

import math

from unrender.languages.drawing.grammar import LATTICE, Segment, Spot, numbers, segments
from unrender.program.statements import Call

_MIN_SINE = 0.2
"""Strokes closer in direction than about 11 degrees run alongside each other."""
_MIN_GAP = 0.6


class Scene:
    """A growing set of calls that stays readable. Coordinates run from `low` to the last lattice point."""

    def __init__(self, low: int = 1) -> None:
        self.calls: list[Call] = []
        self._low = low
        self._strokes: list[tuple[Segment, Call]] = []

    def add(self, call: Call) -> bool:
        """Adds the call if it fits and leaves every call readable."""
        left, bottom, right, top = bounds(call)
        if min(left, bottom) < self._low or max(right, top) >= LATTICE or call in self.calls:
            return False
        strokes = segments(call)
        if any(a == b or a[0] == b[0] == 0 or a[1] == b[1] == 0 for a, b in strokes):  # empty, or on the picture's rim
            return False
        if call.function == "line" and not self._line_is_readable(call):
            return False
        if call.function == "rectangle" and not self._rectangle_is_readable(call):
            return False
        self.calls.append(call)
        self._strokes += [(stroke, call) for stroke in strokes]
        return True

    def _line_is_readable(self, call: Call) -> bool:
        stroke = segments(call)[0]
        if not call.values[5] and math.dist(*stroke) < 2:  # too short to show dashes
            return False
        for other, owner in self._strokes:
            if _alongside(stroke, other) and not (owner.function == "rectangle" and _passes(call, other)):
                return False
            if owner.function == "line" and (_continues(call, owner) or _heads_collide(call, owner)):
                return False
        return not self._closes_rectangle(call)

    def _rectangle_is_readable(self, call: Call) -> bool:
        shared_sides = 0
        for side in segments(call):
            owners = [owner for other, owner in self._strokes if _alongside(side, other)]
            if any(owner.function == "line" and not _passes(owner, side) for owner in owners):
                return False
            # A side shared with a neighbour is readable; one shared with an overlapping rectangle has two readings.
            if any(owner.function == "rectangle" and overlap(bounds(call), bounds(owner)) for owner in owners):
                return False
            if any(owner.function == "rectangle" and side[::-1] in segments(owner) for owner in owners):
                return False
            shared_sides += bool(owners)
        return shared_sides <= 2

    def _closes_rectangle(self, call: Call) -> bool:
        plain = {frozenset(segments(each)[0]) for each in [*self.calls, call] if each.values[4:] == (False, True)}
        a, b = segments(call)[0]
        if frozenset((a, b)) not in plain or (a[0] != b[0] and a[1] != b[1]):
            return False
        for at in range(LATTICE):
            c, d = ((at, a[1]), (at, b[1])) if a[0] == b[0] else ((a[0], at), (b[0], at))
            if all(frozenset(side) in plain for side in ((a, c), (c, d), (d, b))):
                return True
        return False


Box = tuple[int, int, int, int]
"""Left, bottom, right, top."""


def bounds(*calls: Call) -> Box:
    xs: list[int] = []
    ys: list[int] = []
    for call in calls:
        if call.function == "circle":
            x, y, radius = numbers(call)
            xs += x - radius, x + radius
            ys += y - radius, y + radius
        else:
            xs += numbers(call)[0:4:2]
            ys += numbers(call)[1:4:2]
    return min(xs), min(ys), max(xs), max(ys)


def overlap(a: Box, b: Box, margin: int = 0) -> bool:
    """Whether the boxes share some area once one is grown by `margin`."""
    return a[0] - margin < b[2] and b[0] - margin < a[2] and a[1] - margin < b[3] and b[1] - margin < a[3]


def _frame(stroke: Segment, spot: Spot) -> tuple[float, float]:
    """How far `spot` lies along the stroke from its start, and how far to its side."""
    (x1, y1), (x2, y2) = stroke
    dx, dy, px, py = x2 - x1, y2 - y1, spot[0] - x1, spot[1] - y1
    length = math.hypot(dx, dy)
    return (px * dx + py * dy) / length, (py * dx - px * dy) / length


def _alongside(a: Segment, b: Segment) -> bool:
    (along1, aside1), (along2, aside2) = sorted((_frame(a, b[0]), _frame(a, b[1])))
    if abs(aside2 - aside1) > _MIN_SINE * math.dist(*b):
        return False
    start, end = max(along1, 0.0), min(along2, math.dist(*a))
    if end - start < 0.3:
        return False
    first, last = (aside1 + (aside2 - aside1) * (at - along1) / (along2 - along1) for at in (start, end))
    return first * last <= 0 or min(abs(first), abs(last)) < _MIN_GAP


def _passes(line: Call, side: Segment) -> bool:
    """Whether a solid line runs along the whole side and beyond both its ends, as an axis runs under a bar."""
    stroke = segments(line)[0]
    places = [_frame(stroke, end) for end in side]
    return bool(line.values[5]) and all(
        aside == 0 and 0.5 < along < math.dist(*stroke) - 0.5 for along, aside in places
    )


def _continues(a: Call, b: Call) -> bool:
    """Whether two lines meet end to end, almost straight, with nothing to show where."""
    stroke, other = segments(a)[0], segments(b)[0]
    for joint in set(stroke) & set(other):
        marked = any(each.values[4] and segments(each)[0][1] == joint for each in (a, b))
        sine = abs(_frame(stroke, other[0])[1] - _frame(stroke, other[1])[1]) / math.dist(*other)
        if sine < 1.5 * _MIN_SINE and not marked and a.values[5] == b.values[5]:
            return True
    return False


def _heads_collide(a: Call, b: Call) -> bool:
    """Whether one line's arrowhead could as well be read as the head of the other, which ends there without one."""
    for arrow, other in ((a, b), (b, a)):
        tail, head = segments(arrow)[0]
        ends = segments(other)[0]
        if arrow.values[4] and head in ends and not (other.values[4] and ends[1] == head):
            far = ends[0] if ends[1] == head else ends[1]
            if _frame((head, tail), far)[0] > 0.7 * math.dist(*ends):
                return True
    return False
