"""Courses whose legs are all level or upright. Lengths are in centimetres."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from unrender.languages.diagram.figure import Box, Node, Points
from unrender.languages.diagram.writing.layout.edge_path import Course, direction, exit_of

_STUB = 0.25
_SAME_PLACE = 0.1
_FLAT_SIDED = ("box", "plate", "note", "document", "cylinder")


class Leg(NamedTuple):
    """`place` is the y of a level leg, or the x of an upright one."""

    heading: complex
    place: float

    def across(self, point: complex) -> float:
        return point.imag if self.heading.real else point.real

    def breadth(self, box: Box) -> float:
        return box.height if self.heading.real else box.width

    def beside(self, point: complex) -> complex:
        """The nearest point on its line."""
        return complex(point.real, self.place) if self.heading.real else complex(self.place, point.imag)


def legs_of(points: Points, slope: float) -> list[Leg]:
    """None at all if a long step slopes more than that."""
    runs: list[tuple[complex, list[tuple[float, float]]]] = []
    for a, b in itertools.pairwise(points):
        short, long = sorted([abs((b - a).real), abs((b - a).imag)])
        if short > slope * long:
            if long > 2 * _STUB or len(points) == 2:
                return []
        elif long:
            heading = direction((b - a).real if long == abs((b - a).real) else 1j * (b - a).imag)
            if not runs or (runs[-1][0] / heading).real == 0:
                runs.append((heading, []))
            runs[-1][1].append((Leg(heading, 0).across((a + b) / 2), long))
    return [Leg(heading, sum(a * b for a, b in run) / sum(b for _, b in run)) for heading, run in runs]


def port(leg: Leg, drawn: Node, node: Node, rivals: Sequence[Leg], tolerance: float) -> float:
    """The place at which the leg meets the node: its middle if that is near, and no rival on that side is nearer."""
    middle, breadth = leg.across(drawn.box.centre), leg.breadth(drawn.box)
    share = (leg.place - middle) / breadth
    if node.shape == "plate":
        is_central = abs(leg.place - middle) < tolerance / 2
        return leg.across(node.box.centre) if is_central else _clamped(leg.place, leg, node)
    others = [abs(each.place - middle) for each in rivals if abs(each.place - leg.place) > _SAME_PLACE]
    if others:
        tolerance = tolerance / 2 if abs(leg.place - middle) < min(others) else 0
    elif node.shape not in _FLAT_SIDED or abs(share) > 0.5:
        tolerance *= 10
    offset = 0 if abs(share) <= tolerance else round(share * leg.breadth(node.box) * 20) / 20
    return _clamped(leg.across(node.box.centre) + offset, leg, node)


def shared_place(leg: Leg, *nodes: Node) -> Leg:
    """The nearest leg that meets them all well, if there is one."""
    for node in nodes:
        leg = leg._replace(place=_clamped(leg.place, leg, node))
    return leg


def dodging(legs: Sequence[Leg], course: Course, ends: tuple[Node, Node], others: Sequence[Box]) -> list[Leg]:
    """Moved out of other nodes that the course just clips, as it may once they are aligned."""
    legs = list(legs)
    for index, (leg, points) in enumerate(zip(legs, itertools.pairwise(course.points), strict=False)):
        stretch = Box.around(points).grown(_SAME_PLACE / 2)
        for box in filter(stretch.overlap, others):
            sides = (leg.across(corner) for corner in box.grown(_STUB / 2).corners)
            moved = leg._replace(place=round(min(sides, key=lambda side: abs(side - leg.place)), 2))
            met = [ends[0]] * (index == 0) + [ends[1]] * (index == len(legs) - 1)
            if abs(moved.place - leg.place) < 2 * _STUB and shared_place(moved, *met) == moved:
                legs[index] = moved
    return legs


def level(source: Node, target: Node, leg: Leg) -> Course | None:
    """One leg, if that meets both nodes well."""
    if source.box.overlap(target.box) and "plate" not in (source.shape, target.shape):
        return None
    if any(abs(_clamped(leg.place, leg, node) - leg.place) > 1e-6 for node in (source, target)):
        return None
    return _ended(source, target, leg, [], leg)


def elbowed(source: Node, target: Node, legs: Sequence[Leg]) -> Course | None:
    """The first leg and the last are at their ports. None if the nodes leave no room for the corners."""
    legs = list(legs)
    if len(legs) == 3 and legs[0].heading == legs[2].heading and abs(legs[0].place - legs[2].place) < _SAME_PLACE:
        return level(source, target, legs[0])
    if len(legs) > 2:
        legs[1] = _clear_of(source, legs[1], legs[0].heading)
        legs[-2] = _clear_of(target, legs[-2], -legs[-1].heading)
    corners = [b.beside(a.beside(0)) for a, b in itertools.pairwise(legs)]
    for node, corner in ((source, corners[0]), (target, corners[-1])):
        if node.shape != "plate" and node.box.holds(corner):
            return None
    return _ended(source, target, legs[0], corners, legs[-1])


def _clamped(place: float, leg: Leg, node: Node) -> float:
    middle, reach = leg.across(node.box.centre), leg.breadth(node.box) * (0.45 if node.shape in _FLAT_SIDED else 0.3)
    return min(max(place, middle - reach), middle + reach)


def _clear_of(node: Node, leg: Leg, outward: complex) -> Leg:
    beyond = (leg.place - leg.across(node.box.centre)) * leg.across(outward) - leg.breadth(node.box) / 2
    if node.shape == "plate" or not -leg.breadth(node.box) < beyond < _STUB / 2:
        return leg
    return leg._replace(place=leg.place + (_STUB - beyond) * leg.across(outward))


def _ended(source: Node, target: Node, first: Leg, corners: list[complex], last: Leg) -> Course:
    starts = first.beside(source.box.centre), last.beside(target.box.centre)
    ends, pinned = [], []
    for node, start, toward, drawn in (
        (source, starts[0], [*corners, starts[1]][0], first.heading),
        (target, starts[1], [starts[0], *corners][-1], -last.heading),
    ):
        other = target if node is source else source
        is_within = node.box.holds(toward) and (bool(corners) or other.box.area < node.box.area)
        if is_within:  # the edge comes to a plate from inside
            heading = -drawn
        else:
            heading = drawn if not corners and other.box.holds(start) else direction(toward - start)
        ends.append(exit_of(node, start, heading))
        pinned.append(node.shape == "plate" or abs(start - node.box.centre) > 1e-6)
    if not corners and any(pinned):  # TikZ would aim a free end at the other node's centre
        pinned = [True, True]
    return Course((ends[0], *corners, ends[1]), (pinned[0], pinned[1]))
