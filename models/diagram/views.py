"""Runs the map encoder over a picture at one scale, and averages its maps over mirror images."""

from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.cancellation import raise_if_cancelled
from unrender.languages.diagram.reading.ink import planes_of
from unrender.languages.diagram.scale import scaled
from unrender.models.diagram import channels
from unrender.models.diagram.candidates.peaks import clear_node_count, solid_nodes
from unrender.models.diagram.end_patches import EndCutter
from unrender.models.diagram.inference import DiagramInference, EncoderOutput
from unrender.models.diagram.maps import BLANK_PAPER, COARSE_CELL, DEEPEST_CELL, FINE_CELL, Maps
from unrender.models.diagram.patches import SIDE_SHIFTS, cut_patches, mirrored_shifts

_STRONG_INK, _FAINT_INK = np.float32(200), 40
"""The values of a strong stroke and of a faint one in the first plane."""
MARGIN = 2 * COARSE_CELL
"""Blank paper around the picture. The encoder learns on crops, so it takes what touches their edge to run on."""


class Mirror(NamedTuple):
    """Whether a mirror image reverses x, and whether it reverses y."""

    x: bool
    y: bool

    def flip(self, array: Array) -> Array:
        """Returns a view of an array [row, column, ...] in this mirror."""
        return array[:: -1 if self.y else 1, :: -1 if self.x else 1]


class ScaledView:
    """A picture at one scale, with the maps of the mirror images that have been encoded so far."""

    def __init__(self, inference: DiagramInference, greys: Array, scale: float) -> None:
        raise_if_cancelled()
        self.scale = scale
        self._inference = inference
        self._ends = partial(_end_classes, inference, greys, scale)
        self._planes = planes_of(scaled(greys, scale))
        self._padded = _padded(self._planes)
        darkest = cv2.dilate(self._padded[..., 0].copy(), np.ones((6, 6), np.uint8))
        self._darkness = darkest[2::FINE_CELL, 2::FINE_CELL, None] / _STRONG_INK
        self._strokes = cv2.dilate(self._planes[0], np.ones((3, 3), np.uint8)) > _FAINT_INK
        self._fine_sum, self._coarse_sum, _ = inference.encode(self._padded)
        self._count = 1

    def add_mirror(self, mirror: Mirror) -> None:
        """Encodes a mirror image, whose maps then count in the average."""
        raise_if_cancelled()
        output = _mirrored_back(self._inference.encode(mirror.flip(self._padded)), mirror)
        self._fine_sum += output.fine
        self._coarse_sum += output.coarse
        self._count += 1

    def maps(self) -> Maps:
        """Returns the average of the maps so far."""
        fine, coarse = (np.s_[MARGIN // cell :, MARGIN // cell :] for cell in (FINE_CELL, COARSE_CELL))
        with_darkness = np.dstack([self._fine_sum[fine] / self._count, self._darkness[fine]])
        return Maps(with_darkness, self._coarse_sum[coarse] / self._count, self.scale, self._strokes, self._ends)

    def classified_maps(self) -> Maps:
        """Returns the maps with the node classifier's outputs, which are the mean over a patch and its mirror image."""
        maps = self.maps()
        maps = maps._replace(clear_nodes=clear_node_count(maps))
        pixels, log_sizes = cut_patches(self._planes, [found.node.box for found in solid_nodes(maps)])
        plain, mirrored = (self._inference.classify_nodes(pixels[:, :, ::step], log_sizes) for step in (1, -1))
        mirrored[:, SIDE_SHIFTS] = mirrored_shifts(mirrored[:, SIDE_SHIFTS])
        return maps._replace(class_outputs=(plain + mirrored) / 2)


def _end_classes(inference: DiagramInference, greys: Array, scale: float, points: Array, outward: Array) -> Array:
    return inference.classify_ends(EndCutter(greys, scale).patches(points, outward))


def _padded(planes: Array) -> Array:
    """From [plane, row, column] to [row, column, plane], with a margin, in whole cells of the deepest layer."""
    sides = np.add(planes.shape[1:], 2 * MARGIN)
    padded = np.full((*sides + -sides % DEEPEST_CELL, 2), BLANK_PAPER, np.uint8)
    padded[MARGIN : sides[0] - MARGIN, MARGIN : sides[1] - MARGIN] = planes.transpose(1, 2, 0)
    return padded


def _mirrored_back(output: EncoderOutput, mirror: Mirror) -> EncoderOutput:
    """Turns the maps of a mirror image into maps of the picture itself. It changes the arrays of `output`."""
    fine, coarse, backward = map(mirror.flip, output)
    ink, forward, corners = (fine[..., part] for part in (channels.INK, channels.FORWARD, channels.PLATE_CORNERS))
    # For x and for y: each plate corner's opposite, and the connector axes whose direction the flip reverses.
    effects = ([1, 0, 3, 2], slice(0, 1)), ([2, 3, 0, 1], slice(1, 4))
    for axis, (opposite_corners, reversed_axes) in enumerate(effects):
        if not mirror[axis]:
            continue
        for box in (channels.NODE_BOX, channels.TEXT_BOX):
            coarse[..., box.start + axis] *= -1
        corners[:] = corners[..., opposite_corners]
        for by_axis in (ink, forward, backward):
            _swap(by_axis[..., 1], by_axis[..., 3])  # the two diagonals
        _swap(forward[..., reversed_axes], backward[..., reversed_axes])
    return EncoderOutput(fine, coarse, backward)


def _swap(first: Array, second: Array) -> None:
    first[:], second[:] = second, first.copy()
