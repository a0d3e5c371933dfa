"""Turns traces into crops for the map encoder, patches for the two classifiers and rows for the chooser.

That needs no weights. What does need them is in `guide.py`, and an explorer has put its results in the trace.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Core
from unrender.contracts.trace import Trace
from unrender.languages.diagram.figure import Box, Figure, Node
from unrender.languages.diagram.grammar import STYLES
from unrender.languages.diagram.reading.ink import planes_of
from unrender.models.diagram.channels import SOLID_SHAPES
from unrender.models.diagram.chooser_rows import chooser_rows
from unrender.models.diagram.config import DiagramConfig
from unrender.models.diagram.end_targets import end_rows
from unrender.models.diagram.map_targets import map_targets
from unrender.models.diagram.maps import BLANK_PAPER, COARSE_CELL
from unrender.models.diagram.patches import SHIFT_UNIT, UNKNOWN_CLASS, cut_patches, mirrored_shifts

_PATCHES_PER_STATE, _ENDS_PER_STATE = 6, 9
_COMMON_SHAPES = ("ellipse", "box", "diamond", "text")
_RARE_WEIGHT = 3
"""A node of another shape, or with a style, is this many times as likely to give a patch."""
_DOT_AREA = 200
"""A node of fewer square pixels is a dot. Dots are hard to find, so more crops are cut around them."""
_NEAR_PART_SHARE = 0.85
"""The share of crops that are cut around a part of the figure, and not just anywhere."""
_TRANSPOSED_SHARE = 0.15
FINE_UNIT = 254
"""The byte that stands for 1 in the fine map's targets and weights. It is even, so that a half is exact."""


class DiagramBatches:
    """A state stands for one crop and a few patches. The chooser's rows are cheap, so every visit gives its own."""

    def __init__(self, language: Core, config: DiagramConfig) -> None:
        self._config = config

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> dict[str, Array]:
        """Returns these arrays, but for those of a module that does not learn or that the traces have nothing for:

        - `states` []: the number that the loss is divided by.
        - `planes` uint8 [crop, row, column, plane], and the fields of `MapTargets` with a leading crop axis. The fine
          ones are uint8 in steps of 1 / `FINE_UNIT`, and the coarse ones float16.
        - `patches` and `patch_log_sizes`, as in `Patches`, and `patch_shapes`, `patch_styles` and `patch_rounded`
          [node], and `patch_shifts` [node, 4].
        - `end_patches` [end, row, column], and bool `end_classes` [end, class].
        - The arrays of `chooser_rows`.
        """
        parts = []
        with_pictures = [trace for trace in traces if trace.example.problem.target.size]
        if self._config.trains != "choices" and with_pictures:
            for trace, crop_count in zip(with_pictures, _crop_counts(with_pictures, states_per_trace), strict=True):
                greys, figure = trace.example.problem.target, Figure.of(trace.example.program)
                planes = planes_of(greys)
                parts += [_crop_rows(planes, figure, self._config.crop, rng) for _ in range(crop_count)]
                parts.append(_patch_rows(planes, figure, _PATCHES_PER_STATE * states_per_trace, rng))
                parts.append(end_rows(greys, figure, _ENDS_PER_STATE * states_per_trace, rng))
        if self._config.trains != "maps":
            parts += map(chooser_rows, traces)
        return concatenated(parts) | {"states": np.array(len(traces) * states_per_trace)}


def concatenated(parts: Sequence[dict[str, Array]]) -> dict[str, Array]:
    """Joins the arrays of each name along their first axis. A part need not have every name."""
    names = dict.fromkeys(name for part in parts for name in part)
    return {name: np.concatenate([part[name] for part in parts if name in part]) for name in names}


def random_crop(planes: Array, figure: Figure, side: int, rng: np.random.Generator) -> tuple[Array, Figure]:
    """Cuts a square from [plane, row, column], mirrored at random and sometimes transposed.

    Returns it as [row, column, plane], with the figure in its pixels.
    """
    origin, middle = _crop_origin(np.array(planes.shape[1:]), figure, side, rng), (1 + 1j) * side / 2
    x_axis, y_axis = (complex(1 - 2 * rng.integers(2)) * axis for axis in (1, 1j))
    if rng.random() < _TRANSPOSED_SHARE and not any(node.dividers for node in figure.nodes.values()):
        x_axis, y_axis = x_axis * 1j, y_axis * -1j

    def move(point: complex) -> complex:
        offset = point - origin - middle
        return middle + offset.real * x_axis + offset.imag * y_axis

    shift = move(0.5 + 0.5j) - 0.5 - 0.5j  # OpenCV counts from the centre of a pixel, and a figure from its corner
    matrix = np.array([[x_axis.real, y_axis.real, shift.real], [x_axis.imag, y_axis.imag, shift.imag]])
    cut = [
        cv2.warpAffine(plane, matrix, (side, side), flags=cv2.INTER_NEAREST, borderValue=blank)
        for plane, blank in zip(planes, BLANK_PAPER, strict=True)
    ]
    return np.stack(cut, -1), figure.moved(move)


def _crop_counts(traces: Sequence[Trace], mean_count: int) -> Array:
    """Shares out the crops in proportion to the pictures' sides."""
    sides = np.sqrt([trace.example.problem.target.size for trace in traces]).cumsum()
    return np.diff((sides / sides[-1] * len(traces) * mean_count).round(), prepend=0).astype(int)


def _crop_rows(planes: Array, figure: Figure, side: int, rng: np.random.Generator) -> dict[str, Array]:
    crop, moved = random_crop(planes, figure, side, rng)
    targets = map_targets(moved, side)
    return {
        "planes": crop[None],
        "fine": cv2.convertScaleAbs(targets.fine, alpha=FINE_UNIT)[None],
        "fine_weights": cv2.convertScaleAbs(targets.fine_weights, alpha=FINE_UNIT)[None],
        "coarse": targets.coarse.astype(np.float16)[None],
        "coarse_weights": targets.coarse_weights.astype(np.float16)[None],
    }


def _crop_origin(size: Array, figure: Figure, side: int, rng: np.random.Generator) -> complex:
    """Chooses the top left corner of a crop from a picture with `size` rows and columns."""
    nodes = figure.nodes.values()
    anchors = [node.box.centre for node in nodes] + [point for edge in figure.edges for point in edge.points[:3]]
    anchors += 3 * [node.box.centre for node in nodes if node.box.area < _DOT_AREA]
    anchors += [label.box.centre for label in figure.labels[::3]]
    start = rng.random(2) * (size - side)
    if anchors and rng.random() < _NEAR_PART_SHARE:
        anchor = anchors[rng.integers(len(anchors))]
        start = np.array([anchor.imag, anchor.real]) - side * rng.uniform(0.2, 0.8, 2)
    slack = rng.integers(0, COARSE_CELL, 2)
    row, column = np.where(size > side, start.clip(-slack, size - side + slack), rng.random(2) * (size - side)).round()
    return complex(column, row)


def _patch_rows(planes: Array, figure: Figure, count: int, rng: np.random.Generator) -> dict[str, Array]:
    """Draws that many solid nodes, and cuts their patches, half of them mirrored."""
    if not (solid := [node for node in figure.nodes.values() if node.shape != "plate"]):
        return {}
    is_common = [node.shape in _COMMON_SHAPES and node.style == "plain" for node in solid]
    weights = np.where(is_common, 1, _RARE_WEIGHT)
    nodes = [solid[index] for index in rng.choice(len(solid), count, p=weights / weights.sum())]
    boxes = _jittered_boxes(nodes, rng)
    pixels, log_sizes = cut_patches(planes, boxes)
    units = SHIFT_UNIT * np.array([2 * [box.width, box.height] for box in boxes])
    shifts = ((np.array([node.box for node in nodes]) - boxes) / units).astype(np.float32)
    is_mirrored = rng.random(count) < 0.5
    pixels[is_mirrored] = pixels[is_mirrored, :, ::-1]
    shifts[is_mirrored] = mirrored_shifts(shifts[is_mirrored])
    rounded = [node.rounded if node.shape == "box" else None for node in nodes]
    return {
        "patches": pixels,
        "patch_log_sizes": log_sizes,
        "patch_shifts": shifts,
        "patch_shapes": np.array([SOLID_SHAPES.index(node.shape) for node in nodes]),
        "patch_styles": np.array([STYLES.index(node.style) for node in nodes]),
        "patch_rounded": np.array([UNKNOWN_CLASS if value is None else int(value) for value in rounded]),
    }


def _jittered_boxes(nodes: Sequence[Node], rng: np.random.Generator) -> list[Box]:
    """Returns the nodes' boxes with errors like those of the maps."""
    count = len(nodes)
    errors = rng.normal(0, 1, (count, 4)) * rng.uniform(0.01, 0.07, (count, 1))
    errors += rng.exponential(0.01, (count, 1)) * [1, 0, -1, 0]  # the maps cut off sharp tips at the left and right
    return [
        Box(*(node.box + error.clip(-0.2, 0.2) * (2 * [node.box.width, node.box.height])).tolist())
        for node, error in zip(nodes, errors, strict=True)
    ]
