"""Reading and writing whole files, with failures that name the file."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from unrender.errors import UnrenderError

MAX_TEXT_BYTES = 1 << 20
OVERLAY_SUFFIX = ".overlay.png"


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Turns failures in the block into errors that start with `path`."""
    try:
        yield
    except UnrenderError as error:
        error.args = (f"{path}: {error}",)
        raise
    except OSError as error:
        raise UnrenderError(f"{path}: {error.strerror or error}") from None


def files_in(path: Path, suffixes: Collection[str]) -> list[Path]:
    """A file as it is, or those of a folder that have one of the suffixes, but no hidden file or overlay."""
    with naming(path):
        if not path.is_dir():
            return [path]
        files = sorted(file for file in path.iterdir() if file.suffix.lower() in suffixes and not file.is_dir())
        if files := [
            file for file in files if not file.name.startswith(".") and not file.name.endswith(OVERLAY_SUFFIX)
        ]:
            return files
        raise UnrenderError(f"the folder has no files of these kinds: {' '.join(suffixes)}")


def read_text(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> str:
    """Reads a UTF-8 file."""
    with naming(path), path.open("rb") as file:
        data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise UnrenderError(f"larger than the limit of {max_bytes >> 20} MiB for a text file")
        try:
            return data.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UnrenderError("not UTF-8 text; save it as UTF-8") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` in one step, so that a crash or a full disk leaves the old one whole."""
    with naming(path):
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            with path.open("wb") as file:
                yield file
            return
        path = Path(os.path.realpath(path))  # write through a link, not over it
        partial = path.with_name(f".{path.name}.partial")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            with suppress(OSError):
                partial.unlink()


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def check_version(kind: str, found: object, newest: int) -> None:
    """Refuses a stored format that this release cannot know."""
    if type(found) is not int or found < 1:
        raise UnrenderError(f"{found!r} is not a version of the {kind} format")
    if found > newest:
        raise NewerFormatError(f"{kind} format {found} is newer than this release reads ({newest}); upgrade Unrender")


class NewerFormatError(UnrenderError):
    """A file from a later release. It is not damaged, so it must not be passed over or replaced."""
