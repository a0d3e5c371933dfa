"""A user's picture or array as a canvas of the size and type of a language's blank one."""

from pathlib import Path
from tokenize import TokenError

import numpy as np
from PIL import Image

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.pictures import canvases, images
from unrender.pictures.canvases import Palette

SUFFIXES = (*images.SUFFIXES, ".npy")
_MAX_STRETCH = 1.1


def read_target(path: Path, blank: Array, palette: Palette) -> Array:
    if path.suffix.lower() != ".npy":
        with images.opened(path) as picture:
            return target_of(picture, blank, palette)
    with naming(path):
        try:
            array = np.lib.format.open_memmap(path, "r")  # it never unpickles, nor allocates what a header claims
        except (ValueError, OverflowError, SyntaxError, TokenError):
            raise UnrenderError("not a .npy file of numbers, or damaged; write it with numpy.save") from None
        return target_of(array, blank, palette)


def target_of(value: object, blank: Array, palette: Palette) -> Array:
    """An array of the canvas's shape holds its values. Anything else is a picture of it, at any scale."""
    if isinstance(value, Image.Image):
        return _from_picture(value, blank, palette)
    try:
        array = np.asarray(value)
    except ValueError:
        raise UnrenderError("the rows of the array differ in length") from None
    if array.dtype.kind not in "buif":
        found = f"an array of {array.dtype}" if array.ndim else type(value).__name__
        raise UnrenderError(f"expected a path, a PIL image or an array of numbers, not {found}")
    if array.shape == blank.shape:
        return _from_values(array, blank, palette)
    if array.shape[2:] not in ((3,), (4,)) and (array.ndim != 2 or blank.ndim != 2 or len(palette)):
        raise UnrenderError(f"expected an array of shape {blank.shape}, or an RGB picture, not {array.shape}")
    return _from_picture(array, blank, palette)


def _from_values(array: Array, blank: Array, palette: Palette) -> Array:
    if not np.isfinite(array).all():
        raise UnrenderError("the array holds NaN or infinity")
    top = canvases.brightest(blank, palette)
    if len(palette):
        if not np.isin(array, range(len(palette))).all():
            raise UnrenderError(f"the array must hold places in the palette: whole numbers from 0 to {top}")
        return np.array(array, blank.dtype)
    if array.dtype.kind == blank.dtype.kind == "f" and array.max() < 2:  # noise may pass 0 and 1
        return np.array(array, blank.dtype)
    if array.min() < 0 or array.max() > 255:
        raise UnrenderError(f"the array must hold values from 0 to {top}, not {array.min()} to {array.max()}")
    full = 255 if array.max() > 1 or (top == 255 and array.dtype.kind in "ui") else 1
    values = np.array(array, float) * top / full
    return (values if blank.dtype.kind == "f" else values.round()).astype(blank.dtype)


def _from_picture(value: object, blank: Array, palette: Palette) -> Array:
    backdrop = Image.fromarray(canvases.pixels(blank, palette)).convert("RGBA")
    with images.decoding():
        picture = images.upright(value)
    stretch = picture.width / picture.height * backdrop.height / backdrop.width
    if max(stretch, 1 / stretch) > _MAX_STRETCH:
        raise UnrenderError(
            f"the picture is {picture.width} x {picture.height}, but the canvas is "
            f"{backdrop.width} x {backdrop.height}; crop it to those proportions"
        )
    # The mean of two colours of a palette may be nearest to a third.
    picture = picture.resize(backdrop.size, Image.Resampling.NEAREST if len(palette) else Image.Resampling.BOX)
    return canvases.from_pixels(np.asarray(Image.alpha_composite(backdrop, picture))[:, :, :3], blank, palette)
