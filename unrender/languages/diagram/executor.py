"""Draws a figure's lines, where its coordinates say."""

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.outlines import details, outline
from unrender.languages.diagram.routes import stroke_of

_LARGEST = 4096
_SUBPIXEL_BITS = 3


def polylines(canvas: Array, lines: list[Array], value: float, width: int = 1, smooth: bool = False) -> None:
    cv2.polylines(canvas, list(map(_fixed, lines)), False, value, width, _line_type(smooth), _SUBPIXEL_BITS)


def polygon(canvas: Array, line: Array, value: float, smooth: bool = False) -> None:
    cv2.fillPoly(canvas, [_fixed(line)], value, _line_type(smooth), _SUBPIXEL_BITS)


def lines_of(figure: Figure) -> list[Array]:
    nodes = [line for node in figure.nodes.values() for line in (outline(node), *details(node))]
    return nodes + [stroke_of(edge, figure) for edge in figure.edges]


def draw(figure: Figure, start: Array | None = None) -> Array:
    """Black on white, with no arrowheads or text. With no `start`, the canvas is as large as the figure needs."""
    bounds = figure.bounds
    shape = np.clip((bounds.y2 + 8, bounds.x2 + 8), 8, _LARGEST).astype(int)
    canvas = np.full(shape, 255, np.uint8) if start is None else start.copy()
    polylines(canvas, lines_of(figure), 0, 2)
    return canvas


def _line_type(smooth: bool) -> int:
    return cv2.LINE_AA if smooth else cv2.LINE_8


def _fixed(line: Array) -> Array:
    return (np.ascontiguousarray(line, complex).view(float).reshape(-1, 2) * 2**_SUBPIXEL_BITS).round().astype(np.int32)
