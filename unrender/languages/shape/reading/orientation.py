"""Finds which way a piece of furniture faces, from its geometry alone."""

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.executor import bits_of, iou
from unrender.languages.shape.frames import reoriented

_QUARTER_TURN = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
_SYMMETRY_WEIGHT = 0.5
_WIDTH_BONUS = 0.02
_TIE = 0.005
"""Scores that differ by less than this count as equal."""


def front_facing_axes(cells: Array, axes: Array) -> Array:
    """The best of the four turns of `axes` about the upright. A tie goes to the one that is given."""
    turns = [axes @ np.linalg.matrix_power(_QUARTER_TURN, quarters) for quarters in range(4)]
    scores = [_facing_score(reoriented(cells, turn)) for turn in turns]
    return next(turn for turn, score in zip(turns, scores, strict=True) if score >= max(scores) - _TIE)


def _facing_score(voxels: Array) -> float:
    """Furniture is highest at the back, the same to left and right, and more often wide than deep."""
    filled = np.argwhere(voxels)
    piece = voxels[tuple(map(slice, filled.min(0), filled.max(0) + 1))]
    height, depth, width = piece.shape
    height_map = (piece * np.linspace(1 / height, 1, height)[:, None, None]).max(0)
    # Where the highest columns stand, from -1 at the front to 1 at the back.
    rearward = np.average((2 * np.arange(depth) + 1) / depth - 1, weights=(height_map**4).sum(1))
    symmetry = iou(bits_of(piece), bits_of(piece[:, :, ::-1]))
    return float(rearward) + _SYMMETRY_WEIGHT * symmetry + _WIDTH_BONUS * (width > depth)
