"""The executor again, compiled, for rows. A layer is uint32 [x * 32 + y], with a bit for each z."""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic

from unrender.arrays import Array
from unrender.languages.shape.grammar import SIZE
from unrender.languages.shape.refining.rows import ABSENT, ARMS, BEND, BLOCK, DISC, FORM, HIGH, LINE, LOOPS, LOW

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """The function may not allocate. Counting references to its arrays would take half of the tuner's time."""
    options: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "nogil": True}
    try:
        return cast(_Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # there is no folder to keep the machine code in
        return cast(_Function, numba.njit(**options)(function))


def layer_of(voxels: Array) -> Array:
    return np.packbits(voxels, bitorder="little").view("<u4")


def voxels_in(rows: Array) -> Array:
    """bool [x, y, z]."""
    layer = np.zeros(SIZE * SIZE, np.uint32)
    for row in rows:
        stamp(row, layer)
    return np.unpackbits(layer.view(np.uint8), bitorder="little").reshape((SIZE,) * 3).view(bool)


@intrinsic
def _ones(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@compiled
def shared(a: Array, b: Array, low: int, high: int) -> int:
    """How many voxels two layers share between those heights."""
    count = np.uint32(0)
    a, b = a[low * SIZE : high * SIZE], b[low * SIZE : high * SIZE]
    for index in range(len(a)):
        count = np.uint32(count + _ones(np.uint32(a[index] & b[index])))  # type: ignore[call-arg]
    return np.int64(count)  # type: ignore[return-value]


@compiled
def stamp(row: Array, layer: Array) -> tuple[int, int]:
    """Adds the part to the layer, and gives the heights between which it lies."""
    if row[FORM] == ABSENT:
        return 0, 0
    if row[FORM] == LINE:
        for arm in range(row[ARMS]):
            _stamp_line(row, math.radians(arm * (360 // row[ARMS])), layer)
        low, high = min(row[LOW], row[HIGH]) - row[BEND], max(row[LOW], row[HIGH]) + row[BEND] + 1
    else:
        for i in range(row[LOOPS]):
            for j in range(row[LOOPS + 4]):
                _stamp_prism(row, _offset(row, i, j, 0), _offset(row, i, j, 1), _offset(row, i, j, 2), layer)
        low, high = row[LOW], row[HIGH]
    for loop in (LOOPS, LOOPS + 4):
        reach = (row[loop] - 1) * row[loop + 1]
        low, high = low + min(reach, 0), high + max(reach, 0)
    return min(max(low, 0), SIZE), min(max(high, 0), SIZE)


@compiled
def _offset(row: Array, i: int, j: int, axis: int) -> int:
    return i * row[LOOPS + 1 + axis] + j * row[LOOPS + 5 + axis]


@compiled
def _bits(low: int, high: int) -> int:
    return (1 << min(max(high, 0), SIZE)) - (1 << min(max(low, 0), SIZE))


@compiled
def _stamp_prism(row: Array, dx: int, dy: int, dz: int, layer: Array) -> None:
    x0, y0, z0 = row[LOW] + dx, row[LOW + 1] + dy, row[LOW + 2] + dz
    x1, y1, z1 = row[HIGH] + dx, row[HIGH + 1] + dy, row[HIGH + 2] + dz
    if row[FORM] == BLOCK:
        bits = np.uint32(_bits(z0, z1))
        for x in range(max(x0, 0), min(x1, SIZE)):
            shift = round(row[BEND] * (x - x0) / (x1 - x0)) if row[BEND] else 0
            covered, cells = np.uint32(_bits(y0 + shift, y1 + shift)), layer[x * SIZE : (x + 1) * SIZE]
            for y in range(SIZE):  # all of them, so that it compiles to vector instructions
                cells[y] |= bits if covered & np.uint32(1 << y) else np.uint32(0)
        return
    r = (y1 - y0) // 2
    for y in range(max(y0, 0), min(y1, SIZE)):
        away = abs(y + 0.5 - y0 - r)
        half = int(math.sqrt((1.01 * r) ** 2 - away**2) + 0.5) if row[FORM] == DISC else r if away < 1 else 1
        bits = np.uint32(_bits(z0 + r - half, z0 + r + half))
        for x in range(max(x0, 0), min(x1, SIZE)):
            layer[x * SIZE + y] |= bits


@compiled
def _stamp_line(row: Array, turn: float, layer: Array) -> None:
    x1, y1, z1, r = row[LOW], row[LOW + 1], row[LOW + 2], row[BEND]
    dx, ay, az = row[HIGH] - x1, row[HIGH + 1] - y1, row[HIGH + 2] - z1
    dy = round(round(y1 + ay * math.cos(turn) - az * math.sin(turn), 9)) - y1
    dz = round(round(z1 + ay * math.sin(turn) + az * math.cos(turn), 9)) - z1
    length, flat = dx * dx + dy * dy + dz * dz, dx * dx + dy * dy
    for x in range(min(dx, 0) - r, max(dx, 0) + r + 1):
        for y in range(min(dy, 0) - r, max(dy, 0) + r + 1):
            if (x * dy - y * dx) ** 2 > r * r * flat:  # too far even as seen from the side
                continue
            for z in range(min(dz, 0) - r, max(dz, 0) + r + 1):
                along = x * dx + y * dy + z * dz
                if 0 <= along <= length and (x * x + y * y + z * z - r * r) * length <= along * along:
                    _stamp_copies(row, x1 + x, y1 + y, z1 + z, layer)


@compiled
def _stamp_copies(row: Array, x1: int, y1: int, z1: int, layer: Array) -> None:
    for i in range(row[LOOPS]):
        for j in range(row[LOOPS + 4]):
            x, y, z = x1 + _offset(row, i, j, 0), y1 + _offset(row, i, j, 1), z1 + _offset(row, i, j, 2)
            if 0 <= x < SIZE and 0 <= y < SIZE and 0 <= z < SIZE:
                layer[x * SIZE + y] |= np.uint32(1 << z)
