"""What the tuner measures in a grid of voxels, bool [x, y, z]."""

import numpy as np
from scipy import ndimage

from unrender.arrays import Array
from unrender.languages.shape.grammar import CENTRE, SIZE
from unrender.languages.shape.parts import VoxelBox

_MAX_SLENDER_NEIGHBOURS = 32
"""A cell is slender if at most this many of the 125 cells around it are filled."""


def bounds_of(voxels: Array) -> VoxelBox:
    """The bounds of the filled cells, in a program's coordinates."""
    cells = np.argwhere(voxels) - CENTRE
    return VoxelBox(*zip(cells.min(0).tolist(), (cells.max(0) + 1).tolist(), strict=True))


def top_height(voxels: Array) -> int:
    """The grid index of the plane where the most area faces upward: the top of a table, or the seat of a chair."""
    is_covered = np.pad(voxels[1:], ((0, 1), (0, 0), (0, 0)))
    return int((voxels & ~is_covered).sum((1, 2)).argmax()) + 1


def slender_cells(voxels: Array) -> Array:
    """The cells of legs and rods."""
    return voxels & (_neighbour_counts(voxels, 2) <= _MAX_SLENDER_NEIGHBOURS)


def stand_cells(voxels: Array) -> Array:
    """The cells below the lowest level that has at least half the area of the largest."""
    areas = voxels.sum((1, 2))
    return voxels & (np.arange(SIZE) < np.argmax(2 * areas >= areas.max()))[:, None, None]


def count_components(voxels: Array) -> int:
    """The number of connected pieces. Cells that share a corner are connected."""
    return ndimage.label(voxels, np.ones((3, 3, 3)))[1]


def unexplained_cells(target: Array, drawn: Array) -> Array:
    """The target's cells that are more than a cell from any drawn one.

    For a cell on the floor, only drawn cells on the floor count, so a missing foot is unexplained however short it is.
    """
    floor = target.any((1, 2)).argmax()
    drawn_on_floor = np.zeros_like(drawn)
    drawn_on_floor[floor] = drawn[floor]
    neighbours = _neighbour_counts(drawn, 1)
    neighbours[floor] = _neighbour_counts(drawn_on_floor, 1)[floor]
    return target & (neighbours == 0)


def _neighbour_counts(voxels: Array, radius: int) -> Array:
    """For each cell, the number of filled cells in the cube around it, itself included."""
    counts = np.pad(voxels, radius).view(np.uint8)
    for _ in range(3):
        shifted = np.stack([counts[shift : shift + SIZE] for shift in range(2 * radius + 1)])
        counts = shifted.sum(0, np.uint8).transpose(1, 2, 0)
    return counts
