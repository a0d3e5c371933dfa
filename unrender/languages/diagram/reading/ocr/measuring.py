"""Settles by measuring what the recogniser confuses since it is unsure of the baseline: q0 and q₀, a-b and a_b."""

from collections.abc import Callable
from functools import cache, partial
from typing import TypeAlias

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.reading.ocr.blots import Blots
from unrender.languages.diagram.reading.ocr.decoding import Reading
from unrender.languages.diagram.reading.ocr.glyphs import Glyph, Level
from unrender.languages.diagram.reading.ocr.pixels import at_full_contrast

_Measure: TypeAlias = Callable[[int], tuple[float, float] | None]

_THRESHOLDS = 150, 200
"""Greys. The second keeps hairlines whole."""
_TAILED_LETTERS = "gpqy"
_EXTENTS = {
    **dict.fromkeys("acemnorsuvwxzαεκνπστω", (0.45, 0.0)),  # noqa: RUF001
    **dict.fromkeys("bdhklδθλ0123456789ABCDEFGHIKLMNOPRSTUVWXYZ", (0.69, 0.0)),
    **dict.fromkeys(_TAILED_LETTERS + "γημρχ", (0.44, -0.21)),
}
"""The top and the bottom of a printed character, in ems above its baseline."""
_SCRIPT_SIZE, _SCRIPT_DROP = 0.72, 0.17
_SAME_IN_BOTH_CASES = "cosuvwxzCOSUVWXZ"
_FITS, _MISFITS = 0.075, 0.12
"""In ems."""


def measured(readings: list[Reading], line: Array) -> list[Reading]:
    """The readings of that line, corrected."""
    line = at_full_contrast(line)
    if any(Glyph("-") in reading for reading in readings) and _has_only_low_dashes(Blots(line < _THRESHOLDS[0])):
        readings = list(map(_with_underscores, readings))
    measure = cache(partial(_extent_after_first, line))
    return [_with_pair_placed(_with_index_placed(reading, measure), measure) for reading in readings]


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


def _with_index_placed(reading: Reading, measure: _Measure) -> Reading:
    """If it is a letter with a tail and a number, that number is put on the level where the picture has it."""
    if len(reading) < 2 or reading[0].character not in _TAILED_LETTERS:
        return reading
    letter, *digits = reading
    if not all(digit.character.isdigit() for digit in digits) or not (level := _level(measure, len(digits))):
        return reading
    return letter, *(digit._replace(level=level) for digit in digits)


def _level(measure: _Measure, digit_count: int) -> Level | None:
    """None if it is unclear, or if the glyphs do not stand apart."""
    if not (extent := measure(1 + digit_count)):
        return None
    top, bottom = extent
    if top < -0.17 and 0.55 < bottom < 0.85:
        return "base"
    return "sub" if top > -0.03 and bottom > 0.7 and bottom - top < 0.85 else None


def _with_pair_placed(reading: Reading, measure: _Measure) -> Reading:
    """Of two printed characters, the second gets the level and the case that its extent shows.

    Only after a Greek letter is it ever lowered, since two others may be an unevenly written word.
    """
    if len(reading) != 2 or not all(g.character in _EXTENTS and g.level != "super" and not g.accent for g in reading):
        return reading
    first, second = reading
    if (second.level == "base" and first.character.isascii()) or not (extent := measure(2)):
        return reading
    top, bottom = _EXTENTS[first.character]
    seen = top - np.array(extent) * (top - bottom)

    def misfit(glyph: Glyph) -> float:
        usual = np.array(_EXTENTS[glyph.character])
        return float(abs(seen - (usual if glyph.level == "base" else _SCRIPT_SIZE * usual - _SCRIPT_DROP)).max())

    cases = [second.character] + [second.character.swapcase()] * (second.character in _SAME_IN_BOTH_CASES)
    levels: tuple[Level, ...] = "base", "sub"
    best = min((second._replace(character=case, level=level) for case in cases for level in levels), key=misfit)
    return (first, best) if misfit(best) < _FITS and misfit(second) > _MISFITS else reading


def _extent_after_first(line: Array, count: int) -> tuple[float, float] | None:
    """The top and the bottom of the glyphs after the first, whose own are 0 and 1. None unless there are so many."""
    for threshold in _THRESHOLDS:
        blots = Blots(line < threshold)
        if len(tall := np.flatnonzero(blots.height > 0.25 * len(line))) == count:
            first, *rest = sorted(tall.tolist(), key=blots.x.__getitem__)
            top, height = blots.y1[first], blots.height[first]
            return (blots.y1[rest].min() - top) / height, (blots.y2[rest].max() - top) / height
    return None
