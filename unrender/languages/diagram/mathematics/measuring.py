"""The size that TeX gives a formula in Computer Modern, from its fonts' metrics and the main rules of its layout."""

import json
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from unrender.languages.diagram.mathematics import commands
from unrender.languages.diagram.mathematics.commands import Symbol
from unrender.languages.diagram.mathematics.formula import Command, Fenced, Formula, Group, Item, Scripted, Words
from unrender.languages.diagram.mathematics.spacing import spaced

_WIDENING = {5: 1.36, 6: 1.22, 7: 1.14, 8: 1.06, 9: 1.03, 10: 1.0, 12: 0.98}
_SCRIPT_SIZES = {5: (5, 5), 7: (5, 5), 8: (6, 5), 9: (6, 5), 10: (7, 5), 10.95: (8, 6), 12: (8, 6), 25: (21, 17)}
"""LaTeX's sizes for a script and for a script's script, by the size of the text."""
_DELIMITERS = {r"\big": (0.46, 1.2), r"\Big": (0.6, 1.8), r"\bigg": (0.74, 2.4), r"\Bigg": (0.8, 3.0)}
"""The width and the whole height of a bracket, in ems."""
_WORD_FONTS = {"normal": r"\mathrm", "italic": r"\mathit", "bold": r"\mathbf", "sans-serif": r"\mathsf"}
_AXIS = 0.25
"""The height of a fraction's rule, in ems."""
_AFTER_SCRIPT, _BESIDE_FRACTION = 0.5, 1.2
"""In points."""


class Extent(NamedTuple):
    """A width, and how far it reaches above and below the baseline."""

    width: float
    height: float = 0
    depth: float = 0


@cache
def metrics() -> Mapping[str, Mapping[str, list[int]]]:
    """By font and symbol, an `Extent` in thousandths of an em. `python -m tools.font_metrics` makes the file."""
    return json.loads((files("unrender.languages.diagram.writing") / "fonts" / "metrics.json").read_bytes())


def widening(font_size: float) -> float:
    """TeX's small fonts are wider than its large ones scaled down."""
    return float(np.interp(font_size, list(_WIDENING), list(_WIDENING.values())))


@lru_cache(maxsize=4096)
def extent_of(items: Formula, font_size: float) -> Extent:
    """In points."""
    return _Measurer(font_size).row(items, 0, "")


def bracket_height(inside: Extent, em: float) -> float:
    """The least height of `\\left` and `\\right` around something. They are centred where a fraction has its rule."""
    return 1.8 * max(inside.height - _AXIS * em, inside.depth + _AXIS * em)


class _Measurer:
    """A `level` is 0 in the text, 1 in a script, and more in a script's script. A `font` is one of `FONTS`, or ""."""

    def __init__(self, font_size: float) -> None:
        columns = zip(*_SCRIPT_SIZES.values(), strict=True)
        self._sizes = [font_size, *(float(np.interp(font_size, list(_SCRIPT_SIZES), sizes)) for sizes in columns)]
        self._wide_sizes = [size * widening(size) for size in self._sizes]
        self._sign_sizes = [size * widening(size) ** 1.2 for size in self._sizes]  # signs widen more than letters

    def row(self, items: Formula, level: int, font: str) -> Extent:
        width = height = depth = 0.0
        for gap, item in spaced(items, level > 0):
            extent = self._item(item, level, font)
            width += gap * self._sign_sizes[min(level, 2)] + extent.width
            height, depth = max(height, extent.height), max(depth, extent.depth)
        return Extent(width, height, depth)

    def _em(self, level: int) -> float:
        return self._sizes[min(level, 2)]

    def _wide_em(self, level: int) -> float:
        return self._wide_sizes[min(level, 2)]

    def _item(self, item: Item, level: int, font: str) -> Extent:
        match item:
            case Symbol(latex):
                return self._glyph(latex, level, font)
            case Group(items):
                return self.row(items, level, font)
            case Words(command, text):
                glyphs = [
                    self._glyph(each, level, _WORD_FONTS.get(commands.WORDS[command], r"\mathtt")) for each in text
                ]
                return Extent(sum(glyph.width for glyph in glyphs), 0.7 * self._em(level), 0.2 * self._em(level))
            case Fenced(left, items, right):
                return self._fenced(self.row(items, level, font), sum(end.text != "." for end in (left, right)), level)
            case Scripted():
                return self._scripted(item, level, font)
        return self._command(item, level, font)

    def _glyph(self, latex: str, level: int, font: str) -> Extent:
        """Any character that is not in the table counts as a letter, or as a square if it is of an Asian script."""
        unknown = [333 if latex == " " else 1000 if latex >= "\u2e80" else 600, 700, 0]
        width, height, depth = metrics()[font].get(latex) or metrics()[""].get(latex, unknown)
        if font == r"\boldsymbol" and latex not in metrics()[font]:
            width = round(1.15 * width)
        wide_em = self._wide_em(level) if latex.isalnum() else self._sign_sizes[min(level, 2)]
        return Extent(width * wide_em / 1000, *(self._em(level) * side / 1000 for side in (height, depth)))

    def _scripted(self, item: Scripted, level: int, font: str) -> Extent:
        base, em, small = self._item(item.base, level, font), self._em(level), self._em(level + 1)
        wide_em = self._wide_em(level)  # small fonts also move their scripts further
        scripts = {mark: self._item(script, level + 1, font) for mark, script in item.scripts}
        if item.primes:
            prime, above = self._glyph(r"\prime", level + 1, ""), scripts.get("^", Extent(0))
            scripts["^"] = Extent(item.primes * prime.width + above.width, max(prime.height, above.height), above.depth)
        above, below = scripts.get("^", Extent(0)), scripts.get("_", Extent(0))
        is_box = not isinstance(item.base, Symbol) or item.base.kind == "large"
        up = max(0.363 * wide_em, above.depth + 0.11 * em, (base.height - 0.35 * small) * is_box)
        down = max(0.15 * wide_em, below.height - 0.345 * em, (base.depth + 0.07 * small) * is_box)
        if len(scripts) == 2:
            down = max(down, 0.247 * wide_em, 0.16 * em + below.height + above.depth - up)
        return Extent(
            base.width + max(above.width, below.width) + _AFTER_SCRIPT,
            max(base.height, (up + above.height) * ("^" in scripts)),
            max(base.depth, (down + below.depth) * ("_" in scripts)),
        )

    def _fenced(self, inside: Extent, count: int, level: int) -> Extent:
        em = self._em(level)
        needed = bracket_height(inside, em)
        large_em = max(self._em(0), 10)  # without amsmath, the font of large signs has only this size
        sizes = [(0.39 * self._wide_em(level), em), *((large_em * w, large_em * h) for w, h in _DELIMITERS.values())]
        width, whole = next((size for size in sizes if size[1] >= needed), (0.875 * large_em, needed))
        width = inside.width + count * width + (2 - count) * _BESIDE_FRACTION
        return Extent(width, max(inside.height, whole / 2 + _AXIS * em), max(inside.depth, whole / 2 - _AXIS * em))

    def _fraction(self, command: Command, level: int, font: str) -> Extent:
        is_display = command.name == r"\dfrac"
        level = level if command.name in (r"\frac", r"\binom") else 0
        top, bottom = (self._item(argument, level + (not is_display), font) for argument in command.arguments)
        em, wide_em = self._em(level), self._wide_em(level)
        up, down, gap = (0.677 * wide_em, 0.686 * wide_em, 0.14) if is_display else (0.394 * em, 0.345 * wide_em, 0.06)
        height = max(up, top.depth + (_AXIS + gap) * em) + top.height
        depth = max(down, bottom.height + (gap - _AXIS) * em) + bottom.depth
        if command.name == r"\binom":
            return self._fenced(Extent(max(top.width, bottom.width), height, depth), 2, level)
        return Extent(max(top.width, bottom.width) + 2 * _BESIDE_FRACTION, height, depth)

    def _command(self, command: Command, level: int, font: str) -> Extent:
        name, em = command.name, self._em(level)
        if name in (*commands.FRACTIONS, r"\binom"):
            return self._fraction(command, level, font)
        if name in commands.SIZES:
            width, whole = (self._em(0) * side for side in _DELIMITERS[name.rstrip("lr")])
            return Extent(width, whole / 2 + _AXIS * em, whole / 2 - _AXIS * em)
        if name in (r"\overset", r"\underset"):
            note, base = (self._item(item, level + 1 - index, font) for index, item in enumerate(command.arguments))
            more, is_over = note.height + note.depth + 0.25 * em, name == r"\overset"
            return Extent(max(note.width, base.width), base.height + more * is_over, base.depth + more * (not is_over))
        width, height, depth = self._item(command.arguments[0], level, name if name in commands.FONTS else font)
        if name == r"\sqrt":
            index = sum(max(self._item(item, 2, font).width - 0.28 * em, 0) for item in command.arguments[1:])
            return Extent(
                width + index + 0.9 * self._wide_em(level), max(height + 0.25 * em, 0.8 * em), depth + 0.2 * em
            )
        if name == r"\underline":
            return Extent(width, height, depth + 0.2 * em)
        if name in commands.ACCENTS:
            return Extent(max(width, em * (name == r"\overrightarrow")), max(height, 0.43 * em) + 0.27 * em, depth)
        return Extent(width, height, depth)
