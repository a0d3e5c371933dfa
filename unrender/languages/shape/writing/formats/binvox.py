"""Writes Patrick Min's binvox format, which `reading/binvox.py` describes."""

import numpy as np

from unrender.arrays import Array

_MAX_RUN = 255


def binvox_file(cells: Array, corner: Array, cell_size: float) -> bytes:
    """`cells` is a cube, bool [x, y, z], and `corner` is where its lowest corner lies."""
    flat, size = cells.transpose(0, 2, 1).ravel(), len(cells)
    starts = np.union1d(np.flatnonzero(flat[1:] != flat[:-1]) + 1, np.arange(0, flat.size, _MAX_RUN))
    runs = np.column_stack([flat[starts], np.diff(starts, append=flat.size)]).astype(np.uint8)
    translation = " ".join(f"{coordinate:.9g}" for coordinate in corner)
    header = f"#binvox 1\ndim {size} {size} {size}\ntranslate {translation}\nscale {cell_size * size:.9g}\ndata\n"
    return header.encode() + runs.tobytes()
