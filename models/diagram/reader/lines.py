"""The lines to train on: real handwritten words, and synthetic print, handwriting, formulas and scribbles."""

import zipfile
from collections import Counter
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.reading.ocr.glyphs import Glyph, plain
from unrender.languages.diagram.reading.ocr.pixels import at_full_contrast
from unrender.models.diagram.reader.fonts import Font, Fonts
from unrender.models.diagram.reader.typesetting import Typesetter
from unrender.models.diagram.reader.wear import Wear, trimmed
from unrender.models.diagram.reader.wording import Wording


class Line(NamedTuple):
    greys: Array
    glyphs: list[Glyph]


def real_words(path: Path) -> list[tuple[Array, str]]:
    """The grey pictures of a zip file, each with its text. `texts.tsv` has a file name and a text on each line."""
    with zipfile.ZipFile(path) as archive:
        rows = [row.split("\t") for row in archive.read("texts.tsv").decode().splitlines()]
        pictures = [cv2.imdecode(np.frombuffer(archive.read(name), np.uint8), cv2.IMREAD_GRAYSCALE) for name, _ in rows]
    return [(np.asarray(picture), text) for picture, (_, text) in zip(pictures, rows, strict=True)]


class Lines:
    def __init__(self, handwriting: Path, fonts: Fonts, words: list[str], rng: Random) -> None:
        self._fonts, self._rng, self._wording, self._wear = fonts, rng, Wording(words, rng), Wear(rng)
        self._hdbpmn, self._dhsd = real_words(handwriting / "hdbpmn-train.zip"), real_words(handwriting / "dhsd.zip")
        counts = Counter(text.lower() for _, text in self._hdbpmn)
        # A few words make up most of hdBPMN. Drawn as often as they occur, they would be read into everything.
        self._hdbpmn_weights = list(accumulate(counts[text.lower()] ** -0.35 for _, text in self._hdbpmn))
        self._shares = {
            self._hdbpmn_words: 27,
            self._dhsd_name: 8,
            self._written_prose: 20,
            self._printed_prose: 10,
            self._printed_formula: 18,
            self._written_formula: 12,
            self._foreign: 2.5,
            self._scribble: 2.5,
        }

    def sample(self) -> Line:
        greys, glyphs = self._rng.choices(list(self._shares), list(self._shares.values()))[0]()
        return Line(at_full_contrast(greys), glyphs)

    def _hdbpmn_words(self) -> Line:
        chosen = self._rng.choices(self._hdbpmn, cum_weights=self._hdbpmn_weights, k=2)
        if self._rng.random() < 0.75 or sum(picture.shape[1] / len(picture) for picture, _ in chosen) > 5.5:
            del chosen[1]
        inks = [255 - at_full_contrast(picture) for picture, _ in chosen]
        if len(inks) > 1:
            height = len(inks[0])
            second = cv2.resize(inks[1], (max(inks[1].shape[1] * height // len(inks[1]), 1), height))
            inks[1:] = np.zeros((height, self._rng.randint(8, 24)), np.uint8), second
        return Line(self._wear.of_real(np.hstack(inks)), plain(" ".join(text for _, text in chosen)))

    def _dhsd_name(self) -> Line:
        picture, text = min(self._rng.choices(self._dhsd, k=2), key=lambda pair: len(pair[1]))
        ink = cv2.resize(trimmed(255 - at_full_contrast(picture)), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
        return Line(self._wear.of_synthetic(ink, is_written=True), plain(text))

    def _written_prose(self) -> Line:
        glyphs = self._wording.prose(accented_share=0.04)
        if self._rng.random() < 0.1:
            capitals = plain("".join(glyph.character for glyph in glyphs).upper())
            return self._written(capitals, self._fonts.capital_hands)
        return self._written(glyphs, self._fonts.hands)

    def _written_formula(self) -> Line:
        return self._written(self._wording.formula(), self._fonts.hands)

    def _written(self, glyphs: list[Glyph], hands: list[Font]) -> Line:
        rng, fonts = self._rng, self._fonts
        chain = [rng.choice(hands), *rng.sample(fonts.hands_with_greek, 3), *fonts.fallbacks]
        ink, shown = Typesetter(chain, rng, unevenness=rng.uniform(0.4, 1.3)).set(glyphs)
        return Line(self._wear.of_synthetic(ink, is_written=True), shown)

    def _printed_prose(self) -> Line:
        return self._printed(self._wording.prose(accented_share=0.25), is_tex=False)

    def _printed_formula(self) -> Line:
        return self._printed(self._wording.formula(), is_tex=self._rng.random() < 0.72)

    def _foreign(self) -> Line:
        return self._printed(self._wording.foreign(), is_tex=False)

    def _printed(self, glyphs: list[Glyph], *, is_tex: bool) -> Line:
        font = self._rng.choice(self._fonts.mathematics if is_tex else self._fonts.print)
        ink, shown = Typesetter([font, *self._fonts.fallbacks], self._rng, is_tex=is_tex).set(glyphs)
        return Line(self._wear.of_synthetic(ink, is_written=False), shown)

    def _scribble(self) -> Line:
        return Line(self._wear.of_synthetic(self._wear.scribble(), is_written=True), [])
