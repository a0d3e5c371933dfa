"""Settles by measuring what the recogniser confuses since it is unsure of the baseline: q0 and q₀, a-b and a_b."""

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.reading.ocr.blots import Blots
from unrender.languages.diagram.reading.ocr.decoding import Reading
from unrender.languages.diagram.reading.ocr.glyphs import Glyph, Level
from unrender.languages.diagram.reading.ocr.pixels import at_full_contrast

_TAILED_LETTERS = "gpqy"


def measured(readings: list[Reading], line: Array) -> list[Reading]:
    """The readings of that line, corrected."""
    blots = Blots(at_full_contrast(line) < 150)
    if any(Glyph("-") in reading for reading in readings) and _has_only_low_dashes(blots):
        readings = list(map(_with_underscores, readings))
    return [_with_index_placed(reading, blots) for reading in readings]


def _has_only_low_dashes(blots: Blots) -> bool:
    """Whether it has dashes, and each lies at the foot of the letters on either side."""
    if len(blots) < 3:
        return False
    size = blots.letter_height()
    letters = np.flatnonzero(blots.height > 0.55 * size)
    is_flat = (blots.width > np.maximum(2 * blots.height, 0.3 * size)) & (blots.height < 0.4 * size)
    lows = []
    for dash in np.flatnonzero(is_flat):
        near = letters[abs(blots.x[letters] - blots.x[dash]).argsort()[:4]]
        lows.append(blots.y[dash] > np.percentile(blots.y2[near], 30) - 0.2 * np.median(blots.height[near]))
    return bool(lows) and all(lows)


def _with_underscores(reading: Reading) -> Reading:
    """Only after a letter or a digit, since a sign before a number has no neighbour to measure by."""
    return tuple(
        Glyph("_") if glyph == Glyph("-") and index and reading[index - 1].character.isalnum() else glyph
        for index, glyph in enumerate(reading)
    )


def _with_index_placed(reading: Reading, blots: Blots) -> Reading:
    """If it is a letter with a tail and a number, that number is put on the level where the picture has it."""
    if len(reading) < 2 or reading[0].character not in _TAILED_LETTERS:
        return reading
    letter, *digits = reading
    if not all(digit.character.isdigit() for digit in digits) or not (level := _level(blots, len(digits))):
        return reading
    return letter, *(digit._replace(level=level) for digit in digits)


def _level(blots: Blots, digit_count: int) -> Level | None:
    """None if it is unclear, or if the glyphs do not stand apart."""
    tall = np.flatnonzero(blots.height > 0.25 * len(blots.ids))
    if len(tall) != 1 + digit_count:
        return None
    letter, *digits = sorted(tall.tolist(), key=lambda index: blots.x[index])
    top, bottom = (np.array([blots.y1[digits].min(), blots.y2[digits].max()]) - blots.y1[letter]) / blots.height[letter]
    if top < -0.17 and 0.55 < bottom < 0.85:
        return "base"
    return "sub" if top > -0.03 and bottom > 0.7 and bottom - top < 0.85 else None
