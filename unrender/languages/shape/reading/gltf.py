"""Checks a glTF or GLB file, and rewrites it as one self-contained GLB that trimesh reads in full.

trimesh would drop triangle fans, instances and meshes that share a node with a camera, and would misread sparse or
normalised positions.
"""

import base64
import json
import struct
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import unquote, urlsplit

import numpy as np

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.languages.shape.reading.mesh_formats import CUT_SHORT, MAX_BYTES, MAX_OBJECTS, TOO_LARGE, TOO_MANY_OBJECTS

_Json: TypeAlias = dict[str, Any]
_MAX_ITEMS = 20_000_000
_TRIANGLES, _TRIANGLE_FAN = 4, 6
_UINT32, _FLOAT = 5125, 5126
_DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", _UINT32: "<u4", _FLOAT: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
_INSTANCING = "EXT_mesh_gpu_instancing"


def preprocess_gltf(data: bytes, folder: Path) -> bytes:
    """Takes either form. Buffers in other files are read from `folder` or below it, and from nowhere else."""
    header, chunk = _header_and_chunk(data)
    if codecs := [name for name in header.get("extensionsRequired", ()) if name.endswith("_compression")]:
        raise UnrenderError(f"it is compressed with {codecs[0]}; export it without compression")
    if sum(abs(accessor["count"]) for accessor in header.get("accessors", ())) > _MAX_ITEMS:
        raise UnrenderError(TOO_LARGE)
    document = _Document(header, _buffers(header, chunk, folder))
    nodes = _nodes_with_instances(document)
    for mesh in header.get("meshes", ()):
        mesh["primitives"] = [_plain(document, part) for part in mesh["primitives"] if "POSITION" in part["attributes"]]
    meshes = [{"primitives": mesh["primitives"], "extras": {"units": "meters"}} for mesh in header.get("meshes", ())]
    return document.glb(meshes=meshes, nodes=nodes, scenes=[{"nodes": _roots(header, nodes)}])


def _header_and_chunk(data: bytes) -> tuple[_Json, bytes]:
    text, chunk = data, b""
    if data.startswith(b"glTF"):
        version, _, length = struct.unpack_from("<3I", data, 4)
        if version != 2:
            raise UnrenderError(f"it is glTF {version}; export it as glTF 2")
        text, chunk = data[20 : 20 + length], data[28 + length :]
    try:
        header = json.loads(text, parse_float=_number)
    except (ValueError, RecursionError) as error:
        raise UnrenderError(f"not a glTF or GLB file, or damaged in its JSON: {str(error)[:80]}") from None
    if not isinstance(header, dict) or not header.keys() & {"asset", "accessors", "buffers", "extensionsRequired"}:
        raise UnrenderError("not a glTF file: its JSON has no 'asset'")
    if not (version := str(header.get("asset", {}).get("version", 2))).startswith("2"):
        raise UnrenderError(f"it is glTF {version[:10]}; export it as glTF 2")
    return header, chunk


def _number(text: str) -> float:
    """A count or an index may be written as 2.0."""
    return int(value) if (value := float(text)).is_integer() and abs(value) < 2**53 else value


def _buffers(header: _Json, chunk: bytes, folder: Path) -> list[bytes]:
    listed, buffers = header.get("buffers", ()), []
    if sum(abs(buffer.get("byteLength", 0)) for buffer in listed) > MAX_BYTES:
        raise UnrenderError(f"its buffers are larger than the limit of {MAX_BYTES >> 20} MiB for a mesh")
    for buffer in listed:
        uri, length = buffer.get("uri"), abs(buffer.get("byteLength", 0))
        if uri is None:
            content, chunk = chunk[:length], b""
        elif uri.startswith("data:"):
            content = base64.b64decode(uri.partition(",")[2])
        else:
            content = _buffer_in_file(uri, folder.resolve(), length)
        buffers.append(content)
    return buffers


def _buffer_in_file(uri: str, folder: Path, length: int) -> bytes:
    name = unquote(uri).replace("\\", "/")
    if urlsplit(uri).scheme or name.startswith("/") or not (path := (folder / name).resolve()).is_relative_to(folder):
        raise UnrenderError(
            f"its geometry is in {uri[:100]!r}, outside its own folder, which is not read; export a .glb"
        )
    if not path.is_file():
        raise UnrenderError(f"its geometry is in another file, {name[:100]!r}, which is missing; or export one .glb")
    with path.open("rb") as file:
        if len(content := file.read(length)) < length:
            raise UnrenderError(f"its buffer {name[:100]!r} is cut short")
    return content


class _Document:
    """Reads the accessors of a file, and collects those that the rewritten file needs."""

    def __init__(self, header: _Json, buffers: list[bytes]) -> None:
        self.header, self._buffers = header, buffers
        self._chunk, self._items = bytearray(), 0
        self._accessors: list[_Json] = []
        self._views: list[_Json] = []
        self._copies: dict[int, int] = {}

    def values(self, index: int) -> Array:
        """Returns [item, component]."""
        accessor = self.header["accessors"][index]
        shape, dtype = (accessor["count"], _WIDTHS[accessor["type"]]), _DTYPES[accessor["componentType"]]
        self._items += abs(shape[0])
        if self._items > _MAX_ITEMS:
            raise UnrenderError(TOO_LARGE)
        if not (sparse := accessor.get("sparse")) and "bufferView" not in accessor:
            raise UnrenderError("part of its geometry has no data; export it without compression")
        values = self._stored(accessor, shape, dtype) if "bufferView" in accessor else np.zeros(shape, dtype)
        if sparse:
            places = self._stored(sparse["indices"], (sparse["count"], 1), _DTYPES[sparse["indices"]["componentType"]])
            values[places[:, 0]] = self._stored(sparse["values"], (sparse["count"], shape[1]), dtype)
        if accessor.get("normalized") and values.dtype.kind != "f":
            return np.maximum(values / np.iinfo(values.dtype).max, -1)
        return values

    def _stored(self, place: _Json, shape: tuple[int, int], dtype: str) -> Array:
        view, size = self.header["bufferViews"][place["bufferView"]], np.dtype(dtype).itemsize
        start, offset = view.get("byteOffset", 0), place.get("byteOffset", 0)
        content = memoryview(self._buffers[view["buffer"]])[start : start + view["byteLength"]]
        stride = view.get("byteStride") or size * shape[1]
        if min(offset, stride) < 0 or offset + (shape[0] - 1) * stride + size * shape[1] > len(content):
            raise UnrenderError(f"it is damaged, or {CUT_SHORT}")
        return np.ndarray(shape, dtype, content, offset, (stride, size)).copy()

    def added(self, values: Array) -> int:
        """Stores positions, [item, 3], or indices, [item, 1]. Returns the number of their new accessor."""
        kind, component = ("VEC3", _FLOAT) if values.shape[1] == 3 else ("SCALAR", _UINT32)
        content, number = values.astype(_DTYPES[component]).tobytes(), len(self._views)
        self._accessors.append({"bufferView": number, "componentType": component, "count": len(values), "type": kind})
        self._views.append({"buffer": 0, "byteOffset": len(self._chunk), "byteLength": len(content)})
        self._chunk += content
        return number

    def copied(self, index: int) -> int:
        if index not in self._copies:
            self._copies[index] = self.added(self.values(index))
        return self._copies[index]

    def glb(self, **members: object) -> bytes:
        stored = {"accessors": self._accessors, "bufferViews": self._views}
        text = json.dumps({"asset": {"version": "2.0"}, **stored, **members}).encode()
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self._chunk), b"BIN")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self._chunk)) + chunks + self._chunk


def _plain(document: _Document, primitive: _Json) -> _Json:
    """The primitive with only its positions and indices, and a fan cut into triangles."""
    position, mode = primitive["attributes"]["POSITION"], primitive.get("mode", _TRIANGLES)
    plain = {"attributes": {"POSITION": document.copied(position)}, "mode": mode}
    if mode != _TRIANGLE_FAN:
        return plain | ({"indices": document.copied(primitive["indices"])} if "indices" in primitive else {})
    is_indexed = "indices" in primitive
    fan = document.values(primitive["indices"])[:, 0] if is_indexed else np.arange(len(document.values(position)))
    faces = np.column_stack([fan[:1].repeat(len(fan[2:])), fan[1:-1], fan[2:]])
    return plain | {"indices": document.added(faces.reshape(-1, 1)), "mode": _TRIANGLES}


def _nodes_with_instances(document: _Document) -> list[_Json]:
    """The nodes with only their meshes and places. Each instance of a mesh becomes a child of its node."""
    given, accessors = document.header.get("nodes", ()), document.header.get("accessors", ())
    primitives = [len(mesh["primitives"]) for mesh in document.header.get("meshes", ())]
    kept = ("mesh", "children", "matrix", "translation", "rotation", "scale")
    nodes, objects = [{key: node[key] for key in kept if key in node} for node in given], 0
    for original, node in zip(given, nodes[:], strict=True):
        attributes = original.get("extensions", {}).get(_INSTANCING, {}).get("attributes", {})
        count = max((accessors[index]["count"] for index in attributes.values()), default=1)
        objects += max(1, count) * (max(1, primitives[node["mesh"]]) if "mesh" in node else 0)
        if max(len(given), sum(primitives), objects) > MAX_OBJECTS:
            raise UnrenderError(TOO_MANY_OBJECTS)
        if attributes and "mesh" in node:
            places = {key.lower(): document.values(index) for key, index in attributes.items() if key.lower() in kept}
            mesh = node.pop("mesh")
            node["children"] = [*node.get("children", ()), *range(len(nodes), len(nodes) + count)]
            nodes += [{"mesh": mesh, **{key: rows[at].tolist() for key, rows in places.items()}} for at in range(count)]
    return nodes


def _roots(header: _Json, nodes: list[_Json]) -> list[int]:
    """Those of the default scene, or else every node that is no child."""
    children = [child for node in nodes for child in node.get("children", ())]
    roots: list[int] = sorted(set(range(len(nodes))) - set(children))
    if scenes := header.get("scenes"):
        roots = list(dict.fromkeys(scenes[header.get("scene", 0)].get("nodes", ())))
    if len({*children, *roots}) < len(children) + len(roots):
        raise UnrenderError("the scene is damaged: a node has two parents, or holds itself")
    return roots
