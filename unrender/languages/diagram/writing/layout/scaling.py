"""Chooses how large a figure is printed, and its font size. A size is width + height * 1j, in centimetres."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from unrender.languages.diagram.figure import HEADINGS, Box, Figure, Node
from unrender.languages.diagram.writing.layout import compartments
from unrender.languages.diagram.writing.layout.paints import CROSSED_SHAPES
from unrender.languages.diagram.writing.layout.text import (
    Lines,
    bare_size,
    min_node_size,
    text_size,
    wrapped,
    wrappings,
)

_COLUMN, _PAGE = complex(8.4, 20), complex(17, 22)
"""The room in one column of a paper, and on a whole page."""
_SIZES_AND_FONTS = ((_COLUMN, 9), (_COLUMN, 8), (_COLUMN, 7), (_PAGE, 8), (_PAGE, 7), (_PAGE, 6), (_PAGE, 5))
"""In order of preference."""
_USUAL_NODE_SIZE, _MIN_NODE_SIZE = 1.0, 0.4
_BARE_SIZE_SHARE = 0.55
"""The usual size of bare text, as a share of that of a node with an outline."""
_NODE_SIZE_PER_POINT = 0.09
"""The size of a node for each point of the font size, where the figure has only empty slots to go by."""
_MAX_OVERFLOW = 1.08
"""A scale is accepted if the text needs no more than this many times as much."""
_SHARE_THAT_FITS = 0.85
"""The share of the texts that must fit as they were drawn. The nodes of the others grow."""


class PrintScale(NamedTuple):
    centimetres_per_pixel: float
    font_size: int
    max_size: complex
    """The size that the printed figure should stay within."""


def candidate_scales(figure: Figure, node_size: float) -> Iterator[PrintScale]:
    """The scales at which the text fits, best first: a column if it is legible there, and else up to a page's width.

    `node_size` is the size of the figure's usual node, in pixels. If the text fits nowhere, the last choice is taken.
    """
    bounds, found_any = figure.bounds, False
    has_text = figure.text_boxes or any(node.text for node in figure.nodes.values())
    shapes = [node.shape for node in figure.nodes.values()]
    is_mostly_bare = 2 * shapes.count("text") > len(shapes)
    for max_size, font_size in _SIZES_AND_FONTS:
        largest = min(max_size.real / bounds.width, max_size.imag / bounds.height)
        needed = _scale_for_text(figure, font_size, 0.9 if max_size == _COLUMN else 0.7)
        if has_text and not needed:
            needed = _NODE_SIZE_PER_POINT * font_size / node_size
        if max_size == _COLUMN:
            needed = max(needed, _MIN_NODE_SIZE / node_size)
            usual = (_USUAL_NODE_SIZE if has_text else 0.7 * _USUAL_NODE_SIZE) / node_size
            usual *= _BARE_SIZE_SHARE if is_mostly_bare else 1
        else:
            usual = max(_MIN_NODE_SIZE / node_size, _COLUMN.real / bounds.width)
        is_last_choice = (max_size, font_size) == _SIZES_AND_FONTS[-1]
        is_accepted = not found_any if is_last_choice else needed <= _MAX_OVERFLOW * largest
        if is_accepted:
            found_any, preferred = True, min(max(1.1 * needed, usual), largest)
            for scale in dict.fromkeys([preferred, min(1.3 * preferred, largest)]):
                yield PrintScale(scale, font_size, max_size)


def has_text_inside(node: Node) -> bool:
    """Whether the node's text is its content, and not a caption beside it or in the corner of a plate."""
    if node.shape in ("plate", "icon", *CROSSED_SHAPES):
        return False
    if node.shape == "text" or node.dividers:
        return True
    return not node.text_box or node.box.overlap(node.text_box) >= 0.5 * node.text_box.area


def box_size(box: Box) -> complex:
    return complex(box.width, box.height)


def wrap_to_fit(node: Node, font_size: int) -> tuple[Lines, complex]:
    """The node's text in the longest lines that it has room for, and the size of node that those lines need."""
    min_sizes = _min_sizes(node, font_size)
    lines = min(min_sizes, key=lambda lines: max(_size_ratio(min_sizes[lines], node.box), 1.1))
    return lines, min_sizes[lines]


def _min_sizes(node: Node, font_size: int) -> dict[Lines, complex]:
    """The size that the node needs for each way to wrap its text, starting with the text as it was written."""
    if node.dividers:
        return {wrapped(node.text): compartments.min_size(node, font_size)}
    if node.shape == "text":
        return {wrapped(node.text): bare_size(wrapped(node.text), font_size)}
    drawn, heading = box_size(node.box), HEADINGS[node.pointing]
    return {
        lines: min_node_size(text_size(lines, font_size), node.shape, drawn, heading) for lines in wrappings(node.text)
    }


def _scale_for_text(figure: Figure, font_size: int, caption_share: float) -> float:
    """The centimetres to a pixel at which most of the text fits where it was drawn, or 0 if there is no text.

    Text outside a node fits once `caption_share` of its length does.
    """
    scales = []
    for node in figure.nodes.values():
        if (node.text or node.dividers) and has_text_inside(node) and node.shape != "text":
            as_written, *rewrapped = (_size_ratio(size, node.box) for size in _min_sizes(node, font_size).values())
            scales.append(min([as_written, *(1.25 * scale for scale in rewrapped)]))
    captions = [(node.text, node.text_box) for node in figure.nodes.values() if not has_text_inside(node)]
    captions += [(node.text, node.box) for node in figure.nodes.values() if node.shape == "text"]
    captions += [(edge.text, edge.text_box) for edge in figure.edges]
    captions += [(label.text, label.box) for label in figure.labels]
    for text, box in captions:
        if text and box:
            size = text_size(wrapped(text), font_size)
            scales.append(caption_share * max(size.real, size.imag) / max(box.width, box.height))
    return float(np.quantile(scales, _SHARE_THAT_FITS)) if scales else 0.0


def _size_ratio(size: complex, box: Box) -> float:
    """The factor by which the box must grow to reach that size in both directions."""
    return max(size.real / box.width, size.imag / box.height)
