"""Tells thick lines from usual ones, and dotted or dashed ones from solid."""

from typing import Any, NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Edge, Node
from unrender.languages.diagram.refining.picture import median, quantile
from unrender.languages.diagram.refining.tracing import Trace

_THICK_IN_PRINT, _THICK_BY_HAND = 1.6, 1.9
"""A thick line is at least so many times as wide as the usual one."""
_MIN_EXTRA_WIDTH = 1.2
"""Pixels. A program that snaps lines to pixels draws some of them one pixel wider than others."""
_MIN_SOLID_COVER = 0.8
_MIN_DOTS, _MIN_OUTLINE_DASHES = 3, 6


class _Dashes(NamedTuple):
    """The lengths in pixels of a line's whole dashes, and of the gap after each."""

    dashes: Array
    gaps: Array


def line_styles(parts: list[Node | Edge], traces: list[Trace | None], by_hand: bool) -> list[dict[str, Any]]:
    """For each part, the values of `thick`, `solid` and `dotted` that its line shows. A solid edge stays solid."""
    styles: list[dict[str, Any]] = [{} for _ in parts]
    for part, trace, style in zip(parts, traces, styles, strict=True):
        if not trace or (isinstance(part, Edge) and part.solid):
            continue
        dashes = _dashes_of(trace)
        if not part.solid or _is_broken_all_round(trace, dashes):
            style.update(solid=False, dotted=_are_dots(dashes, trace.width, by_hand))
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
        index: (type(part), trace.width)
        for index, (part, trace) in enumerate(zip(parts, traces, strict=True))
        if trace and not (isinstance(part, Node) and part.style in ("double", "filled" if by_hand else None))
    }
    ratio, thick = _THICK_BY_HAND if by_hand else _THICK_IN_PRINT, []
    for kind in (Node, Edge):
        if widths := {index: width for index, (own_kind, width) in lines.items() if own_kind is kind}:
            of_all = quantile(np.array([width for _, width in lines.values()]), 0.4)
            usual = max(of_all, quantile(np.array(list(widths.values())), 0.5 if by_hand else 0.25))
            thick += [index for index, width in widths.items() if width >= max(ratio * usual, usual + _MIN_EXTRA_WIDTH)]
    return thick


def _dashes_of(trace: Trace) -> _Dashes:
    """A dash begins and ends where the darkness is midway between that of the gaps and that of the dashes."""
    excess = trace.darkness - (quantile(trace.darkness, 0.08) + quantile(trace.darkness, 0.92)) / 2
    changes = np.flatnonzero((excess[:-1] > 0) != (excess[1:] > 0))
    places = changes + excess[changes] / (excess[changes] - excess[changes + 1])
    runs = np.diff(places[int(excess[0] > 0) :]) * trace.spacing
    return _Dashes(runs[:-1:2], runs[1::2])


def _is_broken_all_round(trace: Trace, dashes: _Dashes) -> bool:
    """Whether clean gaps recur evenly along most of the line. A failing pen leaves uneven ones."""
    if len(dashes.gaps) < _MIN_OUTLINE_DASHES or quantile(trace.darkness, 0.12) > 0.3 * quantile(trace.darkness, 0.9):
        return False
    periods = dashes.dashes + dashes.gaps
    is_even = abs(periods / median(periods) - 1) < 0.35
    is_even &= abs(dashes.gaps - median(dashes.gaps)) < 0.5 * median(dashes.gaps) + trace.spacing / 2
    return bool(
        is_even.sum() >= _MIN_OUTLINE_DASHES and periods[is_even].sum() > 0.5 * trace.spacing * len(trace.darkness)
    )


def _are_dots(dashes: _Dashes, width: float, by_hand: bool) -> bool:
    """A dot is about as long as it is wide. It may be a little longer if the gaps are clearly longer still.

    A hand's dashes vary, so even its longer ones must be dots.
    """
    if len(dashes.gaps) < _MIN_DOTS:
        return False
    dash, gap = quantile(dashes.dashes, 0.75 if by_hand else 0.5), median(dashes.gaps)
    return bool(dash < (2 if gap > 1.4 * dash else 1.45) * width)
