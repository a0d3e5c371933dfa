"""Finds the rotation that lines a turned or tipped mesh up with the axes. Which of them is up is decided later.

A straight piece rests on a flat side of its convex hull, most of its faces lie along an axis, and its plane of symmetry
is square to one. A mesh is turned only if that makes it clearly straighter.
"""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from unrender.arrays import Array
from unrender.languages.shape.frames import nearest_axes
from unrender.languages.shape.reading import surfaces
from unrender.languages.shape.reading.surfaces import Faces

_TOLERANCE_DEGREES = 1.0
_MIN_RESTING_SHARE = 0.04
"""A flat side of the hull with this share of its area is seldom an accident."""
_RESTING_CANDIDATES = 6
_MIN_GAIN, _MIN_GAIN_IF_RESTING = 0.06, 0.25
"""In `straightness`. It takes more to tip a mesh that already rests on a plane of the file's axes."""
_SYMMETRY_WEIGHT = 0.3
_MIRRORED = 0.97
"""The share of the surface that must meet its mirror image for a piece to count as symmetric."""
_MIRROR_DISTANCE = 0.02
"""As a share of the longest side."""
_POINTS = 20_000
_QUARTER = np.pi / 2


def straight_axes(triangles: Array, upright: Array | None = None) -> Array | None:
    """The mesh's own axes as the columns of a rotation, the smallest one that will do. None if it is straight.

    `upright` is a unit vector that is known to be one of them.
    """
    mesh = _Mesh(triangles)
    is_resting = mesh.hull.share_along(np.eye(3), _TOLERANCE_DEGREES / 2) >= _MIN_RESTING_SHARE
    is_tipped = upright is not None and np.abs(upright).max() < np.cos(np.radians(_TOLERANCE_DEGREES / 2))
    if is_resting.sum() > 1 and not is_tipped:
        return None
    if upright is not None:
        pole = upright if is_tipped else np.rint(upright)
        return _smallest(mesh.best_turn(pole) if is_tipped else mesh.needed_turn(pole))
    poles = mesh.hull.main_normals(_RESTING_CANDIDATES, _TOLERANCE_DEGREES)
    best = max(map(mesh.best_turn, poles), key=mesh.straightness)
    level = mesh.needed_turn(np.eye(3)[is_resting][0]) if is_resting.any() else None
    keeps_resting = np.abs(best[is_resting]).max(initial=0) > np.cos(np.radians(_TOLERANCE_DEGREES))
    gain = mesh.straightness(best) - mesh.straightness(np.eye(3) if level is None else level)
    is_better = not keeps_resting and gain > (_MIN_GAIN_IF_RESTING if is_resting.any() else _MIN_GAIN)
    return _smallest(best if is_better else level)


def _smallest(axes: Array | None) -> Array | None:
    """The same axes, in the order and with the signs that are nearest to the file's."""
    return None if axes is None else axes @ nearest_axes(axes).T


class _Mesh:
    """The measures of one mesh, centred and scaled to a longest side of 1."""

    def __init__(self, triangles: Array) -> None:
        corners = surfaces.outer_corners(triangles)
        self._triangles, self._centre, self._size = triangles, corners.mean(0), np.ptp(corners, axis=0).max()
        hull = surfaces.convex_hull((corners - self._centre) / self._size)
        self._corners = hull.points[hull.vertices]
        self.hull = surfaces.faces_of(hull.points[hull.simplices])

    @cached_property
    def _faces(self) -> Faces:
        """The surface and the hull, with half the weight each. The hull shows how round legs are arranged."""
        surface = surfaces.faces_of(self._triangles)
        return Faces(np.vstack([surface.normals, self.hull.normals]), np.r_[surface.shares, self.hull.shares] / 2)

    @cached_property
    def _points(self) -> Array:
        """Their mean is 0, so every plane of symmetry goes through the origin."""
        points = surfaces.surface_points(self._triangles, _POINTS)
        return (points - points.mean(0)) / self._size

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self._points, balanced_tree=False)

    @cached_property
    def _covariance(self) -> Array:
        """Of the surface. The middles of each triangle's edges give it exactly."""
        middles = ((self._triangles + np.roll(self._triangles, 1, 1)) / 2 - self._centre).reshape(-1, 3) / self._size
        return np.cov(
            middles.T, aweights=np.linalg.norm(surfaces.area_vectors(self._triangles), axis=1).repeat(3), ddof=0
        )

    def best_turn(self, pole: Array) -> Array:
        """The straightest axes of which `pole` is the first.

        The second follows the commonest side, or the way that the surface spreads, which is square to a plane of
        symmetry. If neither helps much, it stays near an axis of the file.
        """
        level = surfaces.level_directions(pole)
        side, _ = self._commonest_side(level)
        spread = np.linalg.eigh(level @ self._covariance @ level.T).eigenvectors
        is_distinct = np.abs(side @ spread).max() < np.cos(np.radians(2 * _TOLERANCE_DEGREES))
        ways = [level[0], side @ level, *([spread[:, 0] @ level] if is_distinct else [])]
        unturned, *turns = (np.column_stack([pole, way, np.cross(pole, way)]) for way in ways)
        best = max(turns, key=self.straightness)
        is_near = np.abs(best.T @ level[0]).max() > np.cos(np.radians(2 * _TOLERANCE_DEGREES))
        return best if is_near or self.straightness(best) > self.straightness(unturned) + _MIN_GAIN / 2 else unturned

    def straightness(self, axes: Array) -> float:
        """A face counts in full if it is square to an axis, and half if it runs along one, as a tilted back does."""
        runs_along = np.abs(self._faces.normals @ axes) < np.sin(np.radians(_TOLERANCE_DEGREES))
        return float(self._faces.shares @ runs_along.sum(1)) / 2 + _SYMMETRY_WEIGHT * self._symmetry(axes.T)

    def needed_turn(self, pole: Array) -> Array | None:
        """For a mesh that stands level on `pole`. A round table or a star may stand at any angle, so it needs none."""
        axes, level = self.best_turn(pole), surfaces.level_directions(pole)
        if self.straightness(axes) < self.straightness(np.eye(3)) + _MIN_GAIN:
            return None
        before, after = (np.ptp(self._corners @ ways, axis=0).prod() for ways in (level.T, axes[:, 1:]))
        if after > 0.96 * before and self._symmetry(level) > _MIRRORED:
            return None
        narrow, wide = np.linalg.eigvalsh(level @ self._covariance @ level.T)
        has_front = wide > 1.1 * narrow or np.linalg.norm(level @ self._covariance @ pole) > 0.05 * wide
        is_square = after < 0.8 * before or self._commonest_side(level)[1] > 0.55
        return axes if has_front or is_square else None

    def _commonest_side(self, level: Array) -> tuple[Array, float]:
        """The direction in the plane of `level` that most faces look along or across, and their share of the sides."""
        x, y = level @ self._faces.normals.T
        angles, weights = np.arctan2(y, x) % _QUARTER, self._faces.shares * np.hypot(x, y)
        votes = np.bincount((np.degrees(angles) * 2).astype(int) % 180, weights, 180)
        peak = np.radians(((np.roll(votes, -1) + 2 * votes + np.roll(votes, 1)).argmax() + 0.5) / 2)
        offsets = (angles - peak + _QUARTER / 2) % _QUARTER - _QUARTER / 2
        near = np.abs(offsets) < np.radians(_TOLERANCE_DEGREES)
        angle = peak + surfaces.weighted_median(offsets[near], weights[near])
        return np.array([np.cos(angle), np.sin(angle)]), float(weights[near].sum() / weights.sum())

    def _symmetry(self, normals: Array) -> float:
        """The share of the surface that meets its mirror image, in the best of the planes with these normals."""
        probes = self._points[:: _POINTS // 400]
        mirrored = probes - 2 * (normals @ probes.T)[..., None] * normals[:, None]
        distances, _ = self._tree.query(mirrored, distance_upper_bound=_MIRROR_DISTANCE)
        return float(np.isfinite(distances).mean(1).max())
