"""Tells thick lines from usual ones, and dotted or dashed ones from solid."""

from itertools import compress
from typing import Any, NamedTuple

import cv2
import numpy as np

from unrender.languages.diagram.figure import Edge, Node
from unrender.languages.diagram.refining.picture import median, quantile
from unrender.languages.diagram.refining.tracing import Trace

_THICK_IN_PRINT, _THICK_BY_HAND = 1.6, 1.9
"""A thick line is at least so many times as wide as the usual one."""
_MIN_EXTRA_WIDTH = 1.2
"""Pixels. A program that snaps lines to pixels draws some of them one pixel wider than others."""
_HEAVY_WIDTH, _HEAVY_MASS = 1.5, 2.4
"""A hairline measures wider than it is, so beside it a printed line is thick from so many times its width and mass."""
_MIN_DASH_LENGTH = 1.9
"""Pixels. Anything shorter is a dot, however fine the line."""
_MIN_SOLID_COVER = 0.8
_MIN_DASHES, _MIN_OUTLINE_DASHES = 3, 6
_GAP_INK_IN_PRINT, _GAP_INK_BY_HAND = 0.3, 0.2
"""A clean gap is at most this share as dark as the dashes. A program's fine dots blur, and a failing pen fades."""
_STRETCH = 25
"""Points. Dashes are as dark as the darkest of so many, since the sides of an outline fall differently on pixels."""
_ALIKE_IN_PRINT, _ALIKE_BY_HAND = 1.3, 1.6
"""Dashes are alike if their lengths differ by less than this factor."""


class _Dashes(NamedTuple):
    length: float
    """Of a usual dash, in pixels."""
    are_dots: bool
    are_all_round: bool
    """Whether clean gaps recur evenly along most of the line. A failing pen leaves uneven ones."""


def line_styles(parts: list[Node | Edge], traces: list[Trace | None], by_hand: bool) -> list[dict[str, Any]]:
    """For each part, the values of `thick`, `solid` and `dotted` that its line shows. A solid edge stays solid."""
    styles: list[dict[str, Any]] = [{} for _ in parts]
    broken: dict[int, _Dashes | None] = {}
    for index, (part, trace) in enumerate(zip(parts, traces, strict=True)):
        if trace and not (isinstance(part, Edge) and part.solid):
            dashes = _dashes_of(trace, by_hand)
            if not part.solid or (dashes and dashes.are_all_round):
                broken[index] = dashes
    for index, is_dotted in zip(broken, _are_dotted(list(broken.values()), by_hand), strict=True):
        styles[index].update(solid=False, dotted=is_dotted)
    for index in _thick_lines(parts, traces, by_hand):
        trace, style = traces[index], styles[index]
        if trace and trace.is_even and (trace.cover > _MIN_SOLID_COVER or "solid" in style):
            style["thick"] = True
    return styles


def _thick_lines(parts: list[Node | Edge], traces: list[Trace | None], by_hand: bool) -> list[int]:
    """Those that stand out from all lines and from their own kind, since many figures draw nodes and edges unalike.

    The two rings of a double node may run together, and so may an outline and the shading of a hand.
    """
    lines = {
        index: trace
        for index, (part, trace) in enumerate(zip(parts, traces, strict=True))
        if trace and not (isinstance(part, Node) and part.style in ("double", "filled" if by_hand else None))
    }
    thick = []
    for kind in (Node, Edge):
        if indices := [index for index in lines if isinstance(parts[index], kind)]:
            of_all = np.array([(trace.width, trace.mass) for trace in lines.values()])
            own = np.array([(lines[index].width, lines[index].mass) for index in indices])
            (widths, masses), share = own.T, 0.5 if by_hand else 0.25
            width, mass = np.maximum(quantile(of_all, 0.4), quantile(own, share))
            is_thick = widths >= max((_THICK_BY_HAND if by_hand else _THICK_IN_PRINT) * width, width + _MIN_EXTRA_WIDTH)
            if not by_hand:
                is_thick |= (widths >= _HEAVY_WIDTH * width) & (masses >= _HEAVY_MASS * mass)
            thick += list(compress(indices, is_thick))
    return thick


def _dashes_of(trace: Trace, by_hand: bool) -> _Dashes | None:
    """None if there are too few. A dash ends where the darkness is midway between that of the gaps and the dashes.

    A dot is about as long as it is wide, or a little longer if the gaps are clearly longer still. A hand's dashes vary,
    so even its longer ones must be dots.
    """
    in_gaps, darkest = quantile(trace.darkness, 0.1), quantile(trace.darkness, 0.92)
    nearby = cv2.dilate(trace.darkness[None], np.ones((1, _STRETCH), np.uint8))[0]
    excess = trace.darkness - (in_gaps + nearby.clip(0.5 * darkest, darkest)) / 2
    changes = np.flatnonzero((excess[:-1] > 0) != (excess[1:] > 0))
    places = changes + excess[changes] / (excess[changes] - excess[changes + 1])
    runs = np.diff(places[int(excess[0] > 0) :]) * trace.spacing
    dashes, gaps = runs[:-1:2], runs[1::2]
    if len(gaps) < _MIN_DASHES:
        return None
    gap_ink = _GAP_INK_BY_HAND if by_hand else _GAP_INK_IN_PRINT
    are_clean = in_gaps <= gap_ink * darkest
    length, gap, periods = float(quantile(dashes, 0.75 if by_hand else 0.5)), median(gaps), dashes + gaps
    longest_dot = max((2 if gap > 1.4 * length else 1.45) * trace.width, _MIN_DASH_LENGTH)
    are_dots = length < longest_dot and (are_clean or not by_hand)
    is_even = abs(periods - median(periods)) < 0.35 * median(periods)
    is_even &= abs(gaps - gap) < 0.5 * gap + trace.spacing / 2
    recur = is_even.sum() >= _MIN_OUTLINE_DASHES and periods[is_even].sum() > 0.5 * trace.spacing * len(excess)
    return _Dashes(length, bool(are_dots), bool(are_clean and recur))


def _are_dotted(lines: list[_Dashes | None], by_hand: bool) -> list[bool]:
    """Lines with alike dashes vote together. One that is too short to tell is dotted if all the others are.

    A hand that makes one line of dots among dashed ones has most likely only hurried.
    """
    lengths = np.array([dashes.length for dashes in lines if dashes])
    are_dots = np.array([dashes.are_dots for dashes in lines if dashes], bool)
    if by_hand and are_dots.sum() == 1 < len(are_dots):
        return [False] * len(lines)
    factor = _ALIKE_BY_HAND if by_hand else _ALIKE_IN_PRINT

    def is_dotted(dashes: _Dashes | None) -> bool:
        if not dashes:
            return bool(are_dots.size and are_dots.all())
        votes = are_dots[(lengths <= factor * dashes.length) & (factor * lengths >= dashes.length)]
        return dashes.are_dots if votes.mean() == 0.5 else bool(votes.mean() > 0.5)

    return list(map(is_dotted, lines))
