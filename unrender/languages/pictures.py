"""Pictures to ink, and arrays to PNG."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.program.language import Array

MAX_PIXELS = 80_000_000
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".heic", ".heif", ".bmp", ".gif")
_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "HEIF", "BMP", "GIF")
_TOO_LARGE = f"the picture is past the limit of {MAX_PIXELS:,} pixels"
_MIN_CONTRAST = 10
"""Grey levels between paper and the strongest ink, below which a page is blank."""
_SPECK_PIXELS = 20
"""The strongest ink is measured below this many pixels, so that a black speck does not fade a pencil drawing."""
_PAPER_WINDOW = 41
"""Pixels. A mark half as wide as this would be taken for a change of paper."""


def read_ink(path: Path, side: int) -> Array:
    """`ink_of` a file's first page."""
    from pillow_heif import register_heif_opener  # here, since explorers never read a file

    register_heif_opener()
    with naming(path), path.open("rb") as file, _decoding():
        picture = Image.open(file, formats=_FORMATS)
        return ink_of(picture, side)


def ink_of(value: object, side: int) -> Array:
    """A uint8 array [side, side] of how far each pixel is from the paper around it, with 255 for the strongest ink.

    So the colours of ink and paper do not matter. A picture that is not square keeps its shape, at the top left.
    """
    with _decoding():
        picture = _scaled(value if isinstance(value, Image.Image) else _from_array(value), side)
    for backdrop in ("white", "black"):  # light ink on a transparent page shows only on the second
        page = np.asarray(Image.alpha_composite(Image.new("RGBA", picture.size, backdrop), picture).convert("RGB"))
        paper = cv2.medianBlur(page, _PAPER_WINDOW)
        ink = cv2.absdiff(page, paper).max(axis=2)
        grain = 3 * float(np.median(ink))
        if len(marks := np.sort(ink[ink >= _MIN_CONTRAST + min(grain, _MIN_CONTRAST)])):
            strong = int(marks[-_SPECK_PIXELS:][0])
            if grain >= strong or _is_photograph(ink, paper, strong):
                raise UnrenderError("the picture looks like a photograph or a texture, not a line drawing")
            ink = np.interp(ink, (grain, strong), (0, 255)).round().astype(np.uint8)
            return np.pad(ink, ((0, side - picture.height), (0, side - picture.width)))
    raise UnrenderError("the picture is blank")


def to_png(pixels: Array) -> bytes:
    """Encodes a uint8 array [row, column] of greys or [row, column, 3] of colours."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def _is_photograph(ink: Array, paper: Array, strong: int) -> bool:
    """A drawing is mostly paper. Squared paper covers more and a shadow changes the paper, but neither does both."""
    cover = float((ink > strong / 10).mean())
    change = float(np.ptp(np.percentile(paper, (2, 98), axis=(0, 1)), axis=0).max()) / strong
    return cover > 0.5 or (cover > 0.25 and change > 0.6) or change > 3


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise UnrenderError(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise UnrenderError("not a PNG, JPEG, WebP, TIFF, HEIC, BMP or GIF picture, or damaged at its start") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise UnrenderError(f"the picture is damaged: {' '.join(str(error).split())}") from None


def _from_array(value: object) -> Image.Image:
    if not hasattr(value, "__array__"):
        raise UnrenderError(f"expected a path, a PIL image or an array, not {type(value).__name__}")
    pixels = np.asarray(value)
    if pixels.dtype.kind not in "buif" or pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,), (4,)):
        found = f"{pixels.dtype} of shape {pixels.shape}"
        raise UnrenderError(f"expected numbers of shape (rows, columns) or (rows, columns, 1, 3 or 4), not {found}")
    _check_size(*pixels.shape[:2])
    return Image.fromarray(_eight_bits(pixels[:, :, 0] if pixels.shape[2:] == (1,) else pixels))


def _check_size(rows: int, columns: int) -> None:
    if not 0 < rows * columns <= MAX_PIXELS:
        raise UnrenderError(_TOO_LARGE if rows * columns else "the picture has no pixels")


def _eight_bits(pixels: Array) -> Array:
    """The range of other types is a matter of convention, so it is taken from the values."""
    if pixels.dtype == np.uint8:
        return pixels
    levels = np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0, neginf=0)
    levels -= min(0, levels.min())
    levels *= 255 / max(float(levels.max()), 1e-6)
    return levels.round(out=levels).astype(np.uint8)


def _scaled(picture: Image.Image, side: int) -> Image.Image:
    """Upright, as RGBA, with its longer side that long."""
    _check_size(*picture.size)
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith(("I", "F")):  # Pillow would clip these to 8 bits, not scale them
        picture = Image.fromarray(_eight_bits(np.asarray(picture)))
    width, height = (max(1, round(length * side / max(picture.size))) for length in picture.size)
    resampling = Image.Resampling.HAMMING if max(picture.size) > side else Image.Resampling.BICUBIC
    return picture.convert("RGBA").resize((width, height), resampling)
