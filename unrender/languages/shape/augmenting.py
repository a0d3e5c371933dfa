"""Variants of a real shape and its program, with other proportions. A few dozen shapes then teach what many would."""

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Example, Problem
from unrender.languages.shape.executor import bits_of, drawn_bits, iou
from unrender.languages.shape.grammar import CENTRE, ROTATION, ROUNDS, SIZE, SQUARES, Y, Z
from unrender.languages.shape.parts import (
    LineSegment,
    Repeat,
    VoxelBox,
    box_of,
    call_in,
    can_fill,
    repeated,
    tilt_of,
    turned,
    unwrapped,
)
from unrender.program.statements import Call, Statement

_MAX_EDITS = 4
"""Along one axis, at most this many slices are doubled, and as many are dropped."""
_MAX_FIT_LOSS = 0.04
_ATTEMPTS = 4


def varied(example: Example, rng: np.random.Generator) -> Example:
    """Doubles and drops slices of the voxels, moves the program's faces with them, and may swap left and right.

    It works along one axis at a time. A change after which the program fits much worse is drawn again.
    """
    voxels, program = example.problem.target, example.program
    if not voxels.any():
        return example
    min_fit = iou(bits_of(voxels), drawn_bits(program)) - _MAX_FIT_LOSS
    extents = [np.flatnonzero(voxels.any(tuple({0, 1, 2} - {axis}))) for axis in range(3)]
    longest = max(extent[-1] + 1 - extent[0] for extent in extents)
    for axis in rng.permutation(3):
        for _ in range(_ATTEMPTS):
            planes = [np.arange(SIZE + 1)] * 3
            planes[axis] = _random_planes(extents[axis], longest, axis == Z, rng)
            target = _stretched(voxels, planes)
            statements = tuple(_stretched_statement(statement, planes) for statement in program)
            if target.any() and iou(bits_of(target), drawn_bits(statements)) >= min_fit:
                voxels, program = target, statements
                break
    if rng.random() < 0.5:
        voxels, program = np.ascontiguousarray(voxels[:, :, ::-1]), tuple(map(_mirrored, program))
    return Example(Problem(voxels), tuple(dict.fromkeys(program)))


def _random_planes(extent: Array, longest: int, is_symmetric: bool, rng: np.random.Generator) -> Array:
    """Where each plane of the grid goes, as an index. The shape stays centred, and about keeps its longest side."""
    low, high = extent[0], extent[-1] + 1
    most = _MAX_EDITS // (1 + is_symmetric)
    doubled, dropped = rng.integers(most + 1, size=2)
    room = (longest - (high - low)) // (1 + is_symmetric)
    doubled = dropped if high - low == longest else min(doubled, dropped + room)
    changes = np.zeros(SIZE, int)
    np.add.at(changes, rng.integers(low, high, doubled), 1)
    changes[rng.choice(np.arange(low, high), min(dropped, high - low), replace=False)] -= 1
    widths = np.maximum(1 + changes + (changes[::-1] if is_symmetric else 0), 0)
    planes = np.append(0, widths.cumsum())
    return planes - (planes[-1] - SIZE + rng.integers(2)) // 2


def _stretched(voxels: Array, planes: list[Array]) -> Array:
    padded = np.pad(voxels, 1)
    return padded[np.ix_(*(np.searchsorted(along, np.arange(SIZE), side="right") for along in planes))]


def _plane(planes: Array, coordinate: int) -> int:
    """Where a plane goes, in a program's coordinates."""
    index = min(max(coordinate + CENTRE, 0), SIZE)
    return int(planes[index]) + coordinate - index


def _stretched_statement(statement: Statement, planes: list[Array]) -> Statement:
    """The first copy and the last follow their planes, as far as copies of one size at equal steps can."""
    call, loops = unwrapped(statement)
    if loops and loops[0].control == ROTATION.name:
        return turned(_stretched_call(call, planes), loops[0].repeats)
    first = _stretched_call(call, planes)
    middle = np.mean(_spans(call), axis=1)
    repeats = []
    for loop in loops:
        ends = middle, middle + (loop.repeats - 1) * np.array(loop.step)
        start, end = (
            np.array(
                [np.interp(at + CENTRE, np.arange(SIZE + 1), along) for at, along in zip(point, planes, strict=True)]
            )
            for point in ends
        )
        step = tuple(np.rint((end - start) / (loop.repeats - 1)).astype(int).tolist())
        repeats.append(Repeat(loop.repeats if any(step) else 1, step))
    return repeated(first, *repeats)


def _spans(call: Call) -> list[tuple[int, int]]:
    if call.function == "line":
        line = LineSegment.of(call)
        return list(zip(line.start, line.turned_end, strict=True))
    if call.function == "spoke":  # all four
        x, y, z, dx, r, _ = (int(value or 0) for value in call.values)
        return [(x, x + dx), (y - r, y + r), (z - r, z + r)]
    return list(box_of(call))


def _stretched_call(call: Call, planes: list[Array]) -> Call:
    spans = [(_plane(along, a), _plane(along, b)) for (a, b), along in zip(_spans(call), planes, strict=True)]
    if call.function == "line":
        start, end = zip(*spans, strict=True)
        return call if start == end else Call("line", (*start, *end, LineSegment.of(call).radius, 0))
    box = VoxelBox(*((low, max(high, low + 1)) for low, high in spans))
    function, (y_low, y_high) = call.function, _spans(call)[Y]
    if not can_fill(function, box):
        box = _with_even_sides(box, is_square=function in (*SQUARES, *ROUNDS, "spoke"))
    tilt = tilt_of(call)
    moved_tilt = sum(_plane(planes[Y], y + tilt) - _plane(planes[Y], y) for y in (y_low, y_high)) / 2
    return call_in(function, box, round(moved_tilt))


def _with_even_sides(box: VoxelBox, is_square: bool) -> VoxelBox:
    _, dy, dz = box.sizes
    radii = [max(1, round((dy + dz) / 4))] * 2 if is_square else [(dy + 1) // 2, (dz + 1) // 2]
    centres = [(low + high) // 2 for low, high in (box.y, box.z)]
    return VoxelBox(box.x, *((centre - r, centre + r) for centre, r in zip(centres, radii, strict=True)))


def _mirrored(statement: Statement) -> Statement:
    """Swaps left and right. A loop along z alone then starts from its other end, so that it still runs forward."""
    call, loops = unwrapped(statement)
    x, y, (first, second) = _spans(call)
    repeats, back = [], 0
    for loop in loops:
        if loop.control != ROTATION.name:
            dx, dy, dz = loop.step
            back += 0 if dx or dy else (loop.repeats - 1) * dz
            repeats.append(Repeat(loop.repeats, (dx, dy, -dz if dx or dy else dz)))
    if call.function == "line":
        start, end = zip(x, y, (-1 - first - back, -1 - second - back), strict=True)
        call = Call("line", (*start, *end, LineSegment.of(call).radius, 0))
    else:
        call = call_in(call.function, VoxelBox(x, y, (-second - back, -first - back)), tilt_of(call))
    return turned(call, loops[0].repeats) if loops and not repeats else repeated(call, *repeats)
