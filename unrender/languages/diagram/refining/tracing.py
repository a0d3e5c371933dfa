"""Follows the ink along each outline and edge, and measures it. Lengths are in the pixels of a `Picture`."""

from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.cancellation import raise_if_cancelled
from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Edge, Figure, Node
from unrender.languages.diagram.outlines import outline, resampled
from unrender.languages.diagram.refining.picture import Picture, median, quantile, slices
from unrender.languages.diagram.routes import stroke_of

_MIN_POINTS, _MAX_POINTS = 8, 256
"""Of a longer line, only the middle is followed."""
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
_IN_TEXT, _IN_NODE = 1, 2


class Trace(NamedTuple):
    """The ink along one line."""

    length: float
    """Of the whole line."""
    spacing: float
    darkness: Array
    """How much darker than both its sides the line is, in grey levels, at points `spacing` apart."""
    width: float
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
    figure = picture.figure
    covered = np.zeros(picture.greys.shape, np.uint8)
    for node in figure.nodes.values():
        if node.shape != "plate":
            covered[slices(node.box)] = _IN_NODE
    for box in figure.text_boxes:
        covered[slices(box)] |= _IN_TEXT
    return [_trace_of(part, picture, covered) for part in figure.nodes_and_edges]


def is_drawn_by_hand(greys: Array, figure: Figure) -> bool:
    picture = Picture(greys, None, figure)
    return picture.is_photo or is_by_hand(picture, traces_of(picture))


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


def _trace_of(part: Node | Edge, picture: Picture, covered: Array) -> Trace | None:
    """Leaves out an edge's heads, and the stretches that run through a text or a node."""
    raise_if_cancelled()
    if isinstance(part, Node) and part.shape in UNOUTLINED_SHAPES:
        return None
    line = outline(part) if isinstance(part, Node) else stroke_of(part, picture.figure)
    spacing = max(1, picture.unit / 80)
    points = resampled(line, spacing)
    if len(points) < _MIN_POINTS:
        return None
    padded = np.concatenate([points[[0, 0]], points, points[[-1, -1]]])
    steps = padded[4:] - padded[:-4]
    normals = 1j * steps / np.maximum(abs(steps), 1e-9)
    is_clear = covered[picture.indices(points)] & (_IN_TEXT if isinstance(part, Node) else _IN_TEXT | _IN_NODE) == 0
    if isinstance(part, Edge):
        head = max(1, round(min(_HEAD_LENGTH * picture.unit / spacing, 0.3 * len(points))))
        is_clear[:head] = is_clear[-head:] = False
    clear = np.flatnonzero(is_clear)
    clear = clear[max(len(clear) - _MAX_POINTS, 0) // 2 :][:_MAX_POINTS]
    if len(clear) < _MIN_POINTS:
        return None
    return _traced(picture, points[clear], normals[clear], spacing, len(points) * spacing)


def _traced(picture: Picture, points: Array, normals: Array, spacing: float, length: float) -> Trace | None:
    """Works on a strip [across, along], in which the line runs level through the middle."""
    reach = min(max(round(_REACH * picture.unit), _MIN_REACH), _MAX_REACH)
    across, along = np.arange(-reach, reach + 1)[:, None], np.arange(len(points))
    ridges = _ridges(picture.greys_at(points + normals * across))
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
    ridges, rows, peaks = ridges[:, is_inked], rows[is_inked] - reach, peaks[is_inked]
    is_paper, is_before = ridges < 0.3 * peaks, across < rows
    first = np.where(is_paper & is_before, across, -reach).max(0)
    last = np.where(is_paper & ~is_before, across, reach).min(0)
    ridges = ridges * ((across >= first) & (across <= last))
    masses = ridges.sum(0)
    middles = (ridges * across).sum(0) / masses
    offsets = np.stack([rows, first - _BLEED, last + _BLEED])
    ink, *sides = picture.colours_at((points[is_inked] + normals[is_inked] * offsets).ravel()).reshape(3, -1, 3)
    is_strong = peaks >= median(peaks)
    lag = min(max(stretch, _MIN_LAG), (len(middles) - 1) // 2)
    drifts = middles[lag:] - middles[:-lag]
    narrow, width, wide = (float(quantile(masses / peaks, share)) for share in (0.15, 0.4, 0.65))
    return Trace(
        length,
        spacing,
        darkness,
        width,
        ink=median(ink[is_strong]),
        ground=(median(sides[0]) + median(sides[1])) / 2,
        cover=len(peaks) / len(points),
        is_even=wide < 1.25 * narrow + 0.3 and len(points) * spacing > max(0.3 * picture.unit, 4 * width),
        drift=float(quantile(abs(drifts), 0.4)),
        wobble=float(quantile(abs(drifts[lag:] - drifts[:-lag]), 0.4)),
    )


def _ridges(strip: Array) -> Array:
    """How much darker each pixel is than the lightest on both sides of it. The border of a fill or a shadow gives 0."""
    above, below = np.maximum.accumulate(strip), np.maximum.accumulate(strip[::-1])[::-1]
    return (np.minimum(above, below) - strip).astype(np.float32)
