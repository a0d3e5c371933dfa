"""Rubs out the outlines of boxes in a real picture, which leaves real handwriting as bare text between real arrows."""

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.figure import Box, Figure, Node
from unrender.languages.diagram.scale import usual_node_size

_MAX_GAP = 0.35
"""In usual node sizes: a box is left alone if an edge would end further than this from its text."""
_MARGIN = 2
"""Pixels. Text that comes closer than this to the outline cannot be parted from it."""


def unboxed(greys: Array, figure: Figure, random: RandomSource) -> tuple[Array, Figure]:
    """The picture, which must be dark on light, and its figure, with some of the boxes made text nodes."""
    page, nodes, share = greys.copy(), dict(figure.nodes), random.choice(0.4, 1)
    paper = cv2.blur(cv2.morphologyEx(greys, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8)), (5, 5))
    picture, max_gap = Box(0, 0, *greys.shape[::-1]).grown(-_MARGIN), _MAX_GAP * usual_node_size(figure)
    for node in figure.nodes.values():
        is_whole = all(map(picture.contains, node.box.corners))
        if is_whole and _may_lose_its_outline(node, figure, max_gap) and random.chance(share):
            assert node.text_box
            around, text = _pixels(node.box.grown(_MARGIN)), _pixels(node.text_box)
            page[around] = paper[around]
            page[text] = greys[text]
            nodes[node.id] = node._replace(shape="text", box=node.text_box, text=_in_lines(node.text_box, max_gap))
    return page, figure._replace(nodes=nodes)


def _may_lose_its_outline(node: Node, figure: Figure, max_gap: float) -> bool:
    text = node.text_box
    if node.shape != "box" or not text or not all(map(node.box.grown(-_MARGIN).contains, text.corners)):
        return False
    ends = [edge.points[end] for edge in figure.edges for end in (0, -1) if edge.ends[end] == node.id]
    return bool(ends) and all(text.gap(Box.around([end])) < max_gap for end in ends)


def _in_lines(box: Box, line_height: float) -> str:
    """A stand-in text with as many lines as the box has room for, since a label does not say where its lines break."""
    return "\n".join("x" * max(round(box.height / line_height), 1))


def _pixels(box: Box) -> tuple[slice, slice]:
    x1, y1, x2, y2 = map(round, box)
    return slice(y1, y2), slice(x1, x2)
