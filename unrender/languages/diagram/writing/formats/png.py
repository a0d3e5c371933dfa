"""A layout as pixels, drawn with no TeX."""

import itertools
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unrender.arrays import Array
from unrender.languages.diagram.executor import polygon, polylines
from unrender.languages.diagram.outlines import details, outline, resampled
from unrender.languages.diagram.writing.layout.builder import Layout
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.edge_path import direction
from unrender.languages.diagram.writing.layout.text import LEADING, POINT
from unrender.pictures.images import to_png

LONGEST = 1600
_PIXELS_PER_CENTIMETRE = 110
_MARGIN = 0.2
_TIP = np.array([0, -1 + 0.38j, -0.75, -1 - 0.38j])
_OVERSAMPLING = 2


def document(layout: Layout) -> bytes:
    return to_png(pixels(layout))


def pixels(layout: Layout) -> Array:
    """uint8 [row, column], black on white."""
    box = layout.bounds.grown(_MARGIN)
    scale = _OVERSAMPLING * min(_PIXELS_PER_CENTIMETRE, LONGEST / max(box.width, box.height))
    origin, width = box.corners[0], max(1, round(0.45 * POINT * scale))
    canvas = np.full([max(_OVERSAMPLING, int(side * scale)) for side in (box.height, box.width)], 255, np.uint8)
    for part in layout.parts.values():
        lines = [(line - origin) * scale for line in (outline(part.node), *details(part.node))]
        if part.node.style == "filled":
            polygon(canvas, lines[0], 0 if part.is_dot else 204)
        polylines(canvas, lines, 0, width, smooth=True)
    for edge, course, _ in layout.links:
        line = (course.line - origin) * scale
        polylines(canvas, [line] if edge.solid else dashes(line, 3 * POINT * scale), 0, width, smooth=True)
        for tip in tips(line, edge.arrow, edge.two_way, 5.5 * POINT * scale):
            polygon(canvas, tip, 0, smooth=True)
    page = Image.fromarray(canvas)
    for caption in layout.captions:
        if caption.lines:
            _write(page, caption, (caption.box.centre - origin) * scale, layout.font * POINT * scale)
    return np.asarray(page.reduce(_OVERSAMPLING))


def dashes(line: Array, length: float) -> list[Array]:
    return [np.array(pair) for pair in itertools.pairwise(resampled(line, length))][::2]


def tips(line: Array, arrow: bool, two_way: bool, length: float) -> list[Array]:
    """The outlines of its arrowheads."""
    points = resampled(line, length)
    ends = [points[-2:]] * (arrow or two_way) + [points[1::-1]] * two_way
    return [tip + length * direction(tip - before) * _TIP for before, tip in ends]


@lru_cache(maxsize=8)
def typeface(size: int) -> ImageFont.FreeTypeFont:
    """DejaVu Sans, which has Greek and Cyrillic. It comes with matplotlib, which is slow to import."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return ImageFont.truetype(Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf", max(size, 1))


def _write(page: Image.Image, caption: Caption, centre: complex, em: float) -> None:
    font = typeface(round(0.88 * em))
    width, height = max(map(font.getlength, caption.lines)) + 2, LEADING * em * len(caption.lines) + 2
    mask = Image.new("L", (int(width), int(height)))
    for index, line in enumerate(caption.lines):
        ImageDraw.Draw(mask).text((width / 2, 1 + LEADING * em * (index + 0.5)), line, 255, font, "mm")
    mask = mask.rotate(90, expand=True) if caption.turned else mask
    page.paste(0, (round(centre.real - mask.width / 2), round(centre.imag - mask.height / 2)), mask)
