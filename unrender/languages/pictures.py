"""Picture files to ink, and arrays to PNG."""

import io
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.program.language import Array

MAX_PIXELS = 80_000_000
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp", ".gif")
_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF")
_MIN_CONTRAST = 10
"""Grey levels between paper and the strongest ink, below which a page is blank."""
_SPECK_PIXELS = 20
"""The strongest ink is measured below this many pixels, so that a black speck does not fade a pencil drawing."""
_PAPER_WINDOW = 41
"""Pixels. A mark half as wide as this would be taken for a change of paper."""


def read_ink(path: Path, side: int) -> Array:
    """A uint8 array [side, side] of how far each pixel is from the paper around it, with 255 for the strongest ink.

    So the colours of ink and paper do not matter. A picture that is not square keeps its shape, at the top left.
    """
    with naming(path):
        picture = _decoded(path)
        size = [max(1, round(length * side / max(picture.size))) for length in picture.size]
        shrinking = max(picture.size) >= side
        picture = picture.resize((size[0], size[1]), Image.Resampling.BOX if shrinking else Image.Resampling.BICUBIC)
        for backdrop in ("white", "black"):  # light ink on a transparent page shows only on the second
            page = np.asarray(Image.alpha_composite(Image.new("RGBA", picture.size, backdrop), picture).convert("RGB"))
            ink = cv2.absdiff(page, cv2.medianBlur(page, _PAPER_WINDOW)).max(axis=2)
            if ink.max() >= _MIN_CONTRAST:
                strong = np.sort(ink[ink >= _MIN_CONTRAST])[-_SPECK_PIXELS:][0]
                ink = cv2.convertScaleAbs(ink, alpha=255 / int(strong))
                return np.pad(ink, ((0, side - size[1]), (0, side - size[0])))
        raise UnrenderError("the picture is blank")


def to_png(pixels: Array) -> bytes:
    """Encodes a uint8 array [row, column] of greys or [row, column, 3] of colours."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def _decoded(path: Path) -> Image.Image:
    """The first page, upright, as RGBA."""
    too_large = UnrenderError(f"the picture is past the limit of {MAX_PIXELS:,} pixels")
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            opened = Image.open(file, formats=_FORMATS)
            if opened.width * opened.height > MAX_PIXELS:
                raise too_large
            picture = ImageOps.exif_transpose(opened)
            if picture.mode.startswith(("I", "F")):  # Pillow would clip these to 8 bits, not scale them
                levels = np.nan_to_num(np.asarray(picture, np.float32))
                picture = Image.fromarray(cv2.convertScaleAbs(levels, alpha=255 / max(float(levels.max()), 1e-6)))
            return picture.convert("RGBA")
        except Image.DecompressionBombError:
            raise too_large from None
        except UnidentifiedImageError:
            raise UnrenderError("not a PNG, JPEG, WebP, TIFF, BMP or GIF picture, or damaged at its start") from None
        except (OSError, SyntaxError, ValueError, EOFError) as error:
            raise UnrenderError(f"the picture is damaged: {error}") from None
