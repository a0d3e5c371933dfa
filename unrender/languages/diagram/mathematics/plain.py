"""A label in one line of Unicode, for formats that cannot typeset: a fraction becomes a/b, and a root √x."""
# ruff: noqa: RUF001

import itertools
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from unrender.languages.diagram.mathematics import commands
from unrender.languages.diagram.mathematics.commands import BLANK, Symbol
from unrender.languages.diagram.mathematics.formula import (
    Command,
    Fenced,
    Formula,
    Group,
    Item,
    Scripted,
    Words,
    parse_formula,
)
from unrender.languages.diagram.mathematics.pasted import script_mark
from unrender.languages.diagram.mathematics.spacing import items_of, spaced
from unrender.languages.diagram.mathematics.spans import split

_ALPHABETS = {"script": "SCRIPT", "double-struck": "DOUBLE-STRUCK", "fraktur": "FRAKTUR"}
_SCRIPT_CODES = *range(0xB2, 0xBA), *range(0x2B0, 0x2E4), *range(0x1D2C, 0x1DC0), *range(0x2070, 0x209D), 0x2C7C


class Run(NamedTuple):
    """Text in one font. `mark` is "_" in a subscript and "^" in a superscript."""

    text: str
    is_italic: bool = False
    is_bold: bool = False
    mark: str = ""


def runs_of(label: str) -> list[Run]:
    """Neighbours differ in font. A script's own scripts are written in line."""
    runs: list[Run] = []
    for span in split(label):
        runs += _row(parse_formula(span.text), None, False) if span.is_formula else [Run(span.text)]
    groups = itertools.groupby((run for run in runs if run.text), lambda run: run[1:])
    return [Run("".join(run.text for run in group), *font) for font, group in groups]


def plain_text(label: str) -> str:
    """For example "q₀" for "$q_0$", or "x_(max b)" where Unicode lacks a small letter."""
    return _in_line(runs_of(label)) if "$" in label else label


def is_slanted(character: str, font: str | None) -> bool:
    """Whether TeX sets it in italics. `font` is one of `FONTS`' values, or None for the usual one."""
    is_latin = character.isascii() and character.isalpha()
    return "α" <= character <= "ϵ" or (is_latin and font in (None, "italic", "bold-italic"))


def _in_line(runs: list[Run]) -> str:
    pieces = []
    for mark, group in itertools.groupby(runs, lambda run: run.mark):
        text = "".join(run.text for run in group)
        if mark and all(character in _small(mark) for character in text):
            pieces.append("".join(_small(mark)[character] for character in text))
        else:
            pieces.append(f"{mark}({text})" if mark and len(text) > 1 else mark + text)
    return "".join(pieces)


@cache
def _small(mark: str) -> dict[str, str]:
    """Unicode's subscript or superscript for each character that has one."""
    characters = (chr(code) for code in _SCRIPT_CODES if script_mark(chr(code)) == mark)
    raised = {"′": "′", "∘": "°", "∗": "*"} if mark == "^" else {}
    return {unicodedata.normalize("NFKC", small): small for small in characters} | raised


def _row(items: Formula, font: str | None, in_script: bool) -> Iterator[Run]:
    for gap, item in spaced(items, in_script):
        yield Run(" " * (gap > 0))
        yield from _item(item, font, in_script)


def _item(item: Item, font: str | None, in_script: bool) -> Iterator[Run]:
    match item:
        case Symbol(_, text, kind):
            is_letter = kind == "ordinary" and len(text) == 1
            yield Run(_in_alphabet(text, font), is_letter and is_slanted(text, font), "bold" in (font or ""))
        case Words(command, text):
            yield Run(text, commands.WORDS[command] == "italic", commands.WORDS[command] == "bold")
        case Group(items):
            yield from _row(items, font, in_script)
        case Fenced(left, items, right):
            yield from (Run(left.text.strip(".")), *_row(items, font, in_script), Run(right.text.strip(".")))
        case Scripted(base, primes, scripts):
            yield from (*_item(base, font, in_script), Run("′" * primes))
            for mark, script in sorted(scripts, key=lambda pair: pair[0] == "^"):
                yield from _script(mark, script, font)
        case Command():
            yield from _command(item, font, in_script)


def _command(command: Command, font: str | None, in_script: bool) -> Iterator[Run]:
    name, (first, *others) = command.name, command.arguments
    if name in commands.ACCENTS or name == r"\not":
        accent = commands.ACCENTS.get(name, "\N{COMBINING LONG SOLIDUS OVERLAY}")
        runs = [run for run in _item(first, font, in_script) if run.text] or [Run(" ")]
        for index, run in enumerate(runs):
            marked = "".join(letter + accent for letter in run.text) if name.endswith("line") else run.text + accent
            yield run._replace(text=unicodedata.normalize("NFC", marked)) if name.endswith("line") or not index else run
    elif name in commands.FRACTIONS:
        yield from (*_operand(first, font, in_script), Run("/"), *_operand(others[0], font, in_script))
    elif name == r"\binom":
        yield from (Run("C("), *_item(first, font, in_script), Run(", "), *_item(others[0], font, in_script), Run(")"))
    elif name == r"\sqrt":
        yield from (*(_script("^", others[0], font) if others else ()), Run("√"), *_operand(first, font, in_script))
    elif name in (r"\overset", r"\underset"):
        yield from (*_item(others[0], font, in_script), *_script("^" if name == r"\overset" else "_", first, font))
    elif name in commands.FONTS or first != commands.SYMBOLS["."]:  # `\big.` is an invisible bracket
        yield from _item(first, commands.FONTS.get(name, font), in_script)


def _script(mark: str, script: Item, font: str | None) -> list[Run]:
    runs = list(_item(script, font, in_script=True))
    return [run._replace(mark=mark) for run in ([Run(_in_line(runs))] if any(run.mark for run in runs) else runs)]


def _operand(argument: Item, font: str | None, in_script: bool) -> list[Run]:
    """In brackets, unless it is one thing or one number."""
    items, runs = [item for item in items_of(argument) if item != BLANK], list(_item(argument, font, in_script))
    is_one = len(items) == 1 and not any(run.text == "/" for run in runs)
    return runs if is_one or "".join(run.text for run in runs).isdigit() else [Run("("), *runs, Run(")")]


def _in_alphabet(letter: str, font: str | None) -> str:
    """Unicode's own script, blackboard or black letter."""
    if font in _ALPHABETS and len(letter) == 1 and letter.isascii() and letter.isalpha():
        name = f"{_ALPHABETS[font]} {'CAPITAL' if letter.isupper() else 'SMALL'} {letter}"
        for candidate in (f"MATHEMATICAL {name}", name.replace("FRAKTUR", "BLACK-LETTER")):
            with suppress(KeyError):
                return unicodedata.lookup(candidate)
    return letter
