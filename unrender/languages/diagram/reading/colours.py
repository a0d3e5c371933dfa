"""The colours of a problem's picture, and what they add to its greys."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.pictures import images

_KEPT_SHARE = 1 / 8
"""Of a large picture's pixels, which makes four million. Colours are kept at no more."""
_MIN_CHROMA = 12
"""A picture is grey if no pixel's channels differ by this much."""
_MIN_VIVIDNESS = 60
"""Levels by which a pixel's darkest channel lies below its grey. The blue of ruling has a third of this."""
_MIN_PALE_GREY = 150
_WIDEST_LINE = 1 / 100
"""Of the picture's longer side."""


class Original(NamedTuple):
    """What a problem's source keeps of the whole upright input."""

    size: tuple[int, int]
    """Its width and height."""
    colours: Array | None
    """uint8 [row, column, RGB], perhaps at another scale."""


def colours_of(problem: Problem) -> Array | None:
    """uint8 [row, column, RGB], in line with the target. None for a grey picture, or a problem with no source.

    It may be made anew for each call, and must not be changed.
    """
    original = problem.source and problem.source.data
    if not problem.source or not isinstance(original, Original) or (colours := original.colours) is None:
        return None
    (rows, columns), (width, height) = colours.shape[:2], original.size
    matrix = np.diag([columns / width, rows / height, 1]) @ problem.source.transform
    if problem.target.shape == (rows, columns) and np.allclose(matrix, np.eye(3)):
        return colours
    size, flags = problem.target.shape[::-1], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(colours, between_centres(matrix), size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def between_centres(matrix: Array) -> Array:
    """The same matrix for OpenCV, where whole numbers are the centres of pixels and not their corners."""
    return np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]]) @ matrix @ np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])


def kept_colours(picture: Image.Image, page: int) -> Array | None:
    """The upright picture's colours over a page of that grey, or None if it has none."""
    if Image.getmodebase(picture.mode) == "L":
        return None
    flat = small = images.upright(picture, _KEPT_SHARE, "RGBA" if picture.has_transparency_data else "RGB").picture
    if small.mode == "RGBA":
        flat = Image.new("RGB", small.size, (page,) * 3)
        flat.paste(small, mask=small)
    red, green, blue = cv2.split(colours := np.asarray(flat))
    return colours if max(cv2.norm(green, other, cv2.NORM_INF) for other in (red, blue)) >= _MIN_CHROMA else None


def with_pale_lines_darkened(greys: Array, colours: Array) -> Array:
    """Yellow, lime and cyan are nearly white as greys. Thin marks of such a colour, on pale paper, become dark."""
    red, green, blue = cv2.split(colours)
    small = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)
    vividness = cv2.subtract(small, cv2.min(cv2.min(red, green), blue))
    if not ((vividness > _MIN_VIVIDNESS) & (small > _MIN_PALE_GREY)).any():
        return greys
    kernel = np.ones((max(9, round(_WIDEST_LINE * max(small.shape)) | 1),) * 2, np.uint8)
    vividness[cv2.morphologyEx(small, cv2.MORPH_CLOSE, kernel) < _MIN_PALE_GREY] = 0
    lines = cv2.morphologyEx(vividness, cv2.MORPH_TOPHAT, kernel)
    # A fill that shows between dark letters is thin too, but it has dark ink beside it.
    lines[(lines < _MIN_VIVIDNESS) | (cv2.erode(small, kernel) < _MIN_PALE_GREY)] = 0
    if not lines.any():
        return greys
    lines = cv2.resize(cv2.convertScaleAbs(lines, alpha=0.7), greys.shape[::-1])
    return cv2.subtract(greys, lines, lines)
