"""Fits one solid to the space near it, as an upright box, a box that leans, or a round solid."""

from itertools import product
from typing import NamedTuple

import numpy as np

from unrender.languages.shape.fitting.coverage import Coverage
from unrender.languages.shape.fitting.sweeps import leaned, rounded, swept
from unrender.languages.shape.grammar import X
from unrender.languages.shape.solids.solid import AXES, Interval, Solid, replaced

_SHRINKING = (0.05, 0.35)
"""The strictness of the first rounds. A part may fill only a tenth of its voxels, so these must be lenient."""
_LEANING = ((0.1, 2.0), (0.4, 1.0), (1.0, 0.5), (1.0, 0.15))
"""The strictness and the reach of each round for a solid that may lean."""
_REFINING, _MIN_GROWTH = (0.5, 0.15), 0.5
_STRICT = 8.0
_CRISP, _CRISP_LEANING = 0.99, 0.97
"""A solid of this purity is as good as exact."""
_MAX_BEVEL = 0.6
"""If a stricter fit moves no face by more cells than this, it has only shaved a box with rounded edges."""
_HOLLOW, _SOLID = 0.87, 0.93
"""A box that is less pure than the first has holes, and then any piece as pure as the second is better."""
_MAX_STRAY = 2.0
_MAX_ROUNDS = 4
_MIN_LEAN = 0.2
_PLAINNESS_BONUS = 1.03
"""A solid that is round or leans must gain this many times as much as one that is simpler."""
_ANYWHERE = (-np.inf, np.inf)


def shaped(coverage: Coverage, seed: Solid, may_split: bool, heights: Interval = _ANYWHERE) -> Solid:
    """The solid near `seed` that gains most, and grows no farther than `heights`.

    With `may_split`, one slat is better than a panel across them all.
    """
    shaper, seed = _Shaper(coverage, heights), seed._replace(form="box")
    best = shaper.box(_upright(seed), 1.0)
    score = coverage.score(best)
    if score.purity >= _CRISP and not any(seed.lean):
        return best
    solid = shaper.leaning(seed if any(seed.lean) else _along_its_length(best), 1.0)
    if (other := coverage.score(solid)).gain > _PLAINNESS_BONUS * score.gain:
        has_strayed = np.abs(solid.ends.mean(0) - seed.ends.mean(0))[list(solid.sides)].max() > _MAX_STRAY
        best, score = solid, other
        # It may have leaned over to an upright neighbour.
        if has_strayed and (other := coverage.score(solid := shaper.box(_upright(best), 1.0))).gain > 1.05 * score.gain:
            best, score = solid, other
    box = best
    for axis in [box.axis] if any(box.lean) else AXES:
        thin, thick = sorted(box.sizes[side] for side in AXES if side != axis)
        if score.purity < _CRISP and thick <= (2.5 if axis == X and not any(box.lean) else 1.4) * thin:
            solid = rounded(coverage, box._replace(axis=axis))
            if (other := coverage.score(solid)).gain > _PLAINNESS_BONUS * score.gain:
                best, score = solid, other
    if may_split and score.purity < (_CRISP_LEANING if any(best.lean) else _CRISP) and best.form == "box":
        strict = shaper.leaning(best, _STRICT) if any(best.lean) else shaper.box(best, _STRICT)
        is_split = np.abs(np.subtract(strict.bounds, best.bounds)).max() > _MAX_BEVEL
        min_purity = _SOLID if score.purity < _HOLLOW else _CRISP_LEANING if any(strict.lean) else _CRISP
        if is_split and coverage.score(strict).purity >= min_purity:
            return strict
    return best


def _upright(solid: Solid) -> Solid:
    return solid.moved(by / 2 for by in solid.lean)._replace(lean=(0.0, 0.0, 0.0))


def _along_its_length(box: Solid) -> Solid:
    """A rod leans along its length, and a panel that stands leans like a back."""
    stands = box.sizes[X] > 2 * min(box.sizes) and sorted(box.sizes)[1] > 2 * min(box.sizes)
    return box._replace(axis=X if stands else int(np.argmax(box.sizes)))


class _Shaper(NamedTuple):
    coverage: Coverage
    heights: Interval

    def box(self, seed: Solid, strictness: float) -> Solid:
        solid, axes = seed, np.argsort(seed.sizes).tolist()
        for lenience in _SHRINKING:
            for axis in axes:
                low, high = seed.spans[axis]
                solid = swept(self.coverage, solid, axis, lenience * strictness, (low - 0.5, high + 0.5))
        for _ in range(_MAX_ROUNDS):
            before = solid
            for axis in axes:
                solid = self._swept(solid, axis, strictness)
            if solid == before:
                break
        return solid

    def leaning(self, solid: Solid, strictness: float) -> Solid:
        thinnest = min(solid.sizes[side] for side in solid.sides)
        sides = [side for side in solid.sides if solid.sizes[side] <= max(2.5 * thinnest, 3) or solid.lean[side]]
        for lenience, reach in _LEANING:
            for side in sorted(solid.sides, key=lambda side: side not in sides):
                if side in sides:
                    solid = leaned(self.coverage, solid, side, lenience * strictness, reach)
                elif lenience == 1:
                    solid = self._swept(solid, side, strictness)
            if lenience > _LEANING[0][0]:
                solid = self._swept(solid, solid.axis, strictness)
        for _ in range(_MAX_ROUNDS):  # a short piece of a rod gives its direction only roughly
            length = solid.sizes[solid.axis]
            if (solid := self._swept(solid, solid.axis, strictness / 2)).sizes[solid.axis] < length + _MIN_GROWTH:
                break
            for reach, side in product(_REFINING, sides):
                solid = leaned(self.coverage, solid, side, strictness, reach)
        solid = self._swept(solid, solid.axis, strictness)
        for side in sides:
            if abs(solid.lean[side]) < _MIN_LEAN:
                solid = solid.with_span(side, solid.span_at(side, 0.5))._replace(lean=replaced(solid.lean, side, 0.0))
                solid = self._swept(solid, side, strictness)
        return solid

    def _swept(self, solid: Solid, axis: int, strictness: float) -> Solid:
        return swept(self.coverage, solid, axis, strictness, self.heights if axis == X else _ANYWHERE)
