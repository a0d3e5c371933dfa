"""Edge paths whose legs are all horizontal or vertical. Lengths are in centimetres."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import HEADINGS, Box, Edge, Node, Points
from unrender.languages.diagram.neighbours import overlaps
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction, exit_point

_STUB_LENGTH = 0.25
"""The usual length of the short leg between a node and the first corner."""
SAME_LINE = 0.13
"""Parallel legs that are no farther apart than this lie on one line."""
ROUNDED = "rounded"
"""The layout's own route for an elbow with round corners."""
_MAX_SQUARE_SLOPE, _MIN_SQUARE_SHARE, _MIN_LEG_SHARE = 0.25, 0.7, 0.15
"""Within that slope, so much of such an edge is level or upright, and so much is each."""
_FLAT_SIDED_SHAPES = ("box", "plate", "note", "document", "cylinder", "icon")


class Leg(NamedTuple):
    """The line on which one leg of a path lies. Its ends follow from the legs before and after it."""

    heading: complex
    """One of 1, -1, 1j and -1j."""
    coordinate: float
    """The y of a horizontal leg, or the x of a vertical one."""

    def coordinate_of(self, point: complex) -> float:
        """The coordinate of the parallel line through that point."""
        return point.imag if self.heading.real else point.real

    def breadth_of(self, box: Box) -> float:
        """The size of the box at right angles to the leg."""
        return box.height if self.heading.real else box.width

    def project(self, point: complex) -> complex:
        """The nearest point on the leg's line."""
        return complex(point.real, self.coordinate) if self.heading.real else complex(self.coordinate, point.imag)


def with_rounded_route(edge: Edge) -> Edge:
    """A bent edge between two nodes gets the route `ROUNDED` if it was drawn like an elbow. Lengths may be pixels."""
    if edge.route != "bent" or len(edge.points) < 3 or None in edge.ends:
        return edge
    steps = np.diff(edge.points)
    shares, across, down = abs(steps) / max(abs(steps).sum(), 1e-9), abs(steps.real), abs(steps.imag)
    level, upright = (shares[a < _MAX_SQUARE_SLOPE * b].sum() for a, b in ((down, across), (across, down)))
    is_square = min(level, upright) > _MIN_LEG_SHARE and level + upright > _MIN_SQUARE_SHARE
    return edge._replace(route=ROUNDED) if is_square else edge


def is_elbowed(edge: Edge) -> bool:
    return edge.route in ("elbowed", ROUNDED)


def legs_of(points: Points, max_slope: float) -> list[Leg]:
    """The legs of a stroke, or none at all if a long step is farther from both axes than `max_slope`.

    Consecutive steps along one axis make one leg, which lies at their mean coordinate, weighted by length.
    """
    runs: list[tuple[complex, list[tuple[float, float]]]] = []
    for a, b in itertools.pairwise(points):
        short, long = sorted([abs((b - a).real), abs((b - a).imag)])
        if short > max_slope * long:
            if long > 2 * _STUB_LENGTH or len(points) == 2:
                return []
        elif long:
            heading = direction((b - a).real if long == abs((b - a).real) else 1j * (b - a).imag)
            if not runs or (runs[-1][0] / heading).real == 0:
                runs.append((heading, []))
            runs[-1][1].append((Leg(heading, 0).coordinate_of((a + b) / 2), long))
    return [
        Leg(heading, sum(coordinate * length for coordinate, length in steps) / sum(length for _, length in steps))
        for heading, steps in runs
    ]


def with_stubs(legs: Sequence[Leg], stroke: Array, source: Box, target: Box) -> list[Leg]:
    """A round corner may take up all of the short leg at a node, so that the next one passes the node by."""

    def stub(leg: Leg, end: complex, box: Box, sign: int) -> list[Leg]:
        step = leg.project(box.centre) - box.centre
        across = Leg(sign * direction(step), 0)
        return [across._replace(coordinate=across.coordinate_of(end))] * (abs(step) > leg.breadth_of(box) / 2)

    return [*stub(legs[0], stroke[0], source, 1), *legs, *stub(legs[-1], stroke[-1], target, -1)] if legs else []


def at_port(leg: Leg, drawn: Node, printed: Node, legs_on_side: Array, tolerance: float) -> Leg:
    """Moves a leg that was drawn to the node `drawn` to its port, which is where it meets that node as `printed`.

    The port is the middle of the side if the leg was within `tolerance` of it, as a share of the side, and none of the
    other `legs_on_side` was nearer. Those are given by their coordinates.
    """
    middle, printed_middle = leg.coordinate_of(drawn.box.centre), leg.coordinate_of(printed.box.centre)
    if printed.shape == "plate":
        is_central = abs(leg.coordinate - middle) < tolerance / 2
        return leg._replace(coordinate=printed_middle) if is_central else clamped(leg, printed)
    share = (leg.coordinate - middle) / leg.breadth_of(drawn.box)
    others = abs(legs_on_side[abs(legs_on_side - leg.coordinate) > SAME_LINE] - middle)
    if len(others):
        tolerance = tolerance / 2 if abs(leg.coordinate - middle) < others.min() else 0
    elif not _is_flat_sided(printed, leg) or abs(share) > 0.5:
        tolerance *= 10
    offset = 0 if abs(share) <= tolerance else round(share * leg.breadth_of(printed.box) * 20) / 20
    return clamped(leg._replace(coordinate=printed_middle + offset), printed)


def _is_flat_sided(node: Node, leg: Leg) -> bool:
    """Whether the leg may meet the node anywhere along a side."""
    if node.shape == "trapezium":
        return bool((leg.heading / HEADINGS[node.pointing]).real)
    return node.shape in _FLAT_SIDED_SHAPES


def clamped(leg: Leg, *nodes: Node) -> Leg:
    """The nearest parallel leg that meets all the nodes away from their corners, if there is one."""
    for node in nodes:
        middle = leg.coordinate_of(node.box.centre)
        reach = leg.breadth_of(node.box) * (0.45 if _is_flat_sided(node, leg) else 0.3)
        leg = leg._replace(coordinate=min(max(leg.coordinate, middle - reach), middle + reach))
    return leg


def avoiding(
    obstacles: Callable[[Box], Array], legs: Sequence[Leg], path: EdgePath, source: Node, target: Node
) -> list[Leg]:
    """The legs of `path`, moved out of the boxes that they just clip, as they may once the nodes are aligned.

    `obstacles` gives the boxes [box, 4] of the other nodes near a place.
    """
    legs = list(legs)
    for index, (leg, ends) in enumerate(zip(legs, itertools.pairwise(path.points), strict=False)):
        corridor = Box.around(ends).grown(SAME_LINE / 2)
        near = obstacles(corridor)
        for box in itertools.starmap(Box, near[overlaps(np.array([corridor]), near)[0] > 0].tolist()):
            sides = (leg.coordinate_of(corner) for corner in box.grown(_STUB_LENGTH / 2).corners)
            moved = leg._replace(coordinate=round(min(sides, key=lambda side: abs(side - leg.coordinate)), 2))
            nodes_met = [source] * (index == 0) + [target] * (index == len(legs) - 1)
            if _gap(moved, leg) < 2 * _STUB_LENGTH and clamped(moved, *nodes_met) == moved:
                legs[index] = moved
    return legs


def single_leg_path(source: Node, target: Node, leg: Leg) -> EdgePath | None:
    """None unless the leg meets both nodes away from their corners."""
    if source.box.overlap(target.box) and "plate" not in (source.shape, target.shape):
        return None
    if any(_gap(clamped(leg, node), leg) > 1e-6 for node in (source, target)):
        return None
    return _path(source, target, leg, [], leg)


def elbowed_path(source: Node, target: Node, legs: Sequence[Leg]) -> EdgePath | None:
    """The first and the last leg must be at their ports. Returns None if the nodes leave no room for the corners."""
    legs = list(legs)
    if is_nearly_straight(legs):
        return single_leg_path(source, target, legs[0])
    if len(legs) > 2:
        legs[1] = _clear_of(source, legs[1], legs[0].heading)
        legs[-2] = _clear_of(target, legs[-2], -legs[-1].heading)
    corners = corners_between(legs)
    for node, corner in ((source, corners[0]), (target, corners[-1])):
        if node.shape != "plate" and node.box.contains(corner):
            return None
    return _path(source, target, legs[0], corners, legs[-1])


def is_nearly_straight(legs: Sequence[Leg]) -> bool:
    """Whether the legs are two in one line, with a step between them that is too small to print."""
    return len(legs) == 3 and legs[0].heading == legs[2].heading and _gap(legs[0], legs[2]) < SAME_LINE


def corners_between(legs: Sequence[Leg]) -> list[complex]:
    return [after.project(before.project(0)) for before, after in itertools.pairwise(legs)]


def _gap(a: Leg, b: Leg) -> float:
    """The distance between two parallel legs."""
    return abs(a.coordinate - b.coordinate)


def _clear_of(node: Node, leg: Leg, outward: complex) -> Leg:
    """Moves a leg that runs along or through the node to a stub's length from it, in the direction `outward`."""
    sign, breadth = leg.coordinate_of(outward), leg.breadth_of(node.box)
    clearance = (leg.coordinate - leg.coordinate_of(node.box.centre)) * sign - breadth / 2
    if node.shape == "plate" or not -breadth < clearance < _STUB_LENGTH / 2:
        return leg
    return leg._replace(coordinate=leg.coordinate + (_STUB_LENGTH - clearance) * sign)


def _path(source: Node, target: Node, first: Leg, corners: list[complex], last: Leg) -> EdgePath:
    """The path through the corners, with its first and last legs cut off at the nodes' outlines."""
    in_source, in_target = first.project(source.box.centre), last.project(target.box.centre)

    def end(node: Node, other: Node, start: complex, toward: complex, drawn_heading: complex) -> complex:
        if node.box.contains(toward) and (corners or other.box.area < node.box.area):  # it comes to a plate from inside
            heading = -drawn_heading
        else:
            heading = drawn_heading if not corners and other.box.contains(start) else direction(toward - start)
        return exit_point(node, start, heading)

    tail = end(source, target, in_source, corners[0] if corners else in_target, first.heading)
    head = end(target, source, in_target, corners[-1] if corners else in_source, -last.heading)
    pinned_tail = source.shape == "plate" or abs(in_source - source.box.centre) > 1e-6
    pinned_head = target.shape == "plate" or abs(in_target - target.box.centre) > 1e-6
    if not corners and (pinned_tail or pinned_head):  # TikZ would aim a free end at the other node's centre
        return EdgePath.pinned(tail, head)
    return EdgePath((tail, *corners, head), pinned_tail, pinned_head)
