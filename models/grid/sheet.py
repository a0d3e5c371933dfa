"""Grids of any sizes as one batch with no padding: flat lists of cells and of calls, and indices between them.

A state has a layer for each colour that it still needs. No layer knows which colour it is, so all colours are learned
at once.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.grid.boxes import useful_boxes

CELL_FEATURES, CALL_FEATURES = 5, 12


class Layer(NamedTuple):
    """`boxes` are the rows of `useful_boxes`, and `covers` is [box, cell]."""

    color: int
    boxes: Array
    covers: Array


class State(NamedTuple):
    canvas: Array
    target: Array
    layers: list[Layer]

    @classmethod
    def of(cls, canvas: Array, target: Array) -> "State":
        layers = []
        for color in np.unique(target[canvas != target]).tolist():
            boxes = useful_boxes(canvas, target, color)
            layers.append(Layer(color, boxes, _covers(boxes, *target.shape)))
        return cls(canvas, target, layers)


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


def sheet(states: Sequence[State]) -> dict[str, Array]:
    """Cells are grouped by `row`, `column` and `layer`, and across a state's layers by `spot`.

    Calls keep the order of the states' layers and boxes. `slots` places them in a table [state, call].
    """
    parts: dict[str, list[Array]] = defaultdict(list)
    cells = rows = columns = spots = layers = 0
    for number, (canvas, target, own_layers) in enumerate(states):
        height, width = target.shape
        y, x, around = _geometry(height, width)
        wrong = (canvas != target).ravel()
        for color, boxes, covers in own_layers:
            own = target.ravel() == color
            wanted = own & wrong
            ys, xs = y[wanted], x[wanted]
            among = (ys[0] <= y) & (y <= ys[-1]) & (xs.min() <= x) & (x <= xs.max())
            features = np.array([wanted, own & ~wrong, ~own & wrong, ~own & ~wrong, among], np.float32).T
            owners, covered = covers.nonzero()
            counts = np.add.reduceat(features[covered], np.searchsorted(owners, np.arange(len(boxes))))
            top, left, bottom, right, _ = boxes.T
            for name, part in {
                "cells": features,
                "neighbours": np.where(around < 0, 0, around + cells + 1),
                "row": y + rows,
                "column": x + columns,
                "layer": np.full(target.size, layers),
                "spot": np.arange(spots, spots + target.size),
                "covered": covered + cells,
                "corners": np.array([a * width + b for a in (top, bottom) for b in (left, right)]).T + cells,
                "boxes": boxes,
                "counts": np.column_stack([counts[:, :4], len(ys) - counts[:, 0]]),
                "states": np.full(len(boxes), number),
            }.items():
                parts[name].append(part)
            cells, rows, columns, layers = cells + target.size, rows + height, columns + width, layers + 1
        spots += target.size
    arrays = {name: np.concatenate(each) for name, each in parts.items()}
    counts, owners = arrays.pop("counts"), arrays.pop("states")
    areas = counts[:, :4].sum(1).astype(np.int64)
    return arrays | {
        "calls": np.column_stack([np.log1p(counts), counts == 0, counts[:, ::3] / areas[:, None]]).astype(np.float32),
        "functions": _functions(arrays.pop("boxes")),
        "offsets": areas.cumsum() - areas,
        "slots": np.stack([owners, np.arange(len(owners)) - np.searchsorted(owners, owners)]),
    }


def _functions(boxes: Array) -> Array:
    """Numbered in the order of the grammar: dot, vline, hline, block, border."""
    top, left, bottom, right, hollow = boxes.T
    return (top < bottom) + 2 * (left < right) + hollow
