"""Chooses how large a figure is printed, and wraps its nodes' text. A size is width + height * 1j, in centimetres.

The scale follows from where the nodes were drawn and how high their text was. It does not depend on the edges, nor on
what the text says unless most nodes are too small for it and some collide. It goes in steps, so that an edit seldom
moves other parts.
"""

import math
import statistics
from functools import lru_cache
from typing import NamedTuple

from unrender.languages.diagram.figure import HEADINGS, Box, Figure, Node
from unrender.languages.diagram.writing.layout import compartments
from unrender.languages.diagram.writing.layout.paints import CROSSED_SHAPES
from unrender.languages.diagram.writing.layout.text import POINT, Lines, bare_size, min_node_size, text_size, wrapped

PAGE_MARGIN = 0.08
"""What is kept free of a page's width and height, for the width of lines and for rounding."""
_STEP = 2 ** (1 / 8)
"""The ratio of one scale to the next."""
_DRAWN_LINE_EMS = 1.6
"""A line of the picture's text, with the margin of its box, is printed so many times as high as the font size."""
_USUAL_NODE_EMS = 4
"""The size of the usual node, where the height of its text is not known."""
_MIN_NODE_EMS, _MAX_NODE_EMS = 2.2, 7.5
_PAGE_SHARE = 0.96
_MAX_STRETCH = 1.5
"""A figure that must be made narrower keeps its height, but its proportions change by no more than this factor."""
_MAX_PAGES = 3
"""Edges that lead far from all nodes may make a figure so many times as large as its page."""
_WRAP_COLUMNS = (60, 40, 28, 20, 16, 13, 10, 7)
_MAX_FREE_GROWTH = 1.2
"""A node grows by up to this factor before its text is wrapped."""


class Page(NamedTuple):
    """The room that a document has for a figure, and the size of the figure's text in points."""

    width: float = 345 * POINT
    height: float = 550 * POINT
    font_size: float = 8


def natural_scale(figure: Figure, node_size: float, font_size: float) -> float:
    """The centimetres to a pixel at which text has as much room as in the picture. `node_size` is in pixels."""
    em, nodes = font_size * POINT, figure.nodes.values()
    line_heights = [
        box.height / max(sum(map(bool, node.text.splitlines())), 1)
        for node in nodes
        if has_text_inside(node) and (box := node.text_box or (node.shape == "text" and node.box))
    ]
    if 3 * len(line_heights) >= max(len(nodes), 1):
        ems = _DRAWN_LINE_EMS * node_size / statistics.median(line_heights)
    else:
        ems = _USUAL_NODE_EMS
    return _stepped(min(max(ems, _MIN_NODE_EMS), _MAX_NODE_EMS) * em / node_size * math.sqrt(_STEP))


def roomy_scale(figure: Figure, scale: float, node_size: float, font_size: float) -> float:
    """The `scale`, raised until most nodes hold their text with little growth."""
    em, nodes = font_size * POINT, figure.nodes.values()
    needs = [
        max(size.real / node.box.width, size.imag / node.box.height)
        for node in nodes
        if has_text_inside(node) and node.shape != "text"
        for size in [_min_size(node, wrapped(node.text), font_size)]
    ]
    while statistics.median_low(needs or [0]) > _MAX_FREE_GROWTH * scale and scale * node_size < _MAX_NODE_EMS * em:
        scale *= _STEP**3
    return scale


def page_scale(figure: Figure, natural: float, width: float, height: float) -> complex:
    """The centimetres to a pixel across, plus 1j times those down, at which the figure as drawn has that much room."""
    boxes = [node.box for node in figure.nodes.values()] + [label.box for label in figure.labels]
    bounds = figure.bounds
    drawn = Box.around(corner for box in boxes for corner in box.corners) if boxes else bounds
    across, down = (
        min(natural, _stepped(min(_PAGE_SHARE * room / length, _MAX_PAGES * room / whole)))
        for room, length, whole in ((width, drawn.width, bounds.width), (height, drawn.height, bounds.height))
    )
    return complex(min(across, _MAX_STRETCH * down), min(down, _MAX_STRETCH * across))


def _stepped(scale: float) -> float:
    return float(_STEP ** math.floor(math.log(scale, _STEP) + 1e-9))


def has_text_inside(node: Node) -> bool:
    """Whether the node's text is its content, and not a caption beside it or in the corner of a plate."""
    if node.shape in ("plate", "icon", *CROSSED_SHAPES):
        return False
    if node.shape == "text" or node.dividers:
        return True
    return not node.text_box or node.box.overlap(node.text_box) >= 0.5 * node.text_box.area


def box_size(box: Box) -> complex:
    return complex(box.width, box.height)


def wrap_to_fit(node: Node, growth: float, font_size: float, tightness: int) -> tuple[Lines, complex]:
    """The node's text in the longest lines that it has room for, and the size of node that those lines need.

    The node counts as `growth` times its size. The higher `tightness` is, the more height is given up for width.
    """
    options = {}
    for columns in _WRAP_COLUMNS[: 1 if node.shape == "text" and not tightness else None]:
        if (lines := evenly_wrapped(node.text, columns)) not in options:
            size = _min_size(node, lines, font_size)
            across, down = size.real / (growth * node.box.width), size.imag / (growth * node.box.height)
            options[lines] = max(across, down / (1.3 + 1.5 * tightness), _MAX_FREE_GROWTH / (1 + tightness / 4)), size
            if across <= 0.75:
                break
    lines = min(options, key=lambda lines: options[lines][0] * 1.06 ** len(lines))
    return lines, options[lines][1]


@lru_cache(maxsize=4096)
def evenly_wrapped(text: str, columns: int) -> Lines:
    """Each line of the text in as few lines of so many columns as can be, and those of about one length."""
    lines: list[str] = []
    for line in text.splitlines():
        parts = wrapped(line, columns)
        narrower = (wrapped(line, fewer) for fewer in range(columns // 2, columns, 2) if len(parts) > 1)
        lines += next((others for others in narrower if len(others) == len(parts)), parts)
    return tuple(lines)


def _min_size(node: Node, lines: Lines, font_size: float) -> complex:
    if node.dividers:
        return compartments.min_size(compartments.compartments_of(node), font_size)
    if node.shape == "text":
        return bare_size(lines, font_size)
    return min_node_size(text_size(lines, font_size), node.shape, box_size(node.box), HEADINGS[node.pointing])
