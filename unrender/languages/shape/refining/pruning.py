"""Keeps the parts that a reader would miss. IoU overrates a sliver that lines a seat, and underrates a thin leg."""

from collections.abc import Callable

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.refining.rows import ABSENT, DISTINCT, FORM, NAMED
from unrender.languages.shape.refining.stamps import voxels_in
from unrender.languages.shape.refining.surveys import overlooked, pieces

_NAMED, _MADE = 0.015, 0.06
"""What a part must be worth, in IoU: one of the search's program, and one that the tuner made."""
_OVERLOOKED = 3.0
"""How much more a missing cell counts if no part comes near it."""
_MOST_MADE_UP = 4
"""The others may close a gap of this many times a part's price. To close a wider one they would lose their forms."""


def restored(target: Array, rows: Array, origins: Array, polished: Callable[[Array], Array]) -> Array:
    """With those of the search's parts that the annealer dropped, though nothing stands in their place."""
    for index in np.flatnonzero((rows[:, FORM] == ABSENT) & (origins[:, NAMED] == DISTINCT)):
        more = rows.copy()
        more[index] = origins[index]
        more = polished(more)
        if _likeness(target, more) - _NAMED > _likeness(target, rows):
            rows = more
    return rows


def pruned(target: Array, rows: Array, polished: Callable[[Array], Array]) -> Array:
    """A part's worth is what is lost once the others have been `polished` to close the gap. None is left afloat."""
    while len(present := np.flatnonzero(rows[:, FORM] != ABSENT)) > 1:
        likeness, trials = _likeness(target, rows), []
        for index in present:
            fewer, price = rows.copy(), _NAMED if rows[index, NAMED] else _MADE
            fewer[index, FORM] = ABSENT
            if likeness - _likeness(target, fewer) < _MOST_MADE_UP * price:
                fewer = polished(fewer)
                if pieces(voxels_in(fewer)) <= pieces(voxels_in(rows)):
                    trials.append((_likeness(target, fewer) + price, fewer))
        worth, fewer = max(trials, key=lambda trial: trial[0], default=(likeness, rows))
        if worth <= likeness:
            break
        rows = fewer
    return rows


def _likeness(target: Array, rows: Array) -> float:
    drawn, count = voxels_in(rows), np.count_nonzero
    return float(count(target & drawn) - _OVERLOOKED * count(overlooked(target, drawn))) / int(count(target | drawn))
