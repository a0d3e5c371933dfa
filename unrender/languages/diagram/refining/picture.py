"""The picture as the refiner measures it: in colour, and no larger than its lines need."""

import math
from collections.abc import Iterable
from functools import cached_property

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Figure
from unrender.languages.diagram.reading.ink import dark_on_light
from unrender.languages.diagram.scale import usual_node_size

_MAX_NODE_SIZE, _SMALL_SIDE = 110, 1300
"""Pixels. A picture is reduced until its usual node is no larger than the first, or its longer side than the second."""
_MAX_SIDE = 4000
_PAPER_SAMPLES = 48
"""Along each side of the figure."""
_FLAT_LEVELS, _FLAT_SHARE = 2, 0.55
"""A page that a program made has at least this share of its paper within so many levels of the usual one."""


class Picture:
    """`figure` and `unit`, its usual node size, are in the pixels of the reduced picture."""

    def __init__(self, greys: Array, colours: Array | None, figure: Figure) -> None:
        unit, side = usual_node_size(figure), max(greys.shape)
        factor = math.ceil(max(min(unit / _MAX_NODE_SIZE, side / _SMALL_SIDE), side / _MAX_SIDE))
        factor = min(factor, *greys.shape)
        self.figure = figure.moved(lambda point: (point - (factor - 1) * (0.5 + 0.5j)) / factor)
        self.unit = unit / factor
        self.pixels = _reduced(greys if colours is None else colours, factor)
        """uint8 [row, column, RGB], or [row, column] if the picture has no colour."""
        tones = self.pixels if colours is None else cv2.transform(self.pixels, np.full((1, 3), 1 / 3))
        step = math.ceil(max(tones.shape) / _SMALL_SIDE)
        sparse = tones[::step, ::step]
        self.is_dark = dark_on_light(sparse) is not sparse
        self.greys = 255 - tones if self.is_dark else tones
        """uint8 [row, column], with ink darker than paper. The channels count alike, so that yellow shows."""

    def colours_at(self, points: Array) -> Array:
        """float [point, RGB], from the nearest pixels."""
        found = self.pixels[self.indices(points)].astype(float)
        return found if self.pixels.ndim == 3 else np.repeat(found[:, None], 3, 1)

    def indices(self, points: Array) -> tuple[Array, Array]:
        """The row and the column of the pixel that is nearest to each point."""
        rows, columns = self.greys.shape
        return (
            np.minimum(np.maximum(points.imag + 0.5, 0), rows - 1).astype(int),
            np.minimum(np.maximum(points.real + 0.5, 0), columns - 1).astype(int),
        )

    def greys_at(self, points: Array) -> Array:
        """uint8 greys, interpolated at a two-dimensional array of points."""
        places = np.ascontiguousarray(points, np.complex64).view(np.float32).reshape(*points.shape, 2)
        return cv2.remap(self.greys, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    @cached_property
    def in_text(self) -> Array:
        """bool [row, column]."""
        return self._mask(self.figure.text_boxes)

    @cached_property
    def in_node(self) -> Array:
        """bool [row, column]. Plates do not count."""
        return self._mask(node.box for node in self.figure.nodes.values() if node.shape != "plate")

    def _mask(self, boxes: Iterable[Box]) -> Array:
        mask = np.zeros(self.greys.shape, bool)
        for box in boxes:
            mask[slices(box)] = True
        return mask

    @cached_property
    def paper(self) -> Array:
        """The usual colour around the nodes, float [RGB]."""
        return median(self._paper_samples)

    @cached_property
    def is_photo(self) -> bool:
        """Whether the paper is uneven, as it is in a photograph and in most scans."""
        return bool(np.mean(abs(self._paper_samples - self.paper).max(1) <= _FLAT_LEVELS) < _FLAT_SHARE)

    @cached_property
    def _paper_samples(self) -> Array:
        """Colours from outside all nodes or, if plates cover nearly everything, from outside the others."""
        rows, columns = self.greys.shape
        x1, y1, x2, y2 = self.figure.bounds.grown(0.3 * self.unit)
        xs = np.linspace(max(x1, 0), min(x2, columns - 1), _PAPER_SAMPLES)
        ys = np.linspace(max(y1, 0), min(y2, rows - 1), _PAPER_SAMPLES)
        is_free = np.ones((2, len(ys), len(xs)), bool)
        for node in self.figure.nodes.values():
            box = node.box.grown(2)
            covered = ((ys > box.y1) & (ys < box.y2))[:, None] & (xs > box.x1) & (xs < box.x2)
            is_free[: 1 if node.shape == "plate" else 2] &= ~covered
        points = xs + 1j * ys[:, None]
        return self.colours_at(next((points[free] for free in is_free if free.mean() > 0.03), points.ravel()))


def slices(box: Box) -> tuple[slice, slice]:
    """The rows and the columns of a picture that the box covers."""
    x1, y1, x2, y2 = (max(0, round(side)) for side in box)
    return slice(y1, y2), slice(x1, x2)


def quantile(values: Array, share: float) -> Array:
    """The value at that share of the sorted first axis. On short arrays it is many times quicker than NumPy's."""
    return np.sort(values, 0)[round(share * (len(values) - 1))]


def median(values: Array) -> Array:
    return quantile(values, 0.5)


def _reduced(pixels: Array, factor: int) -> Array:
    """A whole factor, on sides that it divides, takes OpenCV's quick way."""
    if factor == 1:
        return np.ascontiguousarray(pixels)
    rows, columns = (side // factor for side in pixels.shape[:2])
    return cv2.resize(pixels[: rows * factor, : columns * factor], (columns, rows), interpolation=cv2.INTER_AREA)
