"""The sampler's text, as pen strokes or as type. What follows `_` is a subscript."""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unrender.arrays import Array
from unrender.languages.common.random_source import RandomSource

FONTS = (
    *(f"DejaVu{name}" for name in ("Sans", "Sans", "Sans-Bold", "SansMono", "Serif", "Serif-Italic", "Sans-Oblique")),
    *(f"STIXGeneral{name}" for name in ("", "", "Italic", "Italic", "Bol")),
)
# Each stroke is a run of points xy: x from 0 to 4, and y from 0 (the top of a capital) by 6 (the base) to 9.
_GLYPHS = {
    "a": "4312041645 424546", "b": "0006 031243452605", "c": "4322031645", "d": "4046 433203052645",
    "e": "0444320315264645", "f": "40201116 0333", "g": "4312041544 42482908", "h": "0006 0422434446",
    "i": "2326 2021", "j": "323819 3031", "k": "0006 420446", "l": "202536", "m": "0206 03122326 23324346",
    "n": "0206 0422434446", "o": "2203052645432212", "p": "0209 031243452605", "q": "4249 433203052645",
    "r": "1216 142242", "s": "4212033445260616", "t": "20252646 0242", "u": "02052645 4246", "v": "0226 2642",
    "w": "0216 1623 2336 3642", "x": "0246 4206", "y": "0226 4219", "z": "0242 4206 0646",
    "0": "20010526454120", "1": "1120 2026", "2": "011030420506 0646", "3": "00304123 2344452606",
    "4": "2004 0444 3136", "5": "4000 0003 033244452606", "6": "3002051645432304", "7": "0040 4016 1343",
    "8": "20012345260523412010", "9": "411001134241 4136",
    "A": "0620 2046 1434", "B": "0006 0030412303 2344452606", "C": "412001052645", "D": "0006 002042442606",
    "E": "0006 0040 0333 0646", "F": "0006 0040 0333", "H": "0006 4046 0343", "I": "2026 0040 0646", "L": "0006 0646",
    "M": "0600 0024 2440 4046", "N": "0600 0046 4640", "P": "0006 003041423303", "Q": "20010526454120 2447",
    "R": "0006 0030412303 1346", "S": "412001234445260605", "T": "2026 0040", "Y": "0023 4016",
    "=": "0343 0545", "+": "0444 2226", "-": "0444", "<": "4204 0446", ">": "0244 4406", "(": "30121437",
    ")": "10323417", "?": "0120412324 2626", '"': "1012 3032", "/": "4007", ",": "262718", ".": "2626",
    "θ": "20010526454120 0343", "β": "0901204123 2344452605", "ε": "42120324 24051646", "λ": "0046 2306",
    "μ": "0209 04263532 3546", "φ": "2203052645432212 2029", "π": "0242 1216 3236",
    "α": "4226050312 1246", "σ": "42120305263533",  # noqa: RUF001
}  # fmt: skip
_NARROW = 'il1.,()" '
_LINE = 1.15


def extent_of(text: str, height: float) -> tuple[float, float]:
    lines = text.split("\n")
    width = max(sum(_advance(letter) * size for letter, size in _letters(line)) for line in lines)
    return 0.62 * height * width, height * (1 + _LINE * (len(lines) - 1))


def strokes_of(text: str, random: RandomSource, slant: float, joined: bool) -> list[Array]:
    """In no particular place or size."""
    strokes: list[Array] = []
    for row, line in enumerate(text.split("\n")):
        x = -3 * sum(_advance(letter) * size for letter, size in _letters(line)) + random.uniform(-2, 2)
        for at, (letter, size) in enumerate(_letters(line)):
            place, stretch = (
                complex(x, 11 * row + 14 * (1 - size)) + random.normal_point(0.3),
                size * random.uniform(0.88, 1.12),
            )
            for number, stroke in enumerate(_glyph(letter)):
                bent = (
                    stroke * stretch
                    + random.normal_point(0.25)
                    + np.linspace(0, random.normal_point(0.45), len(stroke))
                )
                stroke = place + bent - slant * bent.imag
                joins = (
                    joined
                    and at
                    and not number
                    and letter.islower()
                    and strokes
                    and abs(strokes[-1][-1] - stroke[0]) < 8
                )
                strokes.append(np.r_[strokes.pop(), stroke] if joins else stroke)
            x += 6 * size * _advance(letter)
    return strokes


def typeset(text: str, font: str) -> Array:
    """uint8 [row, column], cut close."""
    lines = text.split("\n")
    rows = [np.hstack([_sort(letter, font, size) for letter, size in _letters(line)]) for line in lines]
    width = max(row.shape[1] for row in rows)
    page = np.zeros((26 * len(rows) + 10, width), np.uint8)
    for index, row in enumerate(rows):
        page[26 * index :, (width - row.shape[1]) // 2 :][: len(row), : row.shape[1]] |= row
    down, across = np.flatnonzero(page.any(1)), np.flatnonzero(page.any(0))
    return page[down[0] : down[-1] + 1, across[0] : across[-1] + 1]


def _letters(line: str) -> list[tuple[str, float]]:
    main, _, subscript = line.partition("_")
    return [(letter, 1.0) for letter in main] + [(letter, 0.7) for letter in subscript]


def _advance(letter: str) -> float:
    return 0.6 if letter in _NARROW else 1.0


@cache
def _glyph(letter: str) -> list[Array]:
    """A capital with no glyph of its own is a tall small letter."""
    own = _GLYPHS.get(letter)
    strokes = []
    for run in (own or _GLYPHS.get(letter.lower(), "")).split():
        x, y = np.array(list(run), float).reshape(-1, 2).T
        points = x - (letter in _NARROW) + 1j * (y if own else (1.5 * y - 3).clip(0, 6))
        for _ in range(2):  # cutting corners makes curves
            cuts = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], 1)
            points = np.r_[points[0], cuts.ravel(), points[-1]]
        strokes.append(points)
    return strokes


@lru_cache(maxsize=4096)
def _sort(letter: str, font: str, size: float) -> Array:
    face = _font(font, round(22 * size))
    image = Image.new("L", (max(round(face.getlength(letter)), 1), 36))
    ImageDraw.Draw(image).text((0, 24 + 14 * (1 - size)), letter, 255, face, anchor="ls")
    return np.asarray(image)


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib ships these, and is slow to import."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return ImageFont.truetype(Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf", size)
