"""Cuts each branch of a connector off at its fork, so that a trunk is drawn once, with one head and even dashes."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from unrender.languages.diagram.figure import Edge, Points
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction, nearest_on
from unrender.languages.diagram.writing.layout.trunks import MAX_TRUNKS, outward
from unrender.languages.diagram.writing.marks import dash_of, heads_of

_EPSILON = 1e-3
_MIN_TRUNK_LENGTH = 0.1
"""In centimetres."""


class Fork(NamedTuple):
    """Where one end of a branch lies on the path of an earlier edge."""

    at_head: bool
    trunk: int
    """The index of that edge."""
    position: float
    """As a caption's."""


class _Cut(NamedTuple):
    length: float
    path: EdgePath
    fork: Fork


def cut_at_forks(edges: Sequence[Edge], paths: Sequence[EdgePath]) -> list[tuple[EdgePath, Fork | None]]:
    """What is drawn of each path. It loses the stretch at one end that an earlier edge draws in the same way."""
    drawn: list[tuple[EdgePath, Fork | None]] = []
    earlier: dict[Hashable, list[int]] = defaultdict(list)
    for index, (edge, path) in enumerate(zip(edges, paths, strict=True)):
        cuts: list[_Cut] = []
        for at_head, port in _ports(edge, path):
            if not path.is_curve and not _has_end_text(edge, at_head):
                found = (_cut(path, paths[i], drawn[i][0], i, at_head) for i in earlier[port][:MAX_TRUNKS])
                cuts += filter(None, found)
            if not path.rounded_corners:
                earlier[port].append(index)
        heads = heads_of(edge)
        best = max(cuts, key=lambda cut: (bool(heads[cut.fork.at_head]), round(cut.length, 2)), default=None)
        drawn.append((best.path, best.fork) if best else (path, None))
    return drawn


def _has_end_text(edge: Edge, at_head: bool) -> bool:
    return any((edge.head_text, edge.head_text_box) if at_head else (edge.tail_text, edge.tail_text_box))


def _ports(edge: Edge, path: EdgePath) -> Iterator[tuple[bool, Hashable]]:
    """For each end at a node, whether it is the head, and all that two edges must have in common to be one there."""
    for at_head, key, head in zip((False, True), edge.ends, heads_of(edge), strict=True):
        if key is not None and edge.points and edge.source != edge.target:
            point = path.points[-1 if at_head else 0]
            place = round(point.real / _EPSILON), round(point.imag / _EPSILON)
            yield at_head, (at_head, key, place, head, dash_of(edge), edge.thick, edge.colour)


def _cut(path: EdgePath, trunk: EdgePath, drawn: EdgePath, trunk_index: int, at_head: bool) -> _Cut | None:
    """`drawn` is what is drawn of the trunk."""
    length, rest = _parting(*(tuple(outward(whole.polyline, at_head).tolist()) for whole in (path, trunk)))
    if length < _MIN_TRUNK_LENGTH or len(rest) < 2:
        return None
    position, nearest = nearest_on(drawn.polyline, rest[0])
    if abs(nearest - rest[0]) > _EPSILON:
        return None
    position /= len(drawn.polyline) - 1 if drawn.is_curve else 1
    cut = path._replace(points=rest[::-1] if at_head else rest)
    return _Cut(length, cut, Fork(at_head, trunk_index, round(position, 3)))


def _parting(line: Points, other: Points) -> tuple[float, Points]:
    """How far two lines from one point run together, and the rest of the first from there."""
    here, length, mine, theirs = line[0], 0.0, 1, 1
    while mine < len(line) and theirs < len(other):
        step, other_step = line[mine] - here, other[theirs] - here
        shorter = min(step, other_step, key=abs)
        if abs(shorter) > _EPSILON and abs(direction(step) - direction(other_step)) > _EPSILON:
            break
        here, length = here + shorter, length + abs(shorter)
        mine += abs(step) < abs(shorter) + _EPSILON
        theirs += abs(other_step) < abs(shorter) + _EPSILON
    return length, (here, *line[mine:])
