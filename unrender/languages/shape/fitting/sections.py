"""Measures an upright solid on level cuts through the mesh, which give a diameter or a taper better than cells do."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from unrender.arrays import Array
from unrender.languages.shape.grammar import X
from unrender.languages.shape.solids.solid import EXACT, Form, Solid, around

_CUTS = np.linspace(0.043, 0.961, 12)
"""Their shares of the solid's height. They are uneven numbers, so as to miss the mesh's vertices."""
_MIN_CUTS, _MIN_SPREAD = 4, 0.4
_REACH = 2.4
"""A cut is searched within this many times the solid's own section."""
_MAX_OUTLINE_ERROR = 0.07
_MAX_BEND = 0.08
"""Sections lie on a straight taper if none is off by more than this share of the largest."""
_MIN_FACET_LOSS = 0.02
"""A polygon that is this much smaller than its circle gives the circle of its own area."""


class _Section(NamedTuple):
    """`centre` and `sizes` are on y and z."""

    form: Form
    centre: Array
    sizes: Array


class Surface:
    """`corners` is [axis, corner, triangle], in a program's coordinates."""

    def __init__(self, corners: Array) -> None:
        self._corners, self._low, self._high = corners, corners.min(1), corners.max(1)

    def measured(self, solid: Solid) -> Solid | None:
        """The solid of the same height and the true volume, if the mesh there is a straight post that stands free."""
        margins = np.array([0, *solid.sizes[1:]]) * (_REACH - 1) / 2
        low, high = np.transpose(solid.bounds) + np.array([-margins, margins])
        near = ((self._high >= low[:, None]) & (self._low <= high[:, None])).all(0)
        triangles = self._corners[:, :, near].T
        cuts = {share: section for share in _CUTS.tolist() if (section := _section(triangles, solid, share))}
        if len(cuts) < _MIN_CUTS or max(cuts) - min(cuts) < _MIN_SPREAD or len({c.form for c in cuts.values()}) > 1:
            return None
        numbers = np.array([[*cut.centre, *cut.sizes] for cut in cuts.values()])
        slopes, starts = np.polyfit(list(cuts), numbers, 1)
        if np.abs(starts + np.outer(list(cuts), slopes) - numbers).max() > _MAX_BEND * numbers[:, 2:].max():
            return None
        return _untapered(solid._replace(form=cuts[min(cuts)].form), starts + slopes / 2, slopes)


def _untapered(solid: Solid, halfway: Array, changes: Array) -> Solid:
    """`halfway` has the centre and the sizes at half the height, and `changes` how they grow from bottom to top."""
    (centre, sizes), (lean, taper) = halfway.reshape(2, 2), changes.reshape(2, 2)
    even = np.sqrt(sizes**2 + taper**2 / 12)
    # A taper on one side only moves the centre, but is no lean. The plumb face stays where it is.
    is_upright = np.abs(lean) <= 0.55 * np.abs(taper) + 10 * EXACT
    centre = centre + is_upright * lean * taper / (12 * (even + sizes))
    lean = lean * ~is_upright
    spans = map(around, (centre - lean / 2).tolist(), even.tolist())
    return solid._replace(spans=(solid.spans[X], *spans), lean=(0.0, *(lean + 0.0).tolist()))


def _section(triangles: Array, solid: Solid, share: float) -> _Section | None:
    """The outline around the solid at that share of its height, if it is a lone rectangle or ellipse."""
    start, end = solid.ends
    place, reach = start + share * (end - start), np.array(solid.sizes[1:]) * _REACH / 2
    segments = _cut(triangles, place[X]) - place[1:]
    segments = segments[((segments.min(1) < reach) & (segments.max(1) > -reach)).all(1)]
    if len(segments) < 4 or (np.abs(segments) > reach).any():
        return None
    low, high = segments.min((0, 1)), segments.max((0, 1))
    if (high - low < np.array(solid.sizes[1:]) / _REACH).any():
        return None
    points = (2 * segments - low - high) / (high - low)
    middles, lengths = points.mean(1), np.linalg.norm(points[:, 1] - points[:, 0], axis=1)
    radii: dict[Form, Array] = {"box": np.abs(middles).max(1), "round": np.linalg.norm(middles, axis=1)}
    hull = ConvexHull(points.reshape(-1, 2), qhull_options="QJ")
    form: Form = "box" if hull.volume > 3.55 else "round"  # a square has 4, and a circle 3.14
    if lengths.sum() < 0.95 * hull.area or np.average(np.abs(radii[form] - 1), weights=lengths) > _MAX_OUTLINE_ERROR:
        return None
    scale = np.sqrt(hull.volume / np.pi) if form == "round" else 1
    return _Section(form, place[1:] + (low + high) / 2, (high - low) * (scale if scale < 1 - _MIN_FACET_LOSS else 1))


def _cut(triangles: Array, height: float) -> Array:
    """Where triangles, [triangle, corner, axis], cross a level plane: [segment, end, y or z]."""
    is_above = triangles[..., X] > height
    crosses = is_above != np.roll(is_above, 1, 1)
    start, end = triangles[crosses], np.roll(triangles, 1, 1)[crosses]
    shares = (height - start[:, :1]) / (end[:, :1] - start[:, :1])
    return np.asarray((start + shares * (end - start))[:, 1:].reshape(-1, 2, 2))
