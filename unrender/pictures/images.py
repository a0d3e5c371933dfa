"""Pictures from files and arrays, upright and with failures that name the cause, and encoding PNG."""

import io
import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.files import DOCUMENT_SUFFIXES, naming
from unrender.pictures.formats import open_page
from unrender.pictures.jpeg import JpegFile
from unrender.pictures.orientation import as_stored, orientation_of, upright_size
from unrender.pictures.pages import Page, check_page
from unrender.warning_filters import ignoring_warnings

MAX_PIXELS = 128_000_000
MAX_JPEG_PIXELS = 210_000_000
"""It is higher, since a JPEG can be decoded straight to greys or to a smaller size."""
SUFFIXES = (
    *(".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".pjpeg", ".pjp", ".mpo", ".webp", ".avif"),
    *(".heic", ".heif", ".hif", ".tif", ".tiff", ".bmp", ".gif"),
)
SUFFIXES_WITH_DOCUMENTS = (*SUFFIXES, *DOCUMENT_SUFFIXES)
_LARGE_PIXELS = 32_000_000
"""A picture with more is never held in full colour and size, except by its decoder."""
_BAND_PIXELS = 1 << 20
"""So many are converted at a time, so that no step makes another copy of the whole picture."""
_DAMAGE = (
    *(OSError, SyntaxError, ValueError, EOFError, RuntimeError),
    *(TypeError, LookupError, AttributeError, ArithmeticError, struct.error),
)
"""Pillow raises the first row on purpose, and the second where a field is not of the type that it expects."""


class Upright(NamedTuple):
    picture: Image.Image
    """RGBA, unless RGB was asked for. A very large one is reduced by a whole factor."""
    size: tuple[int, int]
    """The width and height of the whole upright input."""


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """A file's first page, for `upright_greys` and then one call of `upright`. Errors in the block name the file."""
    with opened_page(path) as page:
        yield page.picture


@contextmanager
def opened_page(path: Path, number: int | None = None, font: Path | None = None) -> Iterator[Page]:
    """Like `opened`, for any page. `font` is for the text of an SVG, where the system has no other."""
    with naming(path), path.open("rb") as file, decoding():
        yield open_page(file, number or 1, font)


def page_of(value: object, number: int | None = None) -> Page:
    """A PIL image or an array as a page, of which it has only one."""
    check_page(number or 1, 1)
    with decoding():
        return Page(_checked(value))


@contextmanager
def decoding() -> Iterator[None]:
    try:
        with ignoring_warnings(r"(PIL|pi_heif)\b"):
            yield
    except Image.DecompressionBombError:  # a host program may have set Pillow's limit below ours
        raise _too_large(min(MAX_PIXELS, 2 * (Image.MAX_IMAGE_PIXELS or MAX_PIXELS))) from None
    except MemoryError:
        raise UnrenderError("there is not enough memory to decode the picture") from None
    except _DAMAGE as error:
        raise UnrenderError(f"the picture is damaged: {' '.join(str(error).split())}") from None


def upright(value: object, share: float = 1, mode: str = "RGBA") -> Upright:
    """A PIL image or an array, in colour. It is reduced if it has more than that share of a large picture's pixels."""
    with decoding():
        picture = _checked(value)
        width, height = picture.size
        if isinstance(picture, JpegFile) and picture.tile and (factor := _reduction(picture, share)) > 1:
            factor = 1 << (factor - 1).bit_length()  # the decoder can only halve
            picture.draft(None, (max(1, width // factor), max(1, height // factor)))
        orientation = orientation_of(picture)
        pixels = _upright_pixels(picture, orientation, mode, _reduction(picture, share))
    return Upright(Image.fromarray(pixels), upright_size((width, height), orientation))


def upright_greys(value: object) -> tuple[Array, Array | None]:
    """A PIL image or an array at full size: its greys and, if any pixel is not opaque, its alpha, as uint8."""
    with decoding():
        picture = _checked(value)
        if isinstance(picture, JpegFile) and _reduction(picture) > 1:
            picture = picture.reopened()
            picture.draft("L", None)
        orientation = orientation_of(picture)
        if not picture.has_transparency_data:
            return _upright_pixels(picture, orientation, "L")[:, :, 0], None
        greys, alpha = np.moveaxis(_upright_pixels(picture, orientation, "LA"), 2, 0)
    return greys.copy(), alpha.copy() if alpha.min() < 255 else None


def to_png(pixels: Array) -> bytes:
    """Encodes a uint8 array [row, column] of greys or [row, column, 3] of colours."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def _checked(value: object) -> Image.Image:
    picture = value if isinstance(value, Image.Image) else _from_array(value)
    _check_size(*picture.size, MAX_JPEG_PIXELS if picture.format in ("JPEG", "MPO") else MAX_PIXELS)
    return picture


def _reduction(picture: Image.Image, share: float = 1) -> int:
    return math.ceil(math.sqrt(picture.width * picture.height / (share * _LARGE_PIXELS)))


def _upright_pixels(picture: Image.Image, orientation: int, mode: str, factor: int = 1) -> Array:
    """uint8 [row, column, channel of `mode`], with each side divided by `factor`."""
    if picture.mode.startswith(("I", "F")):  # Pillow would clip these to 8 bits, not scale them
        picture = Image.fromarray(_eight_bits(np.asarray(picture)))
    width, height = upright_size((-(-picture.width // factor), -(-picture.height // factor)), orientation)
    pixels = np.empty((height, width, len(mode)), np.uint8)
    stored, rows = as_stored(pixels, orientation), max(1, _BAND_PIXELS // picture.width // factor)
    for top in range(0, len(stored), rows):
        band = picture.crop((0, top * factor, picture.width, min((top + rows) * factor, picture.height)))
        if band.mode not in ("L", "RGB") or band.has_transparency_data:  # not every mode converts to every other
            band = band.convert("RGBA")
        band = band if band.mode == mode else band.convert(mode)
        stored[top : top + rows] = np.atleast_3d(np.asarray(band.reduce(factor) if factor > 1 else band))
    return pixels


def _from_array(value: object) -> Image.Image:
    if not hasattr(value, "__array__"):
        raise UnrenderError(f"expected a path, a PIL image or an array, not {type(value).__name__}")
    pixels = np.asarray(value)
    if pixels.dtype.kind not in "buif" or pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,), (4,)):
        found = f"{pixels.dtype} of shape {pixels.shape}"
        raise UnrenderError(f"expected numbers of shape (rows, columns) or (rows, columns, 1, 3 or 4), not {found}")
    _check_size(len(pixels), pixels.shape[1], MAX_PIXELS)
    return Image.fromarray(_eight_bits(pixels[:, :, 0] if pixels.shape[2:] == (1,) else pixels))


def _check_size(rows: int, columns: int, limit: int) -> None:
    if not 0 < rows * columns <= limit:
        raise _too_large(limit) if rows * columns else UnrenderError("the picture has no pixels")


def _too_large(limit: int) -> UnrenderError:
    return UnrenderError(f"the picture is past the limit of {limit:,} pixels")


def _eight_bits(pixels: Array) -> Array:
    """The range of other types is a matter of convention, so it is taken from the values."""
    if pixels.dtype == np.uint8:
        return pixels
    with np.errstate(over="ignore"):
        levels = np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0, neginf=0)
    levels -= min(0, levels.min())
    levels *= 255 / max(float(levels.max()), 1e-6)
    return levels.round(out=levels).astype(np.uint8)
