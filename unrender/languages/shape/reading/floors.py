"""Finds a wide, thin plate at one end of a mesh, and takes it off.

By its form alone the plate may be a floor or a table's top. `placing.py` decides which.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from unrender.arrays import Array
from unrender.languages.shape.reading import surfaces
from unrender.languages.shape.reading.polygons import MAX_CORNERS, triangulated

_FLAT_DEGREES = 0.5
_TOLERANCE = 2e-3
"""Heights that differ by less than this share of the whole height are one level."""
_MAX_THICKNESS = 0.06
"""As a share of the plate's width."""
_MIN_COVER = 0.45
"""The share of the mesh's outline that the plate's face must fill. One that is joined to the piece has holes."""
_MIN_SHEET_AREA, _MIN_SLAB_AREA = 1.3, 1.8
"""As multiples of the outline of what stands on it."""
_VAST = 4
"""No table's top is this many times as wide as its stand is long."""


class Plate(NamedTuple):
    normal: Array
    """A unit vector, from the plate toward the rest."""
    rest: Array
    """The other triangles, closed where they were joined to the plate."""
    is_sheet: bool
    """Whether it has no thickness."""
    is_vast: bool


def plates_of(triangles: Array) -> Iterator[Plate]:
    corners = surfaces.outer_corners(triangles)
    for normal in surfaces.faces_of(triangles).main_normals(3, _FLAT_DEGREES):
        for side in (normal, -normal):
            if plate := _plate_under(triangles, corners, side):
                yield plate


def _plate_under(triangles: Array, corners: Array, normal: Array) -> Plate | None:
    level = surfaces.level_directions(normal).T
    outline = surfaces.convex_hull((corners - corners[0]) @ level)
    width = _least_width(outline.points[outline.vertices], outline.equations)
    heights = triangles @ normal
    heights -= heights.min()
    lows, highs, tolerance = np.minimum.reduce(heights.T), np.maximum.reduce(heights.T), _TOLERANCE * heights.max()
    flat = np.flatnonzero((highs - lows < tolerance) & (highs < min(_MAX_THICKNESS * width, 0.6 * heights.max())))
    flat = flat[highs[flat].argsort()]
    totals = np.r_[0, np.abs(surfaces.area_vectors(triangles[flat]) @ normal).cumsum()]
    areas = totals[1:] - totals[highs[flat].searchsorted(highs[flat] - tolerance)]
    if not len(faces := highs[flat][areas > _MIN_COVER * outline.volume]):
        return None
    top, is_sheet = faces[-1], bool(faces[-1] - faces[0] < tolerance)
    rises = highs > top + tolerance
    standing = (surfaces.outer_corners(triangles[rises]) - corners[0]) @ level
    footprint, height = surfaces.convex_hull(standing), heights.max() - top
    least_area = (_MIN_SHEET_AREA if is_sheet else _MIN_SLAB_AREA) * footprint.volume
    breadth = np.ptp(standing, axis=0).max()
    if outline.volume < least_area or (width < height and not is_sheet):
        return None
    if surfaces.is_flat(triangles[rises]) or not surfaces.area_vectors(triangles[rises]).any():
        return None
    plan = (triangles[~rises] - corners[0]) @ level
    overhangs = ((plan < standing.min(0) - 0.1 * breadth) | (plan > standing.max(0) + 0.1 * breadth)).any((1, 2))
    vertices = _vertex_numbers(triangles)
    kept = rises.copy()
    kept[~rises] = _are_soles(vertices[~rises], vertices[rises], overhangs)
    caps = _caps(triangles[kept], vertices[kept], np.abs(heights[kept] - top) < tolerance)
    caps = np.where((surfaces.area_vectors(caps) @ normal > 0)[:, None, None], caps[:, ::-1], caps)  # facing outward
    return Plate(normal, np.concatenate([triangles[kept], caps]), is_sheet, bool(width > _VAST * max(breadth, height)))


def _least_width(points: Array, sides: Array) -> float:
    """Of a convex polygon, whose `sides` are the equations of its edges."""
    return float(np.ptp(points @ sides[:: 1 + len(sides) // 64, :2].T, axis=0).min())


def _vertex_numbers(triangles: Array) -> Array:
    """Returns int [triangle, corner], the same for corners at the same place."""
    places = np.ascontiguousarray(triangles + 0.0).view(f"V{3 * triangles.itemsize}")  # adding 0 turns -0 into 0
    return np.unique(places.ravel(), return_inverse=True)[1].reshape(-1, 3)


def _are_soles(low: Array, rising: Array, overhangs: Array) -> Array:
    """Which of the triangles in or under the plate belong to the piece. Both sets are given by their vertex numbers.

    A patch of them does if it is joined to the piece and does not reach out beyond it.
    """
    count = max(low.max(), rising.max()) + 1
    links = coo_array((np.ones(2 * len(low), bool), (low[:, :2].ravel(), low[:, 1:].ravel())), (count, count))
    patches = connected_components(links, directed=False)[1]
    return np.isin(patches[low[:, 0]], patches[rising]) & ~np.isin(patches[low[:, 0]], patches[low[overhangs, 0]])


def _caps(triangles: Array, vertices: Array, is_on_plate: Array) -> Array:
    """Triangles that close the openings which the plate covered, so that a hollow body is still filled."""
    triangle, corner = np.nonzero(is_on_plate & np.roll(is_on_plate, -1, 1))
    ends = triangle[:, None], np.column_stack([corner, (corner + 1) % 3])
    edges, first, counts = np.unique(np.sort(vertices[ends]), axis=0, return_index=True, return_counts=True)
    is_open = counts == 1
    if not 3 <= is_open.sum() <= MAX_CORNERS or (np.bincount(edges[is_open].ravel()) % 2).any():
        return np.empty((0, 3, 3))
    return triangulated(triangles[ends][first[is_open]])
