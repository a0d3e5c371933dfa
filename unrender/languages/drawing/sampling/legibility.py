"""Keeps out of a scene any call that no reader could recover from its picture. Lengths are in lattice steps."""

import math

from unrender.languages.drawing.bounds import bounds
from unrender.languages.drawing.grammar import LATTICE, LatticeLine, LatticePoint, Segment, segments
from unrender.program.statements import Call

MIN_DASHED_LENGTH = 2
"""A shorter line has no room to show dashes."""
_MAX_PARALLEL_SINE = 0.2
"""Segments that are closer in direction than this, about 11 degrees, count as parallel."""
_MIN_PARALLEL_GAP = 0.6


class LegibleScene:
    """A growing list of calls that stays legible. Coordinates run from `min_coordinate` to the last lattice point."""

    def __init__(self, min_coordinate: int = 1) -> None:
        self.calls: list[Call] = []
        self._min_coordinate = min_coordinate
        self._lines: list[LatticeLine] = []
        self._rectangle_sides: list[tuple[Segment, Call]] = []

    def add(self, call: Call) -> bool:
        """Adds the call if it is new, fits the lattice and leaves every call legible. Returns whether it did."""
        left, bottom, right, top = bounds(call)
        if min(left, bottom) < self._min_coordinate or max(right, top) >= LATTICE or call in self.calls:
            return False
        for (x1, y1), (x2, y2) in segments(call):
            if (x1, y1) == (x2, y2) or x1 == x2 == 0 or y1 == y2 == 0:  # empty, or along the picture's edge
                return False
        if call.function == "line":
            if not self._line_is_legible(line := LatticeLine.of(call)):
                return False
            self._lines.append(line)
        elif call.function == "rectangle":
            if not self._rectangle_is_legible(call):
                return False
            self._rectangle_sides += [(side, call) for side in segments(call)]
        self.calls.append(call)
        return True

    def _line_is_legible(self, line: LatticeLine) -> bool:
        if not line.solid and math.dist(*line.ends) < MIN_DASHED_LENGTH:
            return False
        if any(_runs_along(line.ends, side) and not _extends_past(line, side) for side, _ in self._rectangle_sides):
            return False
        for other in self._lines:
            if _runs_along(line.ends, other.ends) or _continues(line, other) or _share_an_arrowhead(line, other):
                return False
        return not self._closes_a_rectangle(line)

    def _rectangle_is_legible(self, call: Call) -> bool:
        shared_sides = 0
        for side in segments(call):
            lines = [line for line in self._lines if _runs_along(side, line.ends)]
            if not all(_extends_past(line, side) for line in lines):
                return False
            # Part of a side may be shared with a neighbour. A whole side, or one shared with an overlapping
            # rectangle, has two readings.
            rectangles = [rectangle for other, rectangle in self._rectangle_sides if _runs_along(side, other)]
            if any(bounds(call).overlaps(bounds(other)) or side[::-1] in segments(other) for other in rectangles):
                return False
            shared_sides += bool(lines or rectangles)
        return shared_sides <= 2

    def _closes_a_rectangle(self, line: LatticeLine) -> bool:
        """Whether this and three other plain lines would look like one rectangle."""
        plain = {frozenset(other.ends) for other in [*self._lines, line] if other.solid and not other.arrow}
        (x1, y1), (x2, y2) = a, b = line.ends
        if frozenset(line.ends) not in plain or (x1 != x2 and y1 != y2):
            return False
        for opposite in range(LATTICE):
            c, d = ((opposite, y1), (opposite, y2)) if x1 == x2 else ((x1, opposite), (x2, opposite))
            if all(frozenset(side) in plain for side in ((a, c), (c, d), (d, b))):
                return True
        return False


def _along_and_aside(segment: Segment, point: LatticePoint) -> tuple[float, float]:
    """How far the point lies along the segment from its start, and how far to its left."""
    ((x1, y1), (x2, y2)), (x, y) = segment, point
    dx, dy, px, py = x2 - x1, y2 - y1, x - x1, y - y1
    length = math.hypot(dx, dy)
    return (px * dx + py * dy) / length, (py * dx - px * dy) / length


def _runs_along(a: Segment, b: Segment) -> bool:
    """Whether two segments are nearly parallel, and for some stretch too close to tell apart."""
    (along1, aside1), (along2, aside2) = sorted((_along_and_aside(a, b[0]), _along_and_aside(a, b[1])))
    if abs(aside2 - aside1) > _MAX_PARALLEL_SINE * math.dist(*b):
        return False
    start, end = max(along1, 0.0), min(along2, math.dist(*a))
    if end - start < 0.3:
        return False
    first, last = (aside1 + (aside2 - aside1) * (along - along1) / (along2 - along1) for along in (start, end))
    return first * last <= 0 or min(abs(first), abs(last)) < _MIN_PARALLEL_GAP


def _extends_past(line: LatticeLine, side: Segment) -> bool:
    """Whether a solid line runs along the whole side and beyond both its ends, as an axis runs under a bar."""
    corners = [_along_and_aside(line.ends, corner) for corner in side]
    return line.solid and all(aside == 0 and 0.5 < along < math.dist(*line.ends) - 0.5 for along, aside in corners)


def _continues(a: LatticeLine, b: LatticeLine) -> bool:
    """Whether two lines meet end to end, almost straight, with nothing to show where."""
    for joint in set(a.ends) & set(b.ends):
        has_arrowhead = any(line.arrow and line.head == joint for line in (a, b))
        (_, tail_aside), (_, head_aside) = (_along_and_aside(a.ends, end) for end in b.ends)
        sine = abs(tail_aside - head_aside) / math.dist(*b.ends)
        if sine < 1.5 * _MAX_PARALLEL_SINE and not has_arrowhead and a.solid == b.solid:
            return True
    return False


def _share_an_arrowhead(a: LatticeLine, b: LatticeLine) -> bool:
    """Whether one line's arrowhead could as well be read as the head of the other, which ends there without one."""
    for line, other in ((a, b), (b, a)):
        if line.arrow and line.head in other.ends and not (other.arrow and other.head == line.head):
            far_end = other.tail if other.head == line.head else other.head
            along, _ = _along_and_aside((line.head, line.tail), far_end)
            if along > 0.7 * math.dist(*other.ends):
                return True
    return False
