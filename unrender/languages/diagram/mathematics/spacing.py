"""TeX's rules for the space between the items of a formula."""

import itertools
from collections.abc import Iterator

from unrender.languages.diagram.mathematics.commands import BLANK, SIZES, SYMBOLS, Symbol
from unrender.languages.diagram.mathematics.formula import Command, Fenced, Formula, Group, Item, Scripted, Words

THIN, MEDIUM, THICK = 3 / 18, 4 / 18, 5 / 18
"""In ems."""
_OPERATORS = ("function", "large")
_BEFORE_A_SIGN = (None, "binary", "relation", "opening", "punctuation", *_OPERATORS)
"""After these, a plus or a minus is a sign and not an operation."""
_DOTS = frozenset(SYMBOLS[name] for name in (r"\ldots", r"\dots", r"\cdots", r"\ddots"))


def spaced(items: Formula, in_script: bool = False) -> Iterator[tuple[float, Item]]:
    """Each item that is not a typed blank, after the space before it, in ems."""
    shown = [item for item in items if item != BLANK]
    kinds: list[str | None] = [None]
    for kind, following in itertools.pairwise([*filter(lambda kind: kind != "space", map(_kind, shown)), None]):
        ends_there = following in (None, "relation", "closing", "punctuation")
        kinds.append("ordinary" if kind == "binary" and (kinds[-1] in _BEFORE_A_SIGN or ends_there) else kind)
    pairs = itertools.pairwise(kinds)
    for item in shown:
        yield 0 if _kind(item) == "space" else _gap(*next(pairs), in_script), item


def items_of(argument: Item) -> Formula:
    """What an argument holds, whether it has braces or not."""
    return argument.items if isinstance(argument, Group) else (argument,)


def _kind(item: Item) -> str:
    match item:
        case Symbol():
            return "inner" if item in _DOTS else item.kind
        case Scripted(base):
            return "ordinary" if _kind(base) == "space" else _kind(base)
        case Fenced():
            return "inner"
        case Words(r"\operatorname"):
            return "function"
        case Command(r"\not" | r"\overset" | r"\underset" | r"\boldsymbol", (*_, last)) if len(items_of(last)) == 1:
            kind = _kind(items_of(last)[0])
            return kind if kind in ("binary", "relation", *_OPERATORS) else "ordinary"
        case Command(name) if name in SIZES:
            return {"l": "opening", "r": "closing"}.get(name[-1], "ordinary")
    return "ordinary"


def _gap(left: str | None, right: str | None, in_script: bool) -> float:
    if left in (None, "opening"):
        return 0
    if (left in _OPERATORS and right == "ordinary") or (right in _OPERATORS and left in ("ordinary", "closing")):
        return THIN
    if in_script or (right in ("closing", "punctuation") and left not in ("inner", "punctuation")):
        return 0
    if left == "punctuation":
        return THIN
    if "relation" in (left, right):
        return THICK * (left != right)
    if "binary" in (left, right):
        return MEDIUM
    return THIN * (("inner" in (left, right) and right != "closing") or right in _OPERATORS)
