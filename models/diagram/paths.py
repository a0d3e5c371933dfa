"""The cheapest ways along connector ink between ends. A state is a cell with one of 8 headings."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from unrender.models.diagram import layout as at
from unrender.models.diagram.layout import Maps

from unrender.arrays import Array

_STEPS = np.array([(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)])
_TURNS = {0: 0.0, 1: 0.15, -1: 0.15, 2: 1.5, -2: 1.5}
_STIFF_TURNS = {0: 0.0, 1: 0.4, -1: 0.4, 2: 2.0, -2: 2.0}
_FAINT, _SURE = 0.025, 0.7
_POSSIBLE, _VISIBLE = 0.02, 0.15
"""The least belief and the least darkness of a stroke that a far path follows."""
_GAP = 2
"""Cells that a path may stray from ink."""
_MOST_COST = 100.0
_PARTNERS = 4
_CLEAR, _CHEAP, _MOST_LONE = 0.25, 8.0, 40
_LOOP_SPAN, _LOOP_RISE = 50, 11
"""Pixels. Ends this close may also be joined by a loop, which goes at least that far from both."""
_AROUND = np.array([(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1)])


class Path(NamedTuple):
    """`ends` are indices. `cells` are the points that it runs through, from the first end to the second."""

    ends: tuple[int, int]
    cells: Array
    cost: float
    is_far: bool = False


def paths(maps: Maps, ends: Array) -> list[Path]:
    """For each end, to the few others that are cheapest to reach, and the few that are cheapest for their distance."""
    if len(ends) < 2:
        return []
    graph = _Graph(_ink(maps, rim_share=0.25), ends, _TURNS, _GAP)
    searches = [graph.search(end) for end in range(len(ends))]
    costs = np.array([each.costs for each in searches])
    np.fill_diagonal(costs, np.inf)
    rates = (costs + 3) / (abs(ends[:, None] - ends) + 1)
    pairs = _partners(costs, costs, rates)
    found = [Path((a, b), graph.cells(searches[a], searches[a].arrivals[b]), float(costs[a, b])) for a, b in pairs]
    lengths = {frozenset(path.ends): len(path.cells) * at.FINE for path in found}
    for a, b in np.argwhere(np.triu(abs(ends[:, None] - ends) < _LOOP_SPAN, 1)).tolist():
        if lengths.get(frozenset((a, b)), np.inf) < 1.3 * abs(ends[a] - ends[b]) + 10:  # that way is a short cut
            found += graph.loops(a, b, searches[a], searches[b])
    return found + _far_paths(maps, ends, costs)


def _far_paths(maps: Maps, ends: Array, costs: Array) -> list[Path]:
    """Between clear ends that no cheap path pairs up, along any stroke that might be a connector.

    Far from its ends, a long connector looks like any ruled line, and the maps lose it.
    """
    clear = np.flatnonzero(maps.at(ends)[:, at.TIP : at.PLAIN_END + 1].sum(1) > _CLEAR)
    among = np.where(abs(ends[clear, None] - ends[clear]) < 10, np.inf, costs[clear][:, clear])
    is_paired, cheap = np.zeros(len(clear), bool), np.argwhere(among < _CHEAP)
    for pair in cheap[np.argsort(among[*cheap.T])]:
        is_paired[pair] |= not is_paired[pair].any()
    lone = clear[~is_paired][:_MOST_LONE]
    if len(lone) < 2:
        return []
    possible = _ink(maps, rim_share=1)
    possible = possible**0.25 * (possible > _POSSIBLE) * (maps.fine[..., at.DARKEST, None] > _VISIBLE)
    graph = _Graph(np.maximum(possible, maps.fine[..., at.INK]), ends[lone], _STIFF_TURNS, gap=0)
    searches = [graph.search(end) for end in range(len(lone))]
    far = np.where(abs(ends[lone, None] - ends[lone]) < _LOOP_SPAN, np.inf, [each.costs for each in searches])
    return [
        Path((lone[a], lone[b]), graph.cells(searches[a], searches[a].arrivals[b]), float(far[a, b]), is_far=True)
        for a, b in _partners(far, far)
        if costs[lone[a], lone[b]] > _CHEAP
    ]


def _partners(costs: Array, *rankings: Array) -> list[tuple[int, int]]:
    """Each end with the few that come first in each ranking, if it reaches them. Each pair comes once."""
    firsts = np.hstack([np.argsort(each)[:, :_PARTNERS] for each in rankings]).tolist()
    return list(
        {frozenset((a, b)): (a, b) for a, row in enumerate(firsts) for b in row if costs[a, b] < np.inf}.values()
    )


def _ink(maps: Maps, rim_share: float) -> Array:
    """A long connector may be taken for the side of a plate."""
    ink = maps.fine[..., at.INK].copy()
    ink[..., ::2] += rim_share * maps.fine[..., at.RIM, None]
    return ink


class _Search(NamedTuple):
    """From one end: the states that it reached, in order, and the best state at each end with its cost."""

    states: Array
    distances: Array
    previous: Array
    arrivals: Array
    costs: Array


class _Graph:
    def __init__(self, ink: Array, ends: Array, turns: dict[int, float], gap: int) -> None:
        self._ends = ends
        ink = np.pad(ink, ((2, 2), (2, 2), (0, 0)))
        near = cv2.dilate((ink > _FAINT).view(np.uint8), np.ones((2 * gap + 1,) * 2, np.uint8)).view(bool)
        ink = np.maximum(ink, 0.35 * np.maximum(np.roll(ink, 1, 2), np.roll(ink, -1, 2)))
        near[[0, -1]] = near[:, [0, -1]] = False
        rows, columns, headings = np.nonzero(np.tile(near, 2))
        count = len(rows)
        numbers = np.full((*near.shape[:2], 8), count + len(ends), np.int32)  # a state that nothing reaches
        numbers[rows, columns, headings] = np.arange(count)
        self._points = (columns - 1.5 + 1j * (rows - 1.5)) * at.FINE
        self._reversed = numbers[rows, columns, (headings + 4) % 8]
        tolls = (0.03 - np.log((ink[rows, columns, headings % 4] / _SURE).clip(0.004, 1))) * (
            1 + 0.414 * (headings % 2)
        )
        tolls = np.append(tolls, np.zeros(len(ends) + 1))

        turned: Array = (headings[:, None] + np.array(list(turns))) % 8
        onward = numbers[rows[:, None] + _STEPS[turned, 0], columns[:, None] + _STEPS[turned, 1], turned]
        weights = tolls[onward] + list(turns.values())
        cells = (np.column_stack([ends.imag, ends.real]) // at.FINE).astype(int)[:, None] + 2 + _AROUND
        self._doors = numbers[cells[..., 0], cells[..., 1]].reshape(len(ends), -1)
        away = abs((cells[..., 1] - 1.5 + 1j * (cells[..., 0] - 1.5)) * at.FINE - ends[:, None])
        self._fees = np.repeat(0.02 * away**2 + 1e-3, 8, 1)
        targets, weights = (np.concatenate(each, None) for each in ((onward, self._doors), (weights, self._fees)))
        kept = targets < count
        starts = np.r_[
            np.arange(count) * len(turns), onward.size + np.arange(len(ends) + 1) * self._doors.shape[1], len(kept)
        ]
        size = count + len(ends) + 1
        self._matrix = csr_array(
            (weights[kept], targets[kept], np.append(0, kept.cumsum())[starts].astype(np.int32)), (size, size)
        )

    def search(self, end: int) -> _Search:
        distances, previous = dijkstra(self._matrix, True, len(self._points) + end, True, limit=_MOST_COST)
        states, totals = np.flatnonzero(distances[: len(self._points)] < np.inf), distances[self._doors] + self._fees
        arrivals = self._doors[np.arange(len(totals)), totals.argmin(1)]
        return _Search(
            states.astype(np.int32), distances[states].astype(np.float32), previous[states], arrivals, totals.min(1)
        )

    def cells(self, search: _Search, state: int) -> Array:
        way = []
        while state < len(self._points):
            way.append(state)
            state = search.previous[search.states.searchsorted(state)]
        return self._points[way[::-1]]

    def loops(self, a: int, b: int, first: _Search, second: _Search) -> list[Path]:
        """By way of the far state that both reach most cheaply, with opposite headings."""
        cheap = np.flatnonzero(first.distances < 8)
        states = first.states[cheap]
        there = second.states.searchsorted(self._reversed[states]).clip(max=len(second.states) - 1)
        rise = np.minimum(abs(self._points[states] - self._ends[a]), abs(self._points[states] - self._ends[b]))
        costs = first.distances[cheap] + second.distances[there]
        costs[(second.states[there] != self._reversed[states]) | (rise < _LOOP_RISE)] = np.inf
        if costs.min(initial=np.inf) > 10:
            return []
        apex = states[costs.argmin()]
        cells = np.r_[self.cells(first, apex), self.cells(second, self._reversed[apex])[-2::-1]]
        return [Path((a, b), cells, float(costs.min()))]
