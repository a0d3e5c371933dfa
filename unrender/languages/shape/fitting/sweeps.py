"""Moves two opposite faces of a box to where they are best, with the other four held.

Summed across the other two axes, the gain of each cell makes a profile. The best pair of faces bounds the interval with
the largest sum. A sweep's `strictness` multiplies that of the coverage.
"""

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.fitting.coverage import Coverage
from unrender.languages.shape.solids.solid import Interval, Solid, around, middle, replaced

_LEANS, _OFFSETS = np.linspace(-1.5, 1.5, 11), np.linspace(-1, 1, 17)
_MAX_SLICES = 16
_MAX_ROUND_SCALE, _ROUND_STEPS = 1.4, 200


def swept(coverage: Coverage, solid: Solid, axis: int, strictness: float, limits: Interval) -> Solid:
    """The solid with its best span on an axis. It must not lean along that axis."""
    (low, high), length = solid.spans[axis], max(solid.sizes[axis], 3)
    if axis == solid.axis and any(solid.lean):
        limits = max(limits[0], low - length), min(limits[1], high + length)
    cells = coverage.cells(axis, limits)
    if cells.start >= cells.stop:
        return solid
    planes = coverage.planes[axis][cells.start : cells.stop + 1]
    profile = _profiles(coverage, solid, axis, cells, strictness)[1].sum(0)
    gain, _, start, stop = _best_interval(np.append(0, profile.cumsum())[None], planes, (low, high))
    return solid.with_span(axis, (float(planes[start]), float(planes[stop]))) if gain > 0 else solid


def leaned(coverage: Coverage, solid: Solid, side: int, strictness: float, reach: float) -> Solid:
    """The solid with its best span and lean on one side, where each face moves by about `reach` at most."""
    span = solid.span_at(side, 0.5)
    offsets = np.unique(np.add.outer(span, reach * _OFFSETS).round(6))
    leans = solid.lean[side] + reach * _LEANS
    margin = reach + np.abs(leans).max() / 2
    cells = coverage.cells(side, (span[0] - margin, span[1] + margin))
    shares, profiles = _profiles(coverage, solid, side, cells, strictness, _MAX_SLICES)
    if not profiles.size:
        return solid
    planes = coverage.planes[side][cells.start : cells.stop + 1]
    # The slices are laid end to end, so that one interpolation serves them all.
    starts = (planes[-1] - planes[0] + 1) * np.arange(len(shares))
    places = (offsets[:, None] + leans[:, None, None] * (shares - 0.5)).clip(planes[0], planes[-1]) + starts
    sums = np.pad(profiles.cumsum(1), ((0, 0), (1, 0)))
    totals = np.interp(places, np.add.outer(starts, planes).ravel(), sums.ravel()).sum(2)
    gain, row, start, stop = _best_interval(totals * (1 - 1e-4 * np.abs(_LEANS))[:, None], offsets, span)
    if gain <= 0:
        return solid
    lean = float(leans[row])
    solid = solid.with_span(side, (float(offsets[start]) - lean / 2, float(offsets[stop]) - lean / 2))
    return solid._replace(lean=replaced(solid.lean, side, lean))


def rounded(coverage: Coverage, box: Solid) -> Solid:
    """The best round solid with the box's axis and about its proportions."""
    sizes = [box.sizes[side] for side in box.sides]
    if max(sizes) - min(sizes) <= max(0.35, 0.1 * max(sizes)):
        sizes = [sum(sizes) / 2] * 2

    def scaled(scale: float) -> Solid:
        solid = box._replace(form="round")
        for side, size in zip(box.sides, sizes, strict=True):
            solid = solid.with_span(side, around(middle(box.spans[side]), scale * size))
        return solid

    window, radii = coverage.radii(scaled(_MAX_ROUND_SCALE))
    inside = radii < 1
    gains = (coverage.missing[window] - coverage.strictness * coverage.empty[window])[inside]
    totals = np.bincount((radii[inside] * _ROUND_STEPS).astype(int), gains, _ROUND_STEPS + 1).cumsum()
    best = np.flatnonzero(totals >= totals.max() - 2e-3 * abs(totals.max()))
    return scaled(_MAX_ROUND_SCALE * float(best.mean() + 1) / _ROUND_STEPS)


def _profiles(
    coverage: Coverage, solid: Solid, axis: int, cells: slice, strictness: float, max_slices: int | None = None
) -> tuple[Array, Array]:
    """The gains in those cells of an axis, [slice, cell], with each slice's share of the way along the solid.

    Slices are square to the solid's own axis. For a profile along that axis, there is one row.
    """
    along, (low, high) = solid.axis, solid.spans[solid.axis]
    window = {along: coverage.cells(along, (low, high)), axis: cells}
    if max_slices:
        start, stop = window[along].start, window[along].stop
        window[along] = slice(start, stop, 1 + (stop - start) // max_slices)
    shares = (coverage.centres[along][window[along]] - low) / (high - low)
    weights = {}
    for side in solid.sides:
        if side != axis and shares.size:
            shifts = shares[:, None] * solid.lean[side] if solid.lean[side] else np.zeros((1, 1))
            start, stop = solid.spans[side][0] + shifts, solid.spans[side][1] + shifts
            window[side] = coverage.cells(side, (start.min(), stop.max()))
            planes = coverage.planes[side][window[side].start : window[side].stop + 1]
            overlaps = np.minimum(planes[1:], stop) - np.maximum(planes[:-1], start)
            weights[side] = (np.maximum(overlaps, 0) / (planes[1:] - planes[:-1])).astype(np.float32)
    if not shares.size:
        return shares, np.zeros((0, cells.stop - cells.start))
    index = window[0], window[1], window[2]
    gains = coverage.missing[index] - np.float32(strictness * coverage.strictness) * coverage.empty[index]
    u, v = solid.sides if axis != solid.sides[1] else solid.sides[::-1]
    profiles = np.einsum("...uv,...v->...u", gains.transpose(along, u, v), weights[v]).astype(float)
    return shares, (profiles * weights[u]).sum(1)[None] if axis == along else profiles


def _best_interval(totals: Array, places: Array, span: Interval) -> tuple[float, int, int, int]:
    """The largest rise in running sums [row, place] over an interval that overlaps `span`: (rise, row, start, stop)."""
    lows = np.where(places < span[1], totals, np.inf)
    rises = np.where(places > span[0], totals - np.minimum.accumulate(lows, 1), -np.inf)
    row, stop = divmod(int(rises.argmax()), len(places))
    return float(rises[row, stop]), row, stop - int(lows[row, stop::-1].argmin()), stop
