"""A convex solid with real coordinates, in the axes and cells of a program."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import ROUND_MARGIN, ROUNDS, X
from unrender.languages.shape.parts import LineSegment, box_of, numbers, tilt_of
from unrender.program.statements import Call

Interval: TypeAlias = tuple[float, float]
Form: TypeAlias = Literal["box", "round", "rod"]
_Item = TypeVar("_Item")

AXES = range(3)
EXACT = 2e-3
"""Coordinates that differ by less are the same. It is above the rounding in a saved program."""
FACETS = 32
"""The number of sides of a round section."""
OVERLAP = 5e-5
"""Written solids grow by this share of the whole, so that those which meet only along an edge still merge."""
_MIN_LINE_RADIUS = 0.25
_ANGLES = np.linspace(0, 2 * np.pi, FACETS, endpoint=False)
_CIRCLE = (1 + np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])) / 2
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class Solid(NamedTuple):
    """A section that is swept along `axis`. It is a rectangle for a box, and an ellipse for a round solid.

    `spans` hold the extent along the axis, and on the two other axes that of the section at the low end. The section
    at the high end is moved by `lean`. A rod joins the centres of those sections, and its ends are square to it.
    `call` is the index of the unrolled call that the solid stands for, if there is one.
    """

    name: str
    spans: tuple[Interval, ...]
    form: Form = "box"
    axis: int = X
    lean: tuple[float, ...] = (0.0, 0.0, 0.0)
    call: int | None = None

    @classmethod
    def of(cls, call: Call, index: int | None = None) -> "Solid":
        """The solid that contains the centres of the cells that the call fills."""
        if call.function == "line":
            line = LineSegment.of(call)
            start, end = np.array([line.start, line.turned_end]) + 0.5
            return cls.rod("line", start, end, 2 * max(line.radius, _MIN_LINE_RADIUS))._replace(call=index)
        solid = cls(call.function, tuple(box_of(call)), call=index)
        if call.function in ROUNDS:
            _, y, z, _, r = numbers(call)
            across = (around(centre, 2 * ROUND_MARGIN * r) for centre in (y, z))
            return solid._replace(form="round", spans=(solid.spans[X], *across))
        tilt = tilt_of(call)
        return solid.moved((0, -tilt / solid.sizes[X] / 2, 0))._replace(lean=(0, tilt, 0))

    @classmethod
    def rod(cls, name: str, start: Array, end: Array, diameter: float) -> "Solid":
        axis = int(np.abs(end - start).argmax())
        low, high = sorted([start.tolist(), end.tolist()], key=lambda point: point[axis])
        spans = replaced([around(centre, diameter) for centre in low], axis, (low[axis], high[axis]))
        return cls(name, spans, "rod", axis, replaced([b - a for a, b in zip(low, high, strict=True)], axis, 0.0))

    @property
    def sides(self) -> tuple[int, int]:
        """The two axes of the section."""
        return ((1, 2), (0, 2), (0, 1))[self.axis]

    @property
    def sizes(self) -> tuple[float, ...]:
        return tuple(high - low for low, high in self.spans)

    @property
    def diameter(self) -> float:
        """That of a rod."""
        return self.sizes[self.sides[0]]

    @property
    def is_plain(self) -> bool:
        """Whether it is a box that does not lean."""
        return self.form == "box" and not any(self.lean)

    @property
    def volume(self) -> float:
        x, y, z = self.sizes
        return x * y * z * (1 if self.form == "box" else np.pi / 4)

    @property
    def ends(self) -> Array:
        """The centres of its two ends, [end, axis]."""
        ends = np.mean(self.spans, 1) + np.outer((0, 1), self.lean)
        ends[:, self.axis] = self.spans[self.axis]
        return ends

    @property
    def bounds(self) -> tuple[Interval, ...]:
        if self.form == "rod":
            corners = self.corners()
            return tuple(zip(corners.min(0).tolist(), corners.max(0).tolist(), strict=True))
        return tuple(
            (low + min(by, 0), high + max(by, 0)) for (low, high), by in zip(self.spans, self.lean, strict=True)
        )

    def is_thin(self, axis: int) -> bool:
        """Whether its size along that axis is a thickness, and not a length."""
        leans = any(self.lean) and axis == self.axis
        return self.sizes[axis] <= 0.5 * max(self.sizes) and not leans

    def span_at(self, axis: int, share: float) -> Interval:
        """Its span on an axis, that share of the way from its low end to its high end."""
        low, high = self.spans[axis]
        return low + share * self.lean[axis], high + share * self.lean[axis]

    def share_at(self, position: float) -> float:
        """How far a coordinate on its own axis is from its low end, as a share of its length."""
        low, high = self.spans[self.axis]
        return (position - low) / (high - low)

    def with_span(self, axis: int, span: Interval) -> "Solid":
        """Along its own axis, a solid that leans keeps its direction."""
        if axis != self.axis or not any(self.lean):
            return self._replace(spans=replaced(self.spans, axis, span))
        start, end = map(self.share_at, span)
        spans = replaced([self.span_at(other, start) for other in AXES], axis, span)
        return self._replace(spans=spans, lean=tuple(by * (end - start) for by in self.lean))

    def moved(self, offset: Iterable[float]) -> "Solid":
        spans = ((low + by, high + by) for (low, high), by in zip(self.spans, offset, strict=True))
        return self._replace(spans=tuple(spans))

    def grown(self, margin: float) -> "Solid":
        return self._replace(spans=tuple((low - margin, high + margin) for low, high in self.spans))

    def corners(self) -> Array:
        """The points whose convex hull it is, [point, axis]."""
        if self.form == "rod":
            ends = self.ends
            across = np.linalg.svd(ends[1:] - ends[:1]).Vh[1:]
            return (ends[:, None] + self.diameter * (_CIRCLE - 0.5) @ across).reshape(-1, 3)
        outline = _SQUARE if self.form == "box" else _CIRCLE
        shares = np.stack([np.insert(outline, self.axis, end, 1) for end in (0, 1)])
        low, high = np.array(self.spans).T
        return (low * (1 - shares) + high * shares + np.outer((0, 1), self.lean)[:, None]).reshape(-1, 3)


def around(centre: float, size: float) -> Interval:
    return centre - size / 2, centre + size / 2


def middle(span: Interval) -> float:
    return (span[0] + span[1]) / 2


def replaced(items: Sequence[_Item], index: int, item: _Item) -> tuple[_Item, ...]:
    return (*items[:index], item, *items[index + 1 :])


def bounds_of_all(solids: Iterable[Solid]) -> Array:
    """[axis, low or high]."""
    bounds = np.array([solid.bounds for solid in solids], float)
    return np.column_stack([bounds[..., 0].min(0), bounds[..., 1].max(0)])
