"""Chooses how large a figure is printed, and in which size of type."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from unrender.languages.diagram.figure import Box, Figure, Node
from unrender.languages.diagram.writing.layout.text import Lines, lines_of, room_for, size_of, wrappings

COLUMN, PAGE = complex(8.4, 20), complex(17, 22)
_CHOICES = ((COLUMN, 9), (COLUMN, 8), (COLUMN, 7), (PAGE, 8), (PAGE, 7), (PAGE, 6), (PAGE, 5))
_USUAL_NODE, _LEAST_NODE = 1.0, 0.4
_NODE_PER_POINT = 0.09
"""Centimetres of node that a point of type is given, where there are only empty slots to go by."""
_GROWTH = 1.08
_SHARE_THAT_FITS = 0.85
"""Of the texts. The nodes of the others grow."""


class Scale(NamedTuple):
    centimetres: float
    """To a pixel."""
    font: int
    limit: complex


def scales_of(figure: Figure, unit: float) -> Iterator[Scale]:
    """Those at which the text fits, best first: a column if it is legible there, and else up to a page's width."""
    bounds, is_first = figure.bounds, True
    has_text = figure.text_boxes or any(node.text for node in figure.nodes.values())
    for limit, font in _CHOICES:
        most = min(limit.real / bounds.width, limit.imag / bounds.height)
        needed = _needed(figure, font, 0.9 if limit == COLUMN else 0.7) or (
            _NODE_PER_POINT * font / unit if has_text else 0
        )
        needed = max(needed, _LEAST_NODE / unit if limit == COLUMN else 0)
        usual = (_USUAL_NODE if has_text else 0.7 * _USUAL_NODE) / unit
        if limit == PAGE:
            usual = max(_LEAST_NODE / unit, COLUMN.real / bounds.width)
        is_last_resort = (limit, font) == _CHOICES[-1]
        if is_first if is_last_resort else needed <= _GROWTH * most:
            is_first, first = False, min(max(1.1 * needed, usual), most)
            for centimetres in dict.fromkeys([first, min(1.3 * first, most)]):
                yield Scale(centimetres, font, limit)


def holds_its_text(node: Node) -> bool:
    """Whether the text is the node's content, and not a label beside it or in the corner of a plate."""
    if node.shape == "plate":
        return False
    return not node.text_box or node.box.overlap(node.text_box) >= 0.5 * node.text_box.area


def size(box: Box) -> complex:
    return complex(box.width, box.height)


def fitted(node: Node, font: int) -> tuple[Lines, complex]:
    """Its text in the longest lines that it has room for, and the size that they need."""
    needs = {lines: room_for(size_of(lines, font), node.shape, size(node.box)) for lines in wrappings(node.text)}
    return min(needs.items(), key=lambda each: max(_times(each[1], node.box), 1.1))


def _needed(figure: Figure, font: int, share: float) -> float:
    """Text outside a node must have that `share` of its length in the room that it was drawn in."""
    needs = []
    for node in figure.nodes.values():
        if node.text and holds_its_text(node):
            rooms = (room_for(size_of(each, font), node.shape, size(node.box)) for each in wrappings(node.text))
            written, *wrapped = (_times(room, node.box) for room in rooms)
            needs.append(min([written, *(1.25 * each for each in wrapped)]))
    beside = [(each.text, each.text_box) for each in figure.nodes.values() if not holds_its_text(each)]
    beside += [(each.text, each.text_box) for each in figure.edges] + [(each.text, each.box) for each in figure.labels]
    for text, box in beside:
        if text and box:
            needed = size_of(lines_of(text), font)
            needs.append(share * max(needed.real, needed.imag) / max(box.width, box.height))
    return float(np.quantile(needs, _SHARE_THAT_FITS)) if needs else 0.0


def _times(room: complex, box: Box) -> float:
    return max(room.real / box.width, room.imag / box.height)
