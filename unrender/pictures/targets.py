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
_MAX_INK_SPREAD = 16
"""Ink is of one colour if no channel varies by more, out of 255."""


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
    picture, (width, height) = images.upright(value)
    stretch = width / height * backdrop.height / backdrop.width
    if max(stretch, 1 / stretch) > _MAX_STRETCH:
        raise UnrenderError(
            f"the picture is {width} x {height}, but the canvas is "
            f"{backdrop.width} x {backdrop.height}; crop it to those proportions"
        )
    # The mean of two colours of a palette may be nearest to a third.
    small = picture.resize(backdrop.size, Image.Resampling.NEAREST if len(palette) else Image.Resampling.BOX)
    target = _over(blank, small, palette)
    is_opaque = picture.getchannel("A").getextrema() == (255, 255)
    if not _is_blank(target, blank, palette) or _is_uniform(picture) or (is_opaque and not _is_uniform(backdrop)):
        return target
    is_grey = not len(palette) and blank.shape[2:] in ((), (1,))
    if (is_grey or blank.dtype == bool) and _is_stencil(small):
        ink = Image.new("RGBA", small.size, "white" if canvases.pixels(blank, ()).mean() < 128 else "black")
        ink.putalpha(small.getchannel("A"))
        if not _is_blank(target := _over(blank, ink, ()), blank, ()):
            return target
    raise UnrenderError(
        "nothing in the picture differs enough from the blank canvas, so it would be read as empty; draw it in the "
        "colours that `unrender render` uses, with a mask's values at 0 and 255"
    )


def _over(blank: Array, picture: Image.Image, palette: Palette) -> Array:
    """The canvas that shows an RGBA picture of its size, laid over the blank one."""
    backdrop = Image.fromarray(canvases.pixels(blank, palette)).convert("RGBA")
    return canvases.from_pixels(np.asarray(Image.alpha_composite(backdrop, picture))[:, :, :3], blank, palette)


def _is_blank(target: Array, blank: Array, palette: Palette) -> bool:
    return np.array_equal(canvases.pixels(target, palette), canvases.pixels(blank, palette))


def _is_uniform(picture: Image.Image) -> bool:
    """Whether an RGBA picture has one colour, or is wholly transparent."""
    return picture.getcolors(1) is not None or picture.getchannel("A").getbbox() is None


def _is_stencil(picture: Image.Image) -> bool:
    """Whether an RGBA picture is ink of one colour on a transparent ground."""
    pixels = np.asarray(picture)
    inked = pixels[:, :, 3] > pixels[:, :, 3].max() / 2  # the colours of fainter pixels are imprecise
    return bool(inked.any() and not inked.all() and np.ptp(pixels[inked][:, :3], axis=0).max() <= _MAX_INK_SPREAD)
