"""Finds the cheapest paths from many sources at once, by delta-stepping.

It gives what SciPy's `dijkstra` does. SciPy would add a quarter to the light install, and a tenth to a cold start.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array

_DELTA = 10.0
"""Vertices whose costs lie in a band this wide are expanded together, and again whenever they get cheaper."""
_MAX_ENTRIES = 1 << 19
"""Sources are searched in groups, each with at most this many pairs of a source and a vertex, or with one source."""


class Arcs(NamedTuple):
    """Both are [origin, arc]. An arc that does not exist has an infinite cost, and any vertex as its target."""

    targets: Array
    costs: Array


def cheapest_paths(arcs: Arcs, links: Arcs, max_cost: float) -> Iterator[tuple[Array, Array]]:
    """`arcs` leave the vertices, and `links` the sources. For each source, it yields costs and predecessors [vertex].

    The cost is infinite above `max_cost`. The predecessor of a path's first vertex is the number of vertices. Of two
    equally cheap paths it takes the one with the cheaper predecessor, and then the one with the higher.
    """
    size = len(arcs.targets)
    steps = Arcs(arcs.targets - np.arange(size)[:, None], arcs.costs)
    group = max(_MAX_ENTRIES // size, 1)
    for first in range(0, len(links.targets), group):
        targets, link_costs = (array[first : first + group] for array in links)
        starts = (targets + size * np.arange(len(targets))[:, None]).ravel()
        costs = np.full(len(targets) * size, np.nextafter(max_cost, np.inf))
        np.minimum.at(costs, starts, link_costs.ravel())
        _spread(costs, steps, np.unique(starts[costs[starts] <= max_cost]))
        reached = np.flatnonzero(costs <= max_cost)
        predecessors = _predecessors(costs, steps, reached)
        predecessors[starts[costs[starts] == link_costs.ravel()]] = size
        costs[costs > max_cost] = np.inf
        yield from zip(costs.reshape(-1, size), predecessors.reshape(-1, size), strict=True)


def _spread(costs: Array, steps: Arcs, waiting: Array) -> None:
    """Lowers `costs`, which is [source, vertex] made flat, along the arcs from the `waiting` entries and on."""
    places = np.empty(len(costs), np.intp)

    def distinct(entries: Array) -> Array:
        places[entries] = order = np.arange(len(entries))
        return entries[places[entries] == order]

    while len(waiting):
        bound = costs[waiting].min() + _DELTA
        is_near = costs[waiting] < bound
        near, far = distinct(waiting[is_near]), [waiting[~is_near]]
        while len(near):
            targets, offers = _offers(costs, steps, near)
            better = np.flatnonzero(offers < costs.take(targets))
            targets, offers = targets.take(better), offers.take(better)
            np.minimum.at(costs, targets, offers)
            near = distinct(targets[offers < bound])
            far.append(targets[offers >= bound])
        waiting = np.concatenate(far)
        waiting = distinct(waiting[costs[waiting] >= bound])


def _predecessors(costs: Array, steps: Arcs, reached: Array) -> Array:
    size, arcs_per_vertex = steps.targets.shape
    targets, offers = _offers(costs, steps, reached)
    taken = np.flatnonzero(offers == costs.take(targets))
    targets, origins = targets.take(taken), reached.take(taken // arcs_per_vertex)
    least = costs.copy()
    np.minimum.at(least, targets, costs[origins])
    is_least = costs[origins] == least[targets]
    predecessors = np.full(len(costs), -1, np.int32)
    np.maximum.at(predecessors, targets[is_least], (origins[is_least] % size).astype(np.int32))
    return predecessors


def _offers(costs: Array, steps: Arcs, entries: Array) -> tuple[Array, Array]:
    """The entries [entry, arc] that these lead to, and the costs of getting there that way."""
    vertices = entries % len(steps.targets)
    targets, offers = steps.targets.take(vertices, 0), steps.costs.take(vertices, 0)
    targets += entries[:, None]
    offers += costs.take(entries)[:, None]
    return targets, offers
