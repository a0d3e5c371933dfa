"""Picture files: decoding them with failures that name the cause, and encoding PNG."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.files import naming

MAX_PIXELS = 80_000_000
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".heic", ".heif", ".bmp", ".gif")
_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "HEIF", "BMP", "GIF")
_TOO_LARGE = f"the picture is past the limit of {MAX_PIXELS:,} pixels"


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """A file's first page. Errors in the block name the file."""
    from pillow_heif import register_heif_opener  # here, since explorers never read a file

    register_heif_opener()
    with naming(path), path.open("rb") as file, decoding():
        yield Image.open(file, formats=_FORMATS)


@contextmanager
def decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise UnrenderError(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise UnrenderError("not a PNG, JPEG, WebP, TIFF, HEIC, BMP or GIF picture, or damaged at its start") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise UnrenderError(f"the picture is damaged: {' '.join(str(error).split())}") from None


def upright(value: object) -> Image.Image:
    """A PIL image or an array, as RGBA."""
    picture = value if isinstance(value, Image.Image) else _from_array(value)
    _check_size(*picture.size)
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith(("I", "F")):  # Pillow would clip these to 8 bits, not scale them
        picture = Image.fromarray(_eight_bits(np.asarray(picture)))
    return picture.convert("RGBA")


def to_png(pixels: Array) -> bytes:
    """Encodes a uint8 array [row, column] of greys or [row, column, 3] of colours."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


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
