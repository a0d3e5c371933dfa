"""Triangulates concave polygons correctly.

A polygon arrives cut into a fan of triangles around its first corner, which would cover the notch of an L-shaped top.
"""

import numpy as np

from unrender.arrays import Array
from unrender.errors import UnrenderError

MAX_CORNERS = 2000
_MAX_POLYGONS = 10_000
_NEGLIGIBLE_SHARE = 1 / 48
"""A polygon that is smaller than this share of the mesh is under half a cell across, and is left as it is."""
_PLANAR_TOLERANCE = 0.02
"""How far a polygon may be from planar: as a share of its size, or as 1 less the cosine between two normals."""


def with_concave_polygons_recut(vertices: Array, faces: Array) -> Array:
    """Returns the triangles, [triangle, corner, axis], with each fan that folds over itself cut anew."""
    triangles = vertices[faces]
    firsts, lasts = _folded_fans(faces, triangles)
    min_size = _NEGLIGIBLE_SHARE * np.ptp(vertices, axis=0).max()
    kept = np.ones(len(faces), bool)
    recut: list[Array] = []
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        outline = [*faces[first, :2], *faces[first : last + 1, 2]]
        if len(set(outline)) == len(outline) and _is_concave_polygon(vertices[outline], min_size):
            if len(outline) > MAX_CORNERS or len(recut) == _MAX_POLYGONS:
                raise UnrenderError("its concave polygons are too many or too intricate; export it as triangles")
            kept[first : last + 1] = False
            recut.append(triangulated(vertices[np.column_stack([outline, np.roll(outline, -1)])]))
    return np.concatenate([triangles[kept], *recut]) if recut else triangles


def _folded_fans(faces: Array, triangles: Array) -> tuple[Array, Array]:
    """The indices of the first and the last face of each planar fan in which the triangles do not all face one way."""
    before, after = faces[:-1], faces[1:]
    # A link is a face that the next one continues: they share their first corner and an edge.
    links = np.flatnonzero(
        (before[:, 0] == after[:, 0]) & (before[:, 2] == after[:, 1]) & (before[:, 1] != after[:, 2])
    )
    normals, next_normals = _normals(triangles[links]), _normals(triangles[links + 1])
    cosines = (normals * next_normals).sum(1)
    is_planar = (np.abs(cosines) > 1 - _PLANAR_TOLERANCE) | (cosines == 0) & ~(normals.any(1) & next_normals.any(1))
    links, cosines = links[is_planar], cosines[is_planar]
    fan_of_link = np.cumsum(np.diff(links, prepend=-2) > 1)
    folded = np.unique(fan_of_link[cosines <= 0])
    return links[fan_of_link.searchsorted(folded)], links[fan_of_link.searchsorted(folded, "right") - 1] + 1


def _normals(triangles: Array) -> Array:
    """Unit normals, [triangle, axis]. A triangle whose corners are in line gets zeros."""
    a, b = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    normals = np.cross(a, b)
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    return normals / np.where(lengths > 1e-4 * (a * a + b * b).sum(1, keepdims=True), lengths, np.inf)


def _is_concave_polygon(outline: Array, min_size: float) -> bool:
    """Whether the corners lie in a plane, and the triangles of their fan face both ways."""
    if (size := np.ptp(outline, axis=0).max()) < min_size:
        return False
    normal = np.linalg.svd(outline - outline[0], full_matrices=False).Vh[-1]
    areas = np.cross(outline[1:-1] - outline[0], outline[2:] - outline[0]) @ normal
    return bool(np.ptp(outline @ normal) < _PLANAR_TOLERANCE * size and min(areas.max(), -areas.min()) > 1e-4 * size**2)


def triangulated(edges: Array) -> Array:
    """Triangulates polygons in one plane, given as edges in any order, [edge, end, axis], by a cut at every corner.

    Between two cuts, the edges pair up as the sides of trapezoids, and each of those gives two triangles.
    """
    outline, step = edges[:, 0], edges[:, 1] - edges[:, 0]
    lengthways, sideways = np.linalg.svd(edges.reshape(-1, 3) - outline[0], full_matrices=False).Vh[:2]
    start, end = (edges * lengthways).sum(2).T  # a matrix product might round one corner in two ways
    cuts = np.unique([start, end])
    strip, edge = np.nonzero((np.minimum(start, end) <= cuts[:-1, None]) & (np.maximum(start, end) >= cuts[1:, None]))
    shares = ((cuts[strip + side] - start[edge]) / (end - start)[edge] for side in (0, 1))
    low, high = (outline[edge] + share[:, None] * step[edge] for share in shares)
    order = np.lexsort(((low + high) @ sideways, strip))
    left, right = order[::2], order[1::2]
    return np.concatenate(
        [np.stack([low[left], low[right], high[right]], 1), np.stack([low[left], high[right], high[left]], 1)]
    )
