"""Separates the ink of a picture from its paper, and refuses a picture that is no line drawing."""

import cv2
import numpy as np
from PIL import Image

from unrender.arrays import Array
from unrender.errors import UnrenderError

_MIN_CONTRAST = 10
"""Grey levels between paper and the strongest ink, below which a page is blank."""
_SPECK_PIXELS = 20
"""The strongest ink is measured below this many pixels, so that a black speck does not fade a pencil drawing."""
_PAPER_WINDOW = 41
"""The side, in pixels, of the window whose median is the paper. A mark half as wide would be taken for paper."""


def ink_of(picture: Image.Image) -> Array:
    """How far each pixel of an RGBA picture is from the paper around it, whatever the colours of ink and paper are.

    Returns uint8 [row, column], with 0 for paper and 255 for the strongest ink.
    """
    for backdrop in ("white", "black"):  # light ink on a transparent page shows only on the second
        page = np.asarray(Image.alpha_composite(Image.new("RGBA", picture.size, backdrop), picture).convert("RGB"))
        paper = cv2.medianBlur(page, _PAPER_WINDOW)
        contrast = cv2.absdiff(page, paper).max(axis=2)
        noise = 3 * float(np.median(contrast))
        if len(marks := np.sort(contrast[contrast >= _MIN_CONTRAST + min(noise, _MIN_CONTRAST)])):
            strongest = int(marks[-_SPECK_PIXELS:][0])
            if noise >= strongest or _is_photograph(contrast, paper, strongest):
                raise UnrenderError("the picture looks like a photograph or a texture, not a line drawing")
            return np.interp(contrast, (noise, strongest), (0, 255)).round().astype(np.uint8)
    raise UnrenderError("the picture is blank")


def _is_photograph(contrast: Array, paper: Array, strongest: int) -> bool:
    """A drawing is mostly paper. Squared paper has more marks and a shadow varies the paper, but neither does both."""
    marked_share = float((contrast > strongest / 10).mean())
    paper_range = float(np.ptp(np.percentile(paper, (2, 98), axis=(0, 1)), axis=0).max()) / strongest
    return marked_share > 0.5 or (marked_share > 0.25 and paper_range > 0.6) or paper_range > 3
