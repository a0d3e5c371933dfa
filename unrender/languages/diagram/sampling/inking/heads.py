"""Inks what an edge ends in: an arrowhead, a diamond or a crow's foot."""

import cmath
import math

import numpy as np

from unrender.languages.common import hand
from unrender.languages.diagram.sampling.inking.pen import Pen

_SYMBOL_LENGTHS = (5, 14)
"""A head that is not the author's usual one carries a meaning, and is drawn at least this large."""


def ink_head(pen: Pen, kind: str, tip: complex, heading: complex, shaft_length: float) -> None:
    """`kind` is one of the grammar's `HEADS`. A hollow one hides the shaft under it, unless a hand drew that first."""
    style, random = pen.style, pen.random
    length, angle = style.barb_length, style.barb_angle
    if kind != style.usual_head:
        length, angle = max(0.8 * length, random.uniform(*_SYMBOL_LENGTHS)), random.uniform(0.38, 0.75)
    length = min(length * (0.75 if "diamond" in kind else 1), (0.3 if "diamond" in kind else 0.6) * shaft_length)
    back = -cmath.rect(length, cmath.phase(heading)) * (1 + pen.error(0.1))
    barb_errors, tip = [1 + pen.error(0.12) for _ in range(2)], tip + pen.error(0.5)
    left, _, right = hand.arrowhead(0, back, angle, barb_errors)
    if kind == "crow":
        spread = 1j * back * math.sin(angle)
        line = tip + np.array([spread, back, -spread])
    elif "diamond" in kind:
        line = tip + np.array([0, left, (left + right) * (1 + pen.error(0.08)), right, pen.error(0.5)])
    elif kind == style.usual_head:
        line = hand.arrowhead(tip, back, angle, barb_errors, style.arrowhead_kind)
    else:
        line = tip + np.array([left, 0, right, left + pen.error(0.6)][: 3 if kind == "open" else 4])
    if "filled" in kind:
        pen.fill(line, style.edge_ink * (random.uniform(0.55, 1) if style.by_hand else 1))
    elif kind not in ("open", "crow") and not (style.by_hand and random.chance(0.35)):
        pen.fill(line, 0)
    pen.stroke([line], style.edge_ink, style.edge_width_factor)


def ink_bar(pen: Pen, end: complex, inward: complex) -> None:
    """A short stroke across an edge near its end, which says "one" in a schema and "maps to" in mathematics."""
    step = cmath.rect(1, cmath.phase(inward))
    pen.stroke([end + step * (pen.random.uniform(0, 7) + np.array([-3j, 3j]))], pen.style.edge_ink)
