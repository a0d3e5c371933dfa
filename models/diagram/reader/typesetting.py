"""Sets a line of glyphs, with scripts and accents, as print or as uneven handwriting."""

import unicodedata
from random import Random

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.reading.ocr.glyphs import (
    BAR,
    BLACKBOARD,
    BOLD,
    CALLIGRAPHIC,
    DOT,
    HAT,
    TILDE,
    VECTOR,
    Glyph,
)
from unrender.models.diagram.reader.fonts import CAP_HEIGHT, Bitmap, Font

_BASELINE, _PAGE_HEIGHT = 70, 112
_ACCENT_STROKES: dict[str, list[list[tuple[float, float]]]] = {
    HAT: [[(-0.7, 0), (0, -1), (0.7, 0)]],
    TILDE: [[(-0.9, 0), (-0.4, -0.7), (0.4, -0.1), (0.9, -0.8)]],
    BAR: [[(-1, -0.2), (1, -0.2)]],
    DOT: [[(-0.08, -0.3), (0, -0.5), (0.08, -0.3), (0, -0.1), (-0.08, -0.3)]],
    VECTOR: [[(-1, -0.5), (1.1, -0.5)], [(0.6, -1.1), (1.1, -0.5), (0.6, 0.1)]],
}
_UNICODE_FACES = {CALLIGRAPHIC: "SCRIPT", BLACKBOARD: "DOUBLE-STRUCK"}
_VARIANTS = {"ε": "εϵ", "φ": "φϕ", "Σ": "ΣΣ∑"}
_MATHEMATICAL_SIGNS = {"-": "\u2212", "*": "\u2217", "'": "\u2032"}


class Typesetter:
    """Sets one line. `fonts` are tried in turn for each character, and `unevenness` is 0 for print."""

    def __init__(self, fonts: list[Font], rng: Random, *, unevenness: float = 0, is_tex: bool = False) -> None:
        self._fonts, self._rng, self._unevenness, self._is_tex = fonts, rng, unevenness, is_tex
        self._script_scale = rng.uniform(0.5, 0.8) if unevenness else rng.uniform(0.62, 0.78)
        self._drop = CAP_HEIGHT * (rng.uniform(0.22, 0.45) if unevenness else rng.uniform(0.13, 0.34))
        self._rise = CAP_HEIGHT * rng.uniform(0.52, 0.72)
        self._tracking = rng.choice((-2, -1, 0, 1, 2, 4, 8)) if unevenness else rng.uniform(-0.6, 1.2)
        self._small_capitals = rng.uniform(0.65, 0.9) if unevenness and rng.random() < 0.4 else 1
        self._bold_face = rng.choice(("BOLD", "BOLD ITALIC"))

    def set(self, glyphs: list[Glyph]) -> tuple[Array, list[Glyph]]:
        """The ink, from 0 to 255, and the glyphs that it shows: without those that no font has."""
        page = np.zeros((_PAGE_HEIGHT, 60 * len(glyphs) + 60), np.uint8)
        pens = dict.fromkeys(("base", "sub", "super"), 20.0)
        shown: list[Glyph] = []
        is_stacked = {"sub", "super"} <= {glyph.level for glyph in glyphs}
        for glyph in glyphs:
            glyph = glyph if self._is_tex else glyph._replace(typeface="")
            if not (bitmap := self._bitmap(glyph)):
                continue
            scale, x = self._script_scale, pens[glyph.level]
            y = _BASELINE + (max(self._drop, 0.34 * CAP_HEIGHT * is_stacked) if glyph.level == "sub" else -self._rise)
            is_prime = glyph.character == "'" and self._is_tex
            if glyph.level == "base":
                follows_capital = bool(shown) and shown[-1].character.isupper() and glyph.character.isupper()
                scale = self._small_capitals if follows_capital and not glyph.is_variable else 1
                x, y = max(pens.values()), _BASELINE
            if is_prime and bitmap.top > -0.9 * CAP_HEIGHT:  # some fonts leave it to TeX to raise it
                y, scale = y - 0.5 * CAP_HEIGHT * scale, 0.75 * scale
            end = x + self._stamp(page, bitmap, x, y, scale, glyph.character)
            if glyph.accent:
                self._draw_accent(page, glyph.accent, (x + end) / 2 + 2 * glyph.is_variable, y + bitmap.top - 4)
            if glyph.level == "base":
                overhang = max(x + scale * (bitmap.left + bitmap.ink.shape[1]), end)
                pens = {"base": end, "sub": x if is_prime else end, "super": overhang + 1}
            else:
                pens[glyph.level] = end
            shown.append(glyph)
        return page, shown

    def _bitmap(self, glyph: Glyph) -> Bitmap | None:
        character = self._rng.choice(_VARIANTS.get(glyph.character, glyph.character))
        if self._is_tex:
            character = _MATHEMATICAL_SIGNS.get(character, character)
            if glyph.is_variable:
                character = self._in_mathematical_face(character, glyph.typeface)
        return next(filter(None, (font.bitmap(character) for font in self._fonts)), None)

    def _in_mathematical_face(self, letter: str, typeface: str) -> str:
        """Unicode has a letter for each face. A few of them are older, and are named differently."""
        if not typeface and (letter == "h" or (letter.isupper() and not letter.isascii())):
            return "\u210e" if letter == "h" else letter
        face = self._bold_face if typeface == BOLD else _UNICODE_FACES.get(typeface, "ITALIC")
        words = unicodedata.name(letter).split()
        name = " ".join(word for word in words if word not in ("LATIN", "GREEK", "LETTER", "LUNATE"))
        for candidate in (f"MATHEMATICAL {face} {name}", f"{face} {name}"):
            try:
                return unicodedata.lookup(candidate)
            except KeyError:
                continue
        return letter

    def _stamp(self, page: Array, bitmap: Bitmap, x: float, y: float, scale: float, character: str) -> float:
        """Adds the glyph to the page, and returns how far the pen moves."""
        gauss, uneven = self._rng.gauss, self._unevenness
        if character == " ":
            return max(bitmap.advance, 0.36 * CAP_HEIGHT) * self._rng.uniform(0.9, 1.2 + uneven) + 2 * self._tracking
        linear = scale * (np.eye(2) * (1 + gauss(0, 0.06 * uneven)) + np.diag([gauss(0, 0.07 * uneven) for _ in "xy"]))
        linear += scale * np.array([[0, gauss(0, 0.1 * uneven)], [gauss(0, 0.06 * uneven), 0]])
        left = max(int(x) - 20, 0)
        window = page[:, left : left + 100]
        shift = linear @ (bitmap.left, bitmap.top) + (x - left, y + gauss(0, 1.3 * uneven))
        ink = cv2.warpAffine(bitmap.ink, np.column_stack([linear, shift]), window.shape[::-1])
        if scale < 1 and (uneven or self._is_tex):  # a pen keeps its width, and TeX's small fonts are sturdier
            ink = cv2.addWeighted(ink, 0.6, cv2.dilate(ink, np.ones((2, 2), np.uint8)), 0.5, 0)
        np.maximum(window, ink, out=window)
        return float(bitmap.advance * linear[0, 0] + scale * (self._tracking + abs(gauss(0, 1.5 * uneven))))

    def _draw_accent(self, page: Array, accent: str, x: float, y: float) -> None:
        size = self._rng.uniform(7, 11), self._rng.uniform(5, 8)
        width = self._rng.choice((1, 2, 2)) + (accent == DOT)
        strokes = [(np.array(stroke) * size + (x, y)).round().astype(np.int32) for stroke in _ACCENT_STROKES[accent]]
        cv2.polylines(page, strokes, False, 255, width, cv2.LINE_AA)
