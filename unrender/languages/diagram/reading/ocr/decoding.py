"""Finds the likeliest readings of a line in a recogniser's emissions, by CTC prefix beam search."""

import math
from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.reading.ocr.emissions import Emissions
from unrender.languages.diagram.reading.ocr.glyphs import ACCENTS, MARKS, Glyph
from unrender.languages.diagram.reading.ocr.prior import Prior, Spelling

Reading: TypeAlias = tuple[Glyph, ...]
_Beam: TypeAlias = dict[Reading, list[float]]
"""For each prefix, the best first: the probabilities that it ends in a blank, and in its last glyph."""

_BEAM, _MIN_PROBABILITY, _MAX_CHOICES = 12, 0.003, 6
_MIN_SHARE = 1e-4
"""Of the best prefix's probability. One that has less leaves the beam."""
_MAX_MARK_STEPS = 3


class _Prefix(NamedTuple):
    steps: tuple[int, ...] = ()
    """At which each glyph was read."""
    spelling: Spelling = Spelling()
    weight: float = 1
    """The most that the prior can give it."""


def likeliest(emissions: Emissions, prior: Prior) -> list[Reading]:
    """At least one, all different, and roughly the best first."""
    beam: _Beam = {(): [1.0, 0.0]}
    prefixes: dict[Reading, _Prefix] = {(): _Prefix()}
    for step, (blank, choices) in enumerate(_choices(emissions)):
        if choices:
            beam = _advanced(beam, prefixes, step, blank, choices, prior)
        else:
            beam = {glyphs: [sum(parts), 0.0] for glyphs, parts in beam.items()}
    raised, bolder = _raised(emissions, 0.5), _raised(emissions, 0.05)
    marks = [(step, character) for step, character in raised if character in MARKS]
    supers = [(step, character) for step, character in bolder if character not in MARKS]
    readings = (
        _with_raised(glyphs, prefixes[glyphs].steps, above)
        for above in (raised, marks, [*marks, *supers])
        for glyphs in beam
    )
    return list(dict.fromkeys(readings))


def _advanced(
    beam: _Beam,
    prefixes: dict[Reading, _Prefix],
    step: int,
    blank: float,
    choices: list[tuple[Glyph, float]],
    prior: Prior,
) -> _Beam:
    """The beam after one more step. New prefixes are added to `prefixes`."""
    following: _Beam = defaultdict(lambda: [0.0, 0.0])
    hopeless = _MIN_SHARE * prefixes[next(iter(beam))].weight * max(blank, choices[0][1])
    for glyphs, (ended, unended) in beam.items():
        prefix, same = prefixes[glyphs], following[glyphs]
        same[0] += (ended + unended) * blank
        for glyph, probability in choices:
            is_repeat = bool(glyphs) and glyphs[-1].character == glyph.character
            if is_repeat:
                same[1] += unended * probability
            added = (ended if is_repeat else ended + unended) * probability
            if glyph.character == " " and (is_repeat or not glyphs):
                same[0] += added
            elif added * prefix.weight > hopeless:
                following[longer := (*glyphs, glyph)][1] += added
                if longer not in beam:
                    spelling = prior.after(prefix.spelling, glyph)
                    weight = math.exp(-prior.cost(spelling, is_whole=False))
                    prefixes[longer] = _Prefix((*prefix.steps, step), spelling, weight)
    scores = [(sum(parts) * prefixes[glyphs].weight, glyphs, parts) for glyphs, parts in following.items()]
    kept = nlargest(_BEAM, scores, key=itemgetter(0))
    total, least = sum(kept[0][2]), _MIN_SHARE * kept[0][0]
    return {glyphs: [part / total for part in parts] for score, glyphs, parts in kept if score >= least}


def _choices(emissions: Emissions) -> list[tuple[float, list[tuple[Glyph, float]]]]:
    """For each step, the blank's probability and the likely glyphs."""
    steps = []
    for step, row in enumerate(emissions.main):
        lowered = 0.0 if emissions.lowered is None else float(emissions.lowered[step])
        choices = []
        for index in np.flatnonzero(row[1:] > _MIN_PROBABILITY) + 1:
            character, probability = emissions.characters[index], float(row[index])
            choices.append((Glyph(character), probability * (1 - lowered)))
            choices += [(Glyph(character, "sub"), probability * lowered)] if character != " " else []
        likely = [choice for choice in choices if choice[1] > _MIN_PROBABILITY]
        steps.append((max(float(row[0]), 1e-6), nlargest(_MAX_CHOICES, likely, key=lambda choice: choice[1])))
    return steps


def _raised(emissions: Emissions, least: float) -> list[tuple[int, str]]:
    """The raised row's characters, each with its step. A step is blank unless the rest have that probability."""
    if emissions.raised is None:
        return []
    classes: Array = np.where(emissions.raised[:, 0] > 1 - least, 0, emissions.raised[:, 1:].argmax(1) + 1)
    steps = np.flatnonzero((classes != 0) & (np.diff(classes, prepend=0) != 0))
    return [(step, emissions.raised_characters[classes[step]]) for step in steps.tolist()]


def _with_raised(glyphs: Sequence[Glyph], steps: Sequence[int], raised: list[tuple[int, str]]) -> tuple[Glyph, ...]:
    """A mark goes to the nearest letter, and a superscript follows the glyph before it and that one's subscript."""
    placed = list(glyphs)
    bases = [index for index, glyph in enumerate(glyphs) if glyph.level == "base" and glyph.character != " "]
    above: dict[int, list[Glyph]] = defaultdict(list)
    for step, character in raised:
        if character in MARKS:
            letters = [index for index in bases if glyphs[index].character.isalpha()]
            index = min(letters, key=lambda index: abs(steps[index] - step), default=None)
            if index is not None and abs(steps[index] - step) <= _MAX_MARK_STEPS:
                old = placed[index]
                placed[index] = (
                    old._replace(accent=character) if character in ACCENTS else old._replace(typeface=character)
                )
            continue
        after = max((index for index in bases if steps[index] < step), default=-1) + 1
        while after < len(glyphs) and after and glyphs[after].level == "sub":
            after += 1
        if [glyph.character for glyph in glyphs[after : after + 2]] == [" ", "/"]:  # it is a numerator, as in A ⁶/₁₀
            after += 1
        above[after].append(Glyph(character, "super"))
    whole = [glyph for index in range(len(placed) + 1) for glyph in (*above[index], *placed[index : index + 1])]
    return tuple(whole[:-1] if whole and whole[-1].character == " " else whole)
