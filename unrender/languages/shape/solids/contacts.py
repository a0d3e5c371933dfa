"""Which solids touch, and where."""

from collections.abc import Iterable, Sequence

import numpy as np
from manifold3d import Manifold

from unrender.arrays import Array
from unrender.languages.shape.solids.solid import EXACT, Solid

MAX_SOLIDS, _MAX_NEAR_PAIRS = 400, 2000
"""The work grows with the square of their number, so contacts among more are not sought."""
_FIRM_WIDTH = 0.25


def contact(a: Solid, b: Solid) -> Array | None:
    """The bounds of what they share, [axis, low or high], if they touch or overlap."""
    a, b = a.grown(EXACT), b.grown(EXACT)
    if a.is_plain and b.is_plain:
        shared = np.array([(max(p[0], q[0]), min(p[1], q[1])) for p, q in zip(a.spans, b.spans, strict=True)])
        return shared if (shared[:, 0] < shared[:, 1]).all() else None
    both = Manifold.hull_points(a.corners()) ^ Manifold.hull_points(b.corners())
    return None if both.is_empty() else np.reshape(both.bounding_box(), (2, 3)).T


def is_firm(a: Solid, b: Solid, shared: Array | None) -> bool:
    """Whether a contact is a patch, and not just an edge or a corner."""
    if shared is None:
        return False
    return bool(np.median(shared[:, 1] - shared[:, 0]) >= min(_FIRM_WIDTH, min(*a.sizes, *b.sizes) / 2))


def gaps(solids: Sequence[Solid]) -> Array:
    """The distances between their bounds along the axis that parts them most, [solid, solid]."""
    low, high = np.array([solid.bounds for solid in solids], float).reshape(-1, 3, 2).transpose(2, 0, 1)
    return np.maximum(low[:, None] - high, low - high[:, None]).max(2)


def are_too_many(solids: Sequence[Solid]) -> bool:
    """Whether it would take too long to find their contacts."""
    return len(solids) > MAX_SOLIDS or len(_near_pairs(solids)) > _MAX_NEAR_PAIRS


def _near_pairs(solids: Sequence[Solid]) -> Array:
    return np.argwhere(np.triu(gaps(solids) < 2 * EXACT, 1))


def contacts(solids: Sequence[Solid]) -> dict[tuple[int, int], Array]:
    """The contact of each pair of indices that has one, the lower index first."""
    near = [] if are_too_many(solids) else _near_pairs(solids).tolist()
    return {(i, j): shared for i, j in near if (shared := contact(solids[i], solids[j])) is not None}


def components(count: int, pairs: Iterable[tuple[int, int]]) -> Array:
    """A label for each index, which is the same for those that the pairs connect."""
    labels = np.arange(count)
    for i, j in pairs:
        labels[labels == labels[j]] = labels[i]
    return labels
