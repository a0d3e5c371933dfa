"""What a canvas means unless its language says otherwise.

It is [column], [row, column] or [row, column, channel]. It holds bools, floats from 0 to 1, or integers from 0 to 255,
which are places in the palette if there is one.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from unrender.arrays import Array
from unrender.errors import UnrenderError

Palette: TypeAlias = Sequence[tuple[int, int, int]]


def brightest(canvas: Array, palette: Palette) -> int:
    """The largest value that such a canvas may hold."""
    return len(palette) - 1 if len(palette) else 1 if canvas.dtype.kind in "bf" else 255


def planes(canvas: Array, palette: Palette) -> Array:
    """uint8 [channel, row, column]. Each colour of a palette has channels of its own."""
    layers = _layers(canvas)
    if len(palette):
        layers = np.concatenate([layers == index for index in range(len(palette))])
    return np.ascontiguousarray(_levels(layers))


def pixels(canvas: Array, palette: Palette) -> Array:
    """uint8 [row, column, 3]. Channels that are not red, green and blue stand side by side."""
    if is_rgb(canvas, palette):
        return _levels(canvas)
    flat = np.hstack(list(_layers(canvas)))
    if len(palette):
        return np.array(palette, np.uint8).take(flat.astype(int), axis=0, mode="clip")
    return _levels(flat)[:, :, None].repeat(3, axis=2)


def from_pixels(colours: Array, blank: Array, palette: Palette) -> Array:
    """The canvas like `blank` whose `pixels` are nearest to `colours`."""
    if len(palette):
        values = np.square(colours[:, :, None].astype(int) - np.array(palette)).sum(3).argmin(2)
    else:
        values = (colours if is_rgb(blank, palette) else colours @ (0.299, 0.587, 0.114)) / 255 * brightest(blank, ())
    if not is_rgb(blank, palette):
        values = np.dstack(np.hsplit(values, len(_layers(blank)))).reshape(blank.shape)
    return (values if blank.dtype.kind == "f" else values.round()).astype(blank.dtype)


def is_rgb(canvas: Array, palette: Palette) -> bool:
    return canvas.shape[2:] == (3,) and not len(palette)


def _layers(canvas: Array) -> Array:
    if not 1 <= canvas.ndim <= 3:
        raise UnrenderError(f"a canvas of shape {canvas.shape} is no picture; give it 1 to 3 axes")
    return np.moveaxis(np.atleast_3d(canvas), 2, 0)


def _levels(canvas: Array) -> Array:
    if canvas.dtype == np.uint8:
        return canvas
    return np.clip(canvas * (255.0 / brightest(canvas, ())), 0, 255).round().astype(np.uint8)
