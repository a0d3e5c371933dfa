"""Finds the cheapest paths along connector ink between pairs of connector ends."""

from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.outlines import distances, resampled
from unrender.models.diagram import channels
from unrender.models.diagram.candidates.ink_graph import InkGraph, step_costs
from unrender.models.diagram.maps import FINE_CELL, Maps

_TURN_COSTS = {0: 0.0, 1: 0.15, -1: 0.15, 2: 1.5, -2: 1.5}
"""By the eighths of a turn between one step and the next."""
_MAX_STRAY_CELLS = 2
"""How far a path may stray from ink."""
_PARTNERS = 4
"""An end is paired with this many others by each ranking."""
_LOOP_SPAN = 50
"""Ends that are fewer pixels apart than this may also be joined by a loop."""

_FAINT_TURN_COSTS = {0: 0.0, 1: 0.4, -1: 0.4, 2: 2.0, -2: 2.0}
_FAINT_MIN_INK, _FAINT_MIN_DARKNESS = 0.02, 0.15
"""The least probability of a connector, and the least darkness, of a stroke that a faint path follows."""
_CLEAR_END = 0.25
"""The confidence above which an end that has no partner gets a search for faint paths."""
_CHEAP_COST = 8.0
"""A path that costs less than this gives both its ends a partner."""
_MAX_UNPAIRED_ENDS = 40
_SAME_END = 5
"""A chord that ends within this many pixels of a connector end takes that as its own."""


class InkPath(NamedTuple):
    ends: tuple[int, int]
    """Indices of connector ends."""
    points: Array
    """The centres of the fine cells that it runs through, from the first end to the second."""
    cost: float
    is_faint: bool = False
    """Whether it follows a stroke that the maps hardly take for a connector."""
    is_chord: bool = False
    """Whether it is a straight stroke that was proposed for two nodes, and not traced."""


def find_paths(maps: Maps, ends: Array) -> list[InkPath]:
    """Joins each end to the few that are cheapest to reach: outright, for their distance, and among its opposites.

    The opposite of an arrow's tip is a plain end. On a connector that branches, ends of one kind lie closer together.
    """
    if len(ends) < 2:
        return []
    graph = InkGraph(_ink(maps, border_share=0.25), ends, _TURN_COSTS, _MAX_STRAY_CELLS)
    trees = graph.shortest_paths()
    costs, spans = np.array([tree.end_costs for tree in trees]), abs(ends[:, None] - ends)
    np.fill_diagonal(costs, np.inf)
    is_tip = maps.at(ends)[:, channels.ENDS].argmax(1) == 0
    is_opposite = (is_tip[:, None] != is_tip) & (maps.end_confidences(ends) > _CLEAR_END)
    opposite_costs = np.where(is_opposite & (costs < _CHEAP_COST), costs, np.inf)
    pairs = _best_pairs(rankings=[costs, (costs + 3) / (spans + 1), opposite_costs])
    paths = [InkPath((a, b), graph.path_to_end(trees[a], b), float(costs[a, b])) for a, b in pairs]
    lengths = {frozenset(path.ends): len(path.points) * FINE_CELL for path in paths}
    for a, b in np.argwhere(np.triu(spans < _LOOP_SPAN, 1)).tolist():
        # The cheapest path between the two ends of a loop is a short cut that misses the loop itself.
        is_short_cut = lengths.get(frozenset((a, b)), np.inf) < 1.3 * abs(ends[a] - ends[b]) + 10
        if is_short_cut and (loop := graph.loop(trees[a], trees[b])):
            paths.append(InkPath((a, b), *loop))
    return paths + _faint_paths(maps, ends, costs)


def with_chords(maps: Maps, ends: Array, paths: list[InkPath], chords: Array) -> tuple[Array, list[InkPath]]:
    """Adds the chords [chord, end] as paths, and those of their ends that are new. One replaces a path along it."""
    by_ends = {frozenset(path.ends): index for index, path in enumerate(paths) if not path.is_faint}
    paths = list(paths)
    for chord in chords:
        ends = np.r_[ends, [end for end in chord if abs(ends - end).min(initial=np.inf) > _SAME_END]]
        first, last = abs(ends - chord[:, None]).argmin(1).tolist()
        line = resampled(chord, FINE_CELL)
        if (index := by_ends.get(frozenset((first, last)))) is not None and distances(
            paths[index].points, chord
        ).max() < 2 * FINE_CELL:
            paths[index] = InkPath((first, last), line, paths[index].cost)
            continue
        ink = maps.at(line)[:, channels.INK].max(1)
        paths.append(InkPath((first, last), line, float(step_costs(ink).sum()), is_chord=True))
    return ends, paths


def _faint_paths(maps: Maps, ends: Array, costs: Array) -> list[InkPath]:
    """Joins the clear ends that no cheap path pairs up, along any stroke that might be a connector.

    Far from its ends, a long connector looks like any ruled line, and the maps lose it.
    """
    unpaired = _unpaired_ends(maps, ends, costs)
    if len(unpaired) < 2:
        return []
    ink, is_visible = _ink(maps, border_share=1), maps.fine[..., channels.DARKNESS, None] > _FAINT_MIN_DARKNESS
    boosted = np.maximum(ink**0.25 * (ink > _FAINT_MIN_INK) * is_visible, maps.fine[..., channels.INK])
    graph = InkGraph(boosted, ends[unpaired], _FAINT_TURN_COSTS, max_stray_cells=0)
    trees = graph.shortest_paths()
    is_close = abs(ends[unpaired, None] - ends[unpaired]) < _LOOP_SPAN
    faint_costs = np.where(is_close, np.inf, [tree.end_costs for tree in trees])
    return [
        InkPath((unpaired[a], unpaired[b]), graph.path_to_end(trees[a], b), float(faint_costs[a, b]), is_faint=True)
        for a, b in _best_pairs(rankings=[faint_costs])
        if costs[unpaired[a], unpaired[b]] > _CHEAP_COST
    ]


def _unpaired_ends(maps: Maps, ends: Array, costs: Array) -> Array:
    """Pairs up the clear ends greedily along cheap paths, and returns the indices of those that are left."""
    clear = np.flatnonzero(maps.end_confidences(ends) > _CLEAR_END)
    clear_costs = np.where(abs(ends[clear, None] - ends[clear]) < 10, np.inf, costs[clear][:, clear])
    is_paired, cheap_pairs = np.zeros(len(clear), bool), np.argwhere(clear_costs < _CHEAP_COST)
    for pair in cheap_pairs[np.argsort(clear_costs[*cheap_pairs.T])]:
        is_paired[pair] |= not is_paired[pair].any()
    return clear[~is_paired][:_MAX_UNPAIRED_ENDS]


def _best_pairs(rankings: list[Array]) -> list[tuple[int, int]]:
    """Pairs each end with the first few of each ranking [end, end] that it can reach. No pair comes twice."""
    pairs = {
        frozenset((a, b)): (a, b)
        for ranking in rankings
        for a, row in enumerate(np.argsort(ranking)[:, :_PARTNERS].tolist())
        for b in row
        if ranking[a, b] < np.inf
    }
    return list(pairs.values())


def _ink(maps: Maps, border_share: float) -> Array:
    """Returns [row, column, axis]. The maps may take a long connector for a plate's border, so that counts in part."""
    ink = maps.fine[..., channels.INK].copy()
    ink[..., ::2] += border_share * maps.fine[..., channels.PLATE_BORDER, None]  # the horizontal and vertical axes
    return ink
