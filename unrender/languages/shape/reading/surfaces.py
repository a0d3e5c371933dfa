"""Measures of a set of triangles, [triangle, corner, axis], which finding a floor and straightening share."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from unrender.arrays import Array

_MAX_FACES = 20_000
_VOTERS = 200
_HULL_CELLS = 64
_MIN_THICKNESS = 1e-4
"""A mesh is flat if its thickness is at most this share of its size."""


class Faces(NamedTuple):
    """Unit normals, [face, axis], whose sign means nothing, and each face's share of the whole area."""

    normals: Array
    shares: Array

    def share_along(self, directions: Array, degrees: float) -> Array:
        """For each of `directions`, [direction, axis], the share of the area whose normal is that close to it."""
        return self.shares @ (np.abs(self.normals @ directions.T) > np.cos(np.radians(degrees)))

    def main_normals(self, count: int, degrees: float) -> list[Array]:
        """Up to `count` directions that much of the area faces, the commonest first."""
        places = (np.arange(_VOTERS) + 0.5) / _VOTERS
        voters = self.normals[np.unique(self.shares.cumsum().searchsorted(places))]
        cosines = self.normals @ voters.T
        is_near = np.abs(cosines) > np.cos(np.radians(degrees))
        votes, found = self.shares @ is_near, list[Array]()
        while len(found) < count and votes.any():
            best = votes.argmax()
            near = self.normals[is_near[:, best]] * np.sign(cosines[is_near[:, best], best, None])
            normal = np.array([weighted_median(values, self.shares[is_near[:, best]]) for values in near.T])
            found.append(normal / np.linalg.norm(normal))
            votes[np.abs(voters @ voters[best]) > np.cos(np.radians(3 * degrees))] = 0
        return found


def weighted_median(values: Array, weights: Array) -> float:
    order = values.argsort()
    return float(values[order[weights[order].cumsum().searchsorted(weights.sum() / 2)]])


def area_vectors(triangles: Array) -> Array:
    """Each triangle's normal times its area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def is_flat(triangles: Array) -> bool:
    points = (triangles - triangles[0, 0]).reshape(-1, 3)
    thinnest_direction = np.linalg.eigh(points.T @ points).eigenvectors[:, 0]
    return bool(np.ptp(points @ thinnest_direction) <= _MIN_THICKNESS * np.ptp(points))


def faces_of(triangles: Array) -> Faces:
    """A large mesh is sampled by area."""
    vectors = area_vectors(triangles)
    areas = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    if len(areas) > _MAX_FACES:
        chosen, counts = np.unique(_sampled(areas, _MAX_FACES), return_counts=True)
        return Faces(vectors[chosen] / areas[chosen, None], counts / _MAX_FACES)
    return Faces(vectors[areas > 0] / areas[areas > 0, None], areas[areas > 0] / areas.sum())


def surface_points(triangles: Array, count: int) -> Array:
    """Points spread evenly over the surface, [point, axis]. They are the same each time."""
    chosen = _sampled(np.linalg.norm(area_vectors(triangles), axis=1), count)
    return np.einsum("pc,pca->pa", np.random.default_rng(0).dirichlet(np.ones(3), count), triangles[chosen])


def _sampled(areas: Array, count: int) -> Array:
    totals = areas.cumsum()
    return totals.searchsorted((np.arange(count) + 0.5) / count * totals[-1])


def outer_corners(triangles: Array) -> Array:
    """The corners, [point, axis], thinned out to the outermost in each cell of a fine grid if they are many."""
    points = triangles.reshape(-1, 3)
    if len(triangles) <= _MAX_FACES:
        return points
    low, high = np.array([(values.min(), values.max()) for values in points.T]).T
    offsets = (points - (low + high) / 2) / (high - low).max()
    cells = ((offsets + 0.5) * (_HULL_CELLS - 1)).astype(np.int32) @ _HULL_CELLS ** np.arange(3)
    distances, farthest = np.einsum("ij,ij->i", offsets, offsets), np.zeros(_HULL_CELLS**3)
    np.maximum.at(farthest, cells, distances)
    outermost = np.flatnonzero(distances == farthest[cells])
    return points[outermost[np.unique(cells[outermost], return_index=True)[1]]]


def convex_hull(points: Array) -> ConvexHull:
    """In the plane or in space."""
    try:
        return ConvexHull(points)
    except QhullError:  # the points are flat, or too nearly in line for its precision, so it has to shake them
        return ConvexHull(points, qhull_options="QJ")


def level_directions(normal: Array) -> Array:
    """Two unit vectors, [2, axis], at right angles to `normal` and each other. They are axes if it is one."""
    first = np.cross(normal, np.eye(3)[np.abs(normal).argmin()])
    first /= np.linalg.norm(first)
    return np.array([first, np.cross(normal, first)])
