"""What a recogniser gives for one line, and how likely that makes a reading."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.reading.ocr.glyphs import MARKS, Glyph

_FLOOR = 1e-6
"""No class is less likely than this at any step."""
_LOOKALIKES = dict(
    zip(
        "一—―−丨二十大〇《》‘’′“”∑∆⋅ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο",  # noqa: RUF001
        "----|=+*0«»'''\"\"ΣΔ·ABEZHIKMNOPTYXo",
        strict=True,
    )
)
"""What the stock recogniser writes for characters of ours."""


class Emissions(NamedTuple):
    """Probabilities at each step along a line. Class 0 is CTC's blank. Only our recogniser sees scripts."""

    characters: tuple[str, ...]
    main: Array
    """[step, class]"""
    lowered: Array | None = None
    """[step]: that the character of `main` is a subscript."""
    raised: Array | None = None
    """[step, class]: superscripts, and marks."""
    raised_characters: tuple[str, ...] = ()

    def in_alphabet(self, characters: tuple[str, ...]) -> "Emissions":
        """With each class added to that of the character which looks like it, and the others left out."""
        sources, targets = _folding(self.characters, characters)
        main = np.zeros((len(characters), len(self.main)), np.float32)
        np.add.at(main, targets, self.main[:, sources].T)
        return Emissions(characters, main.T)

    def without(self, character: str) -> "Emissions":
        return self._replace(main=self.main * (np.array(self.characters) != character))

    def log_likelihoods(self, readings: Sequence[Sequence[Glyph]]) -> Array:
        """Of each reading, whose characters must be among the classes. Marks on letters count for nothing."""
        classes = _classes(self.characters)
        if self.lowered is None or self.raised is None:
            return _ctc(self.main, [[classes[glyph.character] for glyph in glyphs] for glyphs in readings])
        count, lowered = len(self.characters) - 1, self.lowered[:, None]
        by_level = np.hstack([self.main[:, :1], self.main[:, 1:] * (1 - lowered), self.main[:, 1:] * lowered])
        rows = [
            [classes[glyph.character] + count * (glyph.level == "sub") for glyph in glyphs if glyph.level != "super"]
            for glyphs in readings
        ]
        above = _classes(self.raised_characters)
        raised = self.raised.copy()
        raised[:, 0] += raised[:, [above[mark] for mark in MARKS]].sum(1)
        supers = [[above[glyph.character] for glyph in glyphs if glyph.level == "super"] for glyphs in readings]
        return _ctc(by_level, rows) + _ctc(raised, supers)


@lru_cache(maxsize=8)
def _classes(characters: tuple[str, ...]) -> dict[str, int]:
    return {character: index for index, character in enumerate(characters)}


@lru_cache(maxsize=2)
def _folding(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[Array, Array]:
    classes = _classes(new)
    folded = (c if c in classes else _LOOKALIKES.get(c) or unicodedata.normalize("NFKC", c) for c in old)
    sources, targets = np.array([(index, classes[c]) for index, c in enumerate(folded) if c in classes]).T
    return sources, targets


def _ctc(probabilities: Array, rows: list[list[int]]) -> Array:
    """CTC's forward algorithm, for several rows of classes at once. Blanks stand between the classes."""
    lengths = np.array([len(row) for row in rows])
    states = np.zeros((len(rows), 2 * lengths.max() + 3), int)
    for padded, row in zip(states, rows, strict=True):
        padded[3 : 2 * len(row) + 2 : 2] = row
    may_skip = (states[:, 2:] != 0) & (states[:, 2:] != states[:, :-2])
    forward, log_scale = np.zeros(states.shape), np.zeros(len(rows))
    forward[:, 2] = 1
    for step in np.maximum(probabilities, _FLOOR):
        forward[:, 2:] = (forward[:, 2:] + forward[:, 1:-1] + may_skip * forward[:, :-2]) * step[states[:, 2:]]
        totals = forward.sum(1)
        forward /= totals[:, None]
        log_scale += np.log(totals)
    each = np.arange(len(rows))
    return log_scale + np.log(forward[each, 2 * lengths + 2] + forward[each, 2 * lengths + 1] + 1e-300)
