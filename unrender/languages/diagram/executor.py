"""Draws a figure at its own coordinates. A line is an array of complex points."""

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Figure
from unrender.languages.diagram.outlines import inner_lines, outline
from unrender.languages.diagram.routes import stroke_of

_MAX_SIDE = 4096
"""Pixels along a side of a new canvas. Whatever lies beyond is cut off."""
_SUBPIXEL_BITS = 3


def polylines(
    canvas: Array, lines: list[Array], value: float | tuple[int, ...], width: int = 1, smooth: bool = False
) -> None:
    """Draws the lines on the canvas, antialiased if `smooth`."""
    cv2.polylines(canvas, list(map(_fixed_point, lines)), False, value, width, _line_type(smooth), _SUBPIXEL_BITS)


def polygon(canvas: Array, line: Array, value: float | tuple[int, ...], smooth: bool = False) -> None:
    """Fills the inside of the line on the canvas, antialiased if `smooth`."""
    cv2.fillPoly(canvas, [_fixed_point(line)], value, _line_type(smooth), _SUBPIXEL_BITS)


def lines_of(figure: Figure) -> list[Array]:
    """The outlines and inner lines of its nodes, and the strokes of its edges."""
    outlined = [node for node in figure.nodes.values() if node.shape not in UNOUTLINED_SHAPES]
    nodes = [line for node in outlined for line in (outline(node), *inner_lines(node))]
    return nodes + [stroke_of(edge, figure) for edge in figure.edges]


def draw(figure: Figure, start: Array | None = None) -> Array:
    """A uint8 canvas, black on white, with no arrowheads or text. With no `start`, it is as large as the figure."""
    bounds = figure.bounds
    shape = np.clip((bounds.y2 + 8, bounds.x2 + 8), 8, _MAX_SIDE).astype(int)
    canvas = np.full(shape, 255, np.uint8) if start is None else start.copy()
    polylines(canvas, lines_of(figure), 0, 2)
    return canvas


def _line_type(smooth: bool) -> int:
    return cv2.LINE_AA if smooth else cv2.LINE_8


def _fixed_point(line: Array) -> Array:
    """The line as OpenCV takes it: int32 [point, (x, y)], in fractions of a pixel."""
    return (np.ascontiguousarray(line, complex).view(float).reshape(-1, 2) * 2**_SUBPIXEL_BITS).round().astype(np.int32)
