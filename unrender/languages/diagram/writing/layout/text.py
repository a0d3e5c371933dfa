"""Cleans, wraps and measures text, for all the writers. A size is width + height * 1j, in centimetres."""

import math
import re
import textwrap
import unicodedata
from functools import lru_cache
from typing import TypeAlias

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
_WRAP_COLUMNS = (_MAX_COLUMNS, 40, 28, 20, 14)
_CHARACTER_EMS = {
    **dict.fromkeys("ijl.,;:!'|[]`", 0.29),
    **dict.fromkeys(" ftrsI()-", 0.38),
    **dict.fromkeys("mwMW%@&#+=<>", 0.86),
}
"""The widths of the characters that are narrower or wider than most."""
_SCRIPT = re.compile("[\u2070-\u209c]")
"""A subscript or a superscript. Bare text counts it as a narrow letter, or edges would stop far short."""
_WIDENING = {5: 1.36, 6: 1.22, 7: 1.14, 8: 1.06, 9: 1.03}
"""By font size. TeX's small fonts are wider than its large ones scaled down."""
_BASELINE_SKIPS = {5: 6, 6: 7, 7: 8, 8: 9.5, 9: 11}
"""By font size, in points."""


def cleaned(text: str) -> str:
    """The text with no blank line, no character that XML or TeX would refuse, and a bounded length."""
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    kept = [allowed for line in lines if (allowed := "".join(filter(_is_allowed, line)).strip())]
    text = (" " if len(kept) > _MAX_LINES else "\n").join(kept)
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"


def _is_allowed(character: str) -> bool:
    return unicodedata.category(character) not in ("Cc", "Cs") and character not in "\ufffe\uffff"


def wrapped(text: str, columns: int = _MAX_COLUMNS) -> Lines:
    """Breaks lines between words. A word is itself broken only if it is longer than any line may be."""
    lines = (piece for line in text.splitlines() for piece in _pieces(line, columns, break_long_words=False))
    return tuple(piece for line in lines for piece in _pieces(line, _MAX_COLUMNS, break_long_words=True))


def _pieces(line: str, columns: int, break_long_words: bool) -> list[str]:
    if 0 < len(line) <= columns and line.isprintable() and not line.endswith(" "):  # most are, and textwrap is slow
        return [line]
    return textwrap.wrap(line, columns, break_long_words=break_long_words)


def wrappings(text: str) -> list[Lines]:
    """The ways to wrap the text: as it was written, and then in ever shorter lines."""
    return list(dict.fromkeys(wrapped(text, columns) for columns in _WRAP_COLUMNS))


def text_size(lines: Lines, font_size: int) -> complex:
    """An estimate of the size of the lines with their padding, in TeX's usual font at that many points."""
    if not lines:
        return 0j
    ems = complex(max(map(_width_in_ems, lines)) * _WIDENING[font_size], LINE_SPACING * (len(lines) - 1) + 0.95)
    return ems * font_size * POINT + 2 * PADDING * (1 + 1j)


def strut_height(line_count: int, font_size: int) -> float:
    """The height of so many lines, if each has a strut, so that it does not depend on the letters."""
    return line_count * _BASELINE_SKIPS[font_size] * POINT


def bare_size(lines: Lines, font_size: int) -> complex:
    """The size of a node that is only those lines. An empty one is as high as one line."""
    width = text_size(tuple(_SCRIPT.sub("s", line) for line in lines or ("",)), font_size).real - 2 * PADDING
    return complex(width, strut_height(max(len(lines), 1), font_size)) + 2 * BARE_PADDING * (1 + 1j)


@lru_cache(maxsize=4096)
def _width_in_ems(line: str) -> float:
    return sum(
        _CHARACTER_EMS.get(character) or (1 if ord(character) > 0x2000 else 0.74 if character.isupper() else 0.52)
        for character in line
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
