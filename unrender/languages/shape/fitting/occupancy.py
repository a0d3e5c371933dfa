"""Which space a mesh fills, on a grid whose planes follow the mesh's own faces.

A face that is square to an axis gets a plane of its own, so boxes are exact however thin they are. Other planes crowd
where the surface is curved or slanted. Inside is what cannot be reached from outside, so parts may overlap and face
either way.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse

from unrender.arrays import Array
from unrender.languages.shape.grammar import CENTRE, SIZE
from unrender.languages.shape.solids.solid import AXES

_MAX_FACE_PLANES, _SLOPE_PLANES = 32, 28
_SPACING = 0.75
"""The widest gap between planes, in cells."""
_MIN_SPACING = 0.04
_FLAT = 1e-3
_MAX_SAMPLED_TRIANGLES = 50_000
_MAX_RAY_TESTS = 3_000_000
"""Past this many pairs of a ray and a triangle for one axis, the grid is made coarser."""
_OPEN_SHARE = 0.7
"""The mesh is open in a voxel if more of its surface there than this has empty space on both sides."""
_CAVITY = 5
"""Where the voxels hold a cube of this side, the mesh is filled even if it has cracks."""


class Occupancy(NamedTuple):
    """`filled` is bool [x, y, z], and `planes` has the borders of its cells on each axis, in a program's cells."""

    planes: tuple[Array, ...]
    filled: Array

    @property
    def centres(self) -> list[Array]:
        return _centres(self.planes)

    @property
    def bounds(self) -> Array:
        """Those of what is filled, [axis, low or high]."""
        used = (np.flatnonzero(self.filled.any(others)) for others in ((1, 2), (0, 2), (0, 1)))
        return np.array([planes[[cells[0], cells[-1] + 1]] for planes, cells in zip(self.planes, used, strict=True)])


def occupancy_of_voxels(voxels: Array) -> Occupancy:
    return Occupancy((np.arange(SIZE + 1.0) - CENTRE,) * 3, voxels.astype(bool))


def occupancy_of_mesh(corners: Array, voxels: Array) -> Occupancy:
    """`corners` is [axis, corner, triangle], in a program's coordinates, and `voxels` are those of the same mesh."""
    low, high = corners.min(1), corners.max(1)
    sample = slice(None, None, 1 + low.shape[1] // _MAX_SAMPLED_TRIANGLES)
    edges = corners[:, 1:, sample] - corners[:, :1, sample]
    areas = np.abs(np.cross(edges[:, 0], edges[:, 1], axis=0))
    planes = tuple(
        _planes(low[axis, sample], high[axis, sample], areas[axis], low[axis].min(), high[axis].max()) for axis in AXES
    )
    while True:
        centres = _centres(planes)
        first = np.array([centres[axis].searchsorted(low[axis]) for axis in AXES])
        counts = np.array([centres[axis].searchsorted(high[axis], "right") for axis in AXES]) - first
        if (counts * np.roll(counts, 1, 0)).sum(1).max() <= _MAX_RAY_TESTS or max(map(len, planes)) <= 6:
            break
        planes = tuple(np.concatenate([borders[:2], borders[3:-2:2], borders[-2:]]) for borders in planes)
    walls = [_walls(corners, centres, first, counts, axis) for axis in AXES]
    return Occupancy(planes, _mended(_enclosed(walls), walls, centres, voxels))


def _centres(planes: tuple[Array, ...]) -> list[Array]:
    return [(borders[1:] + borders[:-1]) / 2 for borders in planes]


def _planes(low: Array, high: Array, areas: Array, least: float, most: float) -> Array:
    """The planes on one axis, from the triangles' spans on it and their areas as seen along it."""
    is_flat = high - low < _FLAT
    levels, index = np.unique(low[is_flat].round(4), return_inverse=True)
    faces = levels[np.argsort(-np.bincount(index, areas[is_flat]).round(3), kind="stable")[:_MAX_FACE_PLANES]]
    planes = _with_planes(np.array([least, most]), faces, 2 * _FLAT)
    if (is_sloped := ~is_flat & (areas > 1e-9)).any():
        borders = np.linspace(least, most, 513)
        start, stop = (borders[1:-1].searchsorted(ends[is_sloped]) for ends in (low, high))
        density = areas[is_sloped] / (stop + 1 - start)
        steps = np.bincount(start, density, 513) - np.bincount(stop + 1, density, 513)
        shares = np.append(0, np.cumsum(np.sqrt(steps.cumsum()[:-1].clip(0)) + 1e-9))
        quantiles = np.interp(np.linspace(0.002, 0.998, _SLOPE_PLANES) * shares[-1], shares, borders)
        planes = _with_planes(planes, quantiles, _MIN_SPACING)
    pieces = np.ceil(np.diff(planes) / _SPACING).astype(int)
    places = np.interp(np.arange(pieces.sum() + 1), np.append(0, pieces.cumsum()), planes)
    return np.concatenate([[least - _SPACING], places, [most + _SPACING]])


def _with_planes(planes: Array, more: Array, spacing: float) -> Array:
    for plane in more:
        if np.abs(planes - plane).min() > spacing:
            planes = np.append(planes, plane)
    return np.sort(planes)


def _walls(corners: Array, centres: list[Array], first: Array, counts: Array, axis: int) -> Array:
    """Whether a triangle lies between each cell's centre and that of the cell before it on the axis."""
    u, v = (axis + 1) % 3, (axis + 2) % 3
    tests = counts[u] * counts[v]
    used = np.flatnonzero(tests)
    origin = corners[:, 0, used]
    a, b = corners[:, 1, used] - origin, corners[:, 2, used] - origin
    area = a[u] * b[v] - a[v] * b[u]
    tests = tests[used] * (np.abs(area) > 1e-12)
    triangle = np.repeat(np.arange(len(used)), tests)
    row, column = np.divmod(np.arange(len(triangle)) - (tests.cumsum() - tests)[triangle], counts[v, used][triangle])
    i, j = first[u, used][triangle] + row, first[v, used][triangle] + column
    du, dv = centres[u][i] - origin[u, triangle], centres[v][j] - origin[v, triangle]
    s = (du * b[v, triangle] - dv * b[u, triangle]) / area[triangle]
    t = (dv * a[u, triangle] - du * a[v, triangle]) / area[triangle]
    hit = (s >= -1e-7) & (t >= -1e-7) & (s + t <= 1 + 1e-7)
    triangle = triangle[hit]
    depth = origin[axis, triangle] + s[hit] * a[axis, triangle] + t[hit] * b[axis, triangle]
    walls = np.zeros([len(along) for along in centres], bool)
    # Nudged, so that a face through a row of centres passes them all on one side.
    walls.transpose(axis, u, v)[centres[axis].searchsorted(depth + 1e-6), i[hit], j[hit]] = True
    return walls


def _enclosed(walls: list[Array]) -> Array:
    """The cells that no path leads to from outside. It joins whole runs of cells along the last axis."""
    starts = walls[2].copy()
    starts[..., 0] = True
    runs = starts.cumsum(dtype=np.int32).reshape(starts.shape) - 1
    links = []
    for later, earlier, wall in ((np.s_[1:], np.s_[:-1], walls[0]), (np.s_[:, 1:], np.s_[:, :-1], walls[1])):
        is_new = (starts[later] | starts[earlier] | np.roll(wall[later], 1, 2)) & ~wall[later]
        links.append([runs[later][is_new], runs[earlier][is_new]])
    ends = np.concatenate(links, 1)
    graph = sparse.coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(runs.max() + 1,) * 2)
    labels = sparse.csgraph.connected_components(graph, directed=False)[1]
    return np.asarray((labels != labels[0])[runs])


def _mended(filled: Array, walls: list[Array], centres: list[Array], voxels: Array) -> Array:
    """Fills bodies with cracks, and where the mesh is open also tubes with no ends, and the cells along bare sheets."""
    indices = [np.floor(along + CENTRE).astype(int).clip(0, SIZE - 1) for along in centres]

    def bare_walls() -> list[Array]:
        return [wall & ~filled & ~np.roll(filled, 1, axis) for axis, wall in enumerate(walls)]

    def count_in_voxels(masks: list[Array]) -> Array:
        cells = np.unravel_index(np.flatnonzero(masks[0] | masks[1] | masks[2]), filled.shape)
        places = np.ravel_multi_index([indices[axis][cells[axis]] for axis in AXES], voxels.shape)
        return np.bincount(places, minlength=voxels.size).reshape(voxels.shape)

    is_open = count_in_voxels(bare_walls()) > np.maximum(_OPEN_SHARE * count_in_voxels(walls), 1)
    bodies = ndimage.maximum_filter(ndimage.minimum_filter(voxels, _CAVITY, mode="constant"), _CAVITY)
    if not bodies.any() and not is_open.any():
        return filled
    is_open, cells = (ndimage.maximum_filter(is_open, 3) & voxels), np.ix_(*indices)
    passed = [wall.cumsum(axis, dtype=np.uint8) for axis, wall in enumerate(walls)]
    between = sum(((count > 0) & (count < count.take([-1], axis))).view(np.uint8) for axis, count in enumerate(passed))
    filled = filled | (between >= np.select([is_open, bodies], [2, 3], 4).astype(np.uint8)[cells])
    for axis, wall in enumerate(bare_walls() if is_open.any() else ()):
        filled |= (wall | np.roll(wall, -1, axis)) & is_open[cells]
    return np.pad(filled[1:-1, 1:-1, 1:-1], 1)
