"""Fits triangles, or a grid of any size, into the 32 x 32 x 32 grid.

The shape is centred and scaled so that its longest side is 24 cells, and its enclosed cavities are filled.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.languages.shape.grammar import CENTRE, SIZE, X, Y, Z

_LONGEST_SIDE = 24
# A face may lie on the border between two cells. Shrunk a little, it takes the inner cell, and one on a middle
# plane takes both, whatever digits the file has lost.
_SHRINK = 1 - 5e-4
_TOUCH_TOLERANCE = 2e-4
_BATCH_COLUMNS = 100_000
_MAX_COLUMNS = 100_000_000
"""The work is counted in columns of cells: for each triangle, those that cross its bounding box."""


class FittedGrid(NamedTuple):
    """The cells, bool [x, y, z] along the input's axes, with the grid's centre and cell size in the input's units."""

    cells: Array
    centre: Array
    cell_size: float


def voxelised(triangles: Array) -> FittedGrid:
    """Fills every cell that a triangle touches. `triangles` is [triangle, corner, axis].

    The longest side runs from the middle of one cell to the middle of another, as in the voxelised ModelNet.
    """
    corners = np.array(triangles.transpose(1, 2, 0), float, order="C")
    low, high = corners.min((0, 2)), corners.max((0, 2))
    centre, cell_size = (low + high) / 2, float((high - low).max()) / (_LONGEST_SIDE - 1)
    corners -= centre[:, None]
    corners *= _SHRINK / cell_size
    corners += CENTRE
    first = (corners.min(0) - _TOUCH_TOLERANCE).astype(np.int32)
    last = (corners.max(0) + _TOUCH_TOLERANCE).astype(np.int32)
    voxels = np.zeros((SIZE,) * 3, bool)
    small = (last - first).sum(0) <= 1  # within two neighbouring cells, so it touches both
    voxels[tuple(first[:, small])] = voxels[tuple(last[:, small])] = True
    large = np.flatnonzero(~small)
    columns = np.cumsum((last - first + 1)[:2, large].prod(0))
    if columns.max(initial=0) > _MAX_COLUMNS:
        raise UnrenderError("too many of its triangles are nearly as large as the whole; simplify the mesh")
    for batch in np.split(large, np.flatnonzero(np.diff(columns // _BATCH_COLUMNS)) + 1):
        voxels |= _touched_cells(corners[..., batch], first[:, batch], last[:, batch])
    return FittedGrid(ndimage.binary_fill_holes(voxels), centre, cell_size)


def resampled(cells: Array) -> FittedGrid:
    """Fills every cell that a filled cell of the input overlaps."""
    used = [np.flatnonzero(cells.any(others)) for others in ((1, 2), (0, 2), (0, 1))]
    low, high = np.array([(indices[0], indices[-1] + 1) for indices in used]).T
    if (high - low).min() == 1:
        raise UnrenderError("the shape is flat: it is one cell thick")
    longest = int((high - low).max())
    for axis in range(3):  # each pass resamples the first axis and makes it the last
        borders = (low + high)[axis] * _LONGEST_SIDE + 2 * longest * (np.arange(SIZE + 1) - CENTRE)
        starts, stops = (borders[:-1] // (2 * _LONGEST_SIDE)).clip(0), (-(-borders[1:] // (2 * _LONGEST_SIDE))).clip(0)
        cells = np.stack([cells[start:stop].any(0) for start, stop in zip(starts, stops, strict=True)], -1)
    return FittedGrid(ndimage.binary_fill_holes(cells), (low + high) / 2, longest / _LONGEST_SIDE)


def _touched_cells(corners: Array, first: Array, last: Array) -> Array:
    """The separating-axis test between triangles and cells, solved for a run of cells at a time.

    `corners` is [corner, axis, triangle]. `first` and `last` are the corner cells of their bounds, [axis, triangle].
    """
    edges = np.roll(corners, 1, 0) - corners
    across = [np.cross(edges, unit[None, :, None], axis=1) for unit in np.eye(3)]
    normal = np.cross(edges[:1], edges[1:2], axis=1)
    triangle, i = _expand_ranges(first[X], last[X])
    row, j = _expand_ranges(*_overlapping_range(corners, across[Z], triangle, [i], first[Y], last[Y]))
    triangle, i = triangle[row], i[row]
    directions = np.concatenate([across[X], across[Y], normal])
    low, high = _overlapping_range(corners, directions, triangle, [i, j], first[Z], last[Z])
    column = (i * SIZE + j) * SIZE
    opened, closed = (np.bincount((column + k)[low <= high], minlength=SIZE**3) for k in (low, high + 1))
    return (opened - closed).cumsum().reshape((SIZE,) * 3) > 0


def _expand_ranges(first: Array, last: Array) -> tuple[Array, Array]:
    """Lists the numbers in many inclusive ranges. Returns the index of each number's range, and the numbers."""
    counts = (last - first + 1).clip(0)
    ranges = np.repeat(np.arange(len(counts)), counts)
    return ranges, np.arange(len(ranges)) + (first + counts - counts.cumsum())[ranges]


def _overlapping_range(
    corners: Array, directions: Array, triangle: Array, known: list[Array], first: Array, last: Array
) -> tuple[Array, Array]:
    """The inclusive range of a cell's next index in which none of `directions` separates it from a triangle.

    `known` holds the leading indices of each row of cells, and `triangle` the index of that row's triangle.
    """
    low, high = first[triangle].astype(float), last[triangle].astype(float)
    for direction in directions:
        projections = ((corners - 0.5) * direction).sum(1)
        # The last term is for a triangle with no area, whose normal is pure rounding noise.
        reach = (0.5 + _TOUCH_TOLERANCE) * np.abs(direction).sum(0) + 1e-9
        slope = np.where(np.abs(direction[len(known)]) < 1e-12, 1e-12, direction[len(known)])
        ends = (projections.min(0) - reach) / slope, (projections.max(0) + reach) / slope
        passed = sum(index * (direction[axis] / slope)[triangle] for axis, index in enumerate(known))
        np.maximum(low, np.minimum(*ends)[triangle] - passed, out=low)
        np.minimum(high, np.maximum(*ends)[triangle] - passed, out=high)
    return np.ceil(low.clip(0, SIZE)).astype(int), np.floor(high.clip(-1, SIZE)).astype(int)
