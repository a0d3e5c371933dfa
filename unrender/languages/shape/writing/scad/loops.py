"""Folds solids into parts: the copies of one solid in up to three loops, or the arms of a star.

It looks only at the solids, so a program gives the same loops whether or not its own were unrolled.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import X, Y, Z
from unrender.languages.shape.solids.solid import AXES, EXACT, Solid
from unrender.languages.shape.solids.stars import Star, star_of

_DIRECTIONS = ((Z,), (Y,), (X,), (X, Y), (X, Z), (Y, Z), (X, Y, Z))


class Repetition(NamedTuple):
    """A loop along some axes. `copies` has one solid's index for each round. Along several axes it is always even."""

    axes: tuple[int, ...]
    copies: tuple[int, ...]
    is_even: bool


class Part(NamedTuple):
    """`members` are the indices of all its solids. No two of its loops share an axis."""

    members: tuple[int, ...]
    loops: tuple[Repetition, ...] = ()
    star: Star | None = None


def parts_of(solids: Sequence[Solid]) -> list[Part]:
    """In the order of their first solids."""
    stars = _stars(solids)
    in_stars = {index for star in stars for index in star.members}
    parts = [Part((index,)) for index in range(len(solids)) if index not in in_stars]
    # [solid, axis, low or size or lean]
    numbers = np.array([[(s.spans[axis][0], s.sizes[axis], s.lean[axis]) for axis in AXES] for s in solids])
    levels = _levels(numbers)
    for axes in _DIRECTIONS:
        others = [axis for axis in AXES if axis not in axes]
        rows: dict[Hashable, list[Part]] = defaultdict(list)
        for part in parts:
            first = solids[part.members[0]]
            is_free = not any(set(axes) & set(loop.axes) for loop in part.loops)
            places = levels[list(part.members)][:, others].tobytes()
            key = first.name, first.form, first.axis, levels[part.members[0], :, 1].tobytes(), places
            rows[(key, tuple(loop.axes for loop in part.loops)) if is_free else part.members].append(part)
        parts = [part for row in rows.values() for part in _folded(row, axes, numbers)]
    return sorted([*parts, *stars], key=lambda part: min(part.members))


def _levels(numbers: Array) -> Array:
    """Whole numbers that are equal where the numbers nearly are."""
    values, index = np.unique(numbers, return_inverse=True)
    return np.append(0, np.cumsum(np.diff(values) > EXACT / 4))[index].reshape(numbers.shape)


def _folded(row: list[Part], axes: tuple[int, ...], numbers: Array) -> list[Part]:
    if len(row) == 1:
        return row
    row = sorted(row, key=lambda part: numbers[part.members[0], list(axes)].tolist())
    copies = tuple(part.members[0] for part in row)
    places = numbers[list(copies)]
    is_even = bool(np.abs(places - np.linspace(places[0], places[-1], len(row))).max() < EXACT)
    if len(axes) > 1 and not (is_even and np.ptp(places[..., 2], axis=0).max() < EXACT):
        return row
    members = tuple(index for part in row for index in part.members)
    return [Part(members, (*row[0].loops, Repetition(axes, copies, is_even)))]


def _stars(solids: Sequence[Solid]) -> list[Part]:
    rods = [index for index, solid in enumerate(solids) if solid.form == "rod"]
    ends = np.array([solids[index].ends for index in rods]).reshape(-1, 2, 3)
    hubs: dict[Hashable, dict[int, Array]] = defaultdict(dict)
    for index, points, levels in zip(rods, ends, _levels(ends), strict=True):
        for point, level in zip(points, levels, strict=True):
            hubs[solids[index].name, round(solids[index].diameter, 2), level.tobytes()][index] = point
    stars = []
    for arms in hubs.values():
        if star := star_of([solids[index] for index in arms], next(iter(arms.values())), 5 * EXACT):
            stars.append(Part(tuple(arms), star=star))
    return stars
