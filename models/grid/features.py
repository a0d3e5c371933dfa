"""The grid network's input. Grids of any sizes share a batch with no padding, as flat lists of cells and of calls.

A state has a layer of cells for each colour that it still needs. No layer knows which colour it is, so all colours are
learned at once.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.languages.grid.boxes import useful_boxes
from unrender.languages.grid.executor import paint, start_of
from unrender.models.common.groups import rows_by_group
from unrender.program.statements import Call


class ColorLayer(NamedTuple):
    """The candidate calls of one colour."""

    color: int
    boxes: Array
    """[call, field]: the rows of `useful_boxes`, which are top, left, bottom, right and hollow."""
    covers: Array
    """bool [call, cell]: the cells that each call paints."""


class GridState(NamedTuple):
    """A state with its candidate calls. A finished state has no layers."""

    canvas: Array
    target: Array
    layers: list[ColorLayer]

    @classmethod
    def after(cls, problem: Problem, calls: Sequence[Call]) -> "GridState":
        canvas, target, layers = paint(calls, start_of(problem)), problem.target, []
        for color in np.unique(target[canvas != target]).tolist():
            boxes = useful_boxes(canvas, target, color)
            layers.append(ColorLayer(color, boxes, _covers(boxes, *target.shape)))
        return cls(canvas, target, layers)


class _CellFeatures(NamedTuple):
    """Each is bool [cell], for one layer. Exactly one of the first four holds for a cell."""

    wanted: Array
    """The cell needs this colour, and lacks it."""
    done: Array
    """It needs this colour, and has it."""
    other_wrong: Array
    """It needs another colour, and lacks it."""
    other_right: Array
    """It needs another colour, and has it, so this colour would spoil it."""
    within_wanted: Array
    """It lies in the bounding box of the wanted cells."""


class _CallCounts(NamedTuple):
    """Each is float32 [call]. The first four count the cells of each kind in `_CellFeatures` that the call paints."""

    wanted: Array
    done: Array
    other_wrong: Array
    other_right: Array
    still_wanted: Array
    """The layer's wanted cells that the call does not paint."""


GROUPS = ("row", "column", "layer", "position")
"""The kinds of group that a cell is in."""
CELL_FEATURES = len(_CellFeatures._fields)
CALL_FEATURES = 2 * len(_CallCounts._fields) + 2
"""The logarithm of each count, whether each is 0, and the shares of its area that the call fixes and spoils."""


def input_arrays(states: Sequence[GridState]) -> dict[str, Array]:
    """The arrays of unfinished states. Cells and calls keep the order of the states and of their layers.

    - `cells` [cell, feature] and `calls` [call, feature].
    - `neighbours` [cell, left right up down]: 1 plus the neighbour's number, or 0 beyond the edge.
    - `row`, `column`, `layer` and `position` [cell]: the groups that a cell is in. A position is one place of a grid
      in all its layers. `GROUP.sizes` [group, 1] counts each group's cells.
    - `covered`: the cells of every call in one list, in which `offsets` [call] says where each call's cells start.
    - `corners` [call, 4]: the cells at its corners.
    - `functions` [call]: its function's number in the grammar. `calls_of.NUMBER` lists that function's calls, if any.
    - `states` and `slots` [call]: its state, and its number among that state's calls.
    - `slot_functions`: int8 [state, slot], the function of the call there, or -1 past the state's last call.
    """
    parts: dict[str, list[Array]] = defaultdict(list)
    cells = rows = columns = positions = layers = 0  # how many of each came before
    for number, state in enumerate(states):
        (height, width), size = state.target.shape, state.target.size
        y, x, neighbours = _geometry(height, width)
        for color, boxes, covers in state.layers:
            features = _cell_features(state, color)
            feature_rows = np.array(features, np.float32).T
            painting_calls, covered = covers.nonzero()
            starts = np.searchsorted(painting_calls, np.arange(len(boxes)))
            painted = _CellFeatures(*np.add.reduceat(feature_rows[covered], starts).T)
            still_wanted = int(np.count_nonzero(features.wanted)) - painted.wanted
            counts = _CallCounts(painted.wanted, painted.done, painted.other_wrong, painted.other_right, still_wanted)
            top, left, bottom, right, _ = boxes.T
            for name, part in {
                "cells": feature_rows,
                "neighbours": np.where(neighbours < 0, 0, neighbours + cells + 1),
                "row": y + rows,
                "column": x + columns,
                "layer": np.full(size, layers),
                "position": np.arange(positions, positions + size),
                "covered": covered + cells,
                "corners": np.array([a * width + b for a in (top, bottom) for b in (left, right)]).T + cells,
                "boxes": boxes,
                "counts": np.array(counts).T,
                "states": np.full(len(boxes), number),
            }.items():
                parts[name].append(part)
            cells, rows, columns, layers = cells + size, rows + height, columns + width, layers + 1
        positions += size
    arrays = {name: np.concatenate(pieces) for name, pieces in parts.items()}
    call_arrays = _call_arrays(arrays.pop("counts"), arrays.pop("boxes"), arrays["states"])
    return arrays | call_arrays | {f"{group}.sizes": np.bincount(arrays[group])[:, None] for group in GROUPS}


def _cell_features(state: GridState, color: int) -> _CellFeatures:
    y, x, _ = _geometry(*state.target.shape)
    own, wrong = state.target.ravel() == color, (state.canvas != state.target).ravel()
    wanted = own & wrong
    wanted_y, wanted_x = y[wanted], x[wanted]
    within_wanted = (wanted_y[0] <= y) & (y <= wanted_y[-1]) & (wanted_x.min() <= x) & (x <= wanted_x.max())
    return _CellFeatures(wanted, own & ~wrong, ~own & wrong, ~own & ~wrong, within_wanted)


def _call_arrays(counts: Array, boxes: Array, states: Array) -> dict[str, Array]:
    """`counts` is [call, field of `_CallCounts`]."""
    painted = _CallCounts(*counts.T)
    areas = (painted.wanted + painted.done + painted.other_wrong + painted.other_right).astype(np.int64)
    features = [np.log1p(counts), counts == 0, painted.wanted / areas, painted.other_right / areas]
    top, left, bottom, right, hollow = boxes.T
    functions = (top < bottom) + 2 * (left < right) + hollow  # dot, vline, hline, block, border
    slots = np.arange(len(states)) - np.searchsorted(states, states)
    slot_functions = np.full((states[-1] + 1, slots.max() + 1), -1, np.int8)
    slot_functions[states, slots] = functions
    return {
        "calls": np.column_stack(features).astype(np.float32),
        "functions": functions,
        "offsets": areas.cumsum() - areas,
        "slots": slots,
        "slot_functions": slot_functions,
        **rows_by_group("calls_of", functions),
    }


def _covers(boxes: Array, rows: int, columns: int) -> Array:
    top, left, bottom, right, hollow = boxes.T[:, :, None, None]
    y, x = np.arange(rows)[:, None], np.arange(columns)
    hole = ((top < y) & (y < bottom) & (hollow > 0)) & ((left < x) & (x < right))
    return (((top <= y) & (y <= bottom)) & ((left <= x) & (x <= right)) & ~hole).reshape(len(boxes), -1)


@cache
def _geometry(rows: int, columns: int) -> tuple[Array, Array, Array]:
    """Each cell's row, its column, and its neighbours [cell, left right up down], with -1 beyond the edge."""
    cells = np.pad(np.arange(rows * columns).reshape(rows, columns), 1, constant_values=-1)
    around = np.stack([cells[1:-1, :-2], cells[1:-1, 2:], cells[:-2, 1:-1], cells[2:, 1:-1]], axis=2)
    return *np.divmod(np.arange(rows * columns), columns), around.reshape(-1, 4)
