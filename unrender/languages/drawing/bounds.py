"""The bounding box of calls, in lattice coordinates with y upward."""

from typing import NamedTuple

from unrender.languages.drawing.grammar import LatticePoint, numbers
from unrender.program.statements import Call


class LatticeBounds(NamedTuple):
    left: int
    bottom: int
    right: int
    top: int

    @property
    def centre(self) -> LatticePoint:
        """Rounded down to a lattice point."""
        return (self.left + self.right) // 2, (self.bottom + self.top) // 2

    def overlaps(self, other: "LatticeBounds", margin: int = 0) -> bool:
        """Whether the two share some area, once one of them is grown by `margin`."""
        return (
            self.left - margin < other.right
            and other.left - margin < self.right
            and self.bottom - margin < other.top
            and other.bottom - margin < self.top
        )


def bounds(*calls: Call) -> LatticeBounds:
    """The smallest box around one or more calls."""
    xs: list[int] = []
    ys: list[int] = []
    for call in calls:
        if call.function == "circle":
            x, y, radius = numbers(call)
            xs += x - radius, x + radius
            ys += y - radius, y + radius
        else:
            x1, y1, x2, y2, *_ = numbers(call)
            xs += x1, x2
            ys += y1, y2
    return LatticeBounds(min(xs), min(ys), max(xs), max(ys))
