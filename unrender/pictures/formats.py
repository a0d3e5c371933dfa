"""Tells a picture file's format by its first bytes, and opens it without changing any of Pillow's settings."""

import io
import re
from functools import partial
from pathlib import Path
from typing import IO

from PIL import Image, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from unrender.errors import UnrenderError
from unrender.pictures import jpeg, pdf, png, svg
from unrender.pictures.isolation import drawn_apart
from unrender.pictures.pages import Page, check_page

_PREFIX_BYTES = 1024
_PLAIN_FORMATS = ("WEBP", "TIFF", "AVIF", "BMP", "GIF")
_HEIF_BRAND = re.compile(rb"....ftyp(he[iv][cxms]|m[is]f1(?!(....){1,8}avi[fs]))", re.DOTALL)
"""The brands mif1 and msf1 may stand for AVIF too, which the brands after them then say."""
_OTHER_KINDS = {
    rb"\Z": "empty",
    rb"(?is).{0,400}<(!doctype html|html)": "a web page, so save the picture itself",
    rb"\xff\x0a|\0\0\0\x0cJXL ": "a JPEG XL, so convert it to PNG or JPEG",
}


def open_page(file: IO[bytes], number: int = 1, font: Path | None = None) -> Page:
    """A PDF or an SVG is drawn at once. The pixels of any other file are decoded when they are first used."""
    if not file.seekable():
        file = io.BytesIO(file.read())
    prefix = file.read(_PREFIX_BYTES)
    file.seek(0)
    if svg.SIGNATURE.match(prefix):
        check_page(number, 1)
        return drawn_apart("SVG", partial(svg.svg_page, _content(file, "SVG", svg.MAX_BYTES), font))
    if pdf.SIGNATURE.match(prefix):
        return drawn_apart("PDF", partial(pdf.pdf_page, _content(file, "PDF", pdf.MAX_BYTES), number))
    picture = _open_picture(file, prefix)
    check_page(number, pages := _page_count(picture))
    if number > 1:
        picture.seek(number - 1)
    return Page(picture, pages=pages)


def _content(file: IO[bytes], kind: str, max_bytes: int) -> bytes:
    if file.seek(0, io.SEEK_END) > max_bytes:
        raise UnrenderError(f"the {kind} is past the limit of {max_bytes >> 20} MiB")
    file.seek(0)
    return file.read()


def _page_count(picture: Image.Image) -> int:
    """The frames of an animation are no pages. A TIFF that is damaged further on still has its first."""
    if isinstance(picture, TiffImageFile):
        try:
            return picture.n_frames
        except Exception:  # the kind of error depends on where the damage is
            picture.seek(0)
    return 1


def _open_picture(file: IO[bytes], prefix: bytes) -> Image.Image:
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
        raise UnrenderError(f"not a PNG, JPEG, WebP, AVIF, HEIC, TIFF, BMP, GIF, PDF or SVG file{cause}") from None
