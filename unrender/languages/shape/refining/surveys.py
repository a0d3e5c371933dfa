"""What the tuner measures of a set of voxels."""

import numpy as np
from scipy import ndimage

from unrender.arrays import Array
from unrender.languages.shape.grammar import CENTRE, SIZE
from unrender.languages.shape.parts import Box

_SLENDER_CELLS = 32
"""Of the 125 around a cell."""


def bounds_of(voxels: Array) -> Box:
    cells = np.argwhere(voxels) - CENTRE
    return Box(*zip(cells.min(0).tolist(), (cells.max(0) + 1).tolist(), strict=True))


def deck_height(voxels: Array) -> int:
    """The index of the plane where the most area faces upward: the top of a table, or the seat of a chair."""
    return int((voxels & ~np.pad(voxels[1:], ((0, 1), (0, 0), (0, 0)))).sum((1, 2)).argmax()) + 1


def slender(voxels: Array) -> Array:
    """The cells of legs and rods."""
    return voxels & (_nearby(voxels, 2) <= _SLENDER_CELLS)


def pieces(voxels: Array) -> int:
    """Cells that share a corner are of one piece."""
    return ndimage.label(voxels, np.ones((3, 3, 3)))[1]


def overlooked(target: Array, drawn: Array) -> Array:
    """The target's cells that are more than a cell from the drawing, or on a stretch of floor that it misses."""
    floor = target.any((1, 2)).argmax()
    standing = np.zeros_like(drawn)
    standing[floor] = drawn[floor]
    near = _nearby(drawn, 1)
    near[floor] = _nearby(standing, 1)[floor]
    return target & (near == 0)


def _nearby(voxels: Array, reach: int) -> Array:
    """How many are filled in the cube around each."""
    counts = np.pad(voxels, reach).view(np.uint8)
    for _ in range(3):
        shifted = np.stack([counts[at : at + SIZE] for at in range(2 * reach + 1)])
        counts = shifted.sum(0, np.uint8).transpose(1, 2, 0)
    return counts
