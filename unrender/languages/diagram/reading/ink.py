"""From a picture to its greys, and from those to the strokes on it."""

import statistics

import cv2
import numpy as np
from PIL import Image

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.languages.diagram.figure import Figure
from unrender.pictures.images import decoding, upright

UNIT = 40.0
"""Pixels. The network reads a picture at the scale that gives `unit_of` this value."""
_BLANK = 8
_CLOSING = np.ones((9, 9), np.uint8)
_STRONG_PIXELS = 150


def greys_of(value: object) -> Array:
    """uint8 [row, column], upright and at full size."""
    with decoding():
        picture = upright(value)
    greys = np.asarray(picture.convert("L"))
    if (alpha := picture.getchannel("A")).getextrema() != (255, 255):
        # Light lines on a transparent page were made for a dark one.
        is_light = np.mean(greys[np.asarray(alpha) > 0] < 160) < 0.005 if alpha.getbbox() else False
        greys = np.asarray(
            Image.composite(picture.convert("L"), Image.new("L", alpha.size, 255 * (not is_light)), alpha)
        )
    if int(greys.max()) - int(greys.min()) < _BLANK:
        raise UnrenderError("the picture is blank")
    return greys


def unit_of(figure: Figure) -> float:
    """The size of its usual node; more if the nodes are dots that lie far apart."""
    boxes = [node.box for node in figure.nodes.values() if node.shape != "plate"]
    if not boxes:
        return UNIT
    size = statistics.median(box.area for box in boxes) ** 0.5
    centres = np.array([box.centre for box in boxes])
    apart = float(np.median(np.sort(abs(centres[:, None] - centres))[:, min(1, len(boxes) - 1)]))
    return size * min(max(1, apart / (2.5 * size)), 8) ** 0.6


def scaled(greys: Array, scale: float) -> Array:
    rows, columns = (max(8, round(side * scale)) for side in greys.shape)
    return cv2.resize(greys, (columns, rows), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def dark_on_light(greys: Array) -> Array:
    """A dim page may hold dark ink, so the thin marks decide."""
    if np.median(greys[::8, ::8]) > 140:
        return greys
    detail = (sparse := greys[::3, ::3].copy()).astype(np.float32) - cv2.medianBlur(sparse, 5)
    return 255 - greys if (detail * detail * detail).sum() > 0 else greys


def planes_of(greys: Array) -> Array:
    """uint8 [2, row, column]: thin strokes, with 200 for strong ink; and the tone, with 128 for the usual paper."""
    greys = dark_on_light(greys)
    paper = cv2.morphologyEx(greys, cv2.MORPH_CLOSE, _CLOSING)
    ink = cv2.divide(cv2.subtract(paper, greys), cv2.max(paper, 70), scale=255)
    darker = cv2.calcHist([ink], [0], None, [256], [0, 256]).ravel()[::-1].cumsum()
    strong = max(255 - int(np.searchsorted(darker, min(max(_STRONG_PIXELS, ink.size / 400), ink.size / 50))), 12)
    usual = float(np.median(greys[::8, ::8]))
    tones = 128 + 127 * np.tanh(2 * (usual - np.arange(256)) / (usual + 30))
    return np.stack([cv2.convertScaleAbs(ink, alpha=200 / strong), cv2.LUT(greys, tones.astype(np.uint8))])
