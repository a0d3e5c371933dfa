"""Turns pasted Unicode mathematics, such as xₜ₊₁, ŷ or ℝ², into the LaTeX that it means."""
# ruff: noqa: RUF001

import itertools
import re
import unicodedata

from unrender.languages.diagram.mathematics.commands import ACCENTS, SYMBOLS

LETTER = re.compile(".[\u0300-\u036f\u20d7]*")
"""A character with its combining marks."""
_MARKS = {"<sub>": "_", "<super>": "^"}
_ACCENT_COMMANDS = {mark: name for name, mark in reversed(ACCENTS.items())}
_ALPHABETS = {
    "DOUBLE-STRUCK": r"\mathbb",
    "SCRIPT": r"\mathcal",
    "FRAKTUR": r"\mathfrak",
    "BLACK-LETTER": r"\mathfrak",
    "SANS-SERIF": r"\mathsf",
    "MONOSPACE": r"\mathtt",
    "BOLD ITALIC": r"\boldsymbol",
    "BOLD": r"\mathbf",
}
"""By a word in the name of a character."""
_OTHERS = {
    **{greek: rf"\mathrm{{{latin}}}" for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)},
    **{"′": "'", "’": "'", "″": "''", "‴": "'''", "°": r"^\circ "},
}


def script_mark(character: str) -> str | None:
    """The mark of a subscript or a superscript: _ or ^. Ordinal signs and trade marks are no scripts."""
    kind, *parts = unicodedata.decomposition(character).split() or [""]
    is_symbol = len(parts) == 1 and chr(int(parts[0], 16)) in SYMBOLS and character not in "ªº"
    return _MARKS.get(kind) if is_symbol else None


def with_commands(text: str) -> str:
    """The text in ASCII, but for the characters that mean nothing in mathematics. A run of scripts is one script."""
    pieces = []
    for mark, run in itertools.groupby(LETTER.findall(text), lambda each: script_mark(each[0])):
        letters = [_letter(unicodedata.normalize("NFKC", letter) if mark else letter) for letter in run]
        pieces += [mark, "{", *letters, "}"] if mark and len(letters) > 1 else [mark or "", *letters]
    return re.sub(r"(?<=[A-Za-z]) (?=[^A-Za-z])", "", "".join(pieces))


def _letter(letter: str) -> str:
    """One character with its accents. A command's name is followed by a space."""
    if letter.isascii():
        return letter
    if letter in _OTHERS:
        return _OTHERS[letter]
    if symbol := SYMBOLS.get(letter):
        return symbol.latex + " " * (len(symbol.latex) > 2)
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if marks and marks[-1] in _ACCENT_COMMANDS:
        return f"{_ACCENT_COMMANDS[marks[-1]]}{{{_letter(base + ''.join(marks[:-1]))}}}"
    if not marks and unicodedata.decomposition(base).startswith("<font>"):
        plain, name = _letter(unicodedata.normalize("NFKC", base)), unicodedata.name(base)
        return next((f"{font}{{{plain}}}" for word, font in _ALPHABETS.items() if word in name), plain)
    return letter
