"""The sampler's text, as pen strokes or as type. What follows `_` in a word is a subscript, and `^` a superscript."""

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
    *("cmr10", "cmr10", "cmmi10", "cmmi10", "cmss10", "cmss10", "cmtt10", "cmb10"),
)
# A glyph is pen strokes with spaces between them. A stroke is a run of points, each written as the two digits xy.
# x runs from 0 to 4. y is 0 at the top of a capital, 6 on the baseline, and 9 at the bottom of a descender.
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
    ":": "2222 2525", "*": "1135 3115 0343", "×": "0246 4206", "—": "0464", "[": "30101737", "]": "10303717",  # noqa: RUF001
    "α": "4226050312 1246", "σ": "42120305263533",  # noqa: RUF001
}  # fmt: skip
_NARROW = 'il1.,:()[]" '
_LINE_SPACING = 1.15
_SCRIPTS = {"_": (0.7, 0.3), "^": (0.7, -0.45)}
"""The size of a subscript's and a superscript's letters, and how far they drop, in heights of a capital."""


def text_size(text: str, line_height: float) -> tuple[float, float]:
    """An estimate of the width and the height that a text needs."""
    lines = text.split("\n")
    return 0.62 * line_height * max(map(_line_width, lines)), line_height * (1 + _LINE_SPACING * (len(lines) - 1))


def handwritten(text: str, random: RandomSource, slant: float, joins_letters: bool) -> list[Array]:
    """The pen strokes of a text with centred lines, in the glyphs' coordinates. The caller moves and scales them."""
    strokes: list[Array] = []
    for row, line in enumerate(text.split("\n")):
        x = -3 * _line_width(line) + random.uniform(-2, 2)
        for column, (letter, size, drop) in enumerate(_sized_letters(line)):
            origin = complex(x, 11 * row + 6 * (1 - size + drop)) + random.normal_point(0.3)
            scale = size * random.uniform(0.88, 1.12)
            for index, exact in enumerate(_glyph_strokes(letter)):
                shift, drift = random.normal_point(0.25), random.normal_point(0.45)
                upright = exact * scale + shift + np.linspace(0, drift, len(exact))
                stroke = origin + upright - slant * upright.imag
                may_join = joins_letters and column > 0 and index == 0 and letter.islower()
                if may_join and strokes and abs(strokes[-1][-1] - stroke[0]) < 8:
                    stroke = np.r_[strokes.pop(), stroke]
                strokes.append(stroke)
            x += 6 * size * _advance(letter)
    return strokes


def typeset(text: str, font: str) -> Array:
    """A picture of a text with centred lines, as ink from 0 to 255: uint8 [row, column], with no margin."""
    lines = [
        np.hstack([_letter_picture(font, *letter) for letter in _sized_letters(line)]) for line in text.split("\n")
    ]
    width = max(line.shape[1] for line in lines)
    page = np.zeros((26 * len(lines) + 10, width), np.uint8)
    for index, line in enumerate(lines):
        page[26 * index :, (width - line.shape[1]) // 2 :][: len(line), : line.shape[1]] |= line
    rows, columns = np.flatnonzero(page.any(1)), np.flatnonzero(page.any(0))
    return page[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def _sized_letters(line: str) -> list[tuple[str, float, float]]:
    """Each letter with its size and its drop, which are 1 and 0 unless it is in a script."""
    letters: list[tuple[str, float, float]] = []
    size, drop = 1.0, 0.0
    for letter in line:
        size, drop = (1, 0) if letter == " " else _SCRIPTS.get(letter, (size, drop))
        letters += [] if letter in _SCRIPTS else [(letter, size, drop)]
    return letters


def _line_width(line: str) -> float:
    """In widths of a usual letter."""
    return sum(_advance(letter) * size for letter, size, _ in _sized_letters(line))


def _advance(letter: str) -> float:
    return 0.6 if letter in _NARROW else 1.0


@cache
def _glyph_strokes(letter: str) -> list[Array]:
    """A capital with no glyph of its own is drawn as a tall small letter."""
    glyph = _GLYPHS.get(letter)
    strokes = []
    for digits in (glyph or _GLYPHS.get(letter.lower(), "")).split():
        x, y = np.array(list(digits), float).reshape(-1, 2).T
        points = x - (letter in _NARROW) + 1j * (y if glyph else (1.5 * y - 3).clip(0, 6))
        for _ in range(2):  # Chaikin's corner cutting turns the polyline into a curve
            cuts = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], 1)
            points = np.r_[points[0], cuts.ravel(), points[-1]]
        strokes.append(points)
    return strokes


@lru_cache(maxsize=4096)
def _letter_picture(font: str, letter: str, size: float, drop: float) -> Array:
    if font.startswith("cm") and not (letter.isascii() and letter.isalnum()):  # TeX's fonts keep other signs elsewhere
        font = "STIXGeneralItalic" if letter.isalpha() else "STIXGeneral"
    face = _font(font, round(22 * size))
    image = Image.new("L", (max(round(face.getlength(letter)), 1), 36))
    ImageDraw.Draw(image).text((0, 24 + 14 * drop), letter, 255, face, anchor="ls")
    return np.asarray(image)


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib ships the fonts. It is slow to import, so only its folder is looked up."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return ImageFont.truetype(Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf", size)
