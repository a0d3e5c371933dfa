"""Makes exact what is nearly so: equal copies, mirror images, equal steps, and faces that are flush or touch."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import X, Y, Z
from unrender.languages.shape.solids.contacts import gaps
from unrender.languages.shape.solids.solid import AXES, EXACT, Interval, Solid, around, middle

_ALIKE = 0.3
"""Sizes and places that differ by less than this many cells are meant to be the same."""
_FLUSH_PLAIN, _FLUSH_CURVED = 0.1, 0.3
"""The same for faces: those of upright boxes and posts, which are found exactly, and those of other solids."""
_MAX_THICKENING = 0.3
"""To be flush with a slanted neighbour, a rail may change by this share of its thickness."""
_MAX_OFF_CENTRE = 0.55
_MAX_STRETCH = 2.0
"""How far the highest and the lowest solids may grow to reach the shape's own height."""


def regularised(solids: Sequence[Solid], bounds: Array) -> list[Solid]:
    """`bounds` are those of the shape, [axis, low or high]."""
    # The mirror planes are in the middle, unless something small sticks out of one side of the largest part.
    largest = max(solids, key=lambda solid: solid.volume).ends.mean(0)
    is_off = np.abs(largest - bounds.mean(1))
    centre = np.where(
        (is_off > _ALIKE / 2) & (is_off <= _MAX_OFF_CENTRE) & (np.arange(3) == Z), largest, bounds.mean(1)
    )
    centred = [solid.moved((-centre).tolist()) for solid in solids]
    families = [_equalised(family) for family in _families(_in_plane(centred))]
    flush = _flush(families, bounds - centre[:, None])
    return [solid.moved(centre.tolist()) for solid in _in_plane([_seated(solid, flush) for solid in flush])]


def _in_plane(solids: Sequence[Solid]) -> list[Solid]:
    """Makes rails and slats flush with the slanted faces of a longer neighbour, where they nearly are."""
    result, is_near = list(solids), gaps(solids) <= _FLUSH_CURVED
    order = sorted(range(len(solids)), key=lambda index: -round(solids[index].sizes[X], 1))
    for rank, index in enumerate(order):
        solid = result[index]
        for other in (result[earlier] for earlier in order[:rank] if is_near[index, earlier]):
            if (solid.form, solid.axis, other.form, other.axis) != ("box", X, "box", X) or not other.lean[Y]:
                continue
            plane = other.with_span(X, solid.spans[X])
            ends = np.array([np.subtract(plane.span_at(Y, end), solid.span_at(Y, end)) for end in (0, 1)])
            if np.abs(ends).max() <= _FLUSH_CURVED and abs(plane.sizes[Y] / solid.sizes[Y] - 1) <= _MAX_THICKENING:
                result[index] = solid.with_span(Y, plane.spans[Y])._replace(lean=(0.0, plane.lean[Y], solid.lean[Z]))
                break
    return result


def _seated(solid: Solid, solids: Sequence[Solid]) -> Solid:
    """Makes the foot of a back flush with the box that it stands on, where it nearly is."""
    if solid.form != "box" or solid.axis != X or not solid.lean[Y]:
        return solid
    seats = (other for other in solids if other.is_plain and abs(other.spans[X][1] - solid.spans[X][0]) < EXACT)
    moves = (face - own for seat in seats for face, own in zip(seat.spans[Y], solid.spans[Y], strict=True))
    if abs(move := min(moves, key=abs, default=np.inf)) > _FLUSH_PLAIN:
        return solid
    return solid.moved((0, move, 0))._replace(lean=(0.0, solid.lean[Y] - move, solid.lean[Z]))


def _families(solids: Sequence[Solid]) -> list[list[Solid]]:
    """Groups the solids that are copies or mirror images of one another, the largest first."""
    families: list[list[Solid]] = []
    for solid in sorted(solids, key=lambda solid: -solid.volume):
        if family := next((family for family in families if _are_alike(family[0], solid)), None):
            family.append(solid)
        else:
            families.append([solid])
    return families


def _are_alike(a: Solid, b: Solid) -> bool:
    if (a.form, a.axis, any(a.lean)) != (b.form, b.axis, any(b.lean)) or a.form == "rod":
        return False
    if "leg" in (a.name, b.name) and not b.spans[X][0] < middle(a.spans[X]) < b.spans[X][1]:
        return False  # a post on the seat is no leg, however long it is
    slack = _ALIKE * (1 if a.is_plain else 1.5)
    are_same_size = all(abs(p - q) <= min(slack, 0.3 * p) for p, q in zip(a.sizes, b.sizes, strict=True))
    return are_same_size and all(abs(abs(p) - abs(q)) <= slack for p, q in zip(a.lean, b.lean, strict=True))


def _equalised(family: list[Solid]) -> list[Solid]:
    if family[0].form == "rod":
        return family
    sizes = np.mean([solid.sizes for solid in family], 0)
    leans = np.array([solid.lean for solid in family], float)
    leans = np.sign(leans) * np.abs(leans).mean(0)
    centres = np.array([solid.ends.mean(0) for solid in family])
    for axis in AXES:
        slack = min(_ALIKE, sizes[axis] / 2)
        places = centres[:, axis]
        if axis != X:
            places = np.sign(places) * _merged(np.abs(places) * (np.abs(places) > slack / 2), slack)
        centres[:, axis] = _evenly_spaced(_merged(places, slack), slack)
    name = Counter(solid.name for solid in family).most_common(1)[0][0]
    return [
        solid._replace(
            name=name,
            spans=tuple(map(around, (centre - lean / 2).tolist(), sizes.tolist())),
            lean=tuple(lean.tolist()),
        )
        for solid, centre, lean in zip(family, centres, leans, strict=True)
    ]


def _merged(values: Array, slack: float) -> Array:
    """Each value becomes the mean of those that are near it."""
    order = np.argsort(values)
    groups = np.append(0, np.cumsum(np.diff(values[order]) > slack))[np.argsort(order)]
    return np.asarray((np.bincount(groups, values) / np.bincount(groups))[groups])


def _evenly_spaced(values: Array, slack: float) -> Array:
    levels, index = np.unique(values, return_inverse=True)
    even = np.linspace(levels[0], levels[-1], len(levels))
    return even[index] if np.abs(even - levels).max() <= slack / 2 else values


def _flush(families: Sequence[list[Solid]], bounds: Array) -> list[Solid]:
    """Moves faces onto the bounds and onto those of larger neighbours. Copies and mirror images move alike."""
    solids = [solid for family in families for solid in family]
    numbers = [number for number, family in enumerate(families) for _ in family]
    is_near = gaps(solids) <= _FLUSH_CURVED
    heights = np.array([solid.bounds[X] for solid in solids])
    extremes = heights[:, 0].min(), heights[:, 1].max()
    decided: dict[tuple[float, ...], Interval] = {}
    for index, solid in enumerate(solids):
        for axis in AXES if solid.form != "rod" else ():
            sign = -1 if axis != X and middle(solid.spans[axis]) < 0 else 1
            key = numbers[index], axis, round(sign * middle(solid.spans[axis]), 3)
            if key not in decided:
                neighbours = [solids[other] for other in range(numbers.index(numbers[index])) if is_near[index, other]]
                faces = [face for other in neighbours if not other.lean[axis] for face in other.spans[axis]]
                decided[key] = _signed(_snapped(solid, axis, [*bounds[axis].tolist(), *faces]), sign)
            solid = solid.with_span(axis, _signed(decided[key], sign))
        solids[index] = _to_full_height(solid, extremes, bounds[X])
    return solids


def _signed(span: Interval, sign: int) -> Interval:
    return span if sign > 0 else (-span[1], -span[0])


def _snapped(solid: Solid, axis: int, faces: Sequence[float]) -> Interval:
    """A thickness or a diameter is kept, and a length is not."""
    low, high = solid.spans[axis]
    if solid.lean[axis]:
        return low, high
    is_measured = solid.is_plain or (solid.axis == X != axis and solid.is_thin(axis) and not any(solid.lean))
    slack = min(_FLUSH_PLAIN if is_measured else _FLUSH_CURVED, (high - low) / 4)
    moves = [min((face - own for face in faces), key=abs) for own in (low, high)]
    moves = [move if abs(move) <= slack else np.inf for move in moves]
    is_centred = axis in (Y, Z) and abs(low + high) < EXACT
    if solid.is_thin(axis) or is_centred:
        move = min(moves, key=abs)
        mirrored = -move if is_centred else move
        moves = [move, mirrored] if move == moves[0] else [mirrored, move]
    by_low, by_high = (move if np.isfinite(move) else 0.0 for move in moves)
    return low + by_low, high + by_high


def _to_full_height(solid: Solid, extremes: Interval, heights: Array) -> Solid:
    if solid.form == "rod" or solid.lean[X]:
        return solid
    reach = min(max(solid.sizes[X] / 5, _ALIKE), _MAX_STRETCH)
    low, high = (
        float(goal) if abs(own - extreme) <= _FLUSH_PLAIN and abs(goal - own) <= reach else own
        for own, extreme, goal in zip(solid.spans[X], extremes, heights, strict=True)
    )
    return solid.with_span(X, (low, high)) if high - low > solid.sizes[X] / 2 else solid
