"""The user's log of files written in formats that have no place for a checksum, such as meshes.

It holds digests of contents and no names, so a file is still known after a move. Lines are only ever appended, so
writers need no lock. A line that is lost only causes a file to be kept.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from unrender.api.checksums import normalised


def add(content: bytes) -> None:
    path, line = _entry(content)
    with suppress(OSError):  # a home that is read-only must not stop the result
        if not _holds(path, line):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as file:
                file.write(line)


def holds(content: bytes) -> bool:
    return _holds(*_entry(content))


def _holds(path: Path, line: bytes) -> bool:
    with suppress(OSError):
        return line in path.read_bytes()
    return False


def _entry(content: bytes) -> tuple[Path, bytes]:
    """The log is split over 256 files, so that a look-up reads little."""
    from platformdirs import user_state_path  # here, since no format of a diagram needs it

    digest = hashlib.sha256(content if b"\0" in content else normalised(content)).hexdigest()
    return user_state_path("unrender", appauthor=False) / "written-1" / digest[:2], f"{digest[2:26]}\n".encode()
