"""What the commands that write results share: the meaning of `-o`, its guards, and standard output."""

import os
import stat
import sys
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

import typer

from unrender.cli.file_names import folded
from unrender.errors import UnrenderError
from unrender.files import require_writable

DASH = "-"
"""Stands for standard input or output."""
Force = Annotated[
    bool, typer.Option("--force", help="Also replace files that were edited, or that Unrender did not write.")
]


class OutputError(UnrenderError):
    """The place where all results go has failed, so a batch cannot go on."""


def named_file(output: str | None) -> str | None:
    """None for standard output."""
    return None if output in (DASH, "/dev/stdout") else output


def as_folder(output: str | None, batch: bool) -> Path | None:
    """An output is a folder if it is one, if it ends in a slash, or if it is a batch's, new, and has no suffix."""
    if not output or output == DASH:
        return None
    path = Path(output)
    is_new_folder = batch and not path.suffix and not os.path.exists(path)  # noqa: PTH110 (it never raises)
    return path if output.endswith(("/", os.sep)) or os.path.isdir(path) or is_new_folder else None  # noqa: PTH112


class OutputGuard:
    """Refuses an output that is one of the inputs or an earlier output, by whatever link or spelling."""

    def __init__(self, inputs: Iterable[Path]) -> None:
        self._inputs = list(inputs)
        self._real_folder = cache(os.path.realpath)
        self._admitted: set[str] = set()

    def admit(self, output: Path) -> None:
        folder, name = os.path.split(output)
        exists = os.path.lexists(output)
        real = os.path.realpath(output) if exists else os.path.join(self._real_folder(folder), name)  # noqa: PTH118 (faster)
        if folded(real) in self._admitted:
            raise UnrenderError(f"{output}: two outputs cannot share one file")
        if exists and (identity := _identity(output)) and (path := self._inputs_by_identity.get(identity)):
            raise UnrenderError(f"{path}: the output would replace this input or label; choose another name")
        self._admitted.add(folded(real))

    @cached_property
    def _inputs_by_identity(self) -> dict[object, Path]:
        return {_identity(path): path for path in self._inputs}


def _identity(path: Path) -> object:
    """None unless it is a regular file. Some network drives have no inode numbers."""
    try:
        status = path.stat()
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else folded(os.path.realpath(path))


def refuse_overwriting(inputs: Iterable[Path], outputs: Iterable[Path | None]) -> None:
    guard = OutputGuard(inputs)
    for output in filter(None, outputs):
        guard.admit(output)


def refuse_unwritable(outputs: Iterable[Path | None]) -> None:
    for output in filter(None, outputs):
        require_writable(output)


def write_out(content: str | bytes) -> None:
    if isinstance(content, bytes) and sys.stdout.isatty():
        raise OutputError("a binary format cannot go to the terminal; give -o FILE")
    try:
        sys.stdout.buffer.write(content.encode() if isinstance(content, str) else content)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has seen enough, and Typer ends quietly
        raise
    except OSError as error:
        raise OutputError(f"standard output: {error.strerror}") from None
