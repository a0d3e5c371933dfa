"""Closes the gaps between solids that belong to one piece, with as little new material as will do."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.solids.contacts import are_too_many, components, contact, contacts, gaps, is_firm
from unrender.languages.shape.solids.solid import AXES, EXACT, Solid, middle, replaced

STRUT = "strut"
"""The name of a rod that is only there to join two solids."""
_MAX_STRUT = 1.0
"""The thickness of a strut, unless it joins something thinner."""
_NEAR = 0.35
_SINK = 0.5
"""How far a solid reaches into one that is round or leans, in cells."""
_PAIRS_TRIED = 6


def sunk(solids: Sequence[Solid]) -> list[Solid]:
    """Lets each solid whose end is near a curved or slanted surface reach into it."""
    result = list(solids)
    for i, j in np.argwhere(gaps(solids) < _NEAR).tolist():
        solid, other = result[i], solids[j]
        axis = int(np.argmax(solid.sizes)) if solid.is_plain else solid.axis
        is_flat = other.form == "box" and not other.lean[axis]
        if i == j or "rod" in (solid.form, other.form):
            continue
        if is_flat or axis == other.axis or solid.is_thin(axis) or not other.is_thin(axis):
            continue
        low, high = solids[i].spans[axis]
        share = np.clip(other.share_at(middle(solid.spans[other.axis])), 0, 1)
        centre = middle(other.span_at(axis, float(share)))
        reach = other.sizes[axis] / 2 + _NEAR
        if 0 < centre - high < reach:
            longer = solid.with_span(axis, (solid.spans[axis][0], min(centre, high + _SINK)))
        elif 0 < low - centre < reach:
            longer = solid.with_span(axis, (max(centre, low - _SINK), solid.spans[axis][1]))
        else:
            continue
        if longer.sizes[axis] > solid.sizes[axis] and is_firm(longer, other, contact(longer, other)):
            result[i] = longer
    return result


def joined(solids: Sequence[Solid], pieces: Sequence[int]) -> list[Solid]:
    """Lengthens solids or adds struts, until those with the same label in `pieces` hold together."""
    result, count = list(solids), len(solids)
    if are_too_many(solids):
        return result
    firm = (pair for pair, shared in contacts(solids).items() if is_firm(solids[pair[0]], solids[pair[1]], shared))
    labels, distances = components(count, firm), gaps(solids)
    while (apart := np.triu(np.equal.outer(pieces, pieces) & (labels[:, None] != labels))).any():
        pairs = sorted(np.argwhere(apart).tolist(), key=lambda pair: distances[pair[0], pair[1]])[:_PAIRS_TRIED]
        repairs = [(cost, i, j, index, new) for i, j in pairs for cost, index, new in _repairs(result, i, j)]
        _, i, j, index, new = min(repairs, key=lambda repair: repair[0])
        result[index : index + 1] = [new]
        labels[labels == labels[j]] = labels[i]
    return result


def _repairs(solids: Sequence[Solid], i: int, j: int) -> Iterator[tuple[float, int, Solid]]:
    """The ways to join two solids: what each costs, the index that it changes or adds, and the solid there."""
    a, b = solids[i], solids[j]
    thickness = min(*a.sizes, *b.sizes, _MAX_STRUT)
    on_b = b.ends.mean(0)
    for _ in range(6):
        on_a = _nearest_inside(a, on_b, thickness / 2)
        on_b = _nearest_inside(b, on_a, thickness / 2)
    length = float(np.linalg.norm(on_b - on_a))
    if length < EXACT:
        yield 0.0, i, a
        return
    yield 4 * (length + 2) * thickness**2, len(solids), Solid.rod(STRUT, on_a, on_b, thickness)
    for (index, other, goal), flush in product(((i, b, on_b), (j, a, on_a)), (True, False)):
        longer = _reaching(solids[index], goal, thickness / 2 * flush)
        if is_firm(longer, other, contact(longer, other)):
            yield longer.volume - solids[index].volume, index, longer


def _nearest_inside(solid: Solid, point: Array, depth: float) -> Array:
    """A point near `point` that lies about `depth` under the solid's surface."""
    start, end = solid.ends
    margin = min(depth / solid.sizes[solid.axis], 0.5)
    centre = start + np.clip(solid.share_at(point[solid.axis]), margin, 1 - margin) * (end - start)
    radii = np.maximum(np.array(replaced(solid.sizes, solid.axis, 0.0)) / 2 - depth, 1e-9)
    offset = (point - centre) / radii * (np.arange(3) != solid.axis)
    inside = offset.clip(-1, 1) if solid.form == "box" else offset / max(float(np.linalg.norm(offset)), 1)
    return np.asarray(centre + inside * radii)


def _reaching(solid: Solid, point: Array, short_by: float) -> Solid:
    """The solid grown toward a point. Where the gap is widest, it stops short by that much."""
    outside = [max(low - point[axis], point[axis] - high) for axis, (low, high) in enumerate(solid.spans)]
    for axis in AXES if solid.is_plain else [solid.axis]:
        (low, high), by = solid.spans[axis], short_by * (axis == np.argmax(outside))
        solid = solid.with_span(axis, (min(low, float(point[axis] + by)), max(high, float(point[axis] - by))))
    return solid
