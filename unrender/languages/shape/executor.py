"""Draws calls into a grid of voxels, bool [x, y, z].

The search handles a grid as the bits of one integer, in which a union takes about a microsecond.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import CENTRE, GRAMMAR, ROUND_MARGIN, ROUNDS, SIZE
from unrender.languages.shape.parts import LineSegment, Span, box_of, numbers, tilt_of
from unrender.languages.shape.solids.solid import Solid
from unrender.program.statements import Call, Statement

_COORDINATES = np.arange(SIZE) - CENTRE


def fill(calls: Iterable[Call], start: Array | None = None) -> Array:
    """The voxels that the calls fill, added to a copy of `start`."""
    voxels = np.zeros((SIZE,) * 3, bool) if start is None else start.astype(bool)
    for call in calls:
        if call.function == "line":
            _fill_line(voxels, LineSegment.of(call))
        else:
            _fill_prism(voxels, call)
    return voxels


def leaves_grid(call: Call) -> bool:
    """Whether the call reaches as far as the centre of a cell that the grid does not have."""
    return bool(np.abs(Solid.of(call).bounds).max() >= CENTRE + 0.5)


def bits_of(voxels: Array) -> int:
    return int.from_bytes(np.packbits(voxels).tobytes())


def voxels_of(bits: int) -> Array:
    return np.unpackbits(np.frombuffer(bits.to_bytes(SIZE**3 // 8), np.uint8)).reshape((SIZE,) * 3).view(bool)


def drawn_bits(program: Iterable[Statement]) -> int:
    """The voxels that the statements fill, as bits."""
    bits = 0
    for statement in program:
        bits |= _statement_bits(statement)
    return bits


def iou(a: int, b: int) -> float:
    """The intersection over union of two grids, given as bits. It is 1 if both are empty."""
    return (a & b).bit_count() / union if (union := (a | b).bit_count()) else 1.0


@lru_cache(maxsize=1024)
def _statement_bits(statement: Statement) -> int:
    return bits_of(fill(GRAMMAR.unroll([statement])))


def _indices(span: Span, shift: int = 0) -> slice:
    """The grid indices of a span of coordinates, as far as it lies in the grid."""
    low, high = span
    return slice(max(low + shift + CENTRE, 0), max(high + shift + CENTRE, 0))


def _fill_prism(voxels: Array, call: Call) -> None:
    """Fills any call but a line."""
    box = box_of(call)
    if call.function in ROUNDS:
        _, y, z, _, r = numbers(call)
        distances = np.hypot(_COORDINATES[:, None] + 0.5 - y, _COORDINATES + 0.5 - z)
        voxels[_indices(box.x)] |= distances <= ROUND_MARGIN * r
    elif tilt := tilt_of(call):
        bottom, top = box.x
        for x in range(max(bottom, -CENTRE), min(top, CENTRE)):
            shift = round(tilt * (x - bottom) / (top - bottom))
            voxels[x + CENTRE, _indices(box.y, shift), _indices(box.z)] = True
    else:
        voxels[_indices(box.x), _indices(box.y), _indices(box.z)] = True


def _fill_line(voxels: Array, line: LineSegment) -> None:
    start, end, r = line.start, line.turned_end, line.radius
    near = tuple(_indices((min(a, b) - r, max(a, b) + r + 1)) for a, b in zip(start, end, strict=True))
    x, y, z = np.ix_(*(_COORDINATES[indices] - a for indices, a in zip(near, start, strict=True)))
    dx, dy, dz = (b - a for a, b in zip(start, end, strict=True))
    # Both tests are scaled by the squared length, so that they stay in whole numbers.
    along, length_squared = x * dx + y * dy + z * dz, dx * dx + dy * dy + dz * dz
    is_between_ends = (along >= 0) & (along <= length_squared)
    voxels[near] |= is_between_ends & ((x * x + y * y + z * z - r * r) * length_squared <= along * along)
