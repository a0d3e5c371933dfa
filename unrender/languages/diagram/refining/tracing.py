"""Follows the ink along each outline and edge, and measures it. Lengths are in the pixels of a `Picture`."""

from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.cancellation import raise_if_cancelled
from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Edge, Node
from unrender.languages.diagram.outlines import outline
from unrender.languages.diagram.refining.picture import Picture, median, quantile
from unrender.languages.diagram.routes import stroke_of

_MIN_POINTS, _MAX_POINTS = 8, 256
"""Of a longer line, only the middle is followed."""
_MAX_SEARCHED_POINTS = 8 * _MAX_POINTS
"""Among so many points, those are sought that are clear of texts and nodes."""
_REACH, _MIN_REACH, _MAX_REACH = 0.16, 5, 20
"""How far to either side of a line its ink is sought: in usual node sizes, and at least and at most in pixels."""
_HEAD_LENGTH = 0.25
"""In usual node sizes. So much is left out at each end of an edge."""
_MIN_CONTRAST = 10
_BLEED = 3
"""A JPEG spreads a line's colour about so far beyond its border."""
_MIN_LAG = 10
"""Points. Drift and wobble are measured over at least so many."""
_MAX_PRINTED_DRIFT, _MAX_PRINTED_WOBBLE = 0.08, 0.2


class Trace(NamedTuple):
    """The ink along one line."""

    length: float
    """Of the whole line."""
    spacing: float
    darkness: Array
    """How much darker than both its sides the line is, in grey levels, at points `spacing` apart."""
    width: float
    mass: float
    """Its width times its darkness, which a blur does not change."""
    ink: Array
    """The colour in the middle of the line, float [RGB]."""
    ground: Array
    """The mean of the colours on its two sides, float [RGB]."""
    cover: float
    """The share of the line that has ink."""
    is_even: bool
    """Whether it keeps its width over a stretch that is too long to be a head or a letter."""
    drift: float
    """How far the ink moves across the line over a short stretch."""
    wobble: float
    """How far it then strays from a straight course."""


def traces_of(picture: Picture) -> list[Trace | None]:
    """One for each of the figure's `nodes_and_edges`, or None where no line can be seen."""
    return [_trace_of(part, picture) for part in picture.figure.nodes_and_edges]


def is_by_hand(picture: Picture, traces: list[Trace | None]) -> bool:
    """Whether the figure is a photograph, or most of its outlines and straight edges are less true than print."""
    are_unsteady = [
        trace.drift > _MAX_PRINTED_DRIFT
        if isinstance(part, Node) and part.shape in ("box", "plate") and not part.oval
        else trace.wobble > _MAX_PRINTED_WOBBLE
        for part, trace in zip(picture.figure.nodes_and_edges, traces, strict=True)
        if trace and (isinstance(part, Node) or part.route == "straight")
    ]
    return picture.is_photo or sum(are_unsteady) > 0.6 * len(are_unsteady)


def _trace_of(part: Node | Edge, picture: Picture) -> Trace | None:
    """Leaves out an edge's heads, and the stretches that run through a text or a node."""
    raise_if_cancelled()
    if isinstance(part, Node) and part.shape in UNOUTLINED_SHAPES:
        return None
    line = outline(part) if isinstance(part, Node) else stroke_of(part, picture.figure)
    along = np.append(0, abs(np.diff(line)).cumsum())
    length, spacing = float(along[-1]), max(1, picture.unit / 80)
    head = 0 if isinstance(part, Node) else min(_HEAD_LENGTH * picture.unit, 0.3 * length)
    half = min(length / 2 - head, _MAX_SEARCHED_POINTS * spacing / 2)
    padded = np.interp(length / 2 + np.arange(-half - 2 * spacing, half + 2 * spacing, spacing), along, line)
    points, steps = padded[2:-2], padded[4:] - padded[:-4]
    normals = 1j * steps / np.maximum(abs(steps), 1e-9)
    pixels = picture.indices(points)
    is_clear = ~picture.in_text[pixels]
    if isinstance(part, Edge):
        is_clear &= ~picture.in_node[pixels]
    clear = np.flatnonzero(is_clear)
    clear = clear[max(len(clear) - _MAX_POINTS, 0) // 2 :][:_MAX_POINTS]
    if len(clear) < _MIN_POINTS:
        return None
    return _traced(picture, points[clear], normals[clear], spacing, length)


def _traced(picture: Picture, points: Array, normals: Array, spacing: float, length: float) -> Trace | None:
    """Works on a strip [across, along], in which the line runs level through the middle."""
    reach = min(max(round(_REACH * picture.unit), _MIN_REACH), _MAX_REACH)
    across, along = np.arange(-reach, reach + 1)[:, None], np.arange(len(points))
    grid = points + normals * across
    strip = picture.greys_at(grid)
    ridges = _ridges(strip) * ~picture.in_text[picture.indices(grid)]
    stretch = max(3, round(0.15 * picture.unit / spacing))
    nearness = (1 - 0.6 * (across / reach) ** 2).astype(np.float32)
    track = (cv2.blur(ridges, (2 * stretch + 1, 3)) * nearness).argmax(0) - reach
    is_near = abs(across - track) <= 2 + reach // 6
    darkness = (cv2.blur(ridges, (1, 3)) * is_near).max(0)
    near = ridges * is_near
    rows = near.argmax(0)
    peaks = near[rows, along]
    is_inked = (darkness >= 0.6 * quantile(darkness, 0.9)) & (peaks >= _MIN_CONTRAST)
    if is_inked.sum() < max(3, 0.08 * len(points)):
        return None
    tones, spots, normals = strip[rows, along][is_inked], points[is_inked], normals[is_inked]
    ridges, rows, peaks = ridges[:, is_inked], rows[is_inked] - reach, peaks[is_inked]
    is_paper, is_before = ridges < 0.3 * peaks, across < rows
    first = np.where(is_paper & is_before, across, -reach).max(0)
    last = np.where(is_paper & ~is_before, across, reach).min(0)
    ridges = ridges * ((across >= first) & (across <= last))
    masses = ridges.sum(0)
    middles = (ridges * across).sum(0) / masses
    cores, core_tones = _darkest_pixels(picture, spots + normals * rows, normals)
    peaks = peaks + np.maximum(tones - core_tones, 0)
    places = np.concatenate([cores, spots + normals * (first - _BLEED), spots + normals * (last + _BLEED)])
    ink, *sides = picture.colours_at(places).reshape(3, -1, 3)
    is_strong = peaks >= median(peaks)
    lag = min(max(stretch, _MIN_LAG), (len(middles) - 1) // 2)
    drifts = middles[lag:] - middles[:-lag]
    narrow, width, wide = (float(quantile(masses / peaks, share)) for share in (0.15, 0.4, 0.65))
    return Trace(
        length,
        spacing,
        darkness,
        width,
        mass=float(median(masses)),
        ink=median(ink[is_strong]),
        ground=(median(sides[0]) + median(sides[1])) / 2,
        cover=len(peaks) / len(points),
        is_even=wide < 1.25 * narrow + 0.3 and len(points) * spacing > max(0.3 * picture.unit, 4 * width),
        drift=float(quantile(abs(drifts), 0.4)),
        wobble=float(quantile(abs(drifts[lag:] - drifts[:-lag]), 0.4)),
    )


def _darkest_pixels(picture: Picture, points: Array, normals: Array) -> tuple[Array, Array]:
    """Where a hairline's own pixel is, and its grey. A point half a pixel off sees only half of its darkness."""
    candidates = points + normals * np.array([[0], [-0.6], [0.6]])
    greys = picture.greys[picture.indices(candidates)]
    return candidates[greys.argmin(0), np.arange(len(points))], greys.min(0).astype(np.float32)


def _ridges(strip: Array) -> Array:
    """How much darker each pixel is than the lightest on both sides of it. The border of a fill or a shadow gives 0."""
    above, below = np.maximum.accumulate(strip), np.maximum.accumulate(strip[::-1])[::-1]
    return (np.minimum(above, below) - strip).astype(np.float32)
