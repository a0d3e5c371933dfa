"""Embeds the glyphs that a PDF uses as a TrueType font, with the text that each stands for."""

import hashlib
import struct
import zlib
from collections.abc import Collection, Iterator, Mapping
from functools import cache

import numpy as np

from unrender.languages.diagram.mathematics.typesetting import font_file

_KEPT_TABLES = (b"cvt ", b"fpgm", b"glyf", b"head", b"hhea", b"hmtx", b"loca", b"maxp", b"prep")
"""Those that PDF asks for, in the order of their tags."""
_WORD_OFFSETS, _SCALE, _MORE_COMPONENTS, _TWO_SCALES, _MATRIX = 0x01, 0x08, 0x20, 0x40, 0x80
"""The flags of a composite glyph's component."""
_MAX_CMAP_BLOCK = 100


def stream(content: bytes, entries: bytes = b"") -> bytes:
    packed = zlib.compress(content)
    return b"<< /Filter /FlateDecode /Length %d %b>>\nstream\n%b\nendstream" % (len(packed), entries, packed)


def font_objects(texts: Mapping[int, str], first: int) -> list[bytes]:
    """The font, to be numbered `first`, and the objects that it refers to. `texts` is by glyph number."""
    tables, numbers = _tables(), sorted(texts)
    (units,), box = struct.unpack_from(">H", tables[b"head"], 18), struct.unpack_from(">4h", tables[b"head"], 36)
    ascent, descent = struct.unpack_from(">2h", tables[b"hhea"], 4)
    (advance_count,) = struct.unpack_from(">H", tables[b"hhea"], 34)
    advances = np.frombuffer(tables[b"hmtx"], ">u2")[: 2 * advance_count : 2] * (1000 / units)
    widths = " ".join(f"{number} [{advances[min(number, advance_count - 1)]:.0f}]" for number in numbers)
    font = _subset(numbers)
    tag = "".join(chr(ord("A") + byte % 26) for byte in hashlib.sha256(font).digest()[:6])
    name, sides = f"/{tag}+STIXTwoMath-Regular", " ".join(str(side * 1000 // units) for side in box)
    dictionaries = [
        f"/Type /Font /Subtype /Type0 /BaseFont {name} /Encoding /Identity-H /DescendantFonts [{first + 1} 0 R] "
        f"/ToUnicode {first + 4} 0 R",
        f"/Type /Font /Subtype /CIDFontType2 /BaseFont {name} /FontDescriptor {first + 2} 0 R /CIDToGIDMap /Identity "
        f"/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> /W [{widths}]",
        f"/Type /FontDescriptor /FontName {name} /Flags 6 /FontBBox [{sides}] /ItalicAngle 0 /StemV 80 /CapHeight 660 "
        f"/Ascent {ascent * 1000 // units} /Descent {descent * 1000 // units} /FontFile2 {first + 3} 0 R",
    ]
    streams = [stream(font, b"/Length1 %d " % len(font)), stream(_character_map(texts).encode())]
    return [f"<< {entries} >>".encode() for entries in dictionaries] + streams


def _character_map(texts: Mapping[int, str]) -> str:
    pairs = [f"<{number:04x}> <{text.encode('utf-16-be').hex()}>" for number, text in sorted(texts.items()) if text]
    blocks = (pairs[start : start + _MAX_CMAP_BLOCK] for start in range(0, len(pairs), _MAX_CMAP_BLOCK))
    return "\n".join(
        [
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
            "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
            "1 begincodespacerange <0000> <ffff> endcodespacerange",
            *(f"{len(block)} beginbfchar {' '.join(block)} endbfchar" for block in blocks),
            "endcmap CMapName currentdict /CMap defineresource pop end end",
        ]
    )


@cache
def _tables() -> dict[bytes, bytes]:
    data = font_file()
    (count,) = struct.unpack_from(">H", data, 4)
    entries = struct.iter_unpack(">4s3L", data[12 : 12 + 16 * count])
    return {tag: data[start : start + length] for tag, _, start, length in entries if tag in _KEPT_TABLES}


def _subset(numbers: Collection[int]) -> bytes:
    """The font with all other glyphs emptied, so that these keep their numbers."""
    tables = dict(_tables())
    has_long_offsets = any(tables[b"head"][50:52])
    starts = np.frombuffer(tables[b"loca"], ">u4" if has_long_offsets else ">u2").astype(int) * (2 - has_long_offsets)
    outlines, pending = [b""] * (len(starts) - 1), [0, *numbers]
    while pending:
        number = pending.pop()
        outlines[number] = _padded(tables[b"glyf"][starts[number] : starts[number + 1]])
        pending += _components(outlines[number])
    tables[b"glyf"] = b"".join(outlines)
    tables[b"loca"] = np.cumsum([0, *map(len, outlines)]).astype(">u4").tobytes()
    tables[b"head"] = tables[b"head"][:8] + bytes(4) + tables[b"head"][12:50] + b"\0\1" + tables[b"head"][52:]
    power = len(tables).bit_length() - 1
    directory, body = (
        struct.pack(">L4H", 0x10000, len(tables), 16 << power, power, 16 * len(tables) - (16 << power)),
        b"",
    )
    for tag, table in sorted(tables.items()):
        checksum = int(np.frombuffer(_padded(table), ">u4").sum(dtype=np.uint64)) % 2**32
        directory += struct.pack(">4s3L", tag, checksum, 12 + 16 * len(tables) + len(body), len(table))
        body += _padded(table)
    return directory + body


def _components(outline: bytes) -> Iterator[int]:
    """The glyphs that a composite one is made of. It has a negative number of contours."""
    place, flags = 10, _MORE_COMPONENTS * (outline[:1] >= b"\x80")
    while flags & _MORE_COMPONENTS:
        flags, number = struct.unpack_from(">2H", outline, place)
        yield number
        place += 8 if flags & _WORD_OFFSETS else 6
        place += 2 if flags & _SCALE else 4 if flags & _TWO_SCALES else 8 if flags & _MATRIX else 0


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)
