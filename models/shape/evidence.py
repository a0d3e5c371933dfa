"""What the voxels say for each option of a question: counts in the slices on either side of it, within its window."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from unrender.models.shape.questions import NAMES, OPTIONS, WHOLE, Question

from unrender.arrays import Array
from unrender.languages.shape.grammar import SIZE

FEATURES = 50
MOST_ANSWERS = 14
_ORDERS = np.array([(0, 1, 2), (1, 0, 2), (2, 0, 1)])
"""For each axis: itself, the axis of a slice's rows, and the axis of a row's bits."""
_PLACES = np.arange(OPTIONS)
_PROFILES = [Question("", axis, WHOLE, ()) for axis in range(3)]


class Asked(NamedTuple):
    """A question about the state with that index, after the answers in `earlier`."""

    state: int
    function: int
    control: int
    question: Question
    earlier: tuple[tuple[str, int], ...]


def state_arrays(targets: Array, canvases: Array) -> dict[str, Array]:
    """From bool [state, x, y, z].

    `slices` is for `question_arrays`: uint32 [state, axis, target or missing, slice, row].
    """
    missing = targets & ~canvases
    grids = np.stack([targets, missing], axis=1)
    turned = np.stack([grids.transpose(0, 1, *(order + 2)) for order in _ORDERS], axis=1)
    slices = np.packbits(turned, bitorder="little").view("<u4").reshape(turned.shape[:-1])
    profiles = _evidence(slices.reshape(-1, 2, SIZE, SIZE), _PROFILES * len(targets))
    return {
        "voxels": np.stack([missing, canvases], axis=1),
        "profiles": profiles.reshape(len(targets), 3, OPTIONS, FEATURES),
        "slices": slices,
    }


def question_arrays(slices: Array, rows: Sequence[Asked]) -> dict[str, Array]:
    questions = [row.question for row in rows]
    earlier, allowed = np.zeros((len(rows), MOST_ANSWERS), np.int64), np.zeros((len(rows), OPTIONS), bool)
    seats, taken = [], [0] * len(slices)
    for index, row in enumerate(rows):
        earlier[index, : len(row.earlier)] = [1 + NAMES.index(name) * OPTIONS + at for name, at in row.earlier]
        allowed[index, row.question.allowed] = True
        seats.append(taken[row.state])
        taken[row.state] += 1
    states, functions, controls = np.array([row[:3] for row in rows]).T.copy()
    return {
        "states": states,
        "seats": np.array(seats),
        "functions": functions,
        "controls": controls,
        "names": np.array([NAMES.index(each.name) for each in questions]),
        "anchors": np.array([each.anchor for each in questions]),
        "earlier": earlier,
        "allowed": allowed,
        "evidence": _evidence(slices[states, [each.axis for each in questions]], questions),
    }


def _evidence(slices: Array, questions: Sequence[Question]) -> Array:
    """float32 [question, option, feature], from uint32 [question, grid, slice, row]."""
    count = len(questions)
    windows = np.array([each.window for each in questions])
    _, rows, bits = windows[np.arange(count)[:, None], _ORDERS[[each.axis for each in questions]]].transpose(1, 2, 0)
    anchor, width = np.array([each[-2:] for each in questions]).T[:, :, None, None]
    in_rows = ((rows[0, :, None] <= _PLACES[:SIZE]) & (_PLACES[:SIZE] < rows[1, :, None]))[:, None, None]
    mask = (((1 << bits[1]) - (1 << bits[0]))[:, None, None, None] * in_rows).astype(np.uint32)
    length = (bits[1] - bits[0]).astype(np.float32)[:, None, None]
    area = length * (rows[1] - rows[0]).astype(np.float32)[:, None, None]

    cells = slices & mask
    filled = _counts(cells)
    shared = _padded(_counts(cells[:, :, 1:] & cells[:, :, :-1]), 1, 1)
    solid = np.bitwise_count(np.bitwise_and.reduce(cells | (~mask * ~in_rows), axis=3)).astype(np.float32)
    before_anchor = (_PLACES[:SIZE] < anchor)[..., None]
    unbroken = _counts(np.bitwise_and.accumulate(cells | (mask * before_anchor), axis=2)) * ~before_anchor[..., 0]
    by_slice = [
        filled / area,
        _log(filled),
        _of_most(filled),
        solid / length,
        _of_most(solid),
        _of_most(unbroken),
    ]
    padded = _padded(np.stack(by_slice, axis=2), 1, 2)
    after, before, total = _padded(filled, 0, 1), _padded(filled, 1, 0), _padded(filled.cumsum(2), 1, 0)
    in_copy = np.take_along_axis(total, np.minimum(_PLACES + width, SIZE), 2) - total
    by_plane = [
        _log(after - shared),
        _log(before - shared),
        (after - shared) / (after + 1),
        (before - shared) / (before + 1),
        _of_most(total),
        in_copy / (area * np.maximum(width, 1)),
    ]
    nearby = [padded[..., shift : shift + OPTIONS] for shift in range(3)]
    measured = np.concatenate([*nearby, np.stack(by_plane, axis=2)], axis=2, dtype=np.float32).reshape(
        count, -1, OPTIONS
    )
    marks = [SIZE - anchor - width == _PLACES, anchor == _PLACES]  # the first is the anchor's mirror image
    return np.concatenate([measured, *marks], axis=1).transpose(0, 2, 1)


def _counts(cells: Array) -> Array:
    return np.einsum("...r->...", np.bitwise_count(cells.view(np.uint64)).astype(np.float32))


def _log(counts: Array) -> Array:
    return np.log1p(counts) / 4


def _of_most(counts: Array) -> Array:
    return counts / np.maximum(counts.max(-1, keepdims=True), 1)


def _padded(array: Array, before: int, after: int) -> Array:
    padded = np.zeros((*array.shape[:-1], before + array.shape[-1] + after), np.float32)
    padded[..., before : before + array.shape[-1]] = array
    return padded
