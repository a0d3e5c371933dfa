"""Which names are true of a part, by its proportions and by where it lies in the shape."""

from collections.abc import Sequence
from typing import NamedTuple

from unrender.languages.shape.parts import Box, can_fill
from unrender.languages.shape.refining.rows import BLOCK, CROSS, DISC, LINE, Part

_SLENDER = 4
"""A leg or a bar is at most this thick, unless it is three times as long."""


class _Setting(NamedTuple):
    """`deck` is the part that is the top or the seat, if there is one, and `height` is that of its upper face."""

    bounds: Box
    deck: Part | None
    height: int


def names(parts: Sequence[Part], given: Sequence[str | None], bounds: Box, height: int) -> list[str]:
    """A part keeps its given name if that is still true. `bounds` and the deck's `height` are those of the target."""
    deck = deck_among(parts, given, height)
    setting = _Setting(bounds, deck, deck.box.x[1] if deck else height)
    true = [
        [each for each in _true_names(part, setting) if part.form == LINE or can_fill(each, part.box)] for part in parts
    ]
    chosen = [
        name if name and _is_fair(name, part, setting) else _choice(name, options)
        for part, name, options in zip(parts, given, true, strict=True)
    ]
    backs = [at for at, part in enumerate(parts) if "back" in true[at] and part.box.sizes[2] * 2 > bounds.sizes[2]]
    if "back" not in chosen and (backs := [at for at in backs if not parts[at].repeats and chosen[at] != "board"]):
        chosen[max(backs, key=lambda at: parts[at].box.x[1])] = "back"  # a support needs a back to hold up
    return chosen


def _is_fair(name: str, part: Part, setting: _Setting) -> bool:
    """Whether a given name will do, though it may not be one that the part's looks alone suggest."""
    if part.form != BLOCK or part.bend or part is setting.deck or not can_fill(name, part.box):
        return False
    box, (bounds, _, height) = _extent(part), setting
    dx, dy, dz = box.sizes
    is_above, is_aside = box.x[1] > height, min(box.z[0] - bounds.z[0], bounds.z[1] - box.z[1]) <= _SLENDER
    is_back = is_above and _is_at_rear(box, bounds)
    return {
        "sideboard": is_aside and dz <= dy + 1 and (is_above or dz < dx),
        "board": dy <= min(dx, dz, _SLENDER) and dx > 2,
        "bar": dx <= 2 and min(dy, dz) <= _SLENDER and (box.x[0] > bounds.x[0] or max(dy, dz) > _SLENDER),
        "layer": dx <= 3 and min(dy, dz) >= _SLENDER and not (is_above and is_aside and dy > dz),
        "locker": min(dx, dy, dz) >= _SLENDER and not is_back,
        "back_support": is_back,
        "back": is_back and dy <= dx,
        "leg": box.x[0] <= bounds.x[0] + 1 and dx > max(dy, dz) <= _SLENDER + 1,
        "square_support": not is_above and dx > _SLENDER,
    }.get(name, False)


def _choice(given: str | None, true: list[str]) -> str:
    if given in ("rect_top", "square_top"):  # the sides say which
        return next((each for each in true if each.endswith("_top")), true[0])
    return given if given in true else true[0]


def deck_among(parts: Sequence[Part], given: Sequence[str | None], height: int) -> Part | None:
    """The widest slab, unless one that is nearly as wide has its face at that height, or was called the top."""

    def claim(pair: tuple[Part, str | None]) -> tuple[float, int]:
        (_, dy, dz), top = pair[0].box.sizes, pair[0].box.x[1]
        return dy * dz * (2 if str(pair[1]).endswith("_top") else 1) * (2.5 if top == height else 1), top

    slabs = [
        (part, name)
        for part, name in zip(parts, given, strict=True)
        if part.form in (BLOCK, DISC)
        and not part.bend
        and not (name == "layer" and part.box.sizes[0] <= 2)
        and _is_slab(part.box, str(name).endswith("_top") or (part.box.x[1] == height and name != "locker"))
    ]
    return max(slabs, key=claim)[0] if slabs else None


def _is_slab(box: Box, leniently: bool) -> bool:
    dx, *across = box.sizes
    return min(across) > _SLENDER and dx <= min(across) * (1 if leniently else 0.6)


def _true_names(part: Part, setting: _Setting) -> list[str]:
    """The likeliest first. The last can fill any box that the part's form allows."""
    if part.form in (LINE, CROSS):
        return ["line" if part.form == LINE else "spoke"]
    if part.bend:
        return ["back"]
    box, (bounds, deck, height) = _extent(part), setting
    dx, dy, dz = box.sizes
    is_grounded, is_above = box.x[0] <= bounds.x[0] + 1, box.x[1] > height
    is_below = deck is not None and box.x[1] < height - 1
    if part.form == DISC:
        if not _is_slab(box, part is deck):
            return ["round_support"]
        return ["round_base"] if is_grounded and is_below else ["round_top", "round_support"]
    if part is deck:
        return ["square_top", "rect_top", "locker" if dx > _SLENDER else "board"]
    is_behind = is_above and any(_is_at_rear(box, each) for each in (bounds, deck.box if deck else bounds))
    backs = (["back", "back_support"] if dx > _SLENDER else ["back_support", "back"]) if is_behind else []
    thin, middling, longest = sorted(box.sizes)
    if middling <= max(_SLENDER, longest // 3) and middling <= 2 * _SLENDER - thin:
        if dx == longest or longest <= _SLENDER:
            return _upright_names(part, setting, is_grounded, is_above, is_behind)
        return [*(["sideboard"] if dz <= dx and dy == longest else []), "bar", *backs]
    if is_above and dy >= dz and any(step[2] for _, step in part.repeats):  # arms
        return [*(["sideboard"] if dx > 2 else []), *backs, "bar" if dx <= _SLENDER else "board"]
    if dx <= 0.6 * min(dy, dz) or dx == thin < middling:
        tops = ["square_top", "rect_top"] * (not is_below)
        under = ["square_base"] * (is_grounded and is_below) + ["layer"] * (dx <= _SLENDER + is_below)
        flat = [*tops, *under] if dx > 2 and not is_above else [*under, *tops]
        return [*backs[:1], *flat, *backs, "locker" if dx > _SLENDER else "board"]
    if dy == thin and dy <= 0.6 * dz and (is_behind or dy <= _SLENDER):
        return [*backs, "board"]
    if dz == thin and dz <= 0.6 * dy and dz <= _SLENDER + 1:
        return ["sideboard", "board"]
    return [*backs, *(["square_support"] if deck and not is_above else []), "locker"]


def _is_at_rear(box: Box, whole: Box) -> bool:
    """Whether its middle is in the last three tenths."""
    return sum(box.y) > sum(whole.y) + 0.4 * whole.sizes[1]


def _upright_names(part: Part, setting: _Setting, is_grounded: bool, is_above: bool, is_behind: bool) -> list[str]:
    if is_grounded or (setting.deck and not is_above):
        is_central = abs(sum(part.box.z) - sum(setting.bounds.z)) <= 2 and not part.repeats
        return ["square_support", "leg"] if is_central else ["leg", "square_support"]
    return ["back_support", "back", "beam"] if is_behind else ["beam"]


def _extent(part: Part) -> Box:
    """Copies that touch are one piece to the eye."""
    box = part.box
    for times, step in part.repeats:
        if all(abs(along) <= size for along, size in zip(step, part.box.sizes, strict=True)):
            reaches = (along * (times - 1) for along in step)
            box = Box(*((low + min(by, 0), high + max(by, 0)) for (low, high), by in zip(box, reaches, strict=True)))
    return box
