"""Reads the picture of one line. Where our recogniser is unsure, the stock one gives a second opinion."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.reading.ocr.decoding import Reading, likeliest
from unrender.languages.diagram.reading.ocr.emissions import Emissions
from unrender.languages.diagram.reading.ocr.glyphs import UNKNOWN, Glyph
from unrender.languages.diagram.reading.ocr.markup import label_of
from unrender.languages.diagram.reading.ocr.measuring import measured
from unrender.languages.diagram.reading.ocr.prior import Prior
from unrender.languages.diagram.reading.ocr.recogniser import load, own_path, stock_path

_SURE = 0.9
_MIN_SHARE = 0.003
"""Of the likeliest reading's probability. One that has less is no choice."""
_STOCK_WEIGHT, _STOCK_WEIGHT_IN_FORMULA = 0.4, 0.2
_FULL_SAY = 0.5
"""The stock recogniser counts for less if it finds no reading this legible."""
_MAX_DENSITY, _USUAL_DENSITY = 0.45, 0.36
"""Glyphs for each step. Narrow writing is widened, since CTC drops letters that have no room."""
_MIN_LEGIBILITY_OF_LATIN, _MIN_LEGIBILITY_OF_FOREIGN = 0.5, 0.4
"""For a line in which ours saw an unknown letter."""
_MAX_OBJECTION = 14
"""Nats. One recogniser can count no more than this against a reading, since each is blind to some things."""


class Guess(NamedTuple):
    glyphs: tuple[Glyph, ...]
    probability: float


class LineGuesses(NamedTuple):
    guesses: list[Guess]
    """The likeliest first. There is at least one."""
    legibility: float
    """The mean probability of a character of that one."""
    is_foreign: bool = False
    """Whether the line is in a script that the recognisers lack. Its guess is then empty."""

    @property
    def glyphs(self) -> tuple[Glyph, ...]:
        return self.guesses[0].glyphs

    @property
    def choices(self) -> dict[str, float]:
        """The labels that it may be, each with its probability, and the likeliest first."""
        sums: dict[str, float] = defaultdict(float)
        for glyphs, probability in self.guesses:
            if probability > _MIN_SHARE * self.guesses[0].probability:
                sums[label_of([glyph for glyph in glyphs if glyph.character != UNKNOWN])] += probability
        return dict(sorted(sums.items(), key=lambda item: -item[1]))

    @property
    def text(self) -> str:
        return next(iter(self.choices))


def read_line(line: Array, recogniser_path: Path | None = None) -> LineGuesses:
    """`line` is uint8 [row, column], dark on light. A user's recogniser reads it alone."""
    found = _read(line, recogniser_path)
    readings = measured([guess.glyphs for guess in found.guesses], line)
    return found._replace(guesses=list(map(Guess, readings, (guess.probability for guess in found.guesses))))


def _read(line: Array, recogniser_path: Path | None) -> LineGuesses:
    recogniser = load(recogniser_path or own_path())
    own = recogniser.run(line)
    alone = _by_itself(own, recogniser.prior)
    if not _is_sure(alone) and (density := len(alone.glyphs) / len(own.main)) > _MAX_DENSITY:
        line = cv2.resize(line, None, fx=density / _USUAL_DENSITY, fy=1, interpolation=cv2.INTER_CUBIC)
        alone = _by_itself(own := recogniser.run(line), recogniser.prior)
    if recogniser_path or _is_sure(alone):
        return alone
    stock, unknown = load(stock_path()).run(line), _unknown_share(alone)
    if other := _in_other_characters(stock, own, 1 if unknown > 0.5 else 2):
        return other
    may_be_foreign = unknown > 0 and (len(alone.glyphs) > 3 or unknown * len(alone.glyphs) > 1.5)
    if unknown and not may_be_foreign:  # one odd letter in a short label is more often a sign or a scrawl
        own = own.without(UNKNOWN)
        alone = _by_itself(own, recogniser.prior)
    both = _together(own, stock.in_alphabet(own.characters), alone, recogniser.prior)
    if may_be_foreign and (_unknown_share(both) > 0.15 or both.legibility < _MIN_LEGIBILITY_OF_LATIN):
        return LineGuesses([Guess((), 1)], alone.legibility, is_foreign=alone.legibility > _MIN_LEGIBILITY_OF_FOREIGN)
    return both


def _is_sure(found: LineGuesses) -> bool:
    return bool(found.glyphs) and found.legibility ** len(found.glyphs) > _SURE and not _unknown_share(found)


def _unknown_share(found: LineGuesses) -> float:
    return sum(glyph.character == UNKNOWN for glyph in found.glyphs) / max(len(found.glyphs), 1)


def _by_itself(emissions: Emissions, prior: Prior) -> LineGuesses:
    readings = likeliest(emissions, prior)
    return _ranked(readings, emissions.log_likelihoods(readings)[None], np.ones(1), prior)


def _together(own: Emissions, stock: Emissions, alone: LineGuesses, prior: Prior) -> LineGuesses:
    """The readings of both, each weighed by both."""
    readings = [guess.glyphs for guess in alone.guesses]
    seen = {tuple(glyph[:2] for glyph in glyphs) for glyphs in readings}
    readings += [glyphs for glyphs in likeliest(stock, prior) if tuple(glyph[:2] for glyph in glyphs) not in seen]
    is_formula = any(glyph.level != "base" or glyph.accent for glyph in alone.glyphs)
    weight = _STOCK_WEIGHT_IN_FORMULA if is_formula or _unknown_share(alone) else _STOCK_WEIGHT
    log_likelihoods = np.stack([own.log_likelihoods(readings), stock.log_likelihoods(readings)])
    stock_legibility = np.exp(log_likelihoods[1] / [max(len(glyphs), 1) for glyphs in readings]).max()
    weight *= float(np.clip(stock_legibility / _FULL_SAY, 0.3, 1))
    return _ranked(readings, log_likelihoods, np.array([1 - weight, weight]), prior)


def _ranked(readings: list[Reading], log_likelihoods: Array, weights: Array, prior: Prior) -> LineGuesses:
    """`log_likelihoods` is [recogniser, reading], and there is a weight for each recogniser."""
    capped = np.maximum(log_likelihoods, log_likelihoods.max(1, keepdims=True) - _MAX_OBJECTION)
    scores = weights @ capped - [prior.cost_of(glyphs) for glyphs in readings]
    probabilities = np.exp(scores - scores.max())
    order = np.argsort(-scores).tolist()
    guesses = [Guess(readings[index], float(probabilities[index] / probabilities.sum())) for index in order]
    length = len(guesses[0].glyphs)
    return LineGuesses(guesses, float(weights @ np.exp(log_likelihoods[:, order[0]] / length)) if length else 0)


def _in_other_characters(stock: Emissions, own: Emissions, least: int) -> LineGuesses | None:
    """The stock reading, if it is sure of at least that many characters that ours lacks, as in Chinese."""
    best = stock.main.argmax(1)
    lacking = {stock.characters[index] for index in best[stock.main.max(1) > _SURE]} - set(own.characters)
    found = _by_itself(stock, Prior([])) if len(lacking) >= least else None
    return found if found and found.legibility > _SURE else None
