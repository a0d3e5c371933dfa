"""Where results go: to standard output, to one file, or to a file for each input in a folder."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from unrender.errors import UnrenderError
from unrender.files import naming


def as_folder(output: str | None, batch: bool) -> Path | None:
    """An output is a folder if it is one, if it ends in a slash, or if it is a batch's, new, and has no suffix."""
    if output is None:
        return None
    path = Path(output)
    is_folder = output.endswith("/") or os.path.isdir(path) or (batch and not path.suffix and not os.path.exists(path))  # noqa: PTH110, PTH112 (these never raise)
    return path if is_folder else None


def one_for_each(inputs: Sequence[Path], folder: Path, suffix: str) -> dict[Path, Path]:
    """Each input's own file in `folder`. Inputs that differ only in their suffix keep it in the name."""
    stems = [path.stem for path in dict.fromkeys(inputs)]
    return {path: folder / ((path.name if stems.count(path.stem) > 1 else path.stem) + suffix) for path in inputs}


def refuse_overwriting(inputs: Iterable[Path], outputs: Iterable[Path | None]) -> None:
    written = set()
    for output in filter(None, outputs):
        if os.path.realpath(output) in written:
            raise UnrenderError(f"{output}: two outputs cannot share one file")
        written.add(os.path.realpath(output))
    for path in inputs:
        if os.path.realpath(path) in written:
            raise UnrenderError(f"{path}: the output would replace this input or label; choose another name")


def refuse_unwritable(outputs: Iterable[Path | None]) -> None:
    """Finds the usual causes before any work is done."""
    for folder, output in {path.absolute().parent: path for path in outputs if path}.items():
        with naming(output):
            nearest = next(path for path in (folder, *folder.parents) if path.exists())
            if not nearest.is_dir():
                raise UnrenderError(f"{nearest} is not a folder")
            if not output.exists() and not os.access(nearest, os.W_OK):
                raise UnrenderError(f"{nearest} cannot be written to")


def write_out(content: str | bytes) -> None:
    if isinstance(content, bytes) and sys.stdout.isatty():
        raise UnrenderError("a binary format cannot go to the terminal; give -o FILE")
    try:
        sys.stdout.buffer.write(content.encode() if isinstance(content, str) else content)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has seen enough, and Typer ends quietly
        raise
    except OSError as error:
        raise UnrenderError(f"standard output: {error.strerror}") from None


def part_file(path: Path, suffix: str, part: str) -> Path:
    """Where one problem of a file goes, if `path` would hold them all: task.png becomes task.train-1.png."""
    return path.with_name(f"{path.name.removesuffix(suffix)}.{re.sub(r'[^A-Za-z0-9]+', '-', part)}{suffix}")
