"""Computes the groups of edge features that depend on the edges chosen so far."""

from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.models.diagram.candidates.edge_kinds import BACKWARD, FORWARD, TWO_WAY, UNDIRECTED, ChosenEdge
from unrender.models.diagram.candidates.strokes import OWN_CELL, CandidateStrokes

_TAIL, _HEAD, _PLAIN = _ROLES = range(3)
"""What an end of a chosen edge is: an arrow's tail, an arrow's head, or an end of a line with no arrowhead."""


class EdgeContext:
    """Each method returns its group's columns for the paths at `rows`, as [row, end] or as [row]."""

    def __init__(
        self, strokes: CandidateStrokes, end_nodes: Array, node_count: int, chosen: Sequence[ChosenEdge]
    ) -> None:
        self._strokes = strokes
        # Nodes count from 1 here, which leaves slot 0 for the free ends.
        self._slots, self._slot_count = end_nodes + 1, node_count + 1
        self._paths = np.array([edge.path for edge in chosen], int)
        self._kinds = kinds = np.array([edge.kind for edge in chosen], int)
        self._is_head = np.column_stack([kinds == BACKWARD, kinds == FORWARD]) | (kinds == TWO_WAY)[:, None]
        self._roles = np.where(kinds[:, None] == UNDIRECTED, _PLAIN, np.where(self._is_head, _HEAD, _TAIL))
        self._is_covered = _covered_points(strokes, self._paths)

    def end_uses(self, rows: Array) -> Array:
        """How many chosen edges use the same connector end, in each role."""
        ends = self._strokes.end_indices
        uses = np.zeros((len(_ROLES), ends.max() + 1))
        np.add.at(uses, (self._roles, ends[self._paths]), 1)
        return uses[:, ends[rows]].clip(max=2)

    def node_degrees(self, rows: Array) -> list[Array]:
        """How many chosen edges meet the end's node in each role, and for each role whether none does."""
        counts = np.zeros((len(_ROLES), self._slot_count))
        np.add.at(counts, (self._roles, self._slots[self._paths]), 1)
        counts[:, 0] = 0
        degrees = counts[:, self._slots[rows]]
        return [*degrees.clip(max=3) / 2, *(degrees == 0)]

    def parallel_edges(self, rows: Array) -> list[Array]:
        """How many chosen edges join the same two nodes, and have no arrowhead at this end."""
        chosen, slots = self._slots[self._paths], self._slots[rows]
        counts = np.zeros((self._slot_count, self._slot_count))
        np.add.at(counts, (chosen, chosen[:, ::-1]), np.where(self._roles == _HEAD, 0, 1))
        return [counts[slots, slots[:, ::-1]].clip(max=2)]

    def end_coverage(self, rows: Array) -> list[Array]:
        """The share of the last few points that chosen edges cover, and the distance to the nearest of their ends."""
        lines, points = self._strokes.lines, self._strokes.end_points
        shares = np.column_stack([lines.mean(self._is_covered, steps < 4)[rows] for steps in lines.steps_from_ends])
        return [shares, abs(points[rows, :, None] - points[self._paths].ravel()).min(2, initial=20) / 10]

    def coverage(self, rows: Array) -> list[Array]:
        """The share of the path that chosen edges cover, and the length that they do not."""
        lines = self._strokes.lines
        return [lines.mean(self._is_covered)[rows], np.log1p(lines.sum(~self._is_covered)[rows]) / 2]

    def chosen_edges(self) -> list[float]:
        """The shares of the chosen edges that are undirected, dashed and arrows, and their number, for all rows."""
        traits = self._kinds == UNDIRECTED, self._strokes.dashed[self._paths], self._is_head.any(1)
        count = len(self._paths)
        return [*(np.mean(trait) if count else 0.5 for trait in traits), np.log1p(count) / 2]


def _covered_points(strokes: CandidateStrokes, chosen_paths: Array) -> Array:
    """Returns, for each point of each path, whether a chosen path runs along it."""
    is_chosen, is_covered = np.zeros(len(strokes.lines), bool), np.zeros(strokes.footprints.max() + 1, bool)
    is_chosen[chosen_paths] = True
    is_covered[strokes.footprints[strokes.lines.spread(is_chosen)]] = True
    return is_covered[strokes.footprints[:, OWN_CELL]]
