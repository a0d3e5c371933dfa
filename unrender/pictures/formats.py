"""Tells a picture file's format by its first bytes, and opens it without changing any of Pillow's settings."""

import io
import re
from typing import IO

from PIL import Image, UnidentifiedImageError

from unrender.errors import UnrenderError
from unrender.pictures import jpeg, png

_PREFIX_BYTES = 1024
_PLAIN_FORMATS = ("WEBP", "TIFF", "AVIF", "BMP", "GIF")
_HEIF_BRAND = re.compile(rb"....ftyp(he[iv][cxms]|m[is]f1(?!(....){1,8}avi[fs]))", re.DOTALL)
"""The brands mif1 and msf1 may stand for AVIF too, which the brands after them then say."""
_OTHER_KINDS = {
    rb"%PDF": "a PDF, so export the page as PNG",
    rb"(?i)\s*<(!doctype html|html)": "a web page, so save the picture itself",
    rb"(?s).*<svg\b": "an SVG, so export it as PNG",
    rb"\xff\x0a|\0\0\0\x0cJXL ": "a JPEG XL, so convert it to PNG or JPEG",
}


def open_picture(file: IO[bytes]) -> Image.Image:
    """Reads the header. The pixels are decoded when they are first used."""
    if not file.seekable():
        file = io.BytesIO(file.read())
    prefix = file.read(_PREFIX_BYTES)
    file.seek(0)
    if prefix.startswith(jpeg.SIGNATURE):
        return jpeg.JpegFile(file)
    if prefix.startswith(png.SIGNATURE):
        return png.png_file(file)
    if _HEIF_BRAND.match(prefix):
        from pi_heif import HeifImageFile  # type: ignore[import-untyped]  # here, since few files need it

        return HeifImageFile(file)
    try:
        return Image.open(file, formats=_PLAIN_FORMATS)
    except UnidentifiedImageError:
        kinds = (f": it is {kind}" for pattern, kind in _OTHER_KINDS.items() if re.match(pattern, prefix))
        cause = next(kinds, ", or damaged at its start")
        raise UnrenderError(f"not a PNG, JPEG, WebP, AVIF, HEIC, TIFF, BMP or GIF picture{cause}") from None
