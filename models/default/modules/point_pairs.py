"""The geometry of a pair of lattice points, as tables over the offset between them."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from unrender.arrays import Array

_SAMPLES = 48
"""Points that are sampled along each straight piece of a stroke."""


def _offsets(size: int) -> Array:
    """Every offset as dx + dy * 1j, [dy, dx]."""
    span = np.arange(1 - size, size)
    return span[None, :] + 1j * span[:, None]


@cache
def offset_features(size: int) -> Tensor:
    """The direction and length of each offset, [dy * dx, feature]."""
    offsets = _offsets(size).ravel()
    angle, length = np.angle(offsets), np.abs(offsets)
    features = [wave(turns * angle) for turns in (1, 2, 3, 4, 6, 8) for wave in (np.cos, np.sin)]
    features += [np.log1p(length) - 1.5, 2 * np.exp(-length), 2 * np.exp(-length / 3), length / size]
    features += [offsets.real == 0, offsets.imag == 0, offsets.real > 0, offsets.imag > 0]
    return torch.tensor(np.stack(features, axis=1), dtype=torch.float32)


@cache
def _stroke_weights(size: int, joined_by: str) -> Tensor:
    """Weights that average cells along the stroke between two points: [part, dy, dx of the point, dy, dx of the cell].

    A line has one part. A box has two, its horizontal and its vertical sides, since ink runs differently along them.
    """
    ends = _offsets(size).reshape(-1, 1)
    along = (np.arange(_SAMPLES) + 0.5) / _SAMPLES
    x, y = ends.real, 1j * ends.imag
    parts = [ends * along]
    if joined_by == "box":
        parts = [np.hstack([x * along, x * along + y]), np.hstack([y * along, y * along + x])]
    span = np.arange(1 - size, size)
    tables = []
    for points in parts:  # each sample is shared bilinearly among the four cells around it
        rows, columns = (np.maximum(0, 1 - np.abs(axis[..., None] - span)) for axis in (points.imag, points.real))
        tables.append(rows.transpose(0, 2, 1) @ columns / points.shape[1])
    return torch.tensor(np.stack(tables), dtype=torch.float32).unflatten(1, (len(span), len(span)))


def strokes_from(anchors: Tensor, size: int, joined_by: str) -> list[Tensor]:
    """For each part of the stroke, the weights [anchor, point, cell] that average the cells from anchor to point."""
    places = [divmod(size**2 - 1 - anchor, size) for anchor in anchors.tolist()]
    parts = []
    for weights in _stroke_weights(size, joined_by):
        strides = weights.stride()
        windows = weights.as_strided((size,) * 6, (strides[0] + strides[2], strides[1] + strides[3], *strides))
        copies = [windows[row, column] for row, column in places]  # several times as fast as indexing by tensors
        parts.append(torch.stack(copies).view(len(anchors), size**2, size**2))
    return parts


@cache
def all_strokes(size: int, joined_by: str, dtype: torch.dtype, device: torch.device) -> list[Tensor]:
    """`strokes_from` every anchor. Only training uses it, since a part takes 32 MiB in bf16 on a 16 x 16 lattice."""
    return [part.to(device, dtype) for part in strokes_from(torch.arange(size**2), size, joined_by)]


@cache
def offset_indices(size: int) -> Tensor:
    """Where the offset from one point to another lies in `offset_features`, [point, point]."""
    y, x = np.divmod(np.arange(size * size), size)
    return torch.tensor((y[None] - y[:, None] + size - 1) * (2 * size - 1) + x[None] - x[:, None] + size - 1)
