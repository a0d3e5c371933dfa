"""A checksum inside a file, by which Unrender knows that it wrote the file and that nobody has changed it since.

It goes wherever the file goes. It stands at the end, in a comment or in whatever else the format's readers pass over.
"""

import codecs
import hashlib
import re
import struct
import zlib
from collections.abc import Callable
from typing import NamedTuple

_CHECKSUM = re.compile(rb"unrender-\d+:[0-9a-f]{16}")
_VERSION = 1


class _Style(NamedTuple):
    wrap: Callable[[bytes], bytes]
    """Makes of the checksum what is put into the file."""
    tail: bytes = b""
    """The end of the file, which stays after it."""
    is_text: bool = True


def _comment(start: bytes, end: bytes = b"") -> _Style:
    return _Style(lambda checksum: b"%b checksum %b%b\n" % (start, checksum, end))


def _png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


_STYLES = {
    "text": _comment(b"#"),
    "json": _Style(lambda checksum: b', "checksum": "%b"' % checksum, b"}\n"),
    **dict.fromkeys(("tikz", "tex", "sty"), _comment(b"%")),
    **dict.fromkeys(("dot", "gv", "scad"), _comment(b"//")),
    "mmd": _comment(b"%%"),
    **dict.fromkeys(("svg", "drawio", "html"), _comment(b"<!--", b" -->")),
    "png": _Style(lambda checksum: _png_chunk(b"tEXt", b"checksum\0" + checksum), _png_chunk(b"IEND", b""), False),
    "gif": _Style(lambda checksum: b"!\xfe%c%b\0" % (len(checksum), checksum), b";", False),
}
FORMATS = frozenset(_STYLES)
"""Those that have a place for a checksum."""


def with_checksum(content: bytes, form: str) -> bytes:
    style = _STYLES[form]
    if style.is_text and not content.endswith(b"\n"):
        content += b"\n"
    if not content.endswith(style.tail):
        return content
    return content.removesuffix(style.tail) + style.wrap(_checksum(content, style)) + style.tail


def without_checksum(data: bytes) -> bytes | None:
    """The content of a file, if it has a checksum and that is right."""
    text = normalised(data)
    for style in dict.fromkeys(_STYLES.values()):
        marked = text if style.is_text else data
        end = len(style.wrap(_checksum(b"", style)) + style.tail)
        if _CHECKSUM.search(marked[-end:]):
            content = marked[:-end] + style.tail
            if marked[-end:] == style.wrap(_checksum(content, style)) + style.tail:
                return content
    return None


def has_checksum(data: bytes) -> bool:
    """Right or wrong."""
    return bool(_CHECKSUM.search(data))


def normalised(text: bytes) -> bytes:
    """Undoes what a checkout or an editor changes unasked: line ends, a byte order mark, and the last newline."""
    return text.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").rstrip(b"\n") + b"\n"


def _checksum(content: bytes, style: _Style) -> bytes:
    digest = hashlib.sha256(normalised(content) if style.is_text else content).hexdigest()
    return f"unrender-{_VERSION}:{digest[:16]}".encode()
