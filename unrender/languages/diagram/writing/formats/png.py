"""Draws a layout as a PNG, with no need of TeX."""

import io
import itertools
from functools import lru_cache
from importlib.resources import files

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unrender.arrays import Array
from unrender.languages.diagram.executor import polygon, polylines
from unrender.languages.diagram.figure import Edge
from unrender.languages.diagram.outlines import inner_lines, outline, resampled
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.edge_path import direction
from unrender.languages.diagram.writing.layout.records import FigureLayout
from unrender.languages.diagram.writing.layout.text import LINE_SPACING, POINT
from unrender.pictures.images import to_png

MAX_SIDE_PIXELS = 1600
_PIXELS_PER_CENTIMETRE = 110
_MARGIN = 0.2
"""In centimetres."""
_ARROWHEAD = np.array([0, -1 + 0.38j, -0.75, -1 - 0.38j])
"""The outline of an arrowhead of length 1 that points east, with its tip at the origin."""
_OVERSAMPLING = 2
_BLACK, _GREY, _WHITE = 0, 204, 255


def document(layout: FigureLayout) -> bytes:
    box = layout.bounds.grown(_MARGIN)
    scale = _OVERSAMPLING * min(_PIXELS_PER_CENTIMETRE, MAX_SIDE_PIXELS / max(box.width, box.height))
    origin, line_width = box.corners[0], max(1, round(0.45 * POINT * scale))
    canvas = np.full([max(_OVERSAMPLING, int(side * scale)) for side in (box.height, box.width)], _WHITE, np.uint8)
    for placed in layout.nodes.values():
        lines = [(line - origin) * scale for line in (outline(placed.node), *inner_lines(placed.node))]
        if placed.node.style == "filled":
            polygon(canvas, lines[0], _BLACK if placed.is_dot else _GREY)
        polylines(canvas, lines, _BLACK, line_width, smooth=True)
    for edge, path, _ in layout.edges:
        line = (path.polyline - origin) * scale
        polylines(canvas, [line] if edge.solid else dashes(line, 3 * POINT * scale), _BLACK, line_width, smooth=True)
        for arrowhead in arrowheads(edge, line, 5.5 * POINT * scale):
            polygon(canvas, arrowhead, _BLACK, smooth=True)
    page = Image.fromarray(canvas)
    for caption in layout.captions:
        if caption.lines:
            _draw_text(page, caption, (caption.box.centre - origin) * scale, layout.font_size * POINT * scale)
    return to_png(np.asarray(page.reduce(_OVERSAMPLING)))


def dashes(line: Array, length: float) -> list[Array]:
    """The line as dashes of about that length, with gaps as long between them."""
    return [np.array(ends) for ends in itertools.pairwise(resampled(line, length))][::2]


def arrowheads(edge: Edge, line: Array, length: float) -> list[Array]:
    """The outlines of the edge's arrowheads, when it is drawn along `line`."""
    points = resampled(line, length)
    ends = [points[-2:]] * (edge.arrow or edge.two_way) + [points[1::-1]] * edge.two_way
    return [tip + length * direction(tip - before) * _ARROWHEAD for before, tip in ends]


@lru_cache(maxsize=8)
def typeface(size: int) -> ImageFont.FreeTypeFont:
    """DejaVu Sans, which has Greek and Cyrillic. It is read as bytes, since FreeType cannot open every Windows path."""
    font = files("unrender.languages.diagram.writing") / "fonts" / "DejaVuSans.ttf"
    return ImageFont.truetype(io.BytesIO(font.read_bytes()), max(size, 1))


def _draw_text(page: Image.Image, caption: Caption, centre: complex, em_pixels: float) -> None:
    font, spacing = typeface(round(0.88 * em_pixels)), LINE_SPACING * em_pixels
    width, height = max(map(font.getlength, caption.lines)) + 2, spacing * len(caption.lines) + 2
    mask = Image.new("L", (int(width), int(height)))
    for index, line in enumerate(caption.lines):
        ImageDraw.Draw(mask).text((width / 2, 1 + spacing * (index + 0.5)), line, 255, font, "mm")
    mask = mask.rotate(90, expand=True) if caption.rotated else mask
    page.paste(_BLACK, (round(centre.real - mask.width / 2), round(centre.imag - mask.height / 2)), mask)
