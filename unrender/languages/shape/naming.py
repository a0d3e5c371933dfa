"""Which names are true of a part, by its proportions and by where it lies in the shape."""

from collections.abc import Sequence
from typing import NamedTuple

from unrender.languages.shape.parts import Box, can_fill
from unrender.languages.shape.rows import BLOCK, CROSS, DISC, LINE, Part

_SLENDER = 4
"""A leg or a bar is at most this thick, unless it is three times as long."""


class _Setting(NamedTuple):
    """`deck` is the part that is the top or the seat, if there is one."""

    bounds: Box
    deck: Part | None


def names(parts: Sequence[Part], given: Sequence[str | None], bounds: Box) -> list[str]:
    """A part keeps its given name if that is still true. `bounds` are those of the whole shape."""
    setting = _Setting(bounds, _deck(parts, given))
    chosen = []
    for part, name in zip(parts, given, strict=True):
        true = [each for each in _true_names(part, setting) if part.form == LINE or can_fill(each, part.box)]
        if name in ("rect_top", "square_top"):  # the sides say which
            name = next((each for each in true if each.endswith("_top")), None)
        chosen.append(name if name in true else true[0])
    return chosen


def _deck(parts: Sequence[Part], given: Sequence[str | None]) -> Part | None:
    """The widest slab, unless the network called one that is nearly as wide the top."""

    def claim(pair: tuple[Part, str | None]) -> tuple[float, int]:
        (_, dy, dz), is_top = pair[0].box.sizes, str(pair[1]).endswith("_top")
        return dy * dz * (2 if is_top else 1), pair[0].box.x[1]

    slabs = [
        (part, name)
        for part, name in zip(parts, given, strict=True)
        if part.form in (BLOCK, DISC) and not part.bend and _is_slab(part.box, str(name).endswith("_top"))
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
    box, bounds, deck = _extent(part), setting.bounds, setting.deck
    dx, dy, dz = box.sizes
    is_grounded = box.x[0] <= bounds.x[0] + 1
    is_above = deck is not None and box.x[1] > deck.box.x[1] and part is not deck
    is_base = is_grounded and not is_above and deck is not None and part is not deck
    if part.form == DISC:
        if not _is_slab(box, part is deck):
            return ["round_support"]
        return ["round_base"] if is_base else ["round_top", "round_support"]
    if part is deck:
        return ["square_top", "rect_top", "locker" if dx > _SLENDER else "board"]
    is_behind = is_above and deck is not None and sum(box.y) > sum(deck.box.y) + deck.box.sizes[1] / 2
    backs = (["back", "back_support"] if dx > _SLENDER else ["back_support", "back"]) if is_behind else []
    thin, middling, longest = sorted(box.sizes)
    if middling <= max(_SLENDER, longest // 3) and middling <= 2 * _SLENDER - thin:
        if dx == longest or longest <= _SLENDER:
            return _upright_names(part, setting, is_grounded, is_above, is_behind)
        return [*(["sideboard"] if dz < dx and dy == longest else []), "bar", *backs]
    if dx <= 0.6 * min(dy, dz) or dx == thin < middling:
        bases = ["square_base"] if is_base else []
        flat = [*bases, "layer", *(["square_top", "rect_top"] if not is_base else [])]
        return [*backs[:1], *flat, *backs, "locker" if dx > _SLENDER else "board"]
    if dy == thin and dy <= 0.6 * dz and (is_behind or dy <= _SLENDER):
        return [*backs, "board"]
    if dz == thin and dz <= 0.6 * dy and dz <= _SLENDER + 1:
        return ["sideboard", "board"]
    return [*backs, *(["square_support"] if deck and not is_above else []), "locker"]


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
