"""Inks an edge: its shaft, its heads and its texts. A path has a point for each unit of its length."""

import math

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.languages.diagram.outlines import outline, resampled
from unrender.languages.diagram.routes import simplified
from unrender.languages.diagram.sampling.inking.heads import ink_bar, ink_head
from unrender.languages.diagram.sampling.inking.pen import Pen
from unrender.languages.diagram.sampling.inking.text import ink_text

_ROUND_CORNER_POINTS = 7
_FAR_SHORT_SHARE = 0.025
"""Of the edges that a hand draws, those that stop far short of their targets."""


def ink_edge(pen: Pen, edge: Edge) -> Edge:
    """Returns the edge as it came out, in the picture's pixels."""
    random, style = pen.random, pen.style
    path = _path(pen, edge)
    shaft = _shaft(pen, edge, path)
    if random.chance(style.highlighted_share):
        ink, width_factor = random.uniform(100, 255), random.log_uniform(1, 2 if style.width > 1.2 else 5)
    else:
        ink, width_factor = style.edge_ink, style.edge_width_factor
    tail, head = edge.drawn_heads(style.usual_head)
    if style.block_width and _may_be_a_block(edge, len(path)):
        _ink_block_arrow(pen, path[0], path[-1])
        head = None
    else:
        pen.stroke([shaft] if edge.solid else pen.dashes(shaft, dotted=random.chance(0.3)), ink, width_factor)
        forward = path[: len(path) * 3 // 5] if style.has_arrowheads_midway and not (tail or edge.head) else path
        for kind, points in ((head, forward), (tail, path[::-1])):
            heading = points[-1] - points[-min(6, len(points))]
            if kind:
                ink_head(pen, kind, points[-1], heading, shaft_length=len(path))
            elif random.chance(0.7 if head == "crow" else 0.005):
                ink_bar(pen, points[-1], -heading)
    if edge.text_box and edge.text_box.contains(complex(path[len(path) // 2])):  # the text interrupts the line
        _erase(pen, edge.text_box.grown(1.5))
    return edge._replace(
        points=simplified(pen.on_page(path), 0.8),
        head=head,
        tail=tail,
        text_box=edge.text_box and ink_text(pen, edge.text, edge.text_box),
        head_text_box=edge.head_text_box and ink_text(pen, edge.head_text, edge.head_text_box),
        tail_text_box=edge.tail_text_box and ink_text(pen, edge.tail_text, edge.tail_text_box),
    )


def _may_be_a_block(edge: Edge, length: float) -> bool:
    is_plain_arrow = edge.arrow and edge.solid and not (edge.two_way or edge.head or edge.tail)
    return is_plain_arrow and edge.route == "straight" and 12 < length < 70


def _ink_block_arrow(pen: Pen, tail: complex, tip: complex) -> None:
    """An arrow as a shape, hollow or filled."""
    style, length = pen.style, abs(tip - tail)
    half = min(style.block_width, length / 4) / 2
    neck = length - min(3 + 2.5 * half, length / 2)
    side = np.array([half * 1j, neck + half * 1j, neck + (2 * half + 1.5) * 1j, length])
    line = tail + (tip - tail) / length * np.r_[side, side[::-1].conj(), side[0]]
    pen.fill(line, style.fill_ink * (not style.by_hand))
    pen.stroke([line], style.edge_ink, 0.7)


def _path(pen: Pen, edge: Edge) -> Array:
    """The edge from tail to tip: bowed or with round corners, and short of its nodes by the style's gap."""
    random, style, path = pen.random, pen.style, resampled(np.array(edge.points), 1)
    if edge.route != "elbowed":
        path += pen.error(min(0.02 * len(path), 2.5)) * np.sin(np.linspace(0, math.pi, len(path)))
    elif style.rounds_elbows:
        path = _moving_average(path, _ROUND_CORNER_POINTS)
    tail_gap, head_gap = (
        min(round(style.edge_gap * (random.uniform(0, 1.3) if style.by_hand else 1)), len(path) // 6) for _ in range(2)
    )
    if style.by_hand and random.chance(_FAR_SHORT_SHARE):
        head_gap = min(random.integer(10, 32), len(path) // 3)
    return path[tail_gap : len(path) - head_gap]


def _moving_average(path: Array, max_reach: int) -> Array:
    """The window narrows toward the ends, so that they stay where they are."""
    indices, sums = np.arange(len(path)), np.append(0, path.cumsum())
    reach = np.minimum(np.minimum(indices, indices[::-1]), max_reach)
    return (sums[indices + reach + 1] - sums[indices - reach]) / (2 * reach + 1)


def _shaft(pen: Pen, edge: Edge, path: Array) -> Array:
    """The line that is inked. An end with no arrowhead may run on into its node."""
    style, shaft = pen.style, path
    if style.edge_gap:
        return shaft
    before, after = (pen.random.uniform(0, style.overshoot) * step for step in (path[0] - path[1], path[-1] - path[-2]))
    return np.r_[shaft[0] + before * (not edge.two_way), shaft, shaft[-1] + after * (not edge.arrow)]


def _erase(pen: Pen, box: Box) -> None:
    pen.page.erase(pen.on_page(outline(Node(0, "box", box))))
