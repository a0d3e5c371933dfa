"""Draws the tuner's records into voxels. It is a compiled second executor, and must fill what `executor.py` fills.

It draws into a bitmap: a grid packed as uint32 [x * SIZE + y], with one bit for each z.
"""

import math

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import ROUND_MARGIN, SIZE, X, Y, Z
from unrender.languages.shape.refining.compiling import compiled, popcount
from unrender.languages.shape.refining.records import ABSENT, BLOCK, DISC, INNER, LINE, OUTER, PartRecord


def bitmap_of(voxels: Array) -> Array:
    return np.packbits(voxels, bitorder="little").view("<u4")


def rasterised(parts: Array) -> Array:
    """The voxels that an array of records fills, bool [x, y, z]."""
    bitmap = np.zeros(SIZE * SIZE, np.uint32)
    _draw_parts(parts, bitmap)
    return np.unpackbits(bitmap.view(np.uint8), bitorder="little").reshape((SIZE,) * 3).view(bool)


@compiled
def count_common(a: Array, b: Array, bottom: int, top: int) -> int:
    """The number of voxels that two bitmaps share, from height `bottom` up to but not including `top`."""
    count = np.uint32(0)
    a, b = a[bottom * SIZE : top * SIZE], b[bottom * SIZE : top * SIZE]
    for index in range(len(a)):
        count = np.uint32(count + popcount(np.uint32(a[index] & b[index])))
    return np.int64(count)  # type: ignore[return-value]


@compiled
def _draw_parts(parts: Array, bitmap: Array) -> None:
    for index in range(len(parts)):
        draw_part(parts[index], bitmap)


@compiled
def draw_part(part: PartRecord, bitmap: Array) -> tuple[int, int]:
    """Adds the part to the bitmap, and returns a half-open range of heights that holds all of it."""
    if part.form == ABSENT:
        return 0, 0
    if part.form == LINE:
        for arm in range(part.arms):
            _draw_line(part, math.radians(arm * (360 // part.arms)), bitmap)
        bottom, top = min(part.low[X], part.high[X]) - part.radius, max(part.low[X], part.high[X]) + part.radius + 1
    else:
        for i in range(part.loops[OUTER].times):
            for j in range(part.loops[INNER].times):
                _draw_prism(part, _offset(part, i, j, X), _offset(part, i, j, Y), _offset(part, i, j, Z), bitmap)
        bottom, top = part.low[X], part.high[X]
    for level in (OUTER, INNER):
        rise = (part.loops[level].times - 1) * part.loops[level].step[X]
        bottom, top = bottom + min(rise, 0), top + max(rise, 0)
    return min(max(bottom, 0), SIZE), min(max(top, 0), SIZE)


@compiled
def _offset(part: PartRecord, i: int, j: int, axis: int) -> int:
    """How far the copy in pass `i` of the outer loop and pass `j` of the inner lies from the first copy."""
    return i * part.loops[OUTER].step[axis] + j * part.loops[INNER].step[axis]


@compiled
def _bit_range(low: int, high: int) -> int:
    """A word in which the bits of a half-open range are set, as far as it lies in the grid."""
    return (1 << min(max(high, 0), SIZE)) - (1 << min(max(low, 0), SIZE))


@compiled
def _draw_prism(part: PartRecord, dx: int, dy: int, dz: int, bitmap: Array) -> None:
    """Draws one copy of a block, a disc or a cross, moved by (dx, dy, dz)."""
    x0, y0, z0 = part.low[X] + dx, part.low[Y] + dy, part.low[Z] + dz
    x1, y1, z1 = part.high[X] + dx, part.high[Y] + dy, part.high[Z] + dz
    if part.form == BLOCK:
        z_bits = np.uint32(_bit_range(z0, z1))
        for x in range(max(x0, 0), min(x1, SIZE)):
            shift = round(part.tilt * (x - x0) / (x1 - x0)) if part.tilt else 0
            y_bits, plane = np.uint32(_bit_range(y0 + shift, y1 + shift)), bitmap[x * SIZE : (x + 1) * SIZE]
            for y in range(SIZE):  # all of them, so that the loop compiles to vector instructions
                plane[y] |= z_bits if y_bits & np.uint32(1 << y) else np.uint32(0)
        return
    r = (y1 - y0) // 2
    for y in range(max(y0, 0), min(y1, SIZE)):
        from_centre = abs(y + 0.5 - y0 - r)
        if part.form == DISC:
            half_width = int(math.sqrt((ROUND_MARGIN * r) ** 2 - from_centre**2) + 0.5)
        else:
            half_width = r if from_centre < 1 else 1
        z_bits = np.uint32(_bit_range(z0 + r - half_width, z0 + r + half_width))
        for x in range(max(x0, 0), min(x1, SIZE)):
            bitmap[x * SIZE + y] |= z_bits


@compiled
def _draw_line(part: PartRecord, turn: float, bitmap: Array) -> None:
    """Draws one arm, turned by `turn` radians, in every pass of the translation loops."""
    x0, y0, z0, r = part.low[X], part.low[Y], part.low[Z], part.radius
    dx, unturned_dy, unturned_dz = part.high[X] - x0, part.high[Y] - y0, part.high[Z] - z0
    dy = round(round(y0 + unturned_dy * math.cos(turn) - unturned_dz * math.sin(turn), 9)) - y0
    dz = round(round(z0 + unturned_dy * math.sin(turn) + unturned_dz * math.cos(turn), 9)) - z0
    length_squared, side_length_squared = dx * dx + dy * dy + dz * dz, dx * dx + dy * dy
    for x in range(min(dx, 0) - r, max(dx, 0) + r + 1):
        for y in range(min(dy, 0) - r, max(dy, 0) + r + 1):
            if (x * dy - y * dx) ** 2 > r * r * side_length_squared:  # too far even as seen from the side
                continue
            for z in range(min(dz, 0) - r, max(dz, 0) + r + 1):
                along = x * dx + y * dy + z * dz
                if 0 <= along <= length_squared and (x * x + y * y + z * z - r * r) * length_squared <= along * along:
                    _draw_copies_of_cell(part, x0 + x, y0 + y, z0 + z, bitmap)


@compiled
def _draw_copies_of_cell(part: PartRecord, x0: int, y0: int, z0: int, bitmap: Array) -> None:
    for i in range(part.loops[OUTER].times):
        for j in range(part.loops[INNER].times):
            x, y, z = x0 + _offset(part, i, j, X), y0 + _offset(part, i, j, Y), z0 + _offset(part, i, j, Z)
            if 0 <= x < SIZE and 0 <= y < SIZE and 0 <= z < SIZE:
                bitmap[x * SIZE + y] |= np.uint32(1 << z)
