"""Keeps only the parts that a reader would miss.

IoU overrates a sliver that lines a seat, and underrates a thin leg, so these steps use a similarity of their own.
`parts` and `originals` are arrays of records. `polish` returns parts that are adjusted to one another, without adding
or dropping any.
"""

from collections.abc import Callable

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.refining.measurements import count_components, unexplained_cells
from unrender.languages.shape.refining.rasteriser import rasterised
from unrender.languages.shape.refining.records import ABSENT, ADDED, DISTINCT

_MIN_GAIN_IF_FOUND, _MIN_GAIN_IF_ADDED = 0.015, 0.028
"""What a part must add to the similarity: one that the search found, and one that the tuner added."""
_UNEXPLAINED_WEIGHT = 3.0
"""How much more a missing cell counts if no part comes near it."""
_MAX_GAP = 4
"""The other parts may close a gap of this many times a part's minimum gain. A wider one would deform them."""


def restored(target: Array, parts: Array, originals: Array, polish: Callable[[Array], Array]) -> Array:
    """Puts back the search's distinct parts that the annealer dropped, if nothing has taken their place."""
    for index in np.flatnonzero((parts["form"] == ABSENT) & (originals["provenance"] == DISTINCT)):
        more = parts.copy()
        more[index] = originals[index]
        more = polish(more)
        if _similarity(target, more) - _MIN_GAIN_IF_FOUND > _similarity(target, parts):
            parts = more
    return parts


def pruned(target: Array, parts: Array, polish: Callable[[Array], Array]) -> Array:
    """Drops the parts that gain too little, the least useful first, unless that would leave a piece floating.

    A part's gain is the similarity that is lost without it, once the others have been polished to close the gap.
    """
    while len(present := np.flatnonzero(parts["form"] != ABSENT)) > 1:
        similarity, candidates = _similarity(target, parts), []
        for index in present:
            min_gain = _MIN_GAIN_IF_ADDED if parts[index].provenance == ADDED else _MIN_GAIN_IF_FOUND
            fewer = parts.copy()
            fewer[index].form = ABSENT
            if similarity - _similarity(target, fewer) < _MAX_GAP * min_gain:
                fewer = polish(fewer)
                if count_components(rasterised(fewer)) <= count_components(rasterised(parts)):
                    candidates.append((_similarity(target, fewer) + min_gain, fewer))
        score, fewer = max(candidates, key=lambda candidate: candidate[0], default=(similarity, parts))
        if score <= similarity:
            break
        parts = fewer
    return parts


def _similarity(target: Array, parts: Array) -> float:
    """The IoU, less a penalty for the target's cells that no part comes near."""
    drawn, count = rasterised(parts), np.count_nonzero
    penalty = _UNEXPLAINED_WEIGHT * count(unexplained_cells(target, drawn))
    return float(count(target & drawn) - penalty) / int(count(target | drawn))
