"""Reads NumPy and HDF5 files, each as a stack of grids, [grid, x, y, z].

The size that a header claims is checked before anything is allocated.
"""

import math
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from unrender.arrays import Array
from unrender.errors import UnrenderError

_MAX_SIDE = 512
_MAX_GRIDS = 10_000
_MAX_BYTES = 512 << 20
_USUAL_NAMES = ("voxels", "data")


def checked_stack_shape(shape: Sequence[int], dtype: np.dtype[Any]) -> tuple[int, ...]:
    """Checks an array's type and size, and returns its shape as a stack, [grid, x, y, z].

    A channel axis of length 1 may come before or after the three axes of space.
    """
    if dtype.kind not in "buif":
        raise UnrenderError(f"expected voxels as numbers, not as {dtype}")
    match shape:
        case [_, _, _]:
            stack = (1, *shape)
        case [x, y, z, 1] if x == y == z:
            stack = (1, x, y, z)
        case [n, x, y, z] | [n, 1, x, y, z] | [n, x, y, z, 1]:
            stack = (n, x, y, z)
        case _:
            raise UnrenderError(f"expected a 3-D grid of voxels or a stack of them, not shape {tuple(shape)}")
    if min(stack) < 1:
        raise UnrenderError(f"the array is empty: its shape is {tuple(shape)}")
    if max(stack[1:]) > _MAX_SIDE:
        raise UnrenderError(f"the grid is {' x '.join(map(str, stack[1:]))}, past the limit of {_MAX_SIDE} a side")
    if stack[0] > _MAX_GRIDS or math.prod(stack) * dtype.itemsize > _MAX_BYTES:
        limit = f"{_MAX_GRIDS:,} grids or {_MAX_BYTES >> 20} MiB unpacked"
        raise UnrenderError(f"an array of shape {tuple(shape)} and type {dtype} is past the limit of {limit}")
    return stack


def occupancy(grid: Array) -> Array:
    """Checks a grid's values, and returns which of its cells are filled: those over 0.5."""
    least, most = grid.min(), grid.max()
    if not np.isfinite([least, most]).all():
        raise UnrenderError("the grid holds NaN or infinity")
    if least < 0:
        raise UnrenderError("the grid holds negative values; if they are signed distances, give `distances < 0`")
    if most <= 0.5:
        raise UnrenderError("the grid is empty: no cell is over 0.5")
    return grid if grid.dtype == bool else grid > 0.5


def read_npy(path: Path) -> Array:
    with path.open("rb") as file:
        return _read_npy_stack(file)


def read_npz(path: Path) -> Array:
    try:
        with zipfile.ZipFile(path) as archive:
            names = {member.removesuffix(".npy"): member for member in archive.namelist()}
            with archive.open(names[_array_name(list(names))]) as file:
                return _read_npy_stack(file)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise UnrenderError("not a .npz file, or damaged; write it with numpy.savez") from None


def read_hdf5(path: Path) -> Array:
    import h5py

    try:
        with h5py.File(path, locking=False) as file:
            name = _array_name(list(file))
            linked = not isinstance(file.get(name, getlink=True), h5py.HardLink)
            if linked or not isinstance(data := file[name], h5py.Dataset) or data.is_virtual or data.external:
                raise UnrenderError(f"{name!r} must be a dataset that is stored in the file itself")
            shape = checked_stack_shape(data.shape or (), data.dtype)
            if math.prod(data.chunks or ()) * data.dtype.itemsize > _MAX_BYTES:
                raise UnrenderError(f"its chunks are past the limit of {_MAX_BYTES >> 20} MiB")
            return data[()].reshape(shape)
    except (OSError, KeyError, RuntimeError, TypeError, ValueError):
        raise UnrenderError("not an HDF5 file, or damaged") from None


def _array_name(names: list[str]) -> str:
    """Picks the array to read from those in a file: one with a usual name, or else the only one."""
    if found := [name for name in _USUAL_NAMES if name in names] or (names if len(names) == 1 else []):
        return found[0]
    held = ", ".join(map(repr, names[:10])) or "nothing"
    raise UnrenderError(f"expected one array, or one named {' or '.join(map(repr, _USUAL_NAMES))}; it holds {held}")


def _read_npy_stack(file: IO[bytes]) -> Array:
    npy = np.lib.format
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
        stack = checked_stack_shape(shape, dtype)
        file.seek(0)
        return npy.read_array(file, allow_pickle=False).reshape(stack)
    except (ValueError, OverflowError, SyntaxError, TokenError):
        raise UnrenderError("not a NumPy array, or damaged; write it with numpy.save") from None
