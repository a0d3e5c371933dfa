"""Makes the voxels of a program look like those of a mesh: bent, rounded, cluttered and frayed."""

import numpy as np
from scipy import ndimage

from unrender.arrays import Array
from unrender.languages.shape.grammar import CENTRE, SIZE

_CELLS = np.arange(SIZE, dtype=np.float32)
_SIDEWAYS = (_CELLS - CENTRE + 0.5) / 10
"""Each cell's signed distance from the middle of the grid, in tens of cells."""
_MIN_IOU = 0.52


def roughened(voxels: Array, rng: np.random.Generator, *, may_bend: bool = True) -> Array:
    """Applies each distortion at random, but skips one that would leave too little of the original."""
    rough = voxels
    for distort, probability in ((_bent, 0.6 * may_bend), (_rounded, 0.25), (_cluttered, 0.45), (_frayed, 0.25)):
        if rng.random() < probability:
            distorted = distort(rough, rng)
            if np.count_nonzero(distorted & voxels) > _MIN_IOU * np.count_nonzero(distorted | voxels):
                rough = distorted
    return rough


def thickened(rods: Array, rng: np.random.Generator) -> Array:
    """Adds cells along one side, since a slanted rod of a mesh touches more cells than a `line` fills."""
    return rods | (np.roll(rods, rng.choice([-1, 1]), rng.integers(2)) & (rng.random(rods.shape, np.float32) < 0.8))


def _wave(rng: np.random.Generator) -> Array:
    """A slow sine wave along one axis, with a random frequency and phase."""
    return np.sin(_CELLS * np.float32(rng.uniform(0.08, 0.35)) + np.float32(rng.uniform(0, 7)))


def _bent(voxels: Array, rng: np.random.Generator) -> Array:
    """Seats sag, backs wrap round, and legs splay. Left stays the mirror of right."""
    sag, slope, wrap, curve, splay, taper = (rng.normal(0, rng.choice([0.6, 1.1]), 6) * (rng.random(6) < 0.6)).tolist()
    bow = np.minimum(_SIDEWAYS**2 * 2, 2) - 0.5
    x = _CELLS[:, None, None] + (sag * _wave(rng)[:, None, None] * bow + slope * _wave(rng)[:, None])
    y = _CELLS[:, None] + (wrap * _wave(rng)[:, None, None] * bow + curve * _wave(rng)[:, None, None])
    z = _CELLS + 1.4 * (splay * _wave(rng)[:, None, None] + taper * _wave(rng)[:, None]) * _SIDEWAYS
    if rng.random() < 0.3:  # the lower third spreads out
        spread = (np.maximum(12 - _CELLS, 0) * np.float32(rng.uniform(-0.1, 0.35)))[:, None, None]
        y, z = y - spread * _SIDEWAYS[:, None], z - spread * _SIDEWAYS * int(rng.integers(2))
    return warped(voxels, (x, y, z), float(rng.choice([0.01, 0.2, 0.35, 0.45])))


def warped(voxels: Array, sources: tuple[Array, Array, Array], reach: float) -> Array:
    """Each cell takes the voxels within `reach` of the real-valued indices that `sources` give for it.

    A voxeliser keeps every cell that a surface touches, so a slanted part comes out thicker.
    """
    (x, y, z), result = sources, np.zeros_like(voxels)
    for shift in (-reach, reach):
        i, j, k = (
            np.rint(indices).clip(0, SIZE - 1).astype(np.int32)
            for indices in (x + shift, y + shift, z + shift * np.sign(_SIDEWAYS))
        )
        result |= voxels.take((i * SIZE + j) * SIZE + k)
    return result


def _rounded(voxels: Array, rng: np.random.Generator) -> Array:
    """Takes the edges off thick parts and fills inner corners. Thin parts stay."""
    density = ndimage.uniform_filter(voxels.astype(np.float32), 3)
    thick = ndimage.maximum_filter(density > 0.95, 3)
    return np.where(thick, density > rng.choice([0.35, 0.5]), voxels | (density > 0.55))


def _cluttered(voxels: Array, rng: np.random.Generator) -> Array:
    """Adds knobs, castors, folds and grooves, which are too small to be worth a statement."""
    voxels, surface = voxels.copy(), np.argwhere(voxels & ~(np.roll(voxels, -1, 0) & np.roll(voxels, 1, 1)))
    mirrored, longest = rng.random() < 0.7, 3 + len(surface) // 80
    for place in surface[rng.integers(len(surface), size=rng.integers(1, 7))]:
        sizes = rng.permutation(np.array([1, rng.integers(1, 4), rng.integers(1, longest)]))
        low = np.maximum(place - sizes // 2 + rng.integers(-1, 2, 3), 0)
        patch, is_added = tuple(map(slice, low, low + sizes)), rng.random() < 0.65
        voxels[patch] = is_added
        if mirrored:
            voxels[:, :, ::-1][patch] = is_added
    return voxels


def _frayed(voxels: Array, rng: np.random.Generator) -> Array:
    """Patches of one face move by a cell, as where a surface lies on the border between two."""
    moved = np.roll(voxels, rng.choice([-1, 1]), rng.integers(3))
    grain = int(rng.choice([1, 2, 4]))
    patches = rng.random((SIZE // grain,) * 3, np.float32) < rng.uniform(0.03, 0.3)
    patches = patches.repeat(grain, 0).repeat(grain, 1).repeat(grain, 2)
    return voxels | (moved & patches) if rng.random() < 0.6 else voxels & (moved | ~patches)
