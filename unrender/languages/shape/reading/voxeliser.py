"""Triangles or a grid of any size to 32^3 cells: centred, with the longest side 24 and enclosed cavities filled."""

import numpy as np
from scipy import ndimage

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.languages.shape.grammar import CENTRE, SIZE

_LONGEST = 24
# A face may lie on the border between two cells. Drawn in a little, it takes the inner cell, and one on a middle
# plane takes both, whatever digits the file has lost.
_DRAWN_IN = 1 - 5e-4
_TOUCH = 2e-4
_BATCH_COLUMNS = 100_000
_MAX_COLUMNS = 100_000_000


def from_triangles(triangles: Array) -> tuple[Array, Array, float]:
    """Every cell that a triangle [n, corner, axis] touches. Also the grid's centre and a cell's side, as given.

    The longest side runs from the middle of one cell to the middle of another, as in the voxelised ModelNet.
    """
    corners = np.array(triangles.transpose(1, 2, 0), float, order="C")
    low, high = corners.min((0, 2)), corners.max((0, 2))
    centre, side = (low + high) / 2, float((high - low).max()) / (_LONGEST - 1)
    corners -= centre[:, None]
    corners *= _DRAWN_IN / side
    corners += CENTRE
    first, last = (corners.min(0) - _TOUCH).astype(np.int32), (corners.max(0) + _TOUCH).astype(np.int32)
    voxels = np.zeros((SIZE,) * 3, bool)
    small = (last - first).sum(0) <= 1
    voxels[tuple(first[:, small])] = voxels[tuple(last[:, small])] = True
    large = np.flatnonzero(~small)
    columns = np.cumsum((last - first + 1)[:2, large].prod(0))
    if columns.max(initial=0) > _MAX_COLUMNS:
        raise UnrenderError("too many of its triangles are nearly as large as the whole; simplify the mesh")
    for batch in np.split(large, np.flatnonzero(np.diff(columns // _BATCH_COLUMNS)) + 1):
        voxels |= _touched(corners[..., batch], first[:, batch], last[:, batch])
    return ndimage.binary_fill_holes(voxels), centre, side


def from_cells(cells: Array) -> tuple[Array, Array, float]:
    """Every cell that a filled one overlaps. Also the grid's centre and a cell's side, in the given cells."""
    used = [np.flatnonzero(cells.any(others)) for others in ((1, 2), (0, 2), (0, 1))]
    low, high = np.array([(each[0], each[-1] + 1) for each in used]).T
    if (high - low).min() == 1:
        raise UnrenderError("the shape is flat: it is one cell thick")
    longest = int((high - low).max())
    for axis in range(3):
        borders = (low + high)[axis] * _LONGEST + 2 * longest * (np.arange(SIZE + 1) - CENTRE)
        starts, stops = (borders[:-1] // (2 * _LONGEST)).clip(0), (-(-borders[1:] // (2 * _LONGEST))).clip(0)
        cells = np.stack([cells[start:stop].any(0) for start, stop in zip(starts, stops, strict=True)], -1)
    return ndimage.binary_fill_holes(cells), (low + high) / 2, longest / _LONGEST


def _touched(corners: Array, first: Array, last: Array) -> Array:
    """The separating-axis test, solved for a run of cells at a time. `corners` is [corner, axis, n]."""
    edges = np.roll(corners, 1, 0) - corners
    across = [np.cross(edges, unit[None, :, None], axis=1) for unit in np.eye(3)]
    normal = np.cross(edges[:1], edges[1:2], axis=1)
    owner, i = _runs(first[0], last[0])
    row, j = _runs(*_span(corners, across[2], owner, [i], first[1], last[1]))
    owner, i = owner[row], i[row]
    low, high = _span(corners, np.concatenate([*across[:2], normal]), owner, [i, j], first[2], last[2])
    column = (i * SIZE + j) * SIZE
    opened, closed = (np.bincount((column + k)[low <= high], minlength=SIZE**3) for k in (low, high + 1))
    return (opened - closed).cumsum().reshape((SIZE,) * 3) > 0


def _runs(first: Array, last: Array) -> tuple[Array, Array]:
    """Each number of each range, after the index of its range."""
    counts = (last - first + 1).clip(0)
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (first + counts - counts.cumsum())[owner]


def _span(
    corners: Array, directions: Array, owner: Array, known: list[Array], first: Array, last: Array
) -> tuple[Array, Array]:
    """Given a cell's leading indices, the range of the next in which no direction parts it from its triangle."""
    low, high = first[owner].astype(float), last[owner].astype(float)
    for direction in directions:
        shadow = ((corners - 0.5) * direction).sum(1)
        reach = (0.5 + _TOUCH) * np.abs(direction).sum(0) + 1e-9  # a triangle with no area has a normal of pure noise
        slope = np.where(np.abs(direction[len(known)]) < 1e-12, 1e-12, direction[len(known)])
        ends = (shadow.min(0) - reach) / slope, (shadow.max(0) + reach) / slope
        passed = sum(index * (direction[axis] / slope)[owner] for axis, index in enumerate(known))
        np.maximum(low, np.minimum(*ends)[owner] - passed, out=low)
        np.minimum(high, np.maximum(*ends)[owner] - passed, out=high)
    return np.ceil(low.clip(0, SIZE)).astype(int), np.floor(high.clip(-1, SIZE)).astype(int)
