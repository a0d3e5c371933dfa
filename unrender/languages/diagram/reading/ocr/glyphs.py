"""What a recogniser reads: characters, each on a level and perhaps with a mark."""

from typing import Literal, NamedTuple, TypeAlias

Level: TypeAlias = Literal["base", "sub", "super"]

UNKNOWN = "\ufffd"
"""Stands for any letter of a script that our recogniser lacks."""
HAT, TILDE, BAR, DOT, VECTOR = ACCENTS = "\u0302", "\u0303", "\u0304", "\u0307", "\u20d7"
BOLD, CALLIGRAPHIC, BLACKBOARD = TYPEFACES = "\U0001d400", "\U0001d49c", "\U0001d538"
"""Each is named by its capital A."""
MARKS = ACCENTS + TYPEFACES


class Glyph(NamedTuple):
    character: str
    level: Level = "base"
    accent: str = ""
    typeface: str = ""
    is_variable: bool = False
    """Whether print sets it in italics. Only training knows this."""


def plain(text: str) -> list[Glyph]:
    return [Glyph(character) for character in text]
