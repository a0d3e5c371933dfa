"""Patrick Min's binvox format: a header, then runs of cells in the order x, z, y. trimesh's reader has no limits."""

import re
from pathlib import Path

import numpy as np

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.languages.shape.reading.arrays import check_size

_MAX_BYTES = 64 << 20
_DAMAGED = "not a binvox file, or damaged in its header"


def read(path: Path) -> tuple[Array, Array, float]:
    """The cells [x, y, z], their lowest corner, and the side of one."""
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
    check_size((x, y, z), np.dtype(bool))
    values, counts = runs[: len(runs) // 2 * 2].reshape(-1, 2).T
    if (found := int(counts.sum(dtype=int))) != x * y * z:
        raise UnrenderError(f"the file is damaged: it holds {found:,} cells, and its header says {x * y * z:,}")
    return np.repeat(values > 0, counts).reshape(x, z, y).transpose(0, 2, 1), corner, scale / max(x, y, z)


def written(cells: Array, corner: Array, side: float) -> bytes:
    """`cells` is a cube, [x, y, z]."""
    flat, size = cells.transpose(0, 2, 1).ravel(), len(cells)
    starts = np.union1d(np.flatnonzero(flat[1:] != flat[:-1]) + 1, np.arange(0, flat.size, 255))
    runs = np.column_stack([flat[starts], np.diff(starts, append=flat.size)]).astype(np.uint8)
    place = " ".join(f"{each:.9g}" for each in corner)
    return (
        f"#binvox 1\ndim {size} {size} {size}\ntranslate {place}\nscale {side * size:.9g}\ndata\n".encode()
        + runs.tobytes()
    )
