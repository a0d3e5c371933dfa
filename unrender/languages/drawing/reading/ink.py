"""Pictures to ink."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.pictures.images import decoding, opened, upright

_MIN_CONTRAST = 10
"""Grey levels between paper and the strongest ink, below which a page is blank."""
_SPECK_PIXELS = 20
"""The strongest ink is measured below this many pixels, so that a black speck does not fade a pencil drawing."""
_PAPER_WINDOW = 41
"""Pixels. A mark half as wide as this would be taken for a change of paper."""


def read_ink(path: Path, side: int) -> Array:
    """`ink_of` a file's first page."""
    with opened(path) as picture:
        return ink_of(picture, side)


def ink_of(value: object, side: int) -> Array:
    """A uint8 array [side, side] of how far each pixel is from the paper around it, with 255 for the strongest ink.

    So the colours of ink and paper do not matter. A picture that is not square keeps its shape, at the top left.
    """
    with decoding():
        picture = _scaled(upright(value), side)
    for backdrop in ("white", "black"):  # light ink on a transparent page shows only on the second
        page = np.asarray(Image.alpha_composite(Image.new("RGBA", picture.size, backdrop), picture).convert("RGB"))
        paper = cv2.medianBlur(page, _PAPER_WINDOW)
        ink = cv2.absdiff(page, paper).max(axis=2)
        grain = 3 * float(np.median(ink))
        if len(marks := np.sort(ink[ink >= _MIN_CONTRAST + min(grain, _MIN_CONTRAST)])):
            strong = int(marks[-_SPECK_PIXELS:][0])
            if grain >= strong or _is_photograph(ink, paper, strong):
                raise UnrenderError("the picture looks like a photograph or a texture, not a line drawing")
            ink = np.interp(ink, (grain, strong), (0, 255)).round().astype(np.uint8)
            return np.pad(ink, ((0, side - picture.height), (0, side - picture.width)))
    raise UnrenderError("the picture is blank")


def _is_photograph(ink: Array, paper: Array, strong: int) -> bool:
    """A drawing is mostly paper. Squared paper covers more and a shadow changes the paper, but neither does both."""
    cover = float((ink > strong / 10).mean())
    change = float(np.ptp(np.percentile(paper, (2, 98), axis=(0, 1)), axis=0).max()) / strong
    return cover > 0.5 or (cover > 0.25 and change > 0.6) or change > 3


def _scaled(picture: Image.Image, side: int) -> Image.Image:
    """With its longer side that long."""
    width, height = (max(1, round(length * side / max(picture.size))) for length in picture.size)
    resampling = Image.Resampling.HAMMING if max(picture.size) > side else Image.Resampling.BICUBIC
    return picture.resize((width, height), resampling)
