"""Finds which way a piece faces, from its geometry alone."""

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.executor import bits_of, iou
from unrender.languages.shape.frames import along

_QUARTER = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
_SYMMETRY = 0.5
_WIDTH = 0.02
_TIE = 0.005


def faced(cells: Array, axes: Array) -> Array:
    """The best of the four turns of `axes` about the upright. A tie goes to the one that is given."""
    turns = [axes @ np.linalg.matrix_power(_QUARTER, quarters) for quarters in range(4)]
    scores = [_score(along(cells, each)) for each in turns]
    return next(each for each, score in zip(turns, scores, strict=True) if score >= max(scores) - _TIE)


def _score(voxels: Array) -> float:
    """Furniture is highest at the back, the same to left and right, and more often wide than deep."""
    filled = np.argwhere(voxels)
    piece = voxels[tuple(map(slice, filled.min(0), filled.max(0) + 1))]
    height, depth, width = piece.shape
    tops = (piece * np.linspace(1 / height, 1, height)[:, None, None]).max(0)
    backward = np.average((2 * np.arange(depth) + 1) / depth - 1, weights=(tops**4).sum(1))
    return float(backward) + _SYMMETRY * iou(bits_of(piece), bits_of(piece[:, :, ::-1])) + _WIDTH * (width > depth)
