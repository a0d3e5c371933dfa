"""Calls to voxels. A search handles sets of voxels as the bits of one integer, where a union takes a microsecond."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import CENTRE, GRAMMAR, ROUNDS, SIZE, line_end
from unrender.languages.shape.parts import Span, box_of, numbers
from unrender.program.statements import Call, Statement

_COORDINATES = np.arange(SIZE) - CENTRE


def fill(calls: Iterable[Call], start: Array | None = None) -> Array:
    """bool [x, y, z]."""
    voxels = np.zeros((SIZE,) * 3, bool) if start is None else start.astype(bool)
    for call in calls:
        if call.function == "line":
            _fill_line(voxels, numbers(call))
        else:
            _fill_prism(voxels, call)
    return voxels


def bits_of(voxels: Array) -> int:
    return int.from_bytes(np.packbits(voxels).tobytes())


def voxels_of(bits: int) -> Array:
    return np.unpackbits(np.frombuffer(bits.to_bytes(SIZE**3 // 8), np.uint8)).reshape((SIZE,) * 3).view(bool)


def drawn_bits(program: Iterable[Statement]) -> int:
    bits = 0
    for statement in program:
        bits |= _statement_bits(statement)
    return bits


def iou(a: int, b: int) -> float:
    return (a & b).bit_count() / union if (union := (a | b).bit_count()) else 1.0


@lru_cache(maxsize=1024)
def _statement_bits(statement: Statement) -> int:
    return bits_of(fill(GRAMMAR.unroll([statement])))


def _cut(span: Span, shift: int = 0) -> slice:
    return slice(max(span[0] + shift + CENTRE, 0), max(span[1] + shift + CENTRE, 0))


def _fill_prism(voxels: Array, call: Call) -> None:
    xs, ys, zs = box_of(call)
    x, y, z, dx, *_, last = numbers(call)
    if call.function in ROUNDS:
        voxels[_cut(xs)] |= np.hypot(_COORDINATES[:, None] + 0.5 - y, _COORDINATES + 0.5 - z) <= 1.01 * last
    elif call.function == "back" and last:
        for k in range(max(0, -CENTRE - x), min(dx, CENTRE - x)):
            voxels[x + k + CENTRE, _cut(ys, round(last * k / dx)), _cut(zs)] = True
    else:
        voxels[_cut(xs), _cut(ys), _cut(zs)] = True


def _fill_line(voxels: Array, values: tuple[int, ...]) -> None:
    first, second, r = values[:3], line_end(*values), values[6]
    near = tuple(_cut((min(a, b) - r, max(a, b) + r + 1)) for a, b in zip(first, second, strict=True))
    x, y, z = np.ix_(*(_COORDINATES[cut] - a for cut, a in zip(near, first, strict=True)))
    dx, dy, dz = (b - a for a, b in zip(first, second, strict=True))
    # Both tests are scaled by the squared length, so that they stay in whole numbers.
    along, length = x * dx + y * dy + z * dz, dx * dx + dy * dy + dz * dz
    voxels[near] |= (along >= 0) & (along <= length) & ((x * x + y * y + z * z - r * r) * length <= along * along)
