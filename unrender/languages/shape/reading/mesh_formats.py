"""Readies each kind of mesh file for trimesh, which would misread some of them or trust their headers."""

import json
import re
import struct
from collections.abc import Callable, Sequence
from itertools import islice
from typing import TypeVar

from unrender.errors import UnrenderError

MAX_TRIANGLES = 2_000_000
TOO_LARGE = f"the mesh is past the limit of {MAX_TRIANGLES:,} triangles"
BAD_INDEX = "the mesh is damaged: a face names a vertex that is not there"
_MAX_LINES = 2_000_000
_MAX_NODES = 10_000
_MAX_GLB_ITEMS = 20_000_000
_CUT_SHORT = "the file is cut short: it holds less than its header says"
_PLY_NAMES = "char uchar short ushort int uint float double int8 uint8 int16 uint16 int32 uint32 float32 float64"
_PLY_TYPES = dict(zip(_PLY_NAMES.split(), "bBhHiIfd" * 2, strict=True))
_Index = TypeVar("_Index")


def _text(data: bytes) -> bytes:
    """Comments and names may be in any encoding, and only the ASCII matters."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = data.decode("utf-16", "replace").encode()
    data = data.replace(b"\xc2\xa0", b" ").removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return data.translate(bytes.maketrans(b"\r\t" + bytes(range(128, 256)), b"\n " + b"?" * 128))


def _check_lines(count: int) -> None:
    if count > _MAX_LINES:
        raise UnrenderError(f"the mesh is past the limit of {_MAX_LINES:,} vertices and faces for a text file")


def _fan(corners: Sequence[_Index], triangles: int) -> list[tuple[_Index, _Index, _Index]]:
    """Cuts a polygon as `polygons` expects it to be cut. `triangles` have come before it."""
    if triangles + len(corners) - 2 > MAX_TRIANGLES:
        raise UnrenderError(TOO_LARGE)
    return [(corners[0], corners[index - 1], corners[index]) for index in range(2, len(corners))]


def _obj(data: bytes) -> bytes:
    """Only positions and triangles, with every index counted from the start."""
    text = re.sub(rb"#.*", b"", _text(data)).replace(b"\\\n", b" ")
    _check_lines(text.count(b"v ") + text.count(b"f "))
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
            words = [b"%d" % max(0, each + (len(vertices) + 1) * (each < 0)) for each in map(int, words)]
        if b"0" in words:
            raise UnrenderError(BAD_INDEX)
        faces += [b"f %s %s %s" % each for each in _fan(words, len(faces))]
    return b"\n".join(vertices + faces)


def _off(data: bytes) -> bytes:
    text = re.sub(rb"#.*", b"", _text(data))
    if not (header := re.match(rb"\s*[A-Z]*OFF\s*(\d+)\s+(\d+).*", text)):
        raise UnrenderError("not an OFF file: it does not start with OFF and its counts")
    points = int(header[1])
    rows = _rows(text[header.end() :], points + int(header[2]))
    faces: list[bytes] = []
    for row in rows[points:]:
        count, *words = row.split(None, MAX_TRIANGLES + 3)
        if len(words) < int(count):
            raise UnrenderError(_CUT_SHORT)
        faces += [b"3 %s %s %s" % each for each in _fan(words[: int(count)], len(faces))]
    _check_lines(points + len(faces))
    return b"\n".join([b"OFF", b"%d %d 0" % (points, len(faces)), *rows[:points], *faces])


def _rows(body: bytes, declared: int) -> list[bytes]:
    _check_lines(declared)
    if len(rows := [each[0] for each in islice(re.finditer(rb"\S.*", body), declared)]) < declared:
        raise UnrenderError(_CUT_SHORT)
    return rows


def _ply(data: bytes) -> bytes:
    if not (binary := re.search(rb"format\s+binary", data[:1000])):
        data = _text(data).lstrip()
    if not data.startswith(b"ply") or not (end := re.search(rb"\n\s*end_header[ \r]*\n", data[: 1 << 16])):
        raise UnrenderError("not a PLY file, or damaged in its header")
    lines = [b" ".join(line.split()) + b"\n" for line in data[: end.end()].splitlines() if line.strip()]
    header, body = b"".join(each for each in lines if not each.startswith((b"comment", b"obj_info"))), data[end.end() :]
    for line in header.splitlines():
        if b"property" in line and not re.fullmatch(rb"property (list \S+ )?\S+ \S+", line):
            raise UnrenderError(f"the PLY header has a damaged line: {line[:80].decode(errors='replace')!r}")
    declared = sum(map(int, re.findall(rb"element \S+ (\d+)", header)))
    if not binary:
        return header + b"\n".join(_rows(body, declared))
    if declared > len(body):
        raise UnrenderError(_CUT_SHORT)
    return _ply_triangles(header, body)


def _ply_triangles(header: bytes, body: bytes) -> bytes:
    """trimesh reads a binary file only if its faces are all of one size. Blender's seldom are."""
    layout = (
        rb"(?s)(.*?element vertex (\d+)\n(?:property \w+ \w+\n)+)element face (\d+)\nproperty list (\w+) (\w+) \w+\n"
    )
    if not (found := re.match(layout + rb"end_header", header)):
        return header + body
    order = ">" if b"big_endian" in header else "<"
    count, index = (struct.Struct(order + _PLY_TYPES[each.decode()]) for each in found.group(4, 5))
    vertex = "".join(_PLY_TYPES[each.decode()] for each in re.findall(rb"property (\w+)", found[1]))
    place = start = int(found[2]) * struct.calcsize(order + vertex)
    if int(found[3]) > MAX_TRIANGLES:
        raise UnrenderError(TOO_LARGE)
    if len(body) - start == int(found[3]) * (count.size + 3 * index.size):
        return header + body
    faces: list[bytes] = []
    for _ in range(int(found[3])):
        (size,) = count.unpack_from(body, place)
        corners = struct.unpack_from(
            f"{order}{min(size, MAX_TRIANGLES + 3)}{index.format[1]}", body, place + count.size
        )
        faces += [struct.pack(f"{order}B3i", 3, *each) for each in _fan(corners, len(faces))]
        place += count.size + size * index.size
    ending = b"element face %d\nproperty list uchar int vertex_indices\nend_header\n" % len(faces)
    return found[1] + ending + body[:start] + b"".join(faces)


def _stl(data: bytes) -> bytes:
    count = int.from_bytes(data[80:84], "little")
    if (size := 84 + 50 * count) <= len(data) < size + 50 and count:  # some writers pad the end
        if count > MAX_TRIANGLES:
            raise UnrenderError(TOO_LARGE)
        return data[:size]
    text = _text(data).lower()
    if b"\0" in text[:1000] or text.rfind(b"endsolid") <= text.rfind(b"vertex "):
        raise UnrenderError("not an STL file, or cut short")
    # Normals are left out, since some writers spell a missing one as 1.#QNAN.
    return b"\n".join([b"solid", *re.findall(rb"(?m)^ *vertex .*", text), b"endsolid"])


def _glb(data: bytes) -> bytes:
    if not data.startswith(b"glTF"):
        raise UnrenderError("not a GLB file")
    header = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    if any(not each.get("uri", "data:").startswith("data:") for each in header.get("buffers", ())):
        raise UnrenderError("its geometry is in another file, which is not read; export one self-contained .glb")
    if packed := [each for each in header.get("extensionsRequired", ()) if each.endswith("_compression")]:
        raise UnrenderError(f"it is compressed with {packed[0]}; export it without compression")
    nodes, views = header.get("nodes", ()), header.get("bufferViews", ())
    parts = [len(each["primitives"]) for each in header.get("meshes", ())]
    if max(len(nodes), sum(parts), sum(parts[each["mesh"]] for each in nodes if "mesh" in each)) > _MAX_NODES:
        raise UnrenderError(f"the scene is past the limit of {_MAX_NODES:,} objects; join them")
    items = sum(abs(each["count"]) for each in header.get("accessors", ()))
    if items > _MAX_GLB_ITEMS or sum(abs(each["byteLength"]) for each in views) > 2 * len(data):
        raise UnrenderError(TOO_LARGE if items > _MAX_GLB_ITEMS else _CUT_SHORT)
    return data


READIED: dict[str, Callable[[bytes], bytes]] = {"obj": _obj, "off": _off, "stl": _stl, "ply": _ply, "glb": _glb}
