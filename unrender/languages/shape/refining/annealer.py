"""Simulated annealing over a program's parts, compiled. It maximises the IoU less the parts' penalties.

Each step works on one part. With the others held still, trying a move costs one drawing of that part and two counts.
"""

import math
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.cancellation import raise_if_cancelled
from unrender.languages.shape.grammar import SIZE
from unrender.languages.shape.refining.compiling import compiled, copy_record, new_rng, random_below
from unrender.languages.shape.refining.connectivity import detached_share
from unrender.languages.shape.refining.measurements import slender_cells, top_height
from unrender.languages.shape.refining.moves import is_valid, perturb, seed_part
from unrender.languages.shape.refining.penalties import Penalties, drift_of, penalty_of
from unrender.languages.shape.refining.rasteriser import bitmap_of, count_common, draw_part
from unrender.languages.shape.refining.records import ABSENT, PartRecord, absent_parts

_MOVES_PER_STEP = 40
_MOVES_FOR_NEW_PART = 120
_GREEDY_STEPS_PER_PART = 12
"""Every run ends with this many steps at zero temperature, from the best parts so far."""
_COOLING = 0.03
"""The last temperature as a share of the first."""


class _Workspace(NamedTuple):
    """The inputs and buffers of one run, since compiled code cannot allocate. Its grids are bitmaps."""

    target: Array
    slender: Array
    """The target's cells that belong to legs and rods."""
    top_height: int
    penalties: Penalties
    rng: Array
    missing: Array
    """The target's cells that none of the other parts fills."""
    missing_slender: Array
    outside: Array
    """The cells outside the target that none of the other parts fills."""
    scratch: Array
    """It is empty between uses."""
    moved_part: PartRecord
    new_part: PartRecord
    previous_part: PartRecord


class _Overlap(NamedTuple):
    """The two terms of the IoU of the target with the parts that are held still. Slender cells add to the first."""

    intersection: float
    union: int


class Annealer:
    """Anneals programs, as arrays of records, against one target."""

    def __init__(self, target: Array, slender: Array | None = None) -> None:
        self._target = bitmap_of(target)
        self._slender = bitmap_of(slender_cells(target) if slender is None else slender)
        self._top_height = top_height(target)

    def anneal(self, parts: Array, penalties: Penalties, steps: int = 0, temperature: float = 0.0) -> Array:
        """Returns the best parts that it finds, and leaves `parts` unchanged. Absent parts are room for new ones.

        `temperature` is the first one, in IoU. With no `steps`, it only improves the given parts greedily.
        Compiled code cannot be interrupted, so a cancelled solve stops here, before the next run.
        """
        raise_if_cancelled()
        missing, missing_slender, outside, scratch = np.zeros((4, SIZE * SIZE), np.uint32)
        moved_part, new_part, previous_part = absent_parts(3)
        workspace = _Workspace(
            target=self._target,
            slender=self._slender,
            top_height=self._top_height,
            penalties=penalties,
            rng=new_rng(),
            missing=missing,
            missing_slender=missing_slender,
            outside=outside,
            scratch=scratch,
            moved_part=moved_part,
            new_part=new_part,
            previous_part=previous_part,
        )
        best, bitmaps = parts.copy(), np.zeros((len(parts), SIZE * SIZE), np.uint32)
        _anneal(workspace, parts, parts.copy(), best, bitmaps, steps, temperature)
        return best


@compiled
def _anneal(
    work: _Workspace, originals: Array, parts: Array, best: Array, bitmaps: Array, steps: int, first_temperature: float
) -> None:
    """Changes `parts`, and keeps the best that they have been in `best`. `bitmaps` holds each part's drawing."""
    total_penalty, detached, best_score = 0.0, 0.0, -math.inf
    for step in range(steps + _GREEDY_STEPS_PER_PART * len(parts)):
        if step in (0, steps):  # both the annealing and the greedy steps start from the best parts so far
            total_penalty = 0.0
            for index in range(len(parts)):
                copy_record(best[index], parts[index])
                _redraw(parts[index], bitmaps[index])
                total_penalty += penalty_of(parts[index], originals[index], work.penalties, work.top_height)
            detached = _detached_penalty(work, bitmaps)
        temperature = first_temperature * _COOLING ** (step / steps) if step < steps else 0.0
        index = step % len(parts)
        part, original = parts[index], originals[index]
        others = _hold_others_still(work, bitmaps, index)
        total_penalty -= penalty_of(part, original, work.penalties, work.top_height)
        copy_record(part, work.previous_part)
        previous_score = _score(work, others, part, original)
        score = _step(work, others, part, original, previous_score, temperature)
        if drift_of(part, work.previous_part):
            _redraw(part, bitmaps[index])
            rise = _detached_penalty(work, bitmaps) - detached
            if rise <= 0 or _accepts(work.rng, score - previous_score - rise, temperature):
                detached += rise
            else:
                copy_record(work.previous_part, part)
                _redraw(part, bitmaps[index])
                score = previous_score
        if score - total_penalty - detached >= best_score:
            best_score = score - total_penalty - detached
            for copied in range(len(parts)):
                copy_record(parts[copied], best[copied])
        total_penalty += penalty_of(part, original, work.penalties, work.top_height)


@compiled
def _detached_penalty(work: _Workspace, bitmaps: Array) -> float:
    """It costs as much as a whole step, so it judges the outcome of each step and not each move."""
    if not work.penalties.detached:
        return 0.0
    _unite(bitmaps, -1, work.scratch)
    share = detached_share(work.scratch, work.missing)
    work.scratch[:] = 0
    return work.penalties.detached + share if share else 0.0


@compiled
def _unite(bitmaps: Array, skipped: int, drawn: Array) -> None:
    """Adds each bitmap to `drawn`, but for the one at index `skipped`."""
    for index in range(len(bitmaps)):
        if index != skipped:
            bitmap = bitmaps[index]
            for word in range(len(drawn)):
                drawn[word] |= bitmap[word]


@compiled
def _redraw(part: PartRecord, bitmap: Array) -> None:
    bitmap[:] = 0
    draw_part(part, bitmap)


@compiled
def _step(
    work: _Workspace, others: _Overlap, part: PartRecord, original: PartRecord, score: float, temperature: float
) -> float:
    """Moves the part or tries a new one in its place, and drops it if it does not pay. Returns its new `_score`."""
    if part.form != ABSENT and (not temperature or random_below(work.rng, 8)):
        score = _random_walk(work, others, part, original, score, _MOVES_PER_STEP, temperature)
    elif temperature:
        new_part, cell = work.new_part, _random_missing_cell(work)
        if cell < 0 or (original.form != ABSENT and random_below(work.rng, 4) == 0):
            copy_record(original, new_part)
        else:
            seed_part(new_part, cell, work.rng)
        if is_valid(new_part):
            new_score = _score(work, others, new_part, original)
            new_score = _random_walk(work, others, new_part, original, new_score, _MOVES_FOR_NEW_PART, 0.0)
            if _accepts(work.rng, new_score - score, temperature):
                copy_record(new_part, part)
                score = new_score
    # The margin gives a new part time to grow until it is worth its penalty.
    score_without = others.intersection / others.union
    if score_without - score > 4 * temperature and others.intersection:
        part.form, score = ABSENT, score_without
    return score


@compiled
def _random_walk(
    work: _Workspace,
    others: _Overlap,
    part: PartRecord,
    original: PartRecord,
    score: float,
    moves: int,
    temperature: float,
) -> float:
    """Tries that many moves on a part whose score is `score`, and returns its new score."""
    moved = work.moved_part
    for _ in range(moves):
        copy_record(part, moved)
        perturb(moved, work.rng)
        while random_below(work.rng, 4) == 0:
            perturb(moved, work.rng)
        moved_score = _score(work, others, moved, original) if is_valid(moved) else -math.inf
        if _accepts(work.rng, moved_score - score, temperature):
            copy_record(moved, part)
            score = moved_score
    return score


@compiled
def _accepts(rng: Array, gain: float, temperature: float) -> bool:
    """The Metropolis rule. A loss of 14 temperatures is less likely than a 20-bit draw can tell, so it needs none."""
    return gain >= 0 or (
        gain > -14 * temperature and random_below(rng, 1 << 20) < math.exp(gain / temperature) * (1 << 20)
    )


@compiled
def _score(work: _Workspace, others: _Overlap, part: PartRecord, original: PartRecord) -> float:
    """The IoU of the whole program with the target, less the penalty of this one part."""
    bottom, top = draw_part(part, work.scratch)
    intersection = others.intersection + count_common(work.scratch, work.missing, bottom, top)
    if work.penalties.slender_bonus:
        intersection += work.penalties.slender_bonus * count_common(work.scratch, work.missing_slender, bottom, top)
    union = others.union + count_common(work.scratch, work.outside, bottom, top)
    work.scratch[bottom * SIZE : top * SIZE] = 0
    return intersection / union - penalty_of(part, original, work.penalties, work.top_height)


@compiled
def _hold_others_still(work: _Workspace, bitmaps: Array, index: int) -> _Overlap:
    """Prepares the workspace for a step on the part at `index`, and measures all the other parts together."""
    drawn, target = work.scratch, work.target
    _unite(bitmaps, index, drawn)
    for word in range(len(drawn)):
        work.missing[word] = target[word] & ~drawn[word]
        work.missing_slender[word] = work.slender[word] & ~drawn[word]
        work.outside[word] = ~target[word] & ~drawn[word]
    bonus = work.penalties.slender_bonus * count_common(drawn, work.slender, 0, SIZE)
    intersection = count_common(drawn, target, 0, SIZE) + bonus
    union = count_common(drawn, drawn, 0, SIZE) + count_common(work.missing, target, 0, SIZE)
    drawn[:] = 0
    return _Overlap(intersection, union)


@compiled
def _random_missing_cell(work: _Workspace) -> int:
    """The flat index of a cell of the target that the other parts miss, or -1 if there is none."""
    words = SIZE * SIZE
    # The sizes are powers of two, so an odd stride visits every word, and every bit of a word.
    first_word, stride = random_below(work.rng, words), 2 * random_below(work.rng, words) + 1
    first_z = random_below(work.rng, SIZE)
    for words_seen in range(words):
        word = (first_word + words_seen * stride) % words
        if work.missing[word]:
            for bits_seen in range(SIZE):
                z = (first_z + bits_seen * 13) % SIZE
                if work.missing[word] >> z & 1:
                    return word * SIZE + z
    return -1
