"""Inks an edge: its shaft, its arrowheads and its text. A path has a point for each unit of its length."""

import cmath
import math

import numpy as np

from unrender.arrays import Array
from unrender.languages.common import hand
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.languages.diagram.outlines import outline, resampled
from unrender.languages.diagram.routes import simplified
from unrender.languages.diagram.sampling.inking.pen import Pen
from unrender.languages.diagram.sampling.inking.text import ink_text

_ROUND_CORNER_POINTS = 7


def ink_edge(pen: Pen, edge: Edge) -> Edge:
    """Returns the edge as it came out, in the picture's pixels."""
    random, style = pen.random, pen.style
    path = _path(pen, edge)
    shaft = _shaft(pen, edge, path)
    if random.chance(style.highlighted_share):
        ink, width_factor = random.uniform(100, 255), random.uniform(1, 2)
    else:
        ink, width_factor = style.edge_ink, style.edge_width_factor
    pen.stroke([shaft] if edge.solid else pen.dashes(shaft), ink, width_factor)
    forward = path[: len(path) * 3 // 5] if style.has_arrowheads_midway and not edge.two_way else path
    for points in (forward, path[::-1])[: edge.arrow + edge.two_way]:
        ink_arrowhead(pen, points[-1], points[-1] - points[-min(6, len(points))], shaft_length=len(path))
    if edge.text_box and edge.text_box.contains(complex(path[len(path) // 2])):  # the text interrupts the line
        _erase(pen, edge.text_box.grown(1.5))
    text_box = edge.text_box and ink_text(pen, edge.text, edge.text_box)
    return edge._replace(points=simplified(pen.on_page(path), 0.8), text_box=text_box)


def ink_arrowhead(pen: Pen, tip: complex, heading: complex, shaft_length: float) -> None:
    style = pen.style
    back = -cmath.rect(min(style.barb_length, 0.55 * shaft_length), cmath.phase(heading)) * (1 + pen.error(0.1))
    barb_errors = [1 + pen.error(0.12) for _ in range(2)]
    head = hand.arrowhead(tip + pen.error(0.5), back, style.barb_angle, barb_errors, style.arrowhead_kind)
    pen.stroke([head], style.edge_ink, style.edge_width_factor)
    if style.arrowhead_kind in ("filled", "stealth"):
        pen.fill(head, style.edge_ink)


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
    return path[tail_gap : len(path) - head_gap]


def _moving_average(path: Array, max_reach: int) -> Array:
    """The window narrows toward the ends, so that they stay where they are."""
    indices, sums = np.arange(len(path)), np.append(0, path.cumsum())
    reach = np.minimum(np.minimum(indices, indices[::-1]), max_reach)
    return (sums[indices + reach + 1] - sums[indices - reach]) / (2 * reach + 1)


def _shaft(pen: Pen, edge: Edge, path: Array) -> Array:
    """The line that is inked. It stops at a hollow arrowhead, and an end with no arrowhead may run on into its node."""
    style, shaft = pen.style, path
    if edge.arrow and style.arrowhead_kind == "hollow":
        shaft = path[: len(path) - int(min(style.barb_length, 0.5 * len(path)) * 0.8)]
    if style.edge_gap:
        return shaft
    before, after = (pen.random.uniform(0, style.overshoot) * step for step in (path[0] - path[1], path[-1] - path[-2]))
    return np.r_[shaft[0] + before * (not edge.two_way), shaft, shaft[-1] + after * (not edge.arrow)]


def _erase(pen: Pen, box: Box) -> None:
    pen.page.erase(pen.on_page(outline(Node(0, "box", box))))
