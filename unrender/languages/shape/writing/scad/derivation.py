"""Expresses every face by the named dimensions, so that solids which touch still do when those change.

Two solids touch if their spans overlap on all three axes, so each axis is derived alone. A thickness is rigid: it is
fixed by one face to the outside of the piece, or to a neighbour. A length has two free faces, and each follows the
neighbour that it meets. So thicknesses come first, then lengths, and last the ends of rods.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import X, Y, Z
from unrender.languages.shape.solids.solid import EXACT, Interval, Solid, middle
from unrender.languages.shape.writing.scad.dimensions import EXTENTS, Dimensions
from unrender.languages.shape.writing.scad.expressions import between, is_simple, negated, plus, times
from unrender.languages.shape.writing.scad.loops import Part

LETTERS = {Z: "x", Y: "y", X: "z"}
"""What OpenSCAD calls a program's axes."""
_FACES = {X: ("bottom", "top"), Y: ("front", "rear"), Z: ("left", "right")}
_END_SHARE = 0.2
"""A contact counts for the end of a solid that leans if it is within this share of its length from that end."""
_MAX_OUTSIDE = 0.25
"""A solid that leans may touch a neighbour that its end misses by this many cells."""
_ROUNDING = [(low * 1e-4, high * 1e-4) for low in (0, -1, 1, -2, 2) for high in (0, -1, 1, -2, 2)]
"""How a span and its mirror image may differ in a saved model."""

_Faces: TypeAlias = tuple[str, str]
"""The expressions for the low and the high face of a span."""


class _Span(NamedTuple):
    """What the copies in a part share on one axis. A solid that leans along the axis has one for each end."""

    part: int
    low: float
    high: float
    end: int


class _Neighbour(NamedTuple):
    span: Interval
    faces: _Faces
    lean: tuple[float, _Span, str, str] | None = None
    """For the middle of a solid that leans: the share of its length, its first span, and a face at each end."""


class Derivation:
    """One axis. `definitions` are the variables that it needs, each after those that it uses."""

    def __init__(
        self,
        axis: int,
        solids: Sequence[Solid],
        parts: Mapping[str, Part],
        contacts: Mapping[tuple[int, int], Array],
        dimensions: Dimensions,
    ) -> None:
        """`parts` are given by the word that their variables begin with."""
        self.definitions: dict[str, str] = {}
        self._axis, self._solids, self._dimensions, self._prefixes = axis, solids, dimensions, list(parts)
        self._part_of = {index: place for place, part in enumerate(parts.values()) for index in part.members}
        half, name = dimensions.extents[axis] / 2, EXTENTS[axis]
        self._levels = dimensions.levels if axis == X else [(-half, f"-{name} / 2"), (half, f"{name} / 2")]
        self._touching: dict[int, list[tuple[int, Array]]] = defaultdict(list)
        for (i, j), shared in contacts.items():
            self._touching[i].append((j, shared))
            self._touching[j].append((i, shared))
        self._users: dict[_Span, list[int]] = defaultdict(list)
        for index in sorted(range(len(solids)), key=lambda index: -round(solids[index].volume, 2)):
            for span in self._spans(index) if solids[index].form != "rod" else ():
                self._users[span].append(index)
        self._faces: dict[_Span, _Faces] = {}
        self._in_between = dict(self._steps(parts))
        self._derive_all()

    def placement(self, index: int) -> list[str]:
        """A solid's faces, and if it leans, also those of its far end. For a rod, the centres of its ends."""
        if self._solids[index].form == "rod":
            return [self.rod_end(index, end) for end in self._solids[index].ends]
        return [face for span in self._spans(index) for face in self._known(span) or ()]

    def in_proportion(self, place: float) -> str:
        """A place that keeps its share of the whole, or of the height below or above the seat."""
        steps = list(pairwise(self._levels))
        (low, start), (high, stop) = next((step for step in steps if place <= step[1][0]), steps[-1])
        return self._within(_Neighbour((low, high), (start, stop)), place)

    def _within(self, other: _Neighbour, place: float) -> str:
        """A place keeps its share of the way through the neighbour's span."""
        low, high = other.span
        text = between(*other.faces, (place - low) / (high - low), high - low)
        if not other.lean:
            return text
        share, span, start, end = other.lean
        lean = self._variable(
            f"{self._prefixes[span.part]}_lean_{LETTERS[self._axis]}", f"{end} + {negated(start)}".replace("+ -", "- ")
        )
        return plus(text, 1, times(share, lean))

    def _spans(self, index: int) -> list[_Span]:
        solid = self._solids[index]
        ends = (0, 1) if solid.lean[self._axis] else (0,)
        spans = {end: solid.span_at(self._axis, end) for end in ends}
        return [_Span(self._part_of[index], round(low, 4), round(high, 4), end) for end, (low, high) in spans.items()]

    def _steps(self, parts: Mapping[str, Part]) -> Iterator[tuple[_Span, tuple[_Span, _Span, float]]]:
        """The spans in the middle of an even loop, each with the first, the last, and its share of the way."""
        for loop in (
            loop for part in parts.values() for loop in part.loops if loop.is_even and self._axis in loop.axes
        ):
            first, *rest, last = map(self._spans, loop.copies)
            for step, spans in enumerate(rest, 1):
                for span, start, stop in zip(spans, first, last, strict=False):
                    if span not in (start, stop):
                        yield span, (start, stop, step / (len(rest) + 1))

    def _derive_all(self) -> None:
        # The far side comes first, so that a mirrored pair is named by its positive half.
        spans = [span for span in self._users if span not in self._in_between]
        ranks = {part: rank for rank, part in enumerate(dict.fromkeys(span.part for span in spans))}
        spans.sort(key=lambda span: (not self._named_thickness(span), ranks[span.part], -span.low - span.high))
        rigid = [span for span in spans if self._is_rigid(span)]
        for span in rigid:
            if self._level(span.low) or self._level(span.high) or not any(self._meetings(span)):
                self._derive(span)
        while rigid := [span for span in rigid if span not in self._faces]:
            self._derive(next(filter(self._neighbours, rigid), rigid[0]))
        for span in spans:
            self._derive(span)

    def _named_thickness(self, span: _Span) -> str | None:
        return self._dimensions.thicknesses.get((self._users[span][0], self._axis))

    def _is_rigid(self, span: _Span) -> bool:
        share = (span.high - span.low) / self._dimensions.extents[self._axis]
        is_thin = self._solids[self._users[span][0]].is_thin(self._axis)
        return bool(self._named_thickness(span)) or share <= (0.25 if is_thin else 0.1)

    def _level(self, place: float) -> str | None:
        return next((name for level, name in self._levels if abs(level - place) < EXACT), None)

    def _known(self, span: _Span) -> _Faces | None:
        if span not in self._in_between:
            return self._faces.get(span)
        first, last, share = self._in_between[span]
        return _mixed(self._faces.get(first), self._faces.get(last), share)

    def _meetings(self, span: _Span) -> Iterator[tuple[int, float]]:
        """The solids that those with this span touch, each with the share of its own length at which they do."""
        for index in self._users[span]:
            solid = self._solids[index]
            for other, shared in self._touching[index]:
                place = shared.mean(1)
                if solid.lean[self._axis]:
                    place[solid.axis] = np.clip(solid.spans[solid.axis][span.end], *shared[solid.axis])
                    if abs(solid.share_at(place[solid.axis]) - span.end) > _END_SHARE:
                        continue
                neighbour = self._solids[other]
                if neighbour.form != "rod" and span not in self._spans(other):
                    digits = 4 if solid.lean[self._axis] and solid.axis == neighbour.axis else 2
                    yield other, float(np.clip(round(neighbour.share_at(place[neighbour.axis]), digits), 0, 1))

    def _neighbour(self, index: int, share: float) -> _Neighbour | None:
        spans, place = self._spans(index), self._solids[index].span_at(self._axis, share)
        first, last = self._known(spans[0]), self._known(spans[-1])
        if len(spans) == 1 or share in (0, 1):
            return (faces := last if share == 1 else first) and _Neighbour(place, faces)
        return first and last and _Neighbour(place, first, (share, spans[0], first[0], last[0]))

    def _neighbours(self, span: _Span) -> list[_Neighbour]:
        """Those that are derived already, the one that it overlaps least first."""
        found = dict.fromkeys(filter(None, (self._neighbour(*meeting) for meeting in self._meetings(span))))
        return sorted(found, key=lambda other: round(min(span.high, other.span[1]) - max(span.low, other.span[0]), 3))

    def _derive(self, span: _Span) -> None:
        if span in self._faces:
            return
        if (image := self._mirror_image(span)) in self._faces:
            low, high = self._faces[image]
            self._faces[span] = negated(high), negated(low)
        elif self._is_rigid(span):
            self._faces[span] = self._rigid_faces(span)
        else:
            self._faces[span] = self._free_faces(span, image == span)

    def _mirror_image(self, span: _Span) -> _Span | None:
        """The span of the same part across the middle, if its neighbours are mirrored too."""
        near = (_Span(span.part, round(by - span.high, 4), round(dy - span.low, 4), span.end) for by, dy in _ROUNDING)
        if self._axis == X or (image := next((other for other in near if other in self._users), None)) is None:
            return None
        own, others = (
            np.array([self._solids[index].span_at(self._axis, share) for index, share in self._meetings(which)])
            for which in (span, image)
        )
        if not own.size or not others.size:
            return image if own.size == others.size else None
        return image if np.abs(own[:, None] + others[:, ::-1]).max(2).min(1).max() < 0.05 else None

    def _tie(self, place: float, neighbours: Sequence[_Neighbour]) -> str:
        """A place on a level, in the first neighbour that holds it, or just outside the nearest one."""
        if level := self._level(place):
            return level
        distances = [max(other.span[0] - place, place - other.span[1], 2 * EXACT) for other in neighbours]
        if min(distances, default=np.inf) > _MAX_OUTSIDE:
            return self.in_proportion(place)
        other = neighbours[int(np.argmin(distances))]
        inside = min(max(place, other.span[0]), other.span[1])
        text = self._within(other, inside)
        if abs(place - inside) <= 2 * EXACT:
            return text
        return plus(text, 1 if place > inside else -1, self._dimensions.length(abs(place - inside)))

    def _free_faces(self, span: _Span, is_symmetric: bool) -> _Faces:
        neighbours = self._neighbours(span)
        high = self._defined(span, 1, self._tie(span.high, neighbours))
        return negated(high) if is_symmetric else self._defined(span, 0, self._tie(span.low, neighbours)), high

    def _rigid_faces(self, span: _Span) -> _Faces:
        neighbours, places = self._neighbours(span), (span.low, span.high)
        named = self._named_thickness(span)
        thickness = named or self._dimensions.length(span.high - span.low)
        levels = [bool(self._level(place)) for place in places]
        # A face is held if a neighbour comes from that side, and ends within the span.
        held = [
            levels[0] or any(n.span[0] < span.low - EXACT and n.span[1] < span.high - EXACT for n in neighbours),
            levels[1] or any(n.span[1] > span.high + EXACT and n.span[0] > span.low + EXACT for n in neighbours),
        ]
        if all(held) and not named:
            return self._free_faces(span, is_symmetric=False)
        flush = [any(abs(n.span[side] - places[side]) < EXACT for n in neighbours) for side in (0, 1)]
        is_centred = self._axis != X and abs(span.low + span.high) < EXACT
        if not any(held) and (is_centred or not any(flush)):
            centre = self._tie(middle(places), neighbours)
            half = f"{thickness} / 2" if named else self._dimensions.length((span.high - span.low) / 2)
            high = self._defined(span, 1, plus(centre, 1, half))
            return negated(high) if centre == "0" else self._defined(span, 0, plus(high, -1, thickness)), high
        outer = int(self._axis == X or middle(places) > 0)
        side = max((0, 1), key=lambda side: (levels[side], held[side], flush[side], side == outer))
        anchor = self._defined(span, side, self._tie(places[side], neighbours))
        other = self._defined(span, 1 - side, plus(anchor, 1 - 2 * side, thickness))
        return (other, anchor) if side else (anchor, other)

    def rod_end(self, index: int, end: Array) -> str:
        """It stays inside a solid that it ends in, or as near to one as it is."""
        rod, place = self._solids[index], float(end[self._axis])
        radius = rod.diameter / 2
        for other, shared in self._touching[index]:
            solid = self._solids[other]
            is_here = np.maximum(shared[:, 0] - end, end - shared[:, 1]).max() <= radius
            if solid.form != "rod" and (is_here or np.ptp(rod.ends[:, self._axis]) < EXACT):
                neighbour = self._neighbour(other, float(np.clip(round(solid.share_at(end[solid.axis]), 2), 0, 1)))
                assert neighbour is not None
                inside = min(max(place, neighbour.span[0]), neighbour.span[1])
                offset = self._dimensions.length(abs(place - inside))
                text = self._within(neighbour, inside)
                text = text if offset == "0" else plus(text, 1 if place > inside else -1, offset)
                return self._variable(f"{self._prefixes[self._part_of[index]]}_{LETTERS[self._axis]}", text)
        return self.in_proportion(place)

    def _defined(self, span: _Span, side: int, text: str) -> str:
        return self._variable(f"{self._prefixes[span.part]}_{'end_' * span.end}{_FACES[self._axis][side]}", text)

    def _variable(self, stem: str, text: str) -> str:
        """Gives an expression a name, unless it is as short as one or has one already."""
        if is_simple(text):
            return text
        if known := next((name for name, value in self.definitions.items() if value == text), None):
            return known
        count = sum(name.rstrip("0123456789") == stem for name in self.definitions)
        self.definitions[name := stem + (str(count + 1) if count else "")] = text
        return name


def _mixed(first: _Faces | None, last: _Faces | None, share: float) -> _Faces | None:
    return first and last and (between(first[0], last[0], share), between(first[1], last[1], share))
