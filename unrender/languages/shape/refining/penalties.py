"""What the annealer subtracts from the IoU for each part, so that it prefers programs that are easy to read."""

from typing import NamedTuple

from unrender.languages.shape.grammar import SIZE, X, Y, Z
from unrender.languages.shape.refining.compiling import compiled
from unrender.languages.shape.refining.moves import has_translation, side_of
from unrender.languages.shape.refining.records import (
    ABSENT,
    ADDED,
    DISTINCT,
    INNER,
    LINE,
    OUTER,
    LoopRecord,
    PartRecord,
)

_TIE_BREAK = 1e-6
"""The penalty for each cell of a side's length, which trims the ends that lie hidden in other parts.

A tilt and a line each pay it once more, so that a plain block wins a tie.
"""
_MAX_LEG_WIDTH, _MAX_SEAT_THICKNESS = 4, 5
"""In cells."""


class Penalties(NamedTuple):
    """The weights of the annealer's objective, in IoU. All are floats, or Numba would compile the annealer again."""

    distinct: float
    """For a part of the search's program that stands out from the others, where the search put it."""
    found: float
    """For a part of the search's program that only lines another."""
    added: float
    """For a part that the tuner added. It is also the most that one which has drifted far can cost."""
    drift: float
    """For each unit by which the numbers of one of the search's parts have changed."""
    renaming: float
    """For an odd side that costs a part its name, or a change that costs it its control."""
    loop: float
    """For a new loop. A mirrored pair costs a fifth of it."""
    irregular_loop: float
    """Added to `loop` for one that runs along no axis, or whose copies touch."""
    detached: float
    """For pieces that float apart from the rest. Their share of all the cells is added to it. At 0 they are free."""
    slender_bonus: float
    """Not a penalty: how much more a cell of a leg or a rod counts, since the eye misses those first."""


@compiled
def penalty_of(part: PartRecord, original: PartRecord, penalties: Penalties, top_height: int) -> float:
    """`original` is the part before annealing. `top_height` is the grid index of the face of the seat or table top."""
    if part.form == ABSENT:
        return 0.0
    penalty, is_from_search = penalties.added, part.provenance != ADDED
    if is_from_search:
        unmoved = penalties.distinct if part.provenance == DISTINCT else penalties.found
        penalty = min(penalty, unmoved + penalties.drift * drift_of(part, original))
    for axis in range(3):
        length = abs(side_of(part, axis))
        penalty += _TIE_BREAK * length + (penalties.renaming if length % 2 and part.needs_even[axis] else 0)
    for level in (OUTER, INNER):
        loop = part.loops[level]
        if loop.times > 1:
            is_original_loop = is_from_search and loop.times == original.loops[level].times
            penalty += _loop_penalty(part, loop, penalties, is_original_loop)
    if is_from_search and has_translation(part) != has_translation(original):
        penalty += penalties.renaming
    if part.tilt:  # only `back` can tilt, so any other part with a tilt would be misnamed
        penalty += _TIE_BREAK if _could_be_back(part, top_height) else 1
    return penalty + _TIE_BREAK * (part.form == LINE)


@compiled
def drift_of(part: PartRecord, original: PartRecord) -> int:
    """The sum of the absolute changes in all the fields that describe the part's geometry."""
    drift = abs(part.form - original.form) + abs(part.arms - original.arms)
    drift += abs(part.tilt - original.tilt) + abs(part.radius - original.radius)
    for axis in range(3):
        drift += abs(part.low[axis] - original.low[axis]) + abs(part.high[axis] - original.high[axis])
    for level in (OUTER, INNER):
        loop, original_loop = part.loops[level], original.loops[level]
        drift += abs(loop.times - original_loop.times)
        for axis in range(3):
            drift += abs(loop.step[axis] - original_loop.step[axis])
    return drift


@compiled
def _loop_penalty(part: PartRecord, loop: LoopRecord, penalties: Penalties, is_original_loop: bool) -> float:
    moving_axes, has_gaps = 0, False
    for axis in range(3):
        step = abs(loop.step[axis])
        moving_axes += step > 0
        has_gaps |= step > (2 * part.radius if part.form == LINE else side_of(part, axis))
    if moving_axes > 1 or not has_gaps:
        return penalties.loop + penalties.irregular_loop
    if is_original_loop:
        return 0.0
    is_centred = abs(part.low[Z] + part.high[Z] + loop.step[Z] - SIZE) < 3
    return penalties.loop / 5 if loop.times == 2 and loop.step[Z] != 0 and is_centred else penalties.loop


@compiled
def _could_be_back(part: PartRecord, top_height: int) -> bool:
    """Whether a block is upright, in the rear half and higher than the seat, and is not a leg that runs on upward."""
    is_upright = side_of(part, X) > side_of(part, Y)
    is_behind = part.low[Y] + part.high[Y] + part.tilt > SIZE and part.high[X] > top_height + 1
    is_leg = side_of(part, Z) <= _MAX_LEG_WIDTH and part.low[X] < top_height - _MAX_SEAT_THICKNESS
    return is_upright and is_behind and not is_leg
