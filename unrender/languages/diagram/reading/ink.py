"""Turns a picture into greys, and separates the ink from the paper."""

import cv2
import numpy as np
from PIL import Image

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.languages.diagram.reading.transparency import WHITE, page_behind
from unrender.pictures.images import upright_greys

_MIN_CONTRAST = 8
"""A picture whose greys span less than this is blank."""
_WIDEST_STROKE = np.ones((9, 9), np.uint8)
"""A dark area that this kernel fits into is a fill or a shadow, and not a stroke."""
_MIN_STRONG_PIXELS = 150
"""At least this many of the darkest pixels count as strong ink, except in a tiny picture."""


def greys_and_page(value: object) -> tuple[Array, int]:
    """The upright greys, and the grey of the page that shows where the picture is transparent."""
    greys, alpha = upright_greys(value)
    if alpha is None:
        return greys, WHITE
    page = Image.new("L", greys.shape[::-1], grey := page_behind(greys, alpha))
    page.paste(Image.fromarray(greys), mask=Image.fromarray(alpha))
    return np.asarray(page), grey


def refuse_blank(greys: Array, name: str) -> None:
    if int(greys.max()) - int(greys.min()) < _MIN_CONTRAST:
        raise UnrenderError(f"{name} is blank")


def dark_on_light(greys: Array) -> Array:
    """The picture, inverted if its ink is lighter than its paper.

    A dim page may still hold dark ink, so what decides is whether the thin marks are lighter than their surroundings.
    """
    if np.median(greys[::8, ::8]) > 140:
        return greys
    sparse = greys[::3, ::3].copy()
    detail = sparse.astype(np.float32) - cv2.medianBlur(sparse, 5)
    return 255 - greys if (detail * detail * detail).sum() > 0 else greys


def planes_of(greys: Array) -> Array:
    """The network's input, uint8 [plane, row, column], whatever the lighting and the colour of the paper.

    Plane 0 holds the thin strokes, with 200 for strong ink. Plane 1 holds the tone, with 128 for the usual paper and
    more for what is darker, so that it shows fills.
    """
    greys = dark_on_light(greys)
    paper = cv2.morphologyEx(greys, cv2.MORPH_CLOSE, _WIDEST_STROKE)
    ink = cv2.divide(cv2.subtract(paper, greys), cv2.max(paper, 70), scale=255)
    count_from_darkest = cv2.calcHist([ink], [0], None, [256], [0, 256]).ravel()[::-1].cumsum()
    strong_pixels = min(max(_MIN_STRONG_PIXELS, ink.size / 400), ink.size / 50)
    strong = max(255 - int(np.searchsorted(count_from_darkest, strong_pixels)), 12)
    usual_paper = float(np.median(greys[::8, ::8]))
    tones = 128 + 127 * np.tanh(2 * (usual_paper - np.arange(256)) / (usual_paper + 30))
    return np.stack([cv2.convertScaleAbs(ink, alpha=200 / strong), cv2.LUT(greys, tones.astype(np.uint8))])
