"""JPEG files, with or without their end mark. Pillow's own switch for those would take a cut-off picture too."""

import io
import re
import zlib
from typing import IO

from PIL.JpegImagePlugin import JpegImageFile

SIGNATURE = b"\xff\xd8\xff"
_END_MARK = b"\xff\xd9"
_READ_AHEAD = bytes(8)
"""The decoder looks this far past the last pixel's bits."""
_FILLER = bytes(range(255))
"""Any bits that hold no marker."""
_SCAN_HEADER = re.compile(rb"\xff\xda\x00([\x08\x0a\x0c\x0e])(?=[\x01-\x04](.{5,11}))", re.DOTALL)
_AC_COEFFICIENTS = range(1, 64)


class JpegFile(JpegImageFile):
    """It is read as far as its pixels go. If they stop short, Pillow reports the file as truncated."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self._file, self._first_scan_offset, self._has_ended = file, file.tell(), False

    def reopened(self) -> "JpegFile":
        """A second decoder, since each can give only one mode and size."""
        self._file.seek(0)
        return JpegFile(self._file)

    def load_read(self, read_bytes: int) -> bytes:
        if (data := self._file.read(read_bytes)) or self._has_ended:
            return data
        self._has_ended = True
        if not self.info.get("progressive"):
            return _READ_AHEAD
        # A progressive picture is shown only at its end mark, and the decoder then makes up whatever is missing.
        self._file.seek(0)
        data = self._file.read()
        is_whole = _has_all_scans(data[self._first_scan_offset :], self.layers) and _last_scan_is_whole(data)
        return _END_MARK if is_whole else b""

    def _read_dpi_from_exif(self) -> None:
        """The resolution is never used, and Pillow refuses the whole file for some mistyped ones."""


def _has_all_scans(scans: bytes, components: int) -> bool:
    """Whether some scan gives the last bit of each AC coefficient of each component."""
    finished = set()
    for length, rest in _SCAN_HEADER.findall(scans):
        component, *_, first, last, bits = rest[: length[0] - 3]
        if bits & 0x0F == 0:
            finished |= {(component, index) for index in _AC_COEFFICIENTS if first <= index <= last}
    return len(finished) == components * len(_AC_COEFFICIENTS)


def _last_scan_is_whole(data: bytes) -> bool:
    """If it is, then more bits after it change no pixel, and it waits for no restart marker."""
    data = data.removesuffix(b"\xff")
    restarts = b"".join(bytes([0xFF, marker]) + _FILLER for marker in range(0xD0, 0xD8))
    return _checksum(data + _END_MARK) == _checksum(data + _FILLER + restarts + _END_MARK)


def _checksum(data: bytes) -> int:
    return zlib.crc32(JpegFile(io.BytesIO(data)).tobytes())
