"""The fonts of the synthetic lines. The model card says where they come from."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unrender.arrays import Array
from unrender.errors import UnrenderError

CAP_HEIGHT = 30
"""Pixels. Each font is scaled so that its H is this tall."""

_PRINT = """
    LiberationSans-Regular LiberationSans-Regular LiberationSans-Bold LiberationSans-Italic LiberationSansNarrow-Regular
    LiberationSerif-Regular LiberationSerif-Bold LiberationSerif-Italic LiberationMono-Regular DejaVuSans
    DejaVuSans-Bold DejaVuSansMono DejaVuSerif Carlito-Regular Carlito-Bold Carlito-Italic OpenSans-Regular
    OpenSans-Light OpenSans-Semibold cmunrm cmunrm cmunbx cmunti cmunss cmuntt ComicNeue-Bold
"""
_MATHEMATICS = "latinmodern-math " * 6 + "texgyretermes-math texgyrepagella-math texgyreschola-math texgyredejavu-math"
_HANDS_WITH_GREEK = """
    YOzRS_ kiloji setofont KleeOne-Regular mansalva-greek-400-normal playpen-sans-greek-400-normal
"""
_HANDS = """
    dkg Breip Kristi YuseiMagic-Regular KleeOne-Regular setofont kiloji YOzRS_ ComicNeue-Regular DancingScript-Regular
"""
_WEB_HANDS = """
    architects-daughter bad-script caveat cedarville-cursive covered-by-your-grace gaegu gloria-hallelujah gochi-hand
    handlee homemade-apple indie-flower kalam mansalva nanum-pen-script neucha patrick-hand playpen-sans reenie-beanie
    schoolbell shadows-into-light shantell-sans sue-ellen-francisco
"""
_CAPITAL_HANDS = "Humor-Sans rock-salt-latin-400-normal permanent-marker-latin-400-normal"
_NO_CHARACTER = "\U0010fffd"


class Bitmap(NamedTuple):
    """Ink from 0 to 255. Its top left corner is at (`left`, `top`) from the pen, which stands on the baseline."""

    ink: Array
    left: int
    top: int
    advance: float


class Font:
    def __init__(self, path: Path) -> None:
        size = 100 * CAP_HEIGHT / -ImageFont.truetype(path, 100).getbbox("H", anchor="ls")[1]
        if "-greek-" in path.name:  # it has no H
            size = 1.4 * CAP_HEIGHT
        self._face = ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
        self._missing = self._draw(_NO_CHARACTER).ink
        self.bitmap = cache(self._bitmap)

    def _bitmap(self, character: str) -> Bitmap | None:
        """None if the font lacks the character."""
        drawn = self._draw(character)
        is_missing = character != " " and (not drawn.ink.any() or np.array_equal(drawn.ink, self._missing))
        return None if is_missing else drawn

    def _draw(self, character: str) -> Bitmap:
        left, top, right, bottom = map(int, self._face.getbbox(character, anchor="ls"))
        picture = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
        ImageDraw.Draw(picture).text((-left, -top), character, 255, self._face, anchor="ls")
        return Bitmap(np.asarray(picture), left, top, self._face.getlength(character))


class Fonts:
    """The fonts by their use, found by name anywhere in the folders. A common one is listed several times."""

    def __init__(self, folders: list[Path]) -> None:
        suffixes = (".ttf", ".otf", ".woff")
        paths = {path.stem: path for top in folders for path in sorted(top.rglob("*")) if path.suffix in suffixes}

        @cache
        def load(name: str) -> Font:
            if name not in paths:
                raise UnrenderError(f"the font {name} is in none of the folders; the model card lists the packages")
            return Font(paths[name])

        self.print = [load(name) for name in _PRINT.split()]
        self.mathematics = [load(name) for name in _MATHEMATICS.split()]
        self.hands = [load(name) for name in _HANDS.split()]
        self.hands += [load(f"{name}-latin-400-normal") for name in _WEB_HANDS.split()]
        self.capital_hands = [load(name) for name in _CAPITAL_HANDS.split()]
        self.hands_with_greek = [load(name) for name in _HANDS_WITH_GREEK.split()]
        self.fallbacks = [load(name) for name in ("DejaVuSans", "latinmodern-math", "KleeOne-Regular")]
