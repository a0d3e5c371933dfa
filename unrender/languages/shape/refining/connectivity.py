"""Measures how much of a bitmap floats apart from the rest. Cells that share a corner are connected."""

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import SIZE
from unrender.languages.shape.refining.compiling import compiled
from unrender.languages.shape.refining.rasteriser import count_common


@compiled
def detached_share(drawn: Array, reached: Array) -> float:
    """The share of the cells in the smaller of two groups: the piece with the first cell, and all the rest.

    `reached` is a buffer of the same size.
    """
    reached[:] = 0
    for word in range(len(drawn)):
        if drawn[word]:
            reached[word] = drawn[word] & -np.int64(drawn[word])
            break
    else:
        return 0.0
    total, in_piece, direction = count_common(drawn, drawn, 0, SIZE), 1, 1
    while in_piece < total:
        for index in range(len(drawn)):
            word = index if direction > 0 else len(drawn) - 1 - index
            if drawn[word] != reached[word]:
                _reach(drawn, reached, word)
        before, in_piece, direction = in_piece, count_common(reached, reached, 0, SIZE), -direction
        if in_piece == before:
            break
    return min(in_piece, total - in_piece) / total


@compiled
def _reach(drawn: Array, reached: Array, word: int) -> None:
    """Marks the runs of cells in one row that touch a marked cell of this row or of the eight around it."""
    x, y, near = word // SIZE, word % SIZE, 0
    for other_x in range(max(x - 1, 0), min(x + 2, SIZE)):
        for other_y in range(max(y - 1, 0), min(y + 2, SIZE)):
            near |= reached[other_x * SIZE + other_y]
    marked, grown = 0, (near | near << 1 | near >> 1) & drawn[word]
    while grown != marked:
        marked = grown
        grown = (marked | marked << 1 | marked >> 1) & drawn[word]
    reached[word] = marked
