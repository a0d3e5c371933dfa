"""Chooses the function that each part is written with, by its proportions and by where it lies in the shape.

"The top" is the part that is the table top, the seat or the mattress. Heights are in a program's coordinates.
"""

from collections.abc import Sequence
from typing import NamedTuple

from unrender.languages.shape.grammar import X, Y, Z
from unrender.languages.shape.parts import VoxelBox, can_fill
from unrender.languages.shape.refining.records import BLOCK, CROSS, DISC, LINE, UnnamedPart

_SLENDER = 4
"""A leg or a bar is at most this many cells thick, unless it is three times as long as it is thick."""


class _Surroundings(NamedTuple):
    """What a part is compared with."""

    bounds: VoxelBox
    """The bounds of the whole target."""
    top: UnnamedPart | None
    top_height: int
    """The height of the top's upper face."""


def choose_names(
    parts: Sequence[UnnamedPart], given_names: Sequence[str | None], bounds: VoxelBox, top_height: int
) -> list[str]:
    """Returns a function for each part. A part keeps the name that the search gave it while that still suits it.

    `bounds` and `top_height` are measured in the target.
    """
    top = find_top(parts, given_names, top_height)
    surroundings = _Surroundings(bounds, top, top.box.x[1] if top else top_height)
    suggestions = [
        [name for name in _suggested_names(part, surroundings) if part.form == LINE or can_fill(name, part.box)]
        for part in parts
    ]
    names = [
        given if given and _is_acceptable(given, part, surroundings) else _choose_among(suggested, given)
        for part, given, suggested in zip(parts, given_names, suggestions, strict=True)
    ]
    possible_backs = [
        index
        for index, part in enumerate(parts)
        if "back" in suggestions[index]
        and part.box.sizes[Z] * 2 > bounds.sizes[Z]
        and not part.repeats
        and names[index] != "board"
    ]
    if possible_backs and "back" not in names:  # a back support needs a back to hold up
        names[max(possible_backs, key=lambda index: parts[index].box.x[1])] = "back"
    return names


def find_top(parts: Sequence[UnnamedPart], given_names: Sequence[str | None], top_height: int) -> UnnamedPart | None:
    """The widest slab, unless one that is nearly as wide has its face at `top_height`, or was called a top."""

    def rank(named_part: tuple[UnnamedPart, str | None]) -> tuple[float, int]:
        part, name = named_part
        (_, dy, dz), height = part.box.sizes, part.box.x[1]
        return dy * dz * (2 if _is_top_name(name) else 1) * (2.5 if height == top_height else 1), height

    slabs = [
        (part, name)
        for part, name in zip(parts, given_names, strict=True)
        if part.form in (BLOCK, DISC)
        and not part.tilt
        and not (name == "layer" and part.box.sizes[X] <= 2)
        and _is_slab(part.box, _is_top_name(name) or (part.box.x[1] == top_height and name != "locker"))
    ]
    return max(slabs, key=rank)[0] if slabs else None


def _is_top_name(name: str | None) -> bool:
    return name is not None and name.endswith("_top")


def _is_slab(box: VoxelBox, may_be_thick: bool) -> bool:
    dx, *across = box.sizes
    return min(across) > _SLENDER and dx <= min(across) * (1 if may_be_thick else 0.6)


def _is_acceptable(name: str, part: UnnamedPart, surroundings: _Surroundings) -> bool:
    """Whether a given name will do, though the part's looks alone may not suggest it."""
    if part.form != BLOCK or part.tilt or part is surroundings.top or not can_fill(name, part.box):
        return False
    box, bounds = _apparent_box(part), surroundings.bounds
    dx, dy, dz = box.sizes
    is_above = box.x[1] > surroundings.top_height
    is_at_side = min(box.z[0] - bounds.z[0], bounds.z[1] - box.z[1]) <= _SLENDER
    is_behind = is_above and _is_at_rear(box, bounds)
    if _is_stout_leg(part, surroundings):
        return name == "leg"
    return {
        "sideboard": is_at_side and dz <= dy + 1 and (is_above or dz < dx),
        "board": dy <= min(dx, dz, _SLENDER) and dx > 2,
        "bar": dx <= 2 and min(dy, dz) <= _SLENDER and (box.x[0] > bounds.x[0] or max(dy, dz) > _SLENDER),
        "layer": dx <= 3 and min(dy, dz) >= _SLENDER and not (is_above and is_at_side and dy > dz),
        "locker": min(dx, dy, dz) >= _SLENDER and not is_behind,
        "back_support": is_behind,
        "back": is_behind and dy <= dx,
        "leg": box.x[0] <= bounds.x[0] + 1 and dx > max(dy, dz) <= _SLENDER + 1,
        "square_support": not is_above and dx > _SLENDER,
    }.get(name, False)


def _choose_among(suggested: list[str], given: str | None) -> str:
    if given in ("rect_top", "square_top"):  # the lengths of the sides decide between these two
        return next(filter(_is_top_name, suggested), suggested[0])
    return given if given in suggested else suggested[0]


def _suggested_names(part: UnnamedPart, surroundings: _Surroundings) -> list[str]:
    """The names that suit the part, the likeliest first. The last can fill any box that the part's form allows."""
    if part.form in (LINE, CROSS):
        return ["line" if part.form == LINE else "spoke"]
    if part.tilt:
        return ["back"]
    box, (bounds, top, top_height) = _apparent_box(part), surroundings
    dx, dy, dz = box.sizes
    is_grounded, is_above = box.x[0] <= bounds.x[0] + 1, box.x[1] > top_height
    is_below = top is not None and box.x[1] < top_height - 1
    if part.form == DISC:
        if not _is_slab(box, part is top):
            return ["round_support"]
        return ["round_base"] if is_grounded and is_below else ["round_top", "round_support"]
    if part is top:
        return ["square_top", "rect_top", "locker" if dx > _SLENDER else "board"]
    if _is_stout_leg(part, surroundings):
        return ["leg"]
    is_behind = is_above and any(_is_at_rear(box, whole) for whole in (bounds, top.box if top else bounds))
    backs = (["back", "back_support"] if dx > _SLENDER else ["back_support", "back"]) if is_behind else []
    shortest, middle, longest = sorted(box.sizes)
    if middle <= max(_SLENDER, longest // 3) and middle <= 2 * _SLENDER - shortest:  # a rod
        if dx == longest or longest <= _SLENDER:
            return _upright_rod_names(part, surroundings, is_grounded, is_above, is_behind)
        return [*(["sideboard"] if dz <= dx and dy == longest else []), "bar", *backs]
    if is_above and dy >= dz and any(repeat.step[Z] for repeat in part.repeats):  # armrests
        return [*(["sideboard"] if dx > 2 else []), *backs, "bar" if dx <= _SLENDER else "board"]
    if dx <= 0.6 * min(dy, dz) or dx == shortest < middle:  # a level sheet
        tops = ["square_top", "rect_top"] * (not is_below)
        lower = ["square_base"] * (is_grounded and is_below) + ["layer"] * (dx <= _SLENDER + is_below)
        sheets = [*tops, *lower] if dx > 2 and not is_above else [*lower, *tops]
        return [*backs[:1], *sheets, *backs, "locker" if dx > _SLENDER else "board"]
    if dy == shortest and dy <= 0.6 * dz and (is_behind or dy <= _SLENDER):  # a panel that faces the front
        return [*backs, "board"]
    if dz == shortest and dz <= 0.6 * dy and dz <= _SLENDER + 1:  # a panel that faces the side
        return ["sideboard", "board"]
    return [*backs, *(["square_support"] if top and not is_above else []), "locker"]


def _upright_rod_names(
    part: UnnamedPart, surroundings: _Surroundings, is_grounded: bool, is_above: bool, is_behind: bool
) -> list[str]:
    if is_grounded or (surroundings.top and not is_above):
        is_central = abs(sum(part.box.z) - sum(surroundings.bounds.z)) <= 2 and not part.repeats
        return ["square_support", "leg"] if is_central else ["leg", "square_support"]
    return ["back_support", "back", "beam"] if is_behind else ["beam"]


def _is_stout_leg(part: UnnamedPart, surroundings: _Surroundings) -> bool:
    """One of several blocks that carry the top, and leave most of its width and depth open."""
    box, (bounds, top, top_height) = _apparent_box(part), surroundings
    if top is None or not part.repeats or box.x[0] > bounds.x[0] + 1 or box.x[1] > top_height:
        return False
    dx, dy, dz = box.sizes
    is_stout = min(dy, dz) >= _SLENDER and max(dy, dz) <= 1.5 * min(dx, dy, dz)
    return is_stout and all(box.sizes[axis] <= 0.45 * top.box.sizes[axis] for axis in (Y, Z))


def _is_at_rear(box: VoxelBox, whole: VoxelBox) -> bool:
    """Whether the middle of the box is in the rear three tenths of the whole."""
    return sum(box.y) > sum(whole.y) + 0.4 * whole.sizes[Y]


def _apparent_box(part: UnnamedPart) -> VoxelBox:
    """The bounds of the first copy and of the copies that touch it, since those look like one piece."""
    box = part.box
    for times, step in part.repeats:
        if all(abs(along) <= size for along, size in zip(step, part.box.sizes, strict=True)):
            reaches = (along * (times - 1) for along in step)
            box = VoxelBox(
                *((low + min(by, 0), high + max(by, 0)) for (low, high), by in zip(box, reaches, strict=True))
            )
    return box
