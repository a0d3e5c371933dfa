"""Measures and names the colours of lines and texts. The usual ink has no name."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.refining.colour_names import Tint, degrees_between, evened, name_of
from unrender.languages.diagram.refining.picture import Picture, quantile, slices
from unrender.languages.diagram.refining.tracing import Trace

_TEXT_PIXELS = 2500
"""About so many pixels of a larger text are looked at."""
_MIN_STRENGTH = 0.1
_MIN_GROUND_COLOUR = 12
"""Levels between the channels of a ground that is not grey."""
_MIN_PURITY_IN_PRINT, _MIN_PURITY_BY_HAND = 0.27, 0.3
_MIN_COLOURFULNESS = 0.1
MIN_VIVID_PURITY = 0.4
"""By hand, a lone mark with less is only a dark pen pressed hard, or a tinted light."""
_SAME_PEN, _SAME_PEN_DEGREES = 0.28, 35
"""One pen gives chromas this far apart. Pressed harder or lighter, it gives any purity at nearly one hue."""
_MAX_LIGHT_INK_PURITY = 0.5
_MIN_GREY_WIDTH, _MAX_SMEARED_WIDTH = 1.8, 2.4
"""Pixels. A thinner line that looks grey may be black. Up to the second width, it may lie between two pixels."""


class Ink(NamedTuple):
    tint: Tint
    length: float
    """Roughly how much line was drawn in it, in pixels."""
    width: float = 0
    """Of a solid line, in pixels."""
    is_lighter: bool = False
    """Whether it is lighter than its ground."""


def line_ink(trace: Trace, picture: Picture) -> Ink:
    return Ink(_tint(trace.ink, trace.ground, picture), trace.length, trace.width if trace.cover > 0.8 else 0)


def text_ink(box: Box, picture: Picture) -> Ink | None:
    """Most of a box is ground, and the ink is whichever extreme lies farther from that. None if there is no ink."""
    step = max(1, round(math.sqrt(box.area / _TEXT_PIXELS)))
    greys, pixels = (plane[slices(box)][::step, ::step] for plane in (picture.greys, picture.pixels))
    if greys.size < 12:
        return None
    order, count = greys.ravel().argsort(kind="stable"), max(3, greys.size // 16)
    ranked = pixels.reshape(greys.size, -1)[order] * np.ones(3)
    middle = (greys.size - count) // 2
    first, ground, last = (ranked[start : start + count].mean(0) for start in (0, middle, greys.size - count))
    ink = first if abs(first - ground).sum() >= 0.8 * abs(last - ground).sum() else last
    tint = _tint(ink, ground, picture)
    length = 2 * max(box.width, box.height)
    return Ink(tint, length, is_lighter=bool(ink.sum() > ground.sum())) if tint.strength >= _MIN_STRENGTH else None


def usual_pen(inks: list[Ink], picture: Picture, by_hand: bool) -> complex:
    """The chroma of the ink that most of a figure by hand, or a light one on a dark page, is drawn in. Else it is 0."""
    if not inks or not (by_hand or picture.is_dark):
        return 0
    chromas, lengths = np.array([ink.tint.chroma for ink in inks]), np.array([ink.length for ink in inks])
    is_near = abs(chromas[:, None] - chromas) < _SAME_PEN / 2
    group = is_near[(is_near @ lengths).argmax()]
    pen = complex(np.average(chromas[group], weights=lengths[group]))
    share = sum(ink.length for ink in inks if is_same_pen(ink.tint.chroma, pen)) / lengths.sum()
    return pen if share > 0.5 and (by_hand or abs(pen) < _MAX_LIGHT_INK_PURITY) else 0


def is_same_pen(chroma: complex, pen: complex) -> bool:
    has_same_hue = min(abs(pen), abs(chroma)) > 0.1 and degrees_between(chroma, pen) < _SAME_PEN_DEGREES
    return has_same_hue or abs(chroma - pen) < _SAME_PEN


def ink_names(inks: list[Ink], pen: complex, by_hand: bool) -> list[str | None]:
    """The name of each ink, given the chroma of the usual one."""
    min_purity = _MIN_PURITY_BY_HAND if by_hand else _MIN_PURITY_IN_PRINT
    coloured = {
        index: chroma
        for index, (ink, chroma) in enumerate(zip(inks, evened([ink.tint.chroma for ink in inks]), strict=True))
        if abs(chroma) >= min_purity
        and abs(chroma) * ink.tint.strength >= _MIN_COLOURFULNESS
        and not (pen and is_same_pen(chroma, pen))
    }
    names: dict[int, str] = {}
    if by_hand:
        pens = evened(list(coloured.values()), _SAME_PEN)
        uses = Counter(pens)
        coloured = {
            index: chroma
            for index, chroma in zip(coloured, pens, strict=True)
            if uses[chroma] > 1 or abs(chroma) >= MIN_VIVID_PURITY
        }
    else:
        lines = {index: ink for index, ink in enumerate(inks) if ink.width and index not in coloured}
        names = dict.fromkeys(_grey_lines(lines), "grey")
    names |= {index: name_of(chroma) for index, chroma in coloured.items()}
    return [names.get(index) for index in range(len(inks))]


def _tint(ink: Array, ground: Array, picture: Picture) -> Tint:
    """On a coloured fill, a thin grey stroke takes the fill's hue, and beside that fill a broad one has the opposite.

    So ink has a hue only if that is the same against its ground and against white, or black for a lighter ink.
    """
    tint = Tint.of(ink, ground)
    if picture.is_photo or np.ptp(ground) < _MIN_GROUND_COLOUR:
        return tint
    own = Tint.of(ink, np.full(3, 0.0 if ink.sum() > ground.sum() else 255.0))
    agree = degrees_between(tint.chroma, own.chroma) < 60 and min(tint.purity, own.purity) > 0.2
    return tint._replace(chroma=(tint.chroma + own.chroma) / 2 if agree else 0)


def _grey_lines(lines: dict[int, Ink]) -> list[int]:
    """A blur makes a thin black line look grey, so a line is grey only if others that are no wider are much darker."""
    widths = np.array([ink.width for ink in lines.values()])
    strengths = np.array([ink.tint.strength for ink in lines.values()])
    grey = []
    for index, ink in lines.items():
        alike = strengths * (np.minimum(widths / ink.width, 1) if ink.width < _MAX_SMEARED_WIDTH else 1)
        if ink.width >= _MIN_GREY_WIDTH and ink.tint.strength < 0.62 * quantile(alike[widths < 1.1 * ink.width], 0.8):
            grey.append(index)
    return grey
