"""Writes a result to a file, unless that would lose someone's work."""

from pathlib import Path

from unrender.api import checksums, write_log
from unrender.api.formats import LISTINGS
from unrender.errors import UnrenderError
from unrender.files import is_stream, naming, require_writable, write_atomically
from unrender.languages.program_files import starts_as_result


def save(path: Path, content: bytes, form: str | None, force: bool, flag: str = "--force") -> None:
    """Replaces only a file that is as Unrender wrote it, or that holds `content` already. `flag` is for the error."""
    if not force and not is_unchanged(old := stored(path), form) and not _is_same(old, content):
        require_writable(path)  # for which the flag would be no remedy
        raise _kept(path, old, flag)
    if not is_stream(path):
        if form in checksums.FORMATS:
            content = checksums.with_checksum(content, form or "")
        else:
            write_log.add(content)
    write_atomically(path, content)


def require_replaceable(path: Path, form: str, force: bool, is_result: bool = True) -> None:
    """Raises what `save` is sure to raise, before there is a result.

    A file with no checksum, such as one made of standard output, may yet turn out to hold that very result. That
    is not worth waiting for if the output is no result of `solve`.
    """
    require_writable(path)
    if force or is_unchanged(old := stored(path), form):
        return
    may_be_the_result = is_result and (form not in LISTINGS or starts_as_result(checksums.normalised(old)))
    if checksums.has_checksum(old) or not may_be_the_result:
        raise _kept(path, old, "--force")


def stored(path: Path) -> bytes:
    """What replacing `path` would destroy."""
    with naming(path):
        return path.read_bytes() if path.is_file() else b""


def is_unchanged(data: bytes, form: str | None) -> bool:
    """Whether a file is empty or as Unrender wrote it."""
    if not data or checksums.without_checksum(data) is not None:
        return True
    return form not in checksums.FORMATS and write_log.holds(data)


def _is_same(old: bytes, content: bytes) -> bool:
    return old == content or (b"\0" not in old and checksums.normalised(old) == checksums.normalised(content))


def _kept(path: Path, old: bytes, flag: str) -> UnrenderError:
    cause = "Unrender has no record of writing it"
    if checksums.has_checksum(old):
        cause = "it has changed since Unrender wrote it"
    return UnrenderError(f"{path}: the file is kept, since {cause}; choose another name, or give {flag} to replace it")
