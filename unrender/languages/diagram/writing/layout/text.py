"""Text as every writer needs it: cleaned, measured and wrapped. A size is width + height * 1j, in centimetres."""

import math
import textwrap
import unicodedata
from functools import lru_cache
from typing import TypeAlias

Lines: TypeAlias = tuple[str, ...]

POINT = 2.54 / 72.27
LEADING = 1.2
PADDING = 2 * POINT
MAX_CHARACTERS, MAX_LINES = 1000, 40
_FLATTEST = 5
_SHORT_LINE, _LONG_LINE = 14, 60
_EMS = {
    **dict.fromkeys("ijl.,;:!'|[]`", 0.29),
    **dict.fromkeys(" ftrsI()-", 0.38),
    **dict.fromkeys("mwMW%@&#+=<>", 0.86),
}
_WIDER = {5: 1.36, 6: 1.22, 7: 1.14, 8: 1.06, 9: 1.03}
"""TeX's small fonts are wider than its large ones scaled down."""


def cleaned(text: str) -> str:
    """With no blank line, and no character that XML or TeX would refuse."""
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    kept = [each for line in lines if (each := "".join(filter(_is_visible, line)).strip())]
    text = (" " if kept[MAX_LINES:] else "\n").join(kept)
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"


def _is_visible(character: str) -> bool:
    return unicodedata.category(character) not in ("Cc", "Cs") and character not in "\ufffe\uffff"


def lines_of(text: str, columns: int = _LONG_LINE) -> Lines:
    """Only a word that is longer than any line should be is broken."""
    lines = (each for line in text.splitlines() for each in textwrap.wrap(line, columns, break_long_words=False))
    return tuple(each for line in lines for each in textwrap.wrap(line, _LONG_LINE))


def wrappings(text: str) -> list[Lines]:
    """As it was written, and then in ever shorter lines."""
    return list(dict.fromkeys(lines_of(text, columns) for columns in (_LONG_LINE, 40, 28, 20, _SHORT_LINE)))


def size_of(lines: Lines, font: int) -> complex:
    """With its padding, in TeX's usual font at that many points."""
    if not lines:
        return 0j
    ems = complex(max(map(_ems, lines)) * _WIDER[font], LEADING * (len(lines) - 1) + 0.95)
    return ems * font * POINT + 2 * PADDING * (1 + 1j)


@lru_cache(maxsize=4096)
def _ems(line: str) -> float:
    return sum(_EMS.get(each) or (1 if ord(each) > 0x2000 else 0.74 if each.isupper() else 0.52) for each in line)


def room_for(text: complex, shape: str, node: complex) -> complex:
    """The least size at which a node of about those proportions holds the text, by TikZ's rules."""
    if not text:
        return 0j
    match shape:
        case "ellipse":
            return abs(text) * (1 + 1j) if math.isclose(node.real, node.imag) else math.sqrt(2) * text
        case "diamond":
            aspect = min(max(node.real / node.imag, 1 / _FLATTEST), _FLATTEST)
            return complex(aspect, 1) * (text.real / aspect + text.imag)
        case "parallelogram":
            return text + 1.16 * (text.imag + 2 * PADDING) + 2j * PADDING
        case "hexagon":
            return text + 0.58 * max(text.imag, min(node.imag / node.real, 1) * 1.4 * text.real)
        case "cylinder":
            return text + 0.8j * text.imag
        case "document" | "note":
            return text + 0.22 + 0.22j
    return text + PADDING
