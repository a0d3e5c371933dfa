"""Cleans, wraps and measures text, for all the writers. A size is width + height * 1j, in centimetres."""

import itertools
import math
import re
import textwrap
import unicodedata
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from unrender.languages.diagram.mathematics.formula import parse_formula
from unrender.languages.diagram.mathematics.measuring import Extent, extent_of, widening
from unrender.languages.diagram.mathematics.plain import plain_text
from unrender.languages.diagram.mathematics.spans import Span, joined, split, with_pasted_scripts

Lines: TypeAlias = tuple[str, ...]

POINT = 2.54 / 72.27
"""TeX's point, in centimetres."""
LINE_SPACING = 1.2
"""The distance between baselines, as a multiple of the font size."""
PADDING = 2 * POINT
BARE_PADDING = 2.5 * POINT
"""Around bare text. Edges end there."""
TRAPEZIUM_INSET = 0.35
"""How far a trapezium's short side is set in at each end, as a share of the shorter side of its box."""
MAX_CHARACTERS, _MAX_LINES = 1000, 40
_MAX_ASPECT = 5
_MAX_COLUMNS = 60
_CHARACTER_EMS = {
    **dict.fromkeys("ijl.,;:!'|[]`", 0.29),
    **dict.fromkeys(" ftrsI()-", 0.38),
    **dict.fromkeys("mwMW%@&#+=<>", 0.86),
}
"""The widths of the characters that are narrower or wider than most."""
_HEIGHT, _DEPTH = 0.72, 0.23
"""How far a line of text reaches above and below its baseline, in ems."""
_STRUT_ABOVE = 0.7
"""The share of a strut that is above the baseline."""
_BASELINE_SKIPS = {5: 6, 6: 7, 7: 8, 8: 9.5, 9: 11, 10: 12, 11: 13.6, 12: 14.5, 100: 120}
"""By font size, in points."""
_FORMULA, _FILLER = "\uffff", "\ufffe"
"""Stand for a formula and for the rest of its length while a line is wrapped. Clean text has neither."""


def cleaned(text: str) -> str:
    """The text with no blank line, no character that XML or TeX would refuse, and a bounded length."""
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    kept = [allowed for line in lines if (allowed := "".join(filter(_is_allowed, line)).strip())]
    text = (" " if len(kept) > _MAX_LINES else "\n").join(kept)
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"


def _is_allowed(character: str) -> bool:
    return unicodedata.category(character) not in ("Cc", "Cs") and character not in "\ufffe\uffff"


def wrapped(text: str, columns: int = _MAX_COLUMNS) -> Lines:
    """Breaks lines between words. A word is itself broken only if it is longer than any line may be.

    A formula is never broken, and each line is a label whose dollars mean what they did.
    """
    if "$" not in text:
        return _wrapped_words(text, columns)
    spans = split(text)
    formulas = iter([span for span in spans if span.is_formula])
    masked = "".join(
        _FORMULA.ljust(len(plain_text(joined([span]))), _FILLER) if span.is_formula else span.text for span in spans
    )
    lines = (re.split(f"({_FORMULA})", line.replace(_FILLER, "")) for line in _wrapped_words(masked, columns))
    labels = (joined([next(formulas) if part == _FORMULA else Span(part) for part in parts]) for parts in lines)
    return tuple(filter(None, map(str.strip, labels)))


def _wrapped_words(text: str, columns: int) -> Lines:
    lines = (piece for line in text.splitlines() for piece in _pieces(line, columns, break_long_words=False))
    return tuple(piece for line in lines for piece in _pieces(line, _MAX_COLUMNS, break_long_words=True))


def _pieces(line: str, columns: int, break_long_words: bool) -> list[str]:
    if 0 < len(line) <= columns and line.isprintable() and not line.endswith(" "):  # most are, and textwrap is slow
        return [line]
    return textwrap.wrap(line, columns, break_long_words=break_long_words)


@lru_cache(maxsize=4096)
def text_size(lines: Lines, font_size: float) -> complex:
    """An estimate of the size of the lines with their padding, in TeX's usual font at that many points."""
    if not lines:
        return 0j
    extents = [_extent(line, font_size) for line in lines]
    height = LINE_SPACING * font_size * (len(lines) - 1) + extents[0].height + extents[-1].depth
    for above, below in itertools.pairwise(extents):  # TeX keeps a point between tall lines
        height += max(above.depth + below.height + 1 - LINE_SPACING * font_size, 0)
    return complex(max(extent.width for extent in extents), height) * POINT + 2 * PADDING * (1 + 1j)


@lru_cache(maxsize=256)
def strut_height(line_count: int, font_size: float) -> float:
    """The height of so many lines, if each has a strut, so that it does not depend on the letters."""
    return line_count * float(np.interp(font_size, list(_BASELINE_SKIPS), list(_BASELINE_SKIPS.values()))) * POINT


def lines_height(lines: Lines, font_size: float) -> float:
    """The height of the lines with their struts, beyond which a tall formula may reach. No line is as high as one."""
    strut, extents = strut_height(1, font_size) / POINT, [_extent(line, font_size) for line in lines]
    above = sum(max(extent.height - _STRUT_ABOVE * strut, 0) for extent in extents)
    below = sum(max(extent.depth - (1 - _STRUT_ABOVE) * strut, 0) for extent in extents)
    return strut_height(max(len(lines), 1), font_size) + (above + below) * POINT


def bare_size(lines: Lines, font_size: float) -> complex:
    """The size of a node that is only those lines. An empty one is as high as one line."""
    width = text_size(lines or ("",), font_size).real - 2 * PADDING
    return complex(width, lines_height(lines, font_size)) + 2 * BARE_PADDING * (1 + 1j)


@lru_cache(maxsize=4096)
def _extent(line: str, font_size: float) -> Extent:
    """In points."""
    spans = with_pasted_scripts(line)
    ems = sum(_width_in_ems(span.text) for span in spans if not span.is_formula)
    parts = [Extent(ems * widening(font_size) * font_size, _HEIGHT * font_size, _DEPTH * font_size)]
    parts += [extent_of(parse_formula(span.text), font_size) for span in spans if span.is_formula]
    widths, heights, depths = zip(*parts, strict=True)
    return Extent(max(sum(widths), 0), max(heights), max(depths))


def _width_in_ems(text: str) -> float:
    return sum(
        _CHARACTER_EMS.get(character) or (1 if ord(character) > 0x2000 else 0.74 if character.isupper() else 0.52)
        for character in text
    )


def min_node_size(text: complex, shape: str, node: complex, heading: complex) -> complex:
    """The smallest node of that shape that holds text of the size `text`, by TikZ's rules.

    `node` is the size at which the node was drawn. Only its proportions matter. `heading` is where it points.
    """
    if not text:
        return 0j
    match shape:
        case "ellipse":
            return abs(text) * (1 + 1j) if math.isclose(node.real, node.imag) else math.sqrt(2) * text
        case "diamond" | "triangle":
            aspect = min(max(node.real / node.imag, 1 / _MAX_ASPECT), _MAX_ASPECT)
            return complex(aspect, 1) * (text.real / aspect + text.imag)
        case "parallelogram":
            return text + 1.16 * (text.imag + 2 * PADDING) + 2j * PADDING
        case "hexagon":
            return text + 0.58 * max(text.imag, min(node.imag / node.real, 1) * 1.4 * text.real)
        case "trapezium":
            along, across = (text.real, text.imag) if heading.real else (text.imag, text.real)
            insets = 2 * TRAPEZIUM_INSET * min(1.5 * along, across / (1 - 2 * TRAPEZIUM_INSET))
            return text + PADDING + insets * (1j if heading.real else 1)
        case "cylinder":
            return text + 0.8j * text.imag
        case "document" | "note":
            return text + 0.22 + 0.22j
    return text + PADDING
