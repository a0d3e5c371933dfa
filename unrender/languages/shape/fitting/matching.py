"""Says which call each fitted solid stands for, and what it is called."""

from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import ROUNDS, X, Y, Z
from unrender.languages.shape.solids.solid import AXES, Solid, bounds_of_all, middle

_MIN_LIKENESS = 0.3
"""A solid has the name of a call if their bounds have this IoU."""
_MIN_INSIDE = 0.6
"""Any other solid stands for a call if this share of its bounds lies within the call's."""
_MAY_BE_ROUND = (*ROUNDS, "leg", "bar", "beam", "back_support", "line", "spoke")
_CARRYING = ("leg", "square_support", "round_support")
_STANDING = (*_CARRYING, "beam", "back_support", "back")
"""What a post may be called."""
_TOP_NAMES = ("rect_top", "square_top", "round_top")


def matched(solids: Sequence[Solid], seeds: Sequence[Solid]) -> list[Solid]:
    """`seeds` are the calls' own solids. A fit may have moved far from the call that it started at."""
    own, typed = np.array([solid.bounds for solid in solids]), np.array([seed.bounds for seed in seeds])
    on_grid = own + np.array([-0.5, 0.5])  # a surface fills the voxels that it touches
    shared = _shared_volumes(on_grid, typed)
    likeness = shared / (_volumes(on_grid)[:, None] + _volumes(typed) - shared)
    inside = _shared_volumes(own, typed) / _volumes(own)[:, None]
    calls: dict[int, Solid] = {}
    while likeness.max() >= _MIN_LIKENESS:
        index, seed = divmod(int(likeness.argmax()), len(seeds))
        calls[index], likeness[index], likeness[:, seed] = seeds[seed], 0, 0
    bounds = bounds_of_all(solids)
    tops = [solids[index] for index, seed in calls.items() if seed.name in _TOP_NAMES]
    slabs = [solid for solid in solids if solid.is_thin(X) and solid.spans[X][0] > bounds[X, 0] + 1]
    top = max(tops or slabs, key=lambda solid: (round(solid.sizes[Y] * solid.sizes[Z]), solid.spans[X]), default=None)
    result = []
    for index, solid in enumerate(solids):
        owner = calls.get(index) or (seeds[inside[index].argmax()] if inside[index].max() >= _MIN_INSIDE else None)
        name = _name_by_shape(solid, bounds, top)
        if solid.form != "rod" and index in calls and _suits(calls[index].name, solid, name):
            name = calls[index].name
        result.append(solid._replace(name=name, call=owner and owner.call))
    return result


def _volumes(bounds: Array) -> Array:
    return np.asarray(np.ptp(bounds, axis=2).prod(1))


def _shared_volumes(a: Array, b: Array) -> Array:
    """Between two lists of bounds, [solid, axis, low or high]."""
    overlaps = np.minimum(a[:, None, :, 1], b[..., 1]) - np.maximum(a[:, None, :, 0], b[..., 0])
    return np.asarray(overlaps.clip(0).prod(2))


def _suits(name: str, solid: Solid, name_by_shape: str) -> bool:
    if _is_post(solid) and name not in (_CARRYING if name_by_shape == "leg" else _STANDING):
        return False
    if name_by_shape == "rect_top":
        return name in ("rect_top", "square_top")
    if name == "board" and not solid.is_thin(Y):
        return False
    return name in _MAY_BE_ROUND if solid.form == "round" else name not in ROUNDS


def _is_post(solid: Solid) -> bool:
    return solid.axis == X and all(map(solid.is_thin, solid.sides))


def _name_by_shape(solid: Solid, bounds: Array, top: Solid | None) -> str:
    if solid.form == "rod":
        return "line"
    is_grounded = solid.bounds[X][0] < bounds[X, 0] + 1
    is_above = top is not None and middle(solid.spans[X]) > top.spans[X][1]
    is_behind = is_above and middle(solid.bounds[Y]) > bounds[Y] @ (0.3, 0.7)
    thin = [axis for axis in AXES if solid.is_thin(axis)]
    if _is_post(solid):
        return "back_support" if is_behind else "beam" if is_above else "leg"
    if solid.form == "round" and solid.axis == X:
        return "round_support" if X not in thin else "round_base" if is_grounded else "round_top"
    if len(thin) == 2:
        return "bar"
    if thin == [Y]:
        return "back" if is_behind else "board"
    if thin:
        return "sideboard" if X not in thin else "rect_top" if solid is top else "layer"
    return "back_support" if is_behind else "leg" if is_grounded and max(solid.sizes) < 4 else "locker"
