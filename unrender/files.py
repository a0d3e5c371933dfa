"""Reading and writing whole files, with failures that name the file."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from unrender.errors import UnrenderError

MAX_TEXT_BYTES = 1 << 20
DOCUMENT_SUFFIXES = (".pdf", ".svg")
OVERLAY_SUFFIX = ".overlay.png"
_PARTIAL_SUFFIX = ".partial"
_SCRATCH_NAME_BYTES = 100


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


class FolderContents(NamedTuple):
    files: list[Path]
    left_out: dict[str, list[str]]
    """The names of all other entries, under the words that say what they are."""


def files_in(path: Path, suffixes: Collection[str]) -> list[Path]:
    """A file as it is, or those of a folder that have one of the suffixes, but no hidden file, overlay or copy."""
    return contents_of(path, suffixes).files


def contents_of(path: Path, suffixes: Collection[str]) -> FolderContents:
    """What `files_in` gives, and what it leaves out."""
    with naming(path):
        if not path.is_dir():
            return FolderContents([path], {})
        contents = FolderContents([], {})
        entries = sorted(os.scandir(path), key=lambda entry: entry.name)
        kinds = {entry.name: _kind_left_out(entry, suffixes) for entry in entries}
        copies = copies_among([name for name, kind in kinds.items() if not kind])
        for entry in entries:
            if kind := "other formats of a picture" if entry.name in copies else kinds[entry.name]:
                contents.left_out.setdefault(kind, []).append(entry.name)
            else:
                contents.files.append(path / entry.name)
        if contents.files:
            return contents
        subfolders = ", ".join(contents.left_out.get("subfolders", [])[:5])
        remark = f"; its subfolders, such as {subfolders}, are not read" if subfolders else ""
        raise UnrenderError(f"the folder has no files of these kinds: {' '.join(suffixes)}{remark}")


def copies_among(names: Collection[str]) -> set[str]:
    """The PDFs and SVGs that are named like another input, and so are most likely its result or its source."""
    copies, rest = set[str](), set(names)
    for suffix in reversed(DOCUMENT_SUFFIXES):  # of a PDF and an SVG, the PDF is read
        documents = {name for name in rest if name.lower().endswith(suffix)}
        rest -= documents
        taken = rest | {name.rpartition(".")[0] for name in rest} if documents else rest
        copies |= {name for name in documents if name[: -len(suffix)] in taken}
    return copies


def _kind_left_out(entry: os.DirEntry[str], suffixes: Collection[str]) -> str | None:
    if entry.name.startswith("."):
        return "hidden files"
    with suppress(OSError):  # whoever reads a broken link reports it
        if entry.is_dir():
            return "subfolders"
        if not entry.is_file() and is_stream(Path(entry)):  # reading one may never end
            return "pipes and devices"
    if entry.name.endswith(OVERLAY_SUFFIX):
        return "overlays"
    return None if os.path.splitext(entry.name)[1].lower() in suffixes else "files of other kinds"  # noqa: PTH122 (faster)


def is_stream(path: Path) -> bool:
    """Whether it is a device or a pipe, which is written to and never replaced."""
    try:
        mode = path.stat().st_mode
    except OSError:
        return False
    return not stat.S_ISREG(mode) and not stat.S_ISDIR(mode)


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


def require_writable(path: Path) -> None:
    """Raises now what `replacing` would raise after the work."""
    with naming(path):
        if not is_stream(path):
            _refuse_protected(path)
            require_writable_folder(Path(os.path.realpath(path)).parent)
        elif not os.access(path, os.W_OK):
            raise UnrenderError("it cannot be written to")


def require_writable_folder(folder: Path) -> None:
    """The folder may be yet to make. Only a trial tells, since permissions mislead on Windows and for root."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not os.path.isdir(nearest):  # noqa: PTH112 (it never raises)
        raise UnrenderError(f"{nearest} is not a folder")
    try:
        (trial := scratch_path(nearest / "trial", ".", _PARTIAL_SUFFIX)).touch(exist_ok=False)
        trial.unlink()
    except OSError as error:
        raise UnrenderError(f"{nearest} cannot be written to: {error.strerror}") from None


def _refuse_protected(path: Path) -> None:
    if path.is_dir():
        raise UnrenderError("it is a folder")
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise UnrenderError("the file is write-protected, so it is kept")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` in one step, so that a crash or a full disk leaves the old one whole.

    It gets the old one's permissions, and a write-protected file is refused.
    """
    with naming(path):
        if is_stream(path):
            with path.open("wb") as file:
                yield file
            return
        _refuse_protected(path)
        path = Path(os.path.realpath(path))  # write through a link, not over it
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = scratch_path(path, ".", _PARTIAL_SUFFIX)
        try:
            with partial.open("xb") as file:
                copy_permissions(path, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            with suppress(OSError):
                partial.unlink()


def scratch_path(path: Path, prefix: str, suffix: str) -> Path:
    """An unused name beside `path`, for a file to open with mode "x".

    `mkstemp` would make a file that only its owner can read, and on Windows it hangs in a folder that is protected.
    """
    return path.with_name(Path(tempfile.mktemp(suffix, prefix + scratch_stem(path), path.parent)).name)


def scratch_stem(path: Path) -> str:
    """What follows the prefix in the names that `scratch_path` gives."""
    return f"{shortened(path.name, _SCRATCH_NAME_BYTES)}."


def shortened(name: str, max_bytes: int) -> str:
    while len(os.fsencode(name)) > max_bytes:
        name = name[: min(len(name) - 1, max_bytes)]
    return name


def copy_permissions(old: Path, new: Path) -> None:
    """As far as there is an old file, and as the user's rights and the file system allow."""
    if sys.platform != "win32":
        with suppress(OSError):
            status = old.stat()
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    with suppress(OSError):
        shutil.copystat(old, new)  # unlike copymode, it takes access lists along
        new.touch()


def remove_partials(path: Path) -> None:
    """Deletes what killed writers of `path` left behind. No other may be at work."""
    for partial in path.parent.glob(f".*{_PARTIAL_SUFFIX}"):
        if partial.name.startswith(f".{scratch_stem(path)}"):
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
