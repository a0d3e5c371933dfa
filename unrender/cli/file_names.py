"""Names for the files of a batch, of which no two are the same on any file system."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from unrender.errors import UnrenderError
from unrender.files import shortened

_MAX_NAME_BYTES = 255


class FileNames:
    """Hands out each name once. The same claims in the same order get the same names, which resuming relies on."""

    def __init__(self) -> None:
        self._real_folder = cache(os.path.realpath)
        self._claims = Counter[tuple[str, str]]()

    def claim(self, folder: Path, stem: str, suffix: str) -> Path:
        """A stem that is too long is cut, and one that is taken gets a number, as in a.~2.txt."""
        ending = suffix
        while True:
            name = shortened(stem, _MAX_NAME_BYTES - len(os.fsencode(ending))) + ending
            key = self._real_folder(str(folder)), folded(name)
            self._claims[key] += 1
            if self._claims[key] == 1:
                return folder / name
            ending = f".~{self._claims[key]}{ending}"

    def one_for_each(self, inputs: Sequence[Path], folder: Path, suffix: str) -> dict[Path, Path]:
        """Each input's own file in `folder`. Inputs that differ only in their suffix keep it in the name."""
        by_name: dict[str, Path] = {}
        for path in inputs:
            if (other := by_name.setdefault(path.name, path)) != path:
                raise UnrenderError(f"{other} and {path} have one name, and two outputs cannot share one file")
        stems = Counter(folded(path.stem) for path in by_name.values())
        return {
            path: self.claim(folder, name if stems[folded(path.stem)] > 1 else path.stem, suffix)
            for name, path in by_name.items()
        }


def part_stem(stem: str, part: str | None) -> str:
    """For one of a file's problems: task becomes task.train-1."""
    return f"{stem}.{re.sub(r'[^A-Za-z0-9]+', '-', part)}" if part else stem


def folded(name: str) -> str:
    """Windows and macOS ignore case, and macOS also how an accent is encoded."""
    return unicodedata.normalize("NFD", name).casefold()
