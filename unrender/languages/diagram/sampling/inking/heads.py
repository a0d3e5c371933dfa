"""Inks what an edge ends in: an arrowhead, a diamond or a crow's foot."""

import cmath
import math

import numpy as np

from unrender.languages.common import hand
from unrender.languages.diagram.sampling.inking.pen import Pen

_MIN_SYMBOL_LENGTH = 6.5
"""A head that is not the author's usual one carries a meaning, and is drawn at least this large."""


def ink_head(pen: Pen, kind: str, tip: complex, heading: complex, shaft_length: float) -> None:
    """`kind` is one of the grammar's `HEADS`. A hollow one hides the shaft under it."""
    style = pen.style
    length = style.barb_length if kind == style.usual_head else max(style.barb_length, _MIN_SYMBOL_LENGTH)
    length = min(length, (0.25 if "diamond" in kind else 0.55) * shaft_length)
    back = -cmath.rect(length, cmath.phase(heading)) * (1 + pen.error(0.1))
    barb_errors, tip = [1 + pen.error(0.12) for _ in range(2)], tip + pen.error(0.5)
    left, _, right = hand.arrowhead(0, back, style.barb_angle, barb_errors)
    if kind == "crow":
        spread = 1j * back * math.sin(style.barb_angle)
        line = tip + np.array([spread, back, -spread])
    elif "diamond" in kind:
        line = tip + np.array([0, left, left + right, right, 0])
    elif kind == style.usual_head:
        line = hand.arrowhead(tip, back, style.barb_angle, barb_errors, style.arrowhead_kind)
    else:
        line = tip + np.array([left, 0, right, left][: 3 if kind == "open" else 4])
    if kind not in ("open", "crow"):
        pen.fill(line, style.edge_ink if "filled" in kind else 0)
    pen.stroke([line], style.edge_ink, style.edge_width_factor)


def ink_bar(pen: Pen, end: complex, inward: complex) -> None:
    """A short stroke across an edge near its end, which says "one" in a schema and "maps to" in mathematics."""
    step = cmath.rect(1, cmath.phase(inward))
    pen.stroke([end + step * (pen.random.uniform(0, 7) + np.array([-3j, 3j]))], pen.style.edge_ink)
