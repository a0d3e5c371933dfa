"""Measures a grid of voxels stood one way up, in each of its four quarter turns.

All is relative to the bounding box, and a pose has the same features as its mirror image from left to right.
"""

from functools import cache

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.frames import reoriented, upright_axes

_BORDERS = np.array([0, 0.08, 0.27, 0.5, 0.73, 0.92, 1])
"""Each side is cut into these six bands. The outer ones are thin, since feet, tops and panels lie there."""
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def cropped(cells: Array) -> Array:
    used = [np.flatnonzero(cells.any(others)) for others in ((1, 2), (0, 2), (0, 1))]
    return cells[tuple(slice(indices[0], indices[-1] + 1) for indices in used)]


def pose_features(cells: Array, up: str) -> Array:
    """Returns float32 [turn, feature], with the axis `up` of `cells` as the top."""
    piece = reoriented(cropped(cells), upright_axes(up))
    solid, (height, depth, width) = piece.astype(np.float32), piece.shape
    by_height, by_depth, by_width = map(_band_means, piece.shape)
    shadow = np.asarray(piece.any(0))
    # How far each column's highest cell is from the floor, and its lowest from the top.
    reaches = (height - np.array([piece[::-1].argmax(0), piece.argmax(0)])) * shadow
    plans = np.concatenate([np.tensordot(by_height, solid, 1), reaches / height, shadow[None]])
    plans = by_depth @ plans @ by_width.T
    level_areas = np.array([np.bincount(reach[shadow] - 1, minlength=height) for reach in reaches]) / shadow.sum()
    areas = solid.mean((1, 2))
    spans = [_span_of_layers(np.asarray(piece.any(axis))) for axis in (1, 2)]
    symmetries = [np.count_nonzero(piece & np.flip(piece, axis)) / np.count_nonzero(piece) for axis in range(3)]
    longest = max(piece.shape)
    shared = [
        *(level_areas @ by_height.T * height * np.diff(_BORDERS)).ravel(),
        *level_areas.max(1),
        *(level_areas + np.pad(level_areas, ((0, 0), (1, 0)))[:, :-1]).max(1),
        *by_height @ areas,
        *by_height @ (spans[0] * spans[1]),
        *np.sqrt(areas[[0, -1]]),
        areas @ (np.arange(height) + 0.5) / areas.sum() / height,
        stability(piece, 1),
        stability(piece, 2),
        symmetries[0],
        height / longest,
    ]
    sides = [(depth / longest, symmetries[1]), (width / longest, symmetries[2])]
    turned = [np.rot90(plans, turn, (1, 2)) for turn in range(4)]
    folded = [(plan[..., :3] + plan[..., :2:-1]).ravel() / 2 for plan in turned]
    rows = [np.concatenate([shared, *(sides[::-1] if turn % 2 else sides), folded[turn]]) for turn in range(4)]
    return np.array(rows, np.float32)


@cache
def _band_means(length: int) -> Array:
    """The matrix [band, cell] that averages a row of cells over each band."""
    covered = (_BORDERS[:, None] * length - np.arange(length)).clip(0, 1)
    return (np.diff(covered, axis=0) / (np.diff(_BORDERS)[:, None] * length)).astype(np.float32)


def _span_of_layers(outline: Array) -> Array:
    """The share of each row of `outline` from its first filled cell to its last."""
    return (1 - (outline.argmax(1) + outline[:, ::-1].argmax(1)) / outline.shape[1]) * outline.any(1)


def stability(piece: Array, layers: int) -> float:
    """How far the centre of mass is inside the outline of the lowest layers: 1 at best, and negative if it topples."""
    columns = piece.sum(0)
    centre = np.tensordot(np.indices(columns.shape), columns, 2) / columns.sum()
    feet = (np.argwhere(piece[:layers].any(0)) - centre) / columns.shape
    return 2 * float((feet @ _DIRECTIONS).max(0).min())
