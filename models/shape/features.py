"""The shape network's input.

Each option of a question is a plane of the grid. Its features count the voxels in the slices on either side of that
plane, within the question's window. They are counted in two grids: the target, and the part of it that is missing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import SIZE
from unrender.models.common.groups import rows_by_group
from unrender.models.shape.questions import OPTIONS, QUESTION_NAMES, WHOLE_GRID, Question


class _SliceFeatures(NamedTuple):
    """Each is float32 [question, grid, slice]. A relative one is divided by its largest value in any slice."""

    filled_share: Array
    """Of the window's area."""
    log_filled: Array
    relative_filled: Array
    solid_share: Array
    """Of the window's columns, those that are filled in all its rows."""
    relative_solid: Array
    relative_unbroken: Array
    """Voxels that are also filled in every slice since the anchor."""


class _PlaneFeatures(NamedTuple):
    """Each is float32 [question, grid, option]. A voxel starts or ends at a plane if its neighbour across is empty."""

    log_starting: Array
    log_ending: Array
    starting_share: Array
    """Of the voxels in the slice after the plane."""
    ending_share: Array
    """Of the voxels in the slice before the plane."""
    share_before: Array
    """Of all the voxels in the window, those before the plane."""
    copy_filled_share: Array
    """How full a part of the question's `width` would be if it began at the plane."""


class _OptionMarks(NamedTuple):
    """Each is bool [question, 1, option]."""

    mirrors_anchor: Array
    is_anchor: Array


_GRIDS = 2
_NEARBY_SLICES = 3
"""An option gets the features of the slice before its plane, and of the two after it."""
OPTION_FEATURES = _GRIDS * (_NEARBY_SLICES * len(_SliceFeatures._fields) + len(_PlaneFeatures._fields)) + len(
    _OptionMarks._fields
)
_MAX_EARLIER_ANSWERS = 14
_AXIS_ORDERS = np.array([(0, 1, 2), (1, 0, 2), (2, 0, 1)])
"""For each axis: itself, the axis of a slice's rows, and the axis of a row's bits."""
_PLANES = np.arange(OPTIONS)
_SLICES = np.arange(SIZE)
_PROFILE_QUESTIONS = [Question("", axis, WHOLE_GRID, ()) for axis in range(3)]

EarlierAnswers = tuple[tuple[str, int], ...]
"""The name of each question so far, with its answer."""


class AskedQuestion(NamedTuple):
    """A question about a statement that is being written. `state`, `function` and `control` are indices."""

    state: int
    function: int
    control: int
    question: Question
    earlier: EarlierAnswers


def state_arrays(targets: Array, canvases: Array) -> tuple[dict[str, Array], Array]:
    """From bool [state, x, y, z] to the encoder's input, and to the packed slices that `question_arrays` takes.

    The input holds `voxels`, bool [state, missing or drawn, x, y, z], and `profiles`, float32
    [state, axis, option, feature] with the whole grid as the window. The slices are uint32
    [state, axis, grid, slice, row], with a bit for each voxel.
    """
    missing = targets & ~canvases
    grids = np.stack([targets, missing], axis=1)
    by_axis = np.stack([grids.transpose(0, 1, *(order + 2)) for order in _AXIS_ORDERS], axis=1)
    slices = np.packbits(by_axis, bitorder="little").view("<u4").reshape(by_axis.shape[:-1])
    profiles = _option_features(slices.reshape(-1, _GRIDS, SIZE, SIZE), _PROFILE_QUESTIONS * len(targets))
    inputs = {
        "voxels": np.stack([missing, canvases], axis=1),
        "profiles": profiles.reshape(len(targets), 3, OPTIONS, OPTION_FEATURES),
    }
    return inputs, slices


def question_arrays(slices: Array, asked: Sequence[AskedQuestion]) -> dict[str, Array]:
    """The parameter module's input, with a row for each question.

    - `states`, `functions`, `controls`, `names` and `anchors` [question]: indices.
    - `slots` [question]: its number among the questions about the same state.
    - `used_slots`: bool [state, slot], true where there is a question.
    - `questions_of.FUNCTION`: the questions about the function with that index, if there are any.
    - `earlier` [question, answer]: a token for each earlier answer, and 0 for padding.
    - `allowed`: bool [question, option].
    - `options`: float32 [question, option, feature].
    """
    questions = [row.question for row in asked]
    earlier, allowed = np.zeros((len(asked), _MAX_EARLIER_ANSWERS), np.int64), np.zeros((len(asked), OPTIONS), bool)
    slots, slots_used = [], [0] * len(slices)
    for index, row in enumerate(asked):
        tokens = [1 + QUESTION_NAMES.index(name) * OPTIONS + answer for name, answer in row.earlier]
        earlier[index, : len(tokens)] = tokens
        allowed[index, row.question.allowed] = True
        slots.append(slots_used[row.state])
        slots_used[row.state] += 1
    states, functions = np.array([row.state for row in asked]), np.array([row.function for row in asked])
    return {
        "states": states,
        "slots": np.array(slots),
        "used_slots": np.arange(max(slots_used)) < np.array(slots_used)[:, None],
        "functions": functions,
        **rows_by_group("questions_of", functions),
        "controls": np.array([row.control for row in asked]),
        "names": np.array([QUESTION_NAMES.index(question.name) for question in questions]),
        "anchors": np.array([question.anchor for question in questions]),
        "earlier": earlier,
        "allowed": allowed,
        "options": _option_features(slices[states, [question.axis for question in questions]], questions),
    }


class _Windows(NamedTuple):
    """The questions' windows within a slice. The arrays broadcast against [question, grid, slice, ...]."""

    has_row: Array
    """bool [question, 1, 1, row]."""
    mask: Array
    """uint32 [question, 1, 1, row], with a bit for each voxel in the window."""
    columns: Array
    """float32 [question, 1, 1]."""
    area: Array
    """float32 [question, 1, 1]."""

    @classmethod
    def of(cls, questions: Sequence[Question]) -> "_Windows":
        spans = np.array([question.window for question in questions])
        ordered = spans[np.arange(len(questions))[:, None], _AXIS_ORDERS[[question.axis for question in questions]]]
        _, (first_row, end_row), (first_bit, end_bit) = ordered.transpose(1, 2, 0)[..., None, None]
        has_row = ((first_row <= _SLICES) & (end_row > _SLICES))[:, None]
        mask = (((1 << end_bit) - (1 << first_bit))[..., None] * has_row).astype(np.uint32)
        columns = (end_bit - first_bit).astype(np.float32)
        return cls(has_row, mask, columns, columns * (end_row - first_row).astype(np.float32))


def _option_features(slices: Array, questions: Sequence[Question]) -> Array:
    """float32 [question, option, feature], from uint32 [question, grid, slice, row]."""
    windows = _Windows.of(questions)
    anchors, widths = np.array([(question.anchor, question.width) for question in questions]).T[:, :, None, None]
    voxels = slices & windows.mask
    filled = _count(voxels)
    by_slice = _padded(np.stack(_slice_features(voxels, filled, windows, anchors), axis=2), 1, _NEARBY_SLICES - 1)
    nearby = [by_slice[..., shift : shift + OPTIONS] for shift in range(_NEARBY_SLICES)]
    by_plane = np.stack(_plane_features(voxels, filled, windows, widths), axis=2)
    measured = np.concatenate([*nearby, by_plane], axis=2, dtype=np.float32).reshape(len(questions), -1, OPTIONS)
    marks = _OptionMarks(mirrors_anchor=SIZE - anchors - widths == _PLANES, is_anchor=anchors == _PLANES)
    return np.concatenate([measured, *marks], axis=1).transpose(0, 2, 1)


def _slice_features(voxels: Array, filled: Array, windows: _Windows, anchors: Array) -> _SliceFeatures:
    other_rows = ~windows.mask * ~windows.has_row
    solid = np.bitwise_count(np.bitwise_and.reduce(voxels | other_rows, axis=3)).astype(np.float32)
    before_anchor = anchors > _SLICES
    unbroken = np.bitwise_and.accumulate(voxels | (windows.mask * before_anchor[..., None]), axis=2)
    return _SliceFeatures(
        filled_share=filled / windows.area,
        log_filled=_log(filled),
        relative_filled=_relative(filled),
        solid_share=solid / windows.columns,
        relative_solid=_relative(solid),
        relative_unbroken=_relative(_count(unbroken) * ~before_anchor),
    )


def _plane_features(voxels: Array, filled: Array, windows: _Windows, widths: Array) -> _PlaneFeatures:
    crossing = _padded(_count(voxels[:, :, 1:] & voxels[:, :, :-1]), 1, 1)
    after, before, all_before = _padded(filled, 0, 1), _padded(filled, 1, 0), _padded(filled.cumsum(2), 1, 0)
    starting, ending = after - crossing, before - crossing
    in_copy = np.take_along_axis(all_before, np.minimum(_PLANES + widths, SIZE), 2) - all_before
    return _PlaneFeatures(
        log_starting=_log(starting),
        log_ending=_log(ending),
        starting_share=starting / (after + 1),
        ending_share=ending / (before + 1),
        share_before=_relative(all_before),
        copy_filled_share=in_copy / (windows.area * np.maximum(widths, 1)),
    )


def _count(voxels: Array) -> Array:
    """From uint32 [..., row] to the number of set bits, as float32 [...]."""
    return np.einsum("...r->...", np.bitwise_count(voxels.view(np.uint64)).astype(np.float32))


def _log(counts: Array) -> Array:
    return np.log1p(counts) / 4


def _relative(counts: Array) -> Array:
    return counts / np.maximum(counts.max(-1, keepdims=True), 1)


def _padded(array: Array, before: int, after: int) -> Array:
    """Adds zeros at both ends of the last axis."""
    padded = np.zeros((*array.shape[:-1], before + array.shape[-1] + after), np.float32)
    padded[..., before : before + array.shape[-1]] = array
    return padded
