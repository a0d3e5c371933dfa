"""Covers a shape with solids: one for each call that stands for something, then more for what the search missed."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.fitting.coverage import Coverage
from unrender.languages.shape.fitting.occupancy import Occupancy
from unrender.languages.shape.fitting.posts import parted_at_seat, whole_posts
from unrender.languages.shape.fitting.sections import Surface
from unrender.languages.shape.fitting.shaping import shaped
from unrender.languages.shape.fitting.sweeps import swept
from unrender.languages.shape.fitting.swivels import onto_hub, star_in, stars_among
from unrender.languages.shape.grammar import CENTRE, SIZE, X
from unrender.languages.shape.solids.solid import AXES, Interval, Solid, around, middle

_MIN_GAIN = 0.02
"""In cubic cells."""
_MIN_GAIN_OF_CALL, _MIN_GAIN_OF_ADDED = 0.01, 0.025
_MIN_EXPOSED = 0.7
_MIN_OWN_SHARE = 0.1
_MAX_LEFT_OVER, _LENIENT = 0.22, 0.1
_MAX_VOXEL_MOVE = 2
_MAX_ADDED, _MAX_MISSES = 24, 6
_SEED_REACH = 1.6
_MIN_ADDED_LENGTH = 1.5
_MIN_SEED_VOLUME = 0.03
"""A voxel that holds less missing volume than this is not worth a try."""


def covering_mesh(occupancy: Occupancy, surface: Surface, seeds: Sequence[Solid]) -> list[Solid]:
    """No flat part fits a thin curved shell. So if much is left over, it starts again and allows thicker parts."""
    coverage = Coverage(occupancy)
    arms = star_in(coverage, float(occupancy.bounds[X, 0]))
    for strictness in (1.0, _LENIENT):
        coverage, solids = coverage if strictness == 1 else Coverage(occupancy, strictness), []
        for arm in arms:
            coverage.cover(arm.grown(arm.diameter / 2))
        for seed in seeds:
            solid = shaped(coverage, seed, strictness == 1, _heights(seed, seeds))
            if _is_worth_having(coverage, solid, _MIN_GAIN_OF_CALL):
                coverage.cover(solid)
                solids.append(solid)
        solids += _missed(coverage)
        if coverage.missing.clip(0).sum() <= _MAX_LEFT_OVER * coverage.volume:
            break
    whole = whole_posts(solids, surface)
    for solid in set(solids) - set(whole):
        coverage.cover(solid, -1)
    for solid in set(whole) - set(solids):
        coverage.cover(solid)
    return [*(onto_hub(solid, arms) for solid in parted_at_seat(_trimmed(coverage, whole))), *arms]


def covering_voxels(occupancy: Occupancy, seeds: Sequence[Solid]) -> list[Solid]:
    """The search saw these very voxels, so no solid comes or goes, and the copies in a loop stay as they are."""
    coverage, arms = Coverage(occupancy), {arm.call: arm for arm in stars_among(seeds)}
    solids = [arms.get(seed.call) or (_with_flat_ends(seed) if seed.form == "rod" else seed) for seed in seeds]
    copies = Counter((seed.name, seed.sizes) for seed in seeds)
    for solid in solids:
        coverage.cover(solid)
    for index, seed in enumerate(seeds):
        if copies[seed.name, seed.sizes] == 1 and seed.form != "rod":
            coverage.cover(seed, -1)
            solid = shaped(coverage, seed, may_split=False, heights=(-np.inf, seed.spans[X][1] + 1))
            is_near = np.abs(np.subtract(solid.bounds, seed.bounds)).max() <= _MAX_VOXEL_MOVE
            if is_near and solid.form == seed.form and coverage.score(solid).gain > coverage.score(seed).gain + 1:
                solids[index] = solid
            coverage.cover(solids[index])
    return [onto_hub(solid, list(arms.values())) for solid in solids]


def _with_flat_ends(rod: Solid) -> Solid:
    """A line as a round solid that leans, so that a leg stands flat on the floor. It takes in its end cells whole."""
    solid, (low, high) = rod._replace(form="round"), rod.spans[rod.axis]
    for side in rod.sides:
        size = rod.diameter * float(np.hypot(1, rod.lean[side] / (high - low)))
        solid = solid.with_span(side, around(middle(rod.spans[side]), size))
    return solid.with_span(rod.axis, (low - 0.5, high + 0.5))


def _heights(seed: Solid, seeds: Sequence[Solid]) -> Interval:
    """A leg and the post of the back that stands on it stay two parts, which meet at the seat."""
    bottom, top = seed.bounds[X]
    if not (seat := next((other.spans[X] for other in seeds if other.name.endswith("_top")), None)):
        return -np.inf, np.inf
    if seed.name in ("back", "back_support", "beam"):
        return min(bottom, middle(seat)), np.inf
    return -np.inf, max(top, seat[1]) if seed.name in ("leg", "line", "locker") else np.inf


def _missed(coverage: Coverage) -> list[Solid]:
    """Grows solids from the voxels in which most is missing."""
    cells, points = np.nonzero(coverage.missing > 0), coverage.missing_cells()[0]
    voxels = np.ravel_multi_index(tuple((points.T + CENTRE).astype(int)), (SIZE,) * 3, "clip")
    untried, misses = np.ones(len(points), bool), 0
    solids: list[Solid] = []
    while len(solids) < _MAX_ADDED and misses < _MAX_MISSES:
        volumes = coverage.missing[cells].clip(0) * untried
        totals = np.bincount(voxels, volumes, 1)
        if totals.max() < _MIN_SEED_VOLUME:
            break
        inside = np.flatnonzero((voxels == totals.argmax()) & (volumes > 0))
        centre = np.average(points[inside], 0, volumes[inside])
        start = points[inside[np.linalg.norm(points[inside] - centre, axis=1).argmin()]]
        solid = shaped(coverage, _seed_at(start, points, volumes), coverage.strictness == 1)
        untried[inside] = False
        if max(solid.sizes) >= _MIN_ADDED_LENGTH and _is_worth_having(coverage, solid, _MIN_GAIN_OF_ADDED):
            coverage.cover(solid)
            solids.append(solid)
        else:
            untried &= ~_is_within(points, solid.grown(0.3 if max(solid.sizes) >= _MIN_ADDED_LENGTH else _SEED_REACH))
            misses += 1
    return solids


def _seed_at(start: Array, points: Array, volumes: Array) -> Solid:
    """A short rod if what is missing around the point runs aslant, and otherwise a speck."""
    near = np.flatnonzero((np.abs(points - start) < _SEED_REACH).all(1) & (volumes > 0))
    centre = np.average(points[near], 0, volumes[near])
    offsets = points[near] - centre
    spreads, directions = np.linalg.eigh(offsets.T * volumes[near] @ offsets)
    if spreads[2] > 4 * spreads[1] and np.abs(along := directions[:, 2]).max() < 0.98:
        return Solid.rod("", centre - _SEED_REACH * along, centre + _SEED_REACH * along, 0.6)
    return Solid("", tuple(around(place, 0.2) for place in start.tolist()))


def _is_within(points: Array, solid: Solid) -> Array:
    low, high = np.transpose(solid.bounds)
    return np.asarray(((points >= low) & (points <= high)).all(1))


def _is_worth_having(coverage: Coverage, solid: Solid, min_share: float) -> bool:
    """Rails and feet are, however small. A sliver on a cushion is only if it gains that share of the whole."""
    score = coverage.score(solid)
    if score.gain > min_share * coverage.volume:
        return True
    if score.gain < max(_MIN_GAIN, 0.45 * coverage.strictness * score.volume):
        return False
    axis = int(np.argmin(solid.sizes)) if solid.is_plain else min(solid.sides, key=solid.sizes.__getitem__)
    low, high = solid.spans[axis]
    thicker = coverage.score(solid.with_span(axis, (low - 0.5, high + 0.5)))
    return thicker.empty - score.empty >= _MIN_EXPOSED * (thicker.volume - score.volume)


def _trimmed(coverage: Coverage, solids: Sequence[Solid]) -> list[Solid]:
    """Drops the solids that others have made needless, and ends the rest where they meet others. Small ones yield."""
    kept = []
    for solid in sorted(solids, key=lambda solid: solid.volume):
        coverage.cover(solid, -1)
        if (score := coverage.score(solid)).explained > _MIN_OWN_SHARE * (score.volume - score.empty):
            for axis in AXES if solid.form == "box" else [solid.axis]:
                shorter = solid if solid.lean[axis] else swept(coverage, solid, axis, 0.0, solid.spans[axis])
                (low, high), (start, stop) = solid.spans[axis], shorter.spans[axis]
                solid = solid.with_span(axis, (max(low, start), min(high, stop))) if shorter != solid else solid
            coverage.cover(solid)
            kept.append(solid._replace(axis=X) if solid.is_plain else solid)
    return kept[::-1]
