"""Checks and rewrites the bytes of OBJ, OFF, PLY and STL files for trimesh, and holds the limits of all mesh formats.

trimesh would misread some of these files, trust their headers, and cover the notches of their concave faces.
"""

import re
import struct
from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

from unrender.errors import UnrenderError

MAX_BYTES = 128 << 20
MAX_TRIANGLES = 2_000_000
MAX_OBJECTS = 10_000
TOO_LARGE = f"the mesh is past the limit of {MAX_TRIANGLES:,} triangles"
TOO_MANY_OBJECTS = f"the scene is past the limit of {MAX_OBJECTS:,} objects; join them"
BAD_INDEX = "the mesh is damaged: a face names a vertex that is not there"
CUT_SHORT = "the file is cut short: it holds less than its header says"
_MAX_LINES = 2_000_000
_PLY_TYPE_NAMES = "char uchar short ushort int uint float double int8 uint8 int16 uint16 int32 uint32 float32 float64"
_PLY_STRUCT_CODES = dict(zip(_PLY_TYPE_NAMES.split(), "bBhHiIfd" * 2, strict=True))
_Index = TypeVar("_Index")


def _plain_ascii(data: bytes) -> bytes:
    """Normalises the encoding and white space. Comments and names may be in any encoding, and only ASCII matters."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = data.decode("utf-16", "replace").encode()
    data = data.replace(b"\xc2\xa0", b" ").removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return data.translate(bytes.maketrans(b"\r\t" + bytes(range(128, 256)), b"\n " + b"?" * 128))


def _check_line_count(count: int) -> None:
    if count > _MAX_LINES:
        raise UnrenderError(f"the mesh is past the limit of {_MAX_LINES:,} vertices and faces for a text file")


def _fan(corners: Sequence[_Index], triangles_so_far: int) -> list[tuple[_Index, _Index, _Index]]:
    """Cuts a polygon into a fan of triangles around its first corner, which is what `polygons.py` expects."""
    if triangles_so_far + len(corners) - 2 > MAX_TRIANGLES:
        raise UnrenderError(TOO_LARGE)
    return [(corners[0], corners[index - 1], corners[index]) for index in range(2, len(corners))]


def preprocess_obj(data: bytes) -> bytes:
    """Keeps only positions and triangles, and counts every index from the start of the file."""
    text = re.sub(rb"#.*", b"", _plain_ascii(data)).replace(b"\\\n", b" ")
    _check_line_count(text.count(b"v ") + text.count(b"f "))
    vertices: list[bytes] = []
    faces: list[bytes] = []
    for line in re.finditer(rb"(?m)^ *([vf]) (.*)", re.sub(rb"/\S*", b"", text)):
        words = line[2].split(None, MAX_TRIANGLES + 2)
        if len(words) < 3:
            raise UnrenderError(f"the file is damaged: {line[0].decode()[:40].strip()!r} needs three numbers")
        if line[1] == b"v":
            vertices.append(b"v %s %s %s" % tuple(words[:3]))
            continue
        if b"-" in line[2]:
            words = [b"%d" % max(0, index + (len(vertices) + 1) * (index < 0)) for index in map(int, words)]
        if b"0" in words:
            raise UnrenderError(BAD_INDEX)
        faces += [b"f %s %s %s" % triangle for triangle in _fan(words, len(faces))]
    return b"\n".join(vertices + faces)


def preprocess_off(data: bytes) -> bytes:
    """Cuts the faces into triangles, and mends a header whose counts follow "OFF" with no space."""
    text = re.sub(rb"#.*", b"", _plain_ascii(data))
    if not (header := re.match(rb"\s*[A-Z]*OFF\s*(\d+)\s+(\d+).*", text)):
        raise UnrenderError("not an OFF file: it does not start with OFF and its counts")
    points = int(header[1])
    rows = _first_lines(text[header.end() :], points + int(header[2]))
    faces: list[bytes] = []
    for row in rows[points:]:
        count, *words = row.split(None, MAX_TRIANGLES + 3)
        if len(words) < int(count):
            raise UnrenderError(CUT_SHORT)
        faces += [b"3 %s %s %s" % triangle for triangle in _fan(words[: int(count)], len(faces))]
    _check_line_count(points + len(faces))
    return b"\n".join([b"OFF", b"%d %d 0" % (points, len(faces)), *rows[:points], *faces])


def _first_lines(body: bytes, declared: int) -> list[bytes]:
    """As many lines as the header declared, leaving out blank ones."""
    _check_line_count(declared)
    if len(rows := [match[0] for match in islice(re.finditer(rb"\S.*", body), declared)]) < declared:
        raise UnrenderError(CUT_SHORT)
    return rows


def preprocess_ply(data: bytes) -> bytes:
    """Tidies the header, and checks that the body is as long as it says."""
    if not (binary := re.search(rb"format\s+binary", data[:1000])):
        data = _plain_ascii(data).lstrip()
    if not data.startswith(b"ply") or not (end := re.search(rb"\n\s*end_header[ \r]*\n", data[: 1 << 16])):
        raise UnrenderError("not a PLY file, or damaged in its header")
    lines = [b" ".join(line.split()) + b"\n" for line in data[: end.end()].splitlines() if line.strip()]
    header, body = b"".join(line for line in lines if not line.startswith((b"comment", b"obj_info"))), data[end.end() :]
    for line in header.splitlines():
        if b"property" in line and not re.fullmatch(rb"property (list \S+ )?\S+ \S+", line):
            raise UnrenderError(f"the PLY header has a damaged line: {line[:80].decode(errors='replace')!r}")
    declared = sum(map(int, re.findall(rb"element \S+ (\d+)", header)))
    if not binary:
        return header + b"\n".join(_first_lines(body, declared))
    if declared > len(body):
        raise UnrenderError(CUT_SHORT)
    return _triangulated_ply(header, body)


def _triangulated_ply(header: bytes, body: bytes) -> bytes:
    """Cuts the faces of a binary file into triangles, if it holds only vertices and faces.

    trimesh reads a binary file only if its faces are all of one size, and Blender's seldom are.
    """
    layout = (
        rb"(?s)(?P<before_faces>.*?element vertex (?P<vertices>\d+)\n(?:property \w+ \w+\n)+)"
        rb"element face (?P<faces>\d+)\nproperty list (?P<count_type>\w+) (?P<index_type>\w+) \w+\nend_header"
    )
    if not (found := re.match(layout, header)):
        return header + body
    order = ">" if b"big_endian" in header else "<"
    count_code, index_code = (_PLY_STRUCT_CODES[name.decode()] for name in found.group("count_type", "index_type"))
    count_size, index_size = struct.calcsize(order + count_code), struct.calcsize(order + index_code)
    vertex_types = re.findall(rb"property (\w+)", found["before_faces"])
    vertex_size = struct.calcsize(order + "".join(_PLY_STRUCT_CODES[name.decode()] for name in vertex_types))
    offset = faces_start = int(found["vertices"]) * vertex_size
    if (face_count := int(found["faces"])) > MAX_TRIANGLES:
        raise UnrenderError(TOO_LARGE)
    if len(body) - faces_start == face_count * (count_size + 3 * index_size):  # they are all triangles
        return header + body
    faces: list[bytes] = []
    for _ in range(face_count):
        (count,) = struct.unpack_from(order + count_code, body, offset)
        corners = struct.unpack_from(f"{order}{min(count, MAX_TRIANGLES + 3)}{index_code}", body, offset + count_size)
        faces += [struct.pack(f"{order}B3i", 3, *triangle) for triangle in _fan(corners, len(faces))]
        offset += count_size + count * index_size
    ending = b"element face %d\nproperty list uchar int vertex_indices\nend_header\n" % len(faces)
    return found["before_faces"] + ending + body[:faces_start] + b"".join(faces)


def preprocess_stl(data: bytes) -> bytes:
    """Takes the file for binary if its length fits: 80 bytes of header, a count, and 50 bytes for each triangle."""
    count = int.from_bytes(data[80:84], "little")
    if (size := 84 + 50 * count) <= len(data) < size + 50 and count:  # some writers pad the end
        if count > MAX_TRIANGLES:
            raise UnrenderError(TOO_LARGE)
        return data[:size]
    text = _plain_ascii(data).lower()
    if b"\0" in text[:1000] or text.rfind(b"endsolid") <= text.rfind(b"vertex "):
        raise UnrenderError("not an STL file, or cut short")
    # Normals are left out, since some writers spell a missing one as 1.#QNAN.
    return b"\n".join([b"solid", *re.findall(rb"(?m)^ *vertex .*", text), b"endsolid"])
