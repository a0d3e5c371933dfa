"""Draws a layout as a PNG, with no need of TeX."""

import io
from functools import lru_cache
from importlib.resources import files

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unrender.arrays import Array
from unrender.languages.diagram.executor import polygon, polylines
from unrender.languages.diagram.figure import Edge, Node
from unrender.languages.diagram.mathematics.spans import split
from unrender.languages.diagram.mathematics.typesetting import path_data
from unrender.languages.diagram.outlines import inner_lines, outline
from unrender.languages.diagram.writing.formats.text_lines import IN_NO_FONT, arranged, missing_from_formulas
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.paints import BLACK, PLACEHOLDER_LINE, WHITE, Paint
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode, RoutedEdge
from unrender.languages.diagram.writing.layout.text import POINT
from unrender.languages.diagram.writing.marks import dash_of, dashes, head_outlines, hills, stretched
from unrender.pictures.images import to_png

MAX_SIDE_PIXELS = 1600
_PIXELS_PER_CENTIMETRE = 110
_MARGIN = 0.2
"""In centimetres."""
_LINE_WIDTH, _THICK_WIDTH, _DASH_LENGTH, _HEAD_LENGTH = 0.45 * POINT, 1.2 * POINT, 3 * POINT, 5.5 * POINT
_THICK_HEAD_FACTOR = 1.3
_FINE_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 129))
"""An oval plate is so large that the corners of its outline would show."""
_OVERSAMPLING = 2


def document(layout: FigureLayout) -> bytes:
    """A figure with no colour gives a grey PNG."""
    canvas = _Canvas(layout)
    for placed in layout.nodes.values():
        canvas.draw_node(placed)
    for routed in layout.edges:
        canvas.draw_line(routed.path.polyline, routed.edge, routed.paint)
    for routed in layout.edges:
        canvas.draw_heads(routed)
    page = Image.fromarray(canvas.pixels)
    for caption in layout.captions:
        if caption.lines:
            canvas.draw_text(page, caption, layout.font_size)
    return to_png(np.asarray(page.reduce(_OVERSAMPLING)))


def missing_characters(label: str) -> str:
    """Those that its fonts lack."""

    def shape(character: str) -> bytes:
        return bytes(typeface(12).getmask(character))

    prose = dict.fromkeys("".join(span.text for span in split(label) if not span.is_formula))
    missing = (character for character in prose if not character.isascii() and shape(character) == shape(IN_NO_FONT))
    return "".join(missing) + missing_from_formulas(label)


class _Canvas:
    """`pixels` is uint8 [row, column], or [row, column, 3] for a figure with colour. Lines are in centimetres."""

    def __init__(self, layout: FigureLayout) -> None:
        box = layout.bounds.grown(_MARGIN)
        self._origin = box.corners[0]
        self._scale = _OVERSAMPLING * min(_PIXELS_PER_CENTIMETRE, MAX_SIDE_PIXELS / max(box.width, box.height))
        shape = [max(_OVERSAMPLING, int(side * self._scale)) for side in (box.height, box.width)]
        has_colour = any(len(set(paint.rgb)) > 1 for paint in layout.paints)
        self.pixels = np.full(shape + [3] * has_colour, 255, np.uint8)

    def draw_node(self, placed: PlacedNode) -> None:
        node, (fill, line, _) = placed.node, placed.paints
        border = stretched(_FINE_CIRCLE, node.box) if node.oval else outline(node)
        if fill:
            self._fill(border, fill, smooth=False)
        if node.shape == "icon":
            self._fill(hills(node.box), PLACEHOLDER_LINE)
        if node.shape != "text":
            for points in (border, *inner_lines(node)):
                self.draw_line(points, node, line)

    def draw_line(self, line: Array, part: Node | Edge, paint: Paint | None) -> None:
        dash = dash_of(part)
        width = _THICK_WIDTH if part.thick else 1.5 * _LINE_WIDTH if dash == "dotted" else _LINE_WIDTH
        pieces = [(piece - self._origin) * self._scale for piece in dashes(line, dash, _DASH_LENGTH)]
        polylines(self.pixels, pieces, (paint or BLACK).rgb, max(1, round(width * self._scale)), smooth=True)

    def draw_heads(self, routed: RoutedEdge) -> None:
        length = _HEAD_LENGTH * (_THICK_HEAD_FACTOR if routed.edge.thick else 1)
        for points, inside in head_outlines(routed.heads, routed.path.polyline, length):
            if inside != "open":
                self._fill(points, WHITE if inside == "hollow" else routed.paint or BLACK)
            if inside != "solid":
                line = np.append(points, points[0]) if inside == "hollow" else points
                self.draw_line(line, routed.edge._replace(solid=True, dotted=False), routed.paint)

    def draw_text(self, page: Image.Image, caption: Caption, font_size: float) -> None:
        if caption.is_masked:
            low, high = ((corner - self._origin) * self._scale for corner in caption.box.corners)
            ImageDraw.Draw(page).rectangle((low.real, low.imag, high.real, high.imag), "white")
        mask = _text_mask(caption, font_size, font_size * POINT * self._scale)
        mask = mask.rotate(90, expand=True) if caption.rotated else mask
        centre, rgb = (caption.box.centre - self._origin) * self._scale, (caption.paint or BLACK).rgb
        left = centre.real - (caption.box.width * self._scale if caption.left_aligned else mask.width) / 2
        page.paste(rgb if page.mode == "RGB" else rgb[0], (round(left), round(centre.imag - mask.height / 2)), mask)

    def _fill(self, line: Array, paint: Paint, smooth: bool = True) -> None:
        polygon(self.pixels, (line - self._origin) * self._scale, paint.rgb, smooth)


def _text_mask(caption: Caption, font_size: float, em_pixels: float) -> Image.Image:
    font = typeface(round(0.88 * em_pixels))
    block = arranged(caption.lines, font_size, caption.left_aligned, lambda text: font.getlength(text) / em_pixels)
    width, height = (int(side * em_pixels) + 2 for side in (block.width, block.height))
    origin = complex(1 if caption.left_aligned else width / 2, height / 2)
    pieces = [piece for line in block.lines for piece in line]
    outlines = path_data(segment for piece in pieces for segment in piece.outline(em_pixels, origin))
    mask = _filled(outlines, width, height) if outlines else Image.new("L", (width, height))
    for piece in pieces:
        if not piece.drawing:
            start = origin + piece.start * em_pixels
            ImageDraw.Draw(mask).text((start.real, start.imag), piece.text, 255, font, "ls")
    return mask


def _filled(outlines: str, width: int, height: int) -> Image.Image:
    """The mask of an SVG path."""
    import resvg_py  # here, since most figures have no formula

    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"><path d="{outlines}"/></svg>'
    return Image.open(io.BytesIO(resvg_py.svg_to_bytes(svg, skip_system_fonts=True))).getchannel("A")


@lru_cache(maxsize=8)
def typeface(size: int) -> ImageFont.FreeTypeFont:
    """DejaVu Sans, which has Greek and Cyrillic. It is read as bytes, since FreeType cannot open every Windows path."""
    font = files("unrender.languages.diagram.writing") / "fonts" / "DejaVuSans.ttf"
    return ImageFont.truetype(io.BytesIO(font.read_bytes()), max(size, 1))
