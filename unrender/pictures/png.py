"""PNG files, whatever their metadata. Pillow refuses a file for one optional chunk that is large or damaged."""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from PIL.PngImagePlugin import PngImageFile, PngStream

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_ORIENTATION_KEYWORDS = (b"XML:com.adobe.xmp\0", b"Raw profile type exif\0", b"exif\0")
_HEADER = struct.Struct(">I4s")
_CHECKSUM_BYTES = 4


def png_file(file: IO[bytes]) -> PngImageFile:
    """The picture, with only the metadata that may hold its orientation."""
    pixels, metadata = io.BytesIO(), {}
    pixels.write(SIGNATURE)
    for kind, chunk in _chunks(memoryview(file.read())):
        if kind in _PIXEL_CHUNKS:
            pixels.write(chunk)
            continue
        body = bytes(chunk[_HEADER.size : -_CHECKSUM_BYTES])
        if kind == b"eXIf" or (kind in _TEXT_CHUNKS and body.startswith(_ORIENTATION_KEYWORDS)):
            metadata[kind, body[:4]] = body  # one of each, so that many cannot add up to much work
    pixels.seek(0)
    picture = PngImageFile(pixels)
    for (kind, _), body in metadata.items():
        with suppress(SyntaxError, ValueError):
            (stream := PngStream(io.BytesIO(body))).call(kind, 0, len(body))
            picture.info.update(stream.im_info)
    return picture


def _chunks(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """Each whole chunk with its kind, up to the end mark or to what is no chunk."""
    start, kind = len(SIGNATURE), b""
    while kind != b"IEND" and start + _HEADER.size <= len(data):
        length, kind = _HEADER.unpack_from(data, start)
        if not kind.isalpha():
            return
        end = start + _HEADER.size + length + _CHECKSUM_BYTES
        yield kind, data[start:end]
        start = end
