"""The graph in which paths are found. A vertex is a fine cell near ink, together with one of 8 headings."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.models.diagram.candidates.shortest_paths import Arcs, cheapest_paths
from unrender.models.diagram.maps import FINE_CELL

_ROW_STEPS, _COLUMN_STEPS = np.array([(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]).T
"""By heading. A heading modulo 4 is an axis of the `INK` channels."""
_NEIGHBOUR_ROWS, _NEIGHBOUR_COLUMNS = np.array([(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1)]).T
_PADDING = 2
"""Empty cells around the map, so that no step leaves it."""
_MIN_INK, _SURE_INK = 0.025, 0.7
"""Only cells near ink of the first probability are vertices. A step costs the least on ink of the second."""
_MAX_COST = 100.0
_MAX_LOOP_COST, _MAX_HALF_LOOP_COST = 10, 8
_MIN_LOOP_RISE = 11
"""A loop goes at least this many pixels from both its ends."""


class ShortestPaths(NamedTuple):
    """The cheapest paths from one connector end to all that it can reach."""

    source: int
    vertices: Array
    """[reached], in ascending order."""
    costs: Array
    """[reached]."""
    predecessors: Array
    """[reached]."""
    end_vertices: Array
    """[end]: the vertex from which that end is reached most cheaply."""
    end_costs: Array
    """[end], with infinity for one that is out of reach."""


class InkGraph:
    """After the cells' vertices comes one that nothing reaches. Each connector end is a source."""

    def __init__(self, ink: Array, ends: Array, turn_costs: Mapping[int, float], max_stray_cells: int) -> None:
        """`ink` is [row, column, axis]. `turn_costs` holds the turns that a step may take, in eighths of a turn."""
        ink = np.pad(ink, ((_PADDING, _PADDING), (_PADDING, _PADDING), (0, 0)))
        rows, columns, headings = np.nonzero(np.tile(_is_near_ink(ink, max_stray_cells), 2))
        count = len(rows)
        vertex_at = np.full((*ink.shape[:2], 8), count, np.int32)
        vertex_at[rows, columns, headings] = np.arange(count)
        self._ends = ends
        self._points = _cell_centres(rows, columns)
        self._reversed = vertex_at[rows, columns, (headings + 4) % 8]

        entry_costs = np.append(_entry_costs(ink, rows, columns, headings), 0.0)
        turned: Array = (headings[:, None] + np.array(list(turn_costs))) % 8
        successors = vertex_at[rows[:, None] + _ROW_STEPS[turned], columns[:, None] + _COLUMN_STEPS[turned], turned]
        step_costs = entry_costs[successors] + list(turn_costs.values())
        self._end_neighbours, self._end_link_costs = _end_links(ends, vertex_at)
        last_row = (0, 1), (0, 0)
        self._arcs = _arcs(np.pad(successors, last_row, constant_values=count), np.pad(step_costs, last_row), count)
        self._links = _arcs(self._end_neighbours, self._end_link_costs, count)

    def shortest_paths(self) -> list[ShortestPaths]:
        """Returns those from each end."""
        return [self._tree(end, *found) for end, found in enumerate(cheapest_paths(self._arcs, self._links, _MAX_COST))]

    def _tree(self, end: int, costs: Array, predecessors: Array) -> ShortestPaths:
        reached = np.flatnonzero(costs < np.inf)
        totals = costs[self._end_neighbours] + self._end_link_costs
        return ShortestPaths(
            source=end,
            vertices=reached.astype(np.int32),
            costs=costs[reached].astype(np.float32),
            predecessors=predecessors[reached],
            end_vertices=self._end_neighbours[np.arange(len(totals)), totals.argmin(1)],
            end_costs=totals.min(1),
        )

    def path_to_end(self, tree: ShortestPaths, end: int) -> Array:
        """Returns the points of the cheapest path from the tree's source to an end that it reaches."""
        return self._path_to_vertex(tree, tree.end_vertices[end])

    def loop(self, first: ShortestPaths, second: ShortestPaths) -> tuple[Array, float] | None:
        """Returns the points and the cost of the cheapest loop between two sources, if there is a cheap one.

        Its apex is a cell away from both, which the two reach with opposite headings.
        """
        cheap = np.flatnonzero(first.costs < _MAX_HALF_LOOP_COST)
        vertices = first.vertices[cheap]
        points, opposite = self._points[vertices], self._reversed[vertices]
        in_second = second.vertices.searchsorted(opposite).clip(max=len(second.vertices) - 1)
        rise = np.minimum(abs(points - self._ends[first.source]), abs(points - self._ends[second.source]))
        costs = first.costs[cheap] + second.costs[in_second]
        costs[(second.vertices[in_second] != opposite) | (rise < _MIN_LOOP_RISE)] = np.inf
        if costs.min(initial=np.inf) > _MAX_LOOP_COST:
            return None
        apex = costs.argmin()
        outbound, inbound = self._path_to_vertex(first, vertices[apex]), self._path_to_vertex(second, opposite[apex])
        return np.r_[outbound, inbound[-2::-1]], float(costs[apex])

    def _path_to_vertex(self, tree: ShortestPaths, vertex: int) -> Array:
        backwards = []
        while vertex < len(self._points):
            backwards.append(vertex)
            vertex = tree.predecessors[tree.vertices.searchsorted(vertex)]
        return self._points[backwards[::-1]]


def step_costs(ink: Array) -> Array:
    """The cost of a level or upright step onto cells with those probabilities of a connector."""
    return 0.03 - np.log((ink / _SURE_INK).clip(0.004, 1))


def _cell_centres(rows: Array, columns: Array) -> Array:
    """From the cells of the padded map to points."""
    return (columns - (_PADDING - 0.5) + 1j * (rows - (_PADDING - 0.5))) * FINE_CELL


def _is_near_ink(ink: Array, max_cells: int) -> Array:
    """Returns bool [row, column, axis], which is false along the border."""
    is_near = cv2.dilate((ink > _MIN_INK).view(np.uint8), np.ones((2 * max_cells + 1,) * 2, np.uint8)).view(bool)
    is_near[[0, -1]] = is_near[:, [0, -1]] = False
    return is_near


def _entry_costs(ink: Array, rows: Array, columns: Array, headings: Array) -> Array:
    """The cost of a step onto each vertex. Ink along a neighbouring axis counts in part, and a diagonal is longer."""
    own, left, right = (ink[rows, columns, (headings + turn) % 4] for turn in (0, -1, 1))
    support = np.maximum(own, 0.35 * np.maximum(left, right))
    return step_costs(support) * (1 + 0.414 * (headings % 2))


def _end_links(ends: Array, vertex_at: Array) -> tuple[Array, Array]:
    """Returns the vertices [end, 72] of the 3 x 3 cells around each end, and the costs between the end and them."""
    rows = (ends.imag // FINE_CELL).astype(int)[:, None] + _PADDING + _NEIGHBOUR_ROWS
    columns = (ends.real // FINE_CELL).astype(int)[:, None] + _PADDING + _NEIGHBOUR_COLUMNS
    distances = abs(_cell_centres(rows, columns) - ends[:, None])
    return vertex_at[rows, columns].reshape(len(ends), -1), np.repeat(0.02 * distances**2 + 1e-3, 8, 1)


def _arcs(targets: Array, costs: Array, nowhere: int) -> Arcs:
    return Arcs(targets, np.where(targets == nowhere, np.inf, costs.astype(float)))
