"""Checks a 3MF file, which is a zip of XML, before trimesh unpacks and parses it with no limits of its own."""

import io
import zipfile
import zlib
from collections import defaultdict
from functools import cache
from typing import TypeAlias
from xml.parsers import expat

from unrender.errors import UnrenderError
from unrender.languages.shape.reading.mesh_formats import MAX_BYTES, MAX_OBJECTS, TOO_MANY_OBJECTS

_MAX_ELEMENTS = 1_600_000
"""Enough for a million triangles and their vertices."""
_MAX_DEPTH = 32
_PATH = "http://schemas.microsoft.com/3dmanufacturing/production/2015/06 path"
_Object: TypeAlias = tuple[str, str]
"""The name of a part of the archive, and an id within it."""
_BUILD = ("", "")


def preprocess_3mf(data: bytes) -> tuple[bytes, int]:
    """Returns an archive of the models alone, and how many meshes they place. trimesh silently skips some."""
    parts, outline = _model_parts(data), _Outline()
    if not any(name.endswith(".model") for name in parts):
        raise UnrenderError("not a 3MF file: the archive holds no model")
    if sum(content.count(b"<") for content in parts.values()) > _MAX_ELEMENTS:
        raise UnrenderError(f"the mesh is past the limit of {_MAX_ELEMENTS:,} vertices and faces for a 3MF file")
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            outline.read(name, content)
            archive.writestr(name, content)
    if not (count := outline.count_meshes()):
        raise UnrenderError("it holds no faces: its build is empty")
    return file.getvalue(), count


def _model_parts(data: bytes) -> dict[str, bytes]:
    """By their names in lower case. Thumbnails and a slicer's settings are not unpacked."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [member for member in archive.infolist() if member.filename.lower().endswith((".model", ".rels"))]
            if len(members) > MAX_OBJECTS or sum(member.file_size for member in members) > MAX_BYTES:
                raise UnrenderError(f"unpacked, it is past the limit of {MAX_BYTES >> 20} MiB or {MAX_OBJECTS:,} parts")
            if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
                raise UnrenderError("not a 3MF file: it is compressed with another method than Deflate")
            # Without a size, all would be inflated before the size that the archive claims is looked at.
            return {member.filename.lower(): archive.open(member).read(member.file_size) for member in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise UnrenderError("not a 3MF file, or damaged: it cannot be unzipped") from None


class _Outline:
    """Which objects have a mesh, and which they are made of."""

    def __init__(self) -> None:
        self._components: dict[_Object, list[_Object]] = defaultdict(list)
        self._meshes: set[_Object] = set()
        self._part, self._object = "", _BUILD

    def read(self, part: str, content: bytes) -> None:
        self._part = part
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler, parser.StartDoctypeDeclHandler = self._start, _refuse_doctype
        parser.Parse(content, True)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        match name.rpartition(" ")[2]:
            case "vertex" | "triangle":
                return
            case "object":
                self._object = self._part, attributes["id"]
            case "build":
                self._object = _BUILD
            case "mesh":
                self._meshes.add(self._object)
            case "component" | "item":
                part = attributes.get(_PATH, self._part).strip("/").lower()
                self._components[self._object].append((part, attributes["objectid"]))
            case "beamlattice":
                raise UnrenderError("it holds a beam lattice, which is not read; export it as triangles")
        if len(self._meshes) + len(self._components) > MAX_OBJECTS:
            raise UnrenderError(TOO_MANY_OBJECTS)

    def count_meshes(self) -> int:
        @cache
        def count(key: _Object, depth: int) -> int:
            if depth > _MAX_DEPTH:
                raise UnrenderError(f"its objects hold themselves, or nest past the limit of {_MAX_DEPTH}")
            if key not in self._meshes and key not in self._components:
                raise UnrenderError(f"the file is damaged: object {key[1][:20]!r} of {key[0][:80]!r} is not there")
            return (key in self._meshes) + sum(count(part, depth + 1) for part in self._components.get(key, ()))

        if (total := sum(count(item, 1) for item in self._components[_BUILD])) > MAX_OBJECTS:
            raise UnrenderError(TOO_MANY_OBJECTS)
        return total


def _refuse_doctype(*_: object) -> None:
    raise UnrenderError("its XML has a DOCTYPE, which 3MF forbids")
