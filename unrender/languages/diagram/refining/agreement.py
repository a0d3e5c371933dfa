"""Lets the labels of one figure settle each other: after q0, q1 and q2, a doubtful "93" is q3."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence

from unrender.languages.diagram.mathematics import spans
from unrender.languages.diagram.reading.ocr import Line

_SAME_TEXT, _SAME_SERIES, _SAME_FORM, _SAME_WORD, _SAME_VARIABLE = 1.0, 1.0, 2.0, 2.0, 1.5
"""In nats: what a reading gains from other labels that support it."""
_MAX_SUPPORT = 2
_MAX_FORM_LENGTH, _MIN_NAMES = 16, 4


def agreed(texts: Sequence[Sequence[Line]], roles: Sequence[Hashable]) -> list[list[Line]]:
    """Each text's lines with their choices weighed anew. Forms are compared only between texts of one role."""
    pairs = [(line, role) for lines, role in zip(texts, roles, strict=True) for line in lines]
    everyone: Counter[Hashable] = Counter()
    for line, role in pairs:
        everyone.update(_votes(line, role))

    named = {role for role in set(roles) if _are_names([line.text for line, other in pairs if other == role])}

    def weighed(line: Line, role: Hashable) -> Line:
        own = _votes(line, role)
        weights = {text: chance * math.exp(gain_of(text, role, own)) for text, chance in line.choices.items()}
        scale = sum(line.choices.values()) / sum(weights.values())
        return line._replace(
            choices={text: weights[text] * scale for text in sorted(weights, key=lambda t: -weights[t])}
        )

    def gain_of(text: str, role: Hashable, own: dict[Hashable, float]) -> float:
        return sum(
            gain * min(everyone[trait] - own.get(trait, 0), _MAX_SUPPORT) / _MAX_SUPPORT
            for trait, gain in _traits(text, role, is_name=role in named).items()
        )

    settled = [[weighed(line, role) for line in lines] for lines, role in zip(texts, roles, strict=True)]
    if 4 * sum(spans.has_formula(line.text) for lines in settled for line in lines) < len(pairs):
        return settled
    return [list(map(_with_letter_as_variable, lines)) for lines in settled]


def _are_names(texts: list[str]) -> bool:
    """Whether they are numbered and nearly all differ, as the states of an automaton do."""
    numbered = [text for text in texts if re.search(r"\d", text)]
    return len(numbered) >= _MIN_NAMES and len(set(numbered)) >= 0.8 * len(numbered)


def _votes(line: Line, role: Hashable) -> dict[Hashable, float]:
    """The probability that the line has each trait."""
    votes: dict[Hashable, float] = {}
    for text, probability in line.choices.items():
        for trait in _traits(text, role):
            votes[trait] = votes.get(trait, 0) + probability
    return votes


def _traits(text: str, role: Hashable, *, is_name: bool = False) -> dict[Hashable, float]:
    """What a reading may share with others, each with its gain. A name is unlikely to stand twice."""
    words = re.findall(r"(?<!\\)\b[A-Z]?[a-z]{3,}|[A-Z][a-z]{2,}|[A-Z]{3,}", text)
    traits: dict[Hashable, float] = {("word", word.lower()): _SAME_WORD for word in words}
    traits |= {("variable", name): _SAME_VARIABLE for name in re.findall(r"(\\[A-Za-z]+|[A-Za-z])_\{?\d", text)}
    if 0 < len(text) <= _MAX_FORM_LENGTH and not words:
        series = re.sub(r"\d+", "0", text)
        form = re.sub(r"(\\[A-Za-z]+)|[A-Z]|[a-z]", lambda found: found[1] or "aA"[found[0].isupper()], series)
        traits |= {("text", text, role): -_SAME_TEXT if is_name else _SAME_TEXT, ("form", form, role): _SAME_FORM}
        traits |= {("series", series, role): _SAME_SERIES} if series != text or "0" in text else {}
    return traits


def _with_letter_as_variable(line: Line) -> Line:
    """Among formulas, a lone letter is one too."""
    if not re.fullmatch("[A-Za-z]", line.text):
        return line
    return line._replace(choices={f"${text}$" if text == line.text else text: p for text, p in line.choices.items()})
