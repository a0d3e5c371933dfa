"""What a reading costs before the picture is seen, in nats: listed words are likelier than other strings."""

import re
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from unrender.languages.diagram.reading.ocr.glyphs import Glyph

_UNLISTED_WORD, _UNLISTED_PAIR = 3.2, 1.0
"""Two letters cost less than a longer word, since they are often variables or initials."""
_HUMP, _SIGN_IN_WORD, _SCRIPT_OF_WORD, _SCRIPT_IN_WORD, _RARE_CHARACTER = 0.7, 1.5, 2.0, 1.5, 1.0
_LONE_LETTER = 0.4
_LETTERS, _USUAL_SURPRISE, _SPELLING_WEIGHT, _MAX_SPELLING_COST = 27, 2.5, 0.4, 4
"""An unlisted word costs more for each letter that is unusual after the two before it. An accented one counts as e."""
_NO_TEXT, _LOOKALIKE = 3.0, 1.2
_DIGIT_LOOKALIKE = re.compile(r"(?<![^\W\d])[oOl](?![^\W\d])")
"""Outside a word, these are more often 0 and 1. A lone sign is likewise more often a digit or a letter."""


class Spelling(NamedTuple):
    """The state after some glyphs."""

    last: Glyph = Glyph(" ")
    word: str = ""
    """The letters since the last word ended."""
    cost: float = 0
    """Of all before `word`."""


class Prior:
    """`words` are in lower case, and sorted. With none, every reading is free."""

    def __init__(self, words: list[str]) -> None:
        self._words = words
        letters = np.frombuffer(f"``{'``'.join(words)}`".encode("ascii", "ignore"), np.uint8).astype(int) - ord("`")
        triples = (letters[:-2] * _LETTERS + letters[1:-1]) * _LETTERS + letters[2:]
        counts = np.bincount(triples, minlength=_LETTERS**3).reshape(-1, _LETTERS) + 0.5
        self._surprises: list[float] = (-np.log(counts / counts.sum(1, keepdims=True))).ravel().tolist()
        """Of each letter after two others. The character before "a" stands for a word's start and end."""
        self._word_cost = lru_cache(maxsize=4096)(self._spelled_cost)

    def after(self, spelling: Spelling, glyph: Glyph) -> Spelling:
        if not self._words:
            return spelling
        (last, word, cost), character = spelling, glyph.character
        is_level = last.level == glyph.level
        is_hump = is_level and last.character.islower() and character.isupper()
        if not is_level:
            cost += _SCRIPT_OF_WORD * (len(word) > 1 and last.level == "base")
            cost += _SCRIPT_IN_WORD * (
                last.level == "sub" and last.character.islower() and (character.islower() or character in "+-")
            )
        elif character.isalpha():
            cost += _HUMP * is_hump + _SIGN_IN_WORD / 2 * (not word and last.character != " ")
        elif character != " " and word:
            cost += _SIGN_IN_WORD / 2
        if not character.isalpha() or is_hump or not is_level:
            cost, word = cost + self._word_cost(word, is_whole=True), ""
        cost += _RARE_CHARACTER * (not character.isascii())
        return Spelling(glyph, word + character.lower() if character.isalpha() else "", cost)

    def cost(self, spelling: Spelling, *, is_whole: bool) -> float:
        """If the reading is not whole, the least that it can still cost."""
        return spelling.cost + self._word_cost(spelling.word, is_whole=is_whole)

    def cost_of(self, glyphs: tuple[Glyph, ...]) -> float:
        spelling = Spelling()
        for glyph in glyphs:
            spelling = self.after(spelling, glyph)
        text = "".join(glyph.character if glyph.level == "base" else f" {glyph.character} " for glyph in glyphs)
        lookalikes = len(_DIGIT_LOOKALIKE.findall(text)) + (len(text) == 1 and not text.isalnum())
        oddness = _NO_TEXT * (not glyphs) + _LOOKALIKE * lookalikes if self._words else 0
        return self.cost(spelling, is_whole=True) + oddness

    def _spelled_cost(self, word: str, *, is_whole: bool) -> float:
        if len(word) < 2:
            return _LONE_LETTER * len(word) * is_whole
        nearest = self._words[min(bisect_left(self._words, word), len(self._words) - 1)]
        if nearest == word or (not is_whole and nearest.startswith(word)):
            return 0
        if len(word) == 2:
            return _UNLISTED_PAIR
        excess, index = 0.0, 0
        for letter in word + "`" * is_whole:
            index = index % _LETTERS**2 * _LETTERS + (ord(letter if letter <= "z" else "e") - ord("`"))
            excess += max(self._surprises[index] - _USUAL_SURPRISE, 0)
        return _UNLISTED_WORD + min(_SPELLING_WEIGHT * excess, _MAX_SPELLING_COST)
