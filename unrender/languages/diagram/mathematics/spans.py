"""Splits a label into text and formulas. `$...$` and `$$...$$` are formulas if they parse, and `\\$` is a dollar."""
# ruff: noqa: RUF001

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from unrender.languages.diagram.mathematics.formula import FormulaError, parse_formula
from unrender.languages.diagram.mathematics.pasted import script_mark

_DOLLAR = re.compile(r"(?<!\\)\$")
_DOLLARS = re.compile(r"(?<!\\)\$(?=((?:[^$\n]|(?<=\\)\$)+)(?<!\\)\$)")
"""A dollar, and all that stands between it and the next one on its line."""
_MARKUP = re.compile(r"\\[A-Za-z]|[_^{]")


class Span(NamedTuple):
    """Text as it is shown, or the LaTeX of a formula, without its dollars."""

    text: str
    is_formula: bool = False


@lru_cache(maxsize=4096)
def split(label: str) -> tuple[Span, ...]:
    """No span is empty, and no two of text are neighbours. A formula lies within one line."""
    spans, position = [], 0
    for start, end, source, fault in _candidates(label):
        if not fault:
            spans += [Span(label[position:start].replace("\\$", "$")), Span(source, True)]
            position = end
    return tuple(span for span in (*spans, Span(label[position:].replace("\\$", "$"))) if span.text)


@lru_cache(maxsize=4096)
def with_pasted_scripts(label: str) -> tuple[Span, ...]:
    """As `split`, but a run of Unicode's scripts is a formula too, with its letter: "xₜ₊₁", and the "₂" of "CO₂"."""
    spans: list[Span] = []
    for span in split(label):
        spans += [span] if span.is_formula or span.text.isascii() else _scripts_apart(span.text)
    return tuple(span for span in spans if span.text)


def _scripts_apart(text: str) -> Iterator[Span]:
    start = 0
    for found in re.finditer(r"_+\^*|\^+_*", "".join(script_mark(character) or " " for character in text)):
        first, end = found.span()
        first -= _ends_in_variable(text[start:first], text[end : end + 1])
        if not fault_of(text[first:end]):
            yield from (Span(text[start:first]), Span(text[first:end], True))
            start = end
    yield Span(text[start:])


def _ends_in_variable(text: str, following: str) -> bool:
    """Whether its last letter is a variable, and not the end of a word, a unit ("5 m") or an element ("H" and "O")."""
    is_element = text[-1:].isupper() and following.isupper()
    return bool(re.search(r"(?<![^\W\d])(?<!\d )[A-Za-z]$|[Α-ω]$", text)) and not is_element


def _candidates(label: str) -> Iterator[tuple[int, int, str, str | None]]:
    """The start, end and LaTeX of each `$...$` that looks like mathematics, and why it is no formula, if it is none."""
    position = 0
    for found in _DOLLARS.finditer(label):
        start, end, source = found.start(), found.end(1) + 1, found[1]
        if start >= position and (_MARKUP.search(source) or not _reads_as_text(label, start, end)):
            if start > position and _DOLLAR.match(label, start - 1) and _DOLLAR.match(label, end):
                start, end = start - 1, end + 1
            fault = fault_of(source)
            position = position if fault else end
            yield start, end, source, fault


def _reads_as_text(label: str, start: int, end: int) -> bool:
    """Whether the dollars stand as they do in prices ("$3 or $40", "5$-10$") or in a stack's rule ("a,$/$")."""
    touches_digit = label[start - 1 : start].isdigit() or label[end : end + 1].isdigit()
    return touches_digit or label[start + 1] in " ,;/)" or label[end - 2] == " "


def fault_of(source: str) -> str | None:
    """Why that LaTeX, without dollars, is no formula, or None if it is one."""
    try:
        parse_formula(source)
    except FormulaError as error:
        return str(error)
    return None


def faults(label: str) -> list[str]:
    """A sentence for each `$...$` that was plainly meant as mathematics, and stays text."""
    return [
        f"{label[start:end]} is shown as text: {fault}"
        for start, end, source, fault in _candidates(label)
        if fault and _MARKUP.search(source)
    ]


def has_formula(label: str) -> bool:
    return "$" in label and any(span.is_formula for span in split(label))


def literal(text: str) -> str:
    """The label that shows exactly this text. Dollars are escaped only if some would otherwise be misread."""
    return text if "$" not in text or split(text) == (Span(text),) else text.replace("$", "\\$")


def joined(spans: Sequence[Span]) -> str:
    """The label that `split` reads as these spans. A formula that would pass for a price gets a pair of braces."""
    if not any(span.is_formula for span in spans):
        return literal("".join(span.text for span in spans))
    texts = [f"${span.text.strip()}$" if span.is_formula else span.text.replace("$", "\\$") for span in spans]
    label, end = "".join(texts), 0
    for index, span in enumerate(spans):
        start, end = end, end + len(texts[index])
        if span.is_formula and not _MARKUP.search(span.text) and _reads_as_text(label, start, end):
            texts[index] = f"${{{span.text}}}$"
    return "".join(texts)
