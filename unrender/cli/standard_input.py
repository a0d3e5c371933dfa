"""Standard input as a temporary file, since languages read from a path and go by its suffix."""

import codecs
import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from unrender.errors import UnrenderError
from unrender.files import naming

MAX_BYTES = 1 << 30
_NAME = "standard input"
_BLOCK_BYTES = 1 << 20
_SIGNATURES = {
    ".png": rb"\x89PNG",
    ".jpg": rb"\xff\xd8\xff",
    ".npy": rb"\x93NUMPY",
    ".3mf": rb"(?si)PK\x03\x04.{26}(?:\[Content_Types]\.xml|_rels/|3D/|Metadata/|Auxiliaries/)",
    ".npz": rb"PK\x03\x04",
    ".h5": rb"\x89HDF",
    ".glb": rb"glTF",
    ".binvox": rb"#binvox",
    ".ply": rb"ply\s",
    ".off": rb"(?:#.*\n)*+[A-Z]{0,4}OFF",
    ".stl": rb"\s*+solid\b",
    ".gltf": rb'(?s)\s*+\{.*?"(?:asset"\s*+:\s*+\{|accessors"\s*+:\s*+\[)',
    ".jsonl": rb"\s*+\{.*\}[ \t\r]*\n\s*+\{",
    ".json": rb"\s*+[{\[]",
    ".obj": rb"(?:[ \t]*+(?:(?:#|mtllib |usemtl |[ogs] ).*)?\r?\n)*+[ \t]*v[ \t]",
}
"""How files begin. What matches none is left to the reader of pictures, which needs no suffix."""


class StandardInput:
    """The copy lasts for the `with` block, and an error that leaves the block does not show its path."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self.path: Path | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._stack.close()
        if isinstance(error, UnrenderError):
            error.args = (self.named(str(error)),)

    def copy(self) -> Path:
        """Reads all of it, the first time."""
        if self.path is None:
            with naming(_NAME):
                folder = self._stack.enter_context(TemporaryDirectory(prefix="unrender-", ignore_cleanup_errors=True))
                _copy_to(path := Path(folder, "stdin"))
            self.path = path
        return self.path

    def with_guessed_suffix(self) -> Path:
        return self._renamed(_suffix_of(self.copy()))

    def with_one_of(self, suffixes: Sequence[str]) -> Path:
        """The first of them, unless the guess is among them."""
        return self.copy() if self.copy().suffix in suffixes or not suffixes else self._renamed(suffixes[0])

    def named(self, message: str) -> str:
        return message.replace(str(self.path), _NAME) if self.path else message

    def _renamed(self, suffix: str) -> Path:
        self.path = self.copy().replace(self.copy().with_suffix(suffix))
        return self.path


def _copy_to(path: Path) -> None:
    if sys.stdin is None or sys.stdin.isatty():
        raise UnrenderError("nothing is piped in; give a file, or pipe one")
    with path.open("wb") as file:
        while block := sys.stdin.buffer.read(_BLOCK_BYTES):
            file.write(block)
            if file.tell() > MAX_BYTES:
                raise UnrenderError(f"larger than the limit of {MAX_BYTES >> 20} MiB")
        if not file.tell():
            raise UnrenderError("it is empty")


def _suffix_of(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(_BLOCK_BYTES)
    if path.stat().st_size == 84 + 50 * int.from_bytes(start[80:84], "little"):  # a binary STL has no signature
        return ".stl"
    start = start.removeprefix(codecs.BOM_UTF8)
    return next((suffix for suffix, signature in _SIGNATURES.items() if re.match(signature, start)), "")
