"""Safetensors files with a versioned header and a checksum. Model files and checkpoints are both of this kind.

The metadata holds `format`, `format_version`, `crc32`, and the kind's own fields as strings.
"""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.numpy
from safetensors import SafetensorError, safe_open

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.files import check_version, naming, write_atomically


def write_tensors(path: Path, kind: str, version: int, tensors: Mapping[str, Array], fields: Mapping[str, str]) -> None:
    """Writes the file atomically. `kind` is "model" or "checkpoint"."""
    metadata = {"format": f"unrender-{kind}", "format_version": str(version), **fields}
    metadata["crc32"] = _checksum(tensors, metadata)
    write_atomically(path, safetensors.numpy.save(dict(tensors), metadata))


def read_tensors(path: Path, kind: str, newest_version: int) -> tuple[dict[str, Array], dict[str, str]]:
    """Returns the tensors and the metadata. Raises `UnrenderError` for a file that is damaged, newer or not `kind`."""
    with _opened(path, kind, newest_version) as (file, metadata):
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if metadata.pop("crc32", None) != _checksum(tensors, metadata):
            raise UnrenderError("damaged: its checksum is wrong")
        return tensors, metadata


def read_metadata(path: Path, kind: str, newest_version: int) -> dict[str, str]:
    """Reads only the header, so the checksum is not checked."""
    with _opened(path, kind, newest_version) as (_, metadata):
        return metadata


@contextmanager
def _opened(path: Path, kind: str, newest_version: int) -> Iterator[tuple[Any, dict[str, str]]]:
    with naming(path):
        path.open("rb").close()  # safetensors gives a poor message for a missing or unreadable file
        try:
            with safe_open(path, "numpy") as file:
                metadata = file.metadata() or {}
                if (found := metadata.get("format")) != f"unrender-{kind}":
                    hint = "; make one from it with `unrender export`" if found == "unrender-checkpoint" else ""
                    raise UnrenderError(f"not an Unrender {kind} file{hint}")
                version = metadata.get("format_version", "")
                check_version(kind, int(version) if version.isdecimal() else version, newest_version)
                yield file, metadata
        except (SafetensorError, TypeError) as error:
            raise UnrenderError(f"damaged, or not a safetensors file ({error})") from None


def _checksum(tensors: Mapping[str, Array], metadata: Mapping[str, str]) -> str:
    checksum = zlib.crc32(json.dumps(metadata, sort_keys=True).encode())
    for name, array in sorted(tensors.items()):
        checksum = zlib.crc32(array.tobytes(), zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum))
    return f"{checksum:08x}"
