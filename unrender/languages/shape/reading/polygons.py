"""Mends concave polygons. Each comes cut into a fan, which would cover the notch of an L-shaped top."""

import numpy as np

from unrender.arrays import Array
from unrender.errors import UnrenderError

_MAX_CORNERS = 2000
_MAX_POLYGONS = 10_000
_NEGLIGIBLE = 1 / 48
"""A polygon under this share of the whole is half a cell across."""
_PLANAR = 0.02


def mended(vertices: Array, faces: Array) -> Array:
    """The triangles [n, corner, axis], with each fan that folds over itself cut anew."""
    triangles = vertices[faces]
    before, after = faces[:-1], faces[1:]
    links = np.flatnonzero(
        (before[:, 0] == after[:, 0]) & (before[:, 2] == after[:, 1]) & (before[:, 1] != after[:, 2])
    )
    normals, following = _normals(triangles[links]), _normals(triangles[links + 1])
    agreement = (normals * following).sum(1)
    flat = (np.abs(agreement) > 1 - _PLANAR) | (agreement == 0) & ~(normals.any(1) & following.any(1))
    links, agreement = links[flat], agreement[flat]
    fan = np.cumsum(np.diff(links, prepend=-2) > 1)
    folded = np.unique(fan[agreement <= 0])
    firsts, lasts = links[fan.searchsorted(folded)], links[fan.searchsorted(folded, "right") - 1] + 1
    least = _NEGLIGIBLE * np.ptp(vertices, axis=0).max()
    kept = np.ones(len(faces), bool)
    pieces: list[Array] = []
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        rim = [*faces[first, :2], *faces[first : last + 1, 2]]
        if len(set(rim)) == len(rim) and _is_concave_polygon(vertices[rim], least):
            if len(rim) > _MAX_CORNERS or len(pieces) == _MAX_POLYGONS:
                raise UnrenderError("its concave polygons are too many or too intricate; export it as triangles")
            kept[first : last + 1] = False
            pieces.append(_strips(vertices[rim]))
    return np.concatenate([triangles[kept], *pieces]) if pieces else triangles


def _normals(triangles: Array) -> Array:
    """Of length 1, or 0 where the corners are in line."""
    a, b = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    normals = np.cross(a, b)
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    return normals / np.where(lengths > 1e-4 * (a * a + b * b).sum(1, keepdims=True), lengths, np.inf)


def _is_concave_polygon(rim: Array, least: float) -> bool:
    if (size := np.ptp(rim, axis=0).max()) < least:
        return False
    normal = np.linalg.svd(rim - rim[0], full_matrices=False)[2][-1]
    areas = np.cross(rim[1:-1] - rim[0], rim[2:] - rim[0]) @ normal
    return bool(np.ptp(rim @ normal) < _PLANAR * size and min(areas.max(), -areas.min()) > 1e-4 * size**2)


def _strips(rim: Array) -> Array:
    """Cuts the polygon across at every corner. Between two cuts, its edges pair up as the sides of trapezoids."""
    level, sideways = np.linalg.svd(rim - rim[0], full_matrices=False)[2][:2]
    start, step = rim @ level, np.roll(rim, -1, 0) - rim
    end, cuts = np.roll(start, -1), np.unique(start)
    strip, edge = np.nonzero((np.minimum(start, end) <= cuts[:-1, None]) & (np.maximum(start, end) >= cuts[1:, None]))
    shares = ((cuts[strip + side] - start[edge]) / (end - start)[edge] for side in (0, 1))
    low, high = (rim[edge] + share[:, None] * step[edge] for share in shares)
    order = np.lexsort(((low + high) @ sideways, strip))
    left, right = order[::2], order[1::2]
    return np.concatenate(
        [np.stack([low[left], low[right], high[right]], 1), np.stack([low[left], high[right], high[left]], 1)]
    )
