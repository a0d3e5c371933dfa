"""Inks a node: its outline, its fill and its text."""

import cmath

import numpy as np

from unrender.arrays import Array
from unrender.languages.common import hand
from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.outlines import inner_lines, is_elliptical, outline, resampled
from unrender.languages.diagram.sampling.inking.icons import ink_icon
from unrender.languages.diagram.sampling.inking.pen import Pen
from unrender.languages.diagram.sampling.inking.text import ink_compartments, ink_text

_DARK_FILL = 150
"""Text on more ink than this is light."""
_VISIBLE_FILL = 22
"""A fill with more ink than this shows without an outline."""


def ink_node(pen: Pen, node: Node) -> Node:
    """Returns the node as it came out, in the picture's pixels."""
    random, style = pen.random, pen.style
    if node.shape == "text":
        box = ink_text(pen, node.text, node.box)
        return node._replace(box=box, text_box=box)
    if node.shape == "icon":
        return node._replace(
            box=ink_icon(pen, node.box), text_box=node.text_box and ink_text(pen, node.text, node.text_box)
        )
    border, inner_lines = _distorted_lines(pen, node)
    tint = _ink_background(pen, node, border)
    fill_ink = _ink_fill(pen, node, border) if node.style == "filled" else tint
    if random.chance(0.3 if node.shape == "plate" else 0.015) and _shorter_side(node) > 20:
        pen.stroke([*pen.dashes(border, dotted=random.chance(0.3)), *inner_lines])
    elif not (style.has_borderless_fills and fill_ink > _VISIBLE_FILL and not inner_lines):
        width_factor = random.choice(1, 1, 1, 1, 1, random.uniform(0.7, 1.8))
        stroke = _badly_closed(pen, border, min(_shorter_side(node), 60)) if style.by_hand else border
        pen.stroke([stroke, *inner_lines], style.node_ink, width_factor)
    is_light = fill_ink > _DARK_FILL
    if node.dividers:
        heights = pen.on_page(node.box.centre.real + 1j * np.array(node.dividers)).imag
        node = node._replace(text_box=ink_compartments(pen, node, is_light), dividers=tuple(heights.tolist()))
    elif node.text_box:
        node = node._replace(text_box=ink_text(pen, node.text, node.text_box, is_light))
    return node._replace(box=pen.box_on_page(border))


def _shorter_side(node: Node) -> float:
    return min(node.box.width, node.box.height)


def _random_corner_share(pen: Pen, node: Node) -> float:
    if node.shape == "box" and node.rounded:
        share = pen.random.choice(pen.style.corner_share, 0.5 * (not node.dividers))
        return min(max(share, 0.05), (6 if node.dividers else 20) / _shorter_side(node))
    if node.shape == "document":
        return pen.random.uniform(0.2, 0.6)
    if node.shape == "parallelogram":
        return pen.random.uniform(0.2, 0.6) * min(node.box.width / _shorter_side(node) / 2.4, 1.4)
    return pen.style.corner_share


def _distorted_lines(pen: Pen, node: Node) -> tuple[Array, list[Array]]:
    """The outline and the lines inside it. A hand skews them, makes an ellipse lumpy and misplaces a second ring."""
    random, unsteadiness, centre = pen.random, pen.style.unsteadiness, node.box.centre
    corner_share = _random_corner_share(pen, node)
    skew = random.normal_point(0.025 * unsteadiness * _shorter_side(node) / max(node.box.width, node.box.height))
    border, *inner = (resampled(line, 1.5) for line in (outline(node, corner_share), *inner_lines(node, corner_share)))
    if node.style == "double":
        inner[-1] = centre + (inner[-1] - centre) * random.uniform(0.95 - 0.12 * unsteadiness, 1.08) + pen.error(0.6)
    if is_elliptical(node):
        border = centre + (border - centre) * (1 + hand.lobes(np.angle(border - centre), 3, pen.error(0.025)))
    border, *inner = (line + skew * (line - centre).conj() for line in (border, *inner))
    return border, inner


def _ink_background(pen: Pen, node: Node, border: Array) -> float:
    """Adds the tints and drop shadows of drawing programs, which do not make a node count as filled.

    Returns the ink of a plate's tint.
    """
    style, random = pen.style, pen.random
    if node.shape == "plate":
        if tint := random.chance(0.4) * random.uniform(8, 60) * (not style.by_hand):
            pen.fill(border, tint)
        return tint
    if not style.by_hand and (style.page_ink or style.rounds_elbows):  # a node hides what is behind it
        pen.fill(border, 0)
    if style.shadow_offset:
        pen.fill(border + style.shadow_offset, 70)
        pen.fill(border, 0)
    if node.style == "double" and style.tints_double_nodes:
        pen.fill(border, min(style.fill_ink, 110))
    return 0


def _ink_fill(pen: Pen, node: Node, border: Array) -> float:
    """Fills a node evenly and returns the ink, or shades it with strokes as a hand mostly does and returns 0."""
    random = pen.random
    is_solid = not node.text and (_shorter_side(node) < 14 or random.chance(0.35))
    if pen.style.by_hand and (node.text or random.chance(0.7)):
        _ink_shading(pen, node, border, is_solid)
        return 0
    ink = random.uniform(200, 255) if is_solid else pen.style.fill_ink * random.uniform(0.6, 1)
    pen.fill(border, ink)
    return ink


def _ink_shading(pen: Pen, node: Node, border: Array, is_solid: bool) -> None:
    """A solid node gets a dense spiral or dense hatching, and any other light hatching."""
    random, offsets = pen.random, border - node.box.centre
    passes = int(_shorter_side(node) * random.uniform(1, 3) / pen.style.width) + 4
    across = (offsets * cmath.rect(1, random.uniform(0, 3))).real
    hatching = border[np.argsort(across)][:: max(len(border) // (passes // (1 if is_solid else 3) + 1), 1)]
    turns = np.resize(offsets[::2], len(border) * passes // 8)
    spiral = node.box.centre + turns * np.linspace(0, random.uniform(0.7, 1), len(turns))
    pen.stroke([spiral if is_solid and random.chance(0.5) else hatching], 255 if is_solid else 130)


def _badly_closed(pen: Pen, border: Array, size: float) -> Array:
    """A hand starts anywhere on the outline, drifts, and ends short of where it began or past it."""
    start = pen.random.integer(0, len(border) - 2)
    extra_points = round(pen.random.uniform(-0.06, 0.25) * size * pen.style.unsteadiness)
    line = np.resize(np.roll(border[:-1], -start), len(border) + extra_points)
    return line + pen.error(0.03 * min(size, 40)) * np.linspace(-0.5, 0.5, len(line))
