"""Writes the straight legs of an edge as TikZ's operations, in a way that keeps its shape when a node is moved."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from unrender.languages.diagram.writing.formats.tikz.syntax import coordinate, number

_EPSILON = 1e-6


class End(NamedTuple):
    """How a path refers to one of its ends. Both are empty for a loose end."""

    free: str
    """As it is best written, which may be the node as a whole."""
    point: str
    """As the very point."""


class Operation(NamedTuple):
    """An operator and the point that it leads to. It draws the legs from `start` on, counted as a caption's position.

    `breaks` are the positions at which it has come half way, if it has two legs, and all the way.
    """

    operator: str
    point: str
    start: float
    breaks: tuple[float, ...]

    def share(self, position: float) -> float:
        """TikZ's `pos` for a position."""
        stops = list(itertools.pairwise([self.start, *self.breaks]))
        part, (low, high) = next(
            (found for found in enumerate(stops) if position <= found[1][1]), (len(stops) - 1, stops[-1])
        )
        return (part + (position - low) / max(high - low, _EPSILON)) / len(stops)


def is_orthogonal(step: complex) -> bool:
    return min(abs(step.real), abs(step.imag)) < _EPSILON


def line_path(steps: Sequence[complex], tail: End, head: End, ends_at_node: bool) -> tuple[str, list[Operation]]:
    """The start of the path, and its operations."""
    is_elbowed = len(steps) > 2 and all(_is_corner(*pair) for pair in itertools.pairwise(steps[-3:]))
    if is_elbowed and ends_at_node and tail.point:
        if len(steps) > 3:
            return tail.point, _with_stub(steps, head)
        return (_between if (steps[0] / steps[2]).real > 0 else _around)(steps, tail, head)
    last_legs = 0 if not head.point else 2 if len(steps) > 1 and all(map(is_orthogonal, steps[-2:])) else 1
    count = len(steps) - last_legs
    operations = _relative(steps[:count])
    if last_legs:
        operator = _elbow(*steps[-2:]) if last_legs == 2 else "--"
        operations.append(Operation(operator, head.free, count, tuple(range(count + 1, len(steps) + 1))))
    if not tail.point:
        return f"{head.free} {'+' if len(steps) == 1 else '++'}{coordinate(-sum(steps))}", operations
    return tail.point if count else tail.free, operations  # TikZ would count steps from the centre of a whole node


def _is_corner(first: complex, second: complex) -> bool:
    is_long = min(abs(first), abs(second)) > _EPSILON
    return is_long and is_orthogonal(first) and abs((first / second).real) < _EPSILON


def _elbow(first: complex, second: complex) -> str:
    return "-|" if abs(first.real) > _EPSILON or abs(second.imag) > _EPSILON else "|-"


def _relative(steps: Sequence[complex]) -> list[Operation]:
    return [Operation("--", f"++{coordinate(step)}", leg, (leg + 1,)) for leg, step in enumerate(steps)]


def _between(steps: Sequence[complex], tail: End, head: End) -> tuple[str, list[Operation]]:
    """A Z, whose middle leg stays between the two nodes."""
    share = abs(steps[0]) / abs(steps[0] + steps[2])
    middle = f"(${tail.point}!{number(share)}!{head.point}$)"
    return tail.free, [
        Operation(_elbow(*steps[:2]), middle, 0, (1, 1 + share)),
        Operation(_elbow(*steps[1:]), head.free, 1 + share, (2, 3)),
    ]


def _around(steps: Sequence[complex], tail: End, head: End) -> tuple[str, list[Operation]]:
    """A U, whose middle leg stays beyond both nodes."""
    is_level = abs(steps[0].real) > _EPSILON
    is_positive, axis = (steps[0].real > 0, "x") if is_level else (steps[0].imag < 0, "y")
    gap = number(min(abs(steps[0]), abs(steps[2])))
    track = f"{{{'max' if is_positive else 'min'}(\\{axis}1, \\{axis}2) {'+' if is_positive else '-'} {gap}cm}}"
    corner = f"({track}, \\y1)" if is_level else f"(\\x1, {track})"
    start = f"let \\p1={tail.point}, \\p2={head.point} in {tail.free}"
    return start, [Operation("--", corner, 0, (1,)), Operation(_elbow(*steps[1:]), head.free, 1, (2, 3))]


def _with_stub(steps: Sequence[complex], head: End) -> list[Operation]:
    """The first legs go with the source, the last one with the target, and two between them stretch."""
    count = len(steps) - 3
    stub = f"(${head.point} + {coordinate(-steps[-1])}$)"
    return [
        *_relative(steps[:count]),
        Operation(_elbow(*steps[-3:-1]), stub, count, (count + 1, count + 2)),
        Operation("--", head.free, count + 2, (count + 3,)),
    ]
