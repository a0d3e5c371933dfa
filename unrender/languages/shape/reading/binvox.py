"""Reads Patrick Min's binvox format: a text header, then run lengths of cells in the order x, z, y.

trimesh can read it too, but sets no limit on the size.
"""

import re
from pathlib import Path

import numpy as np

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.languages.shape.reading.arrays import checked_stack_shape

_MAX_BYTES = 64 << 20
_DAMAGED = "not a binvox file, or damaged in its header"


def read_binvox(path: Path) -> tuple[Array, Array, float]:
    """Returns the cells, bool [x, y, z], the position of their lowest corner, and the side of one cell."""
    with path.open("rb") as file:
        if not (header := re.match(rb"(?s)#binvox.*?\ndata\r?\n", file.read(4096))):
            raise UnrenderError(_DAMAGED)
        file.seek(header.end())
        runs = np.frombuffer(file.read(_MAX_BYTES + 2), np.uint8)
    if len(runs) > _MAX_BYTES:
        raise UnrenderError(f"larger than the limit of {_MAX_BYTES >> 20} MiB for a binvox file")
    fields = {words[0]: words[1:] for line in header[0].splitlines() if (words := line.split())}
    try:
        x, z, y = map(int, fields[b"dim"])
        corner = np.array(fields.get(b"translate", [0, 0, 0]), float).reshape(3)
        (scale,) = map(float, fields.get(b"scale", [1]))
    except (KeyError, ValueError):
        raise UnrenderError(_DAMAGED) from None
    if min(x, y, z, scale) <= 0 or not np.isfinite([*corner, scale]).all():
        raise UnrenderError(_DAMAGED)
    checked_stack_shape((x, y, z), np.dtype(bool))
    values, counts = runs[: len(runs) // 2 * 2].reshape(-1, 2).T
    if (found := int(counts.sum(dtype=int))) != x * y * z:
        raise UnrenderError(f"the file is damaged: it holds {found:,} cells, and its header says {x * y * z:,}")
    return np.repeat(values > 0, counts).reshape(x, z, y).transpose(0, 2, 1), corner, scale / max(x, y, z)
