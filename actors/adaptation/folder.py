"""The files of the folder that a run adapts to."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from unrender.actors.adaptation.inputs import problems_or_faults, stamp_of
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.deploy.config import Config
from unrender.errors import UnrenderError
from unrender.files import OVERLAY_SUFFIX, copies_among, naming

_MAX_NAMED_FAULTS = 10


class InputFolder:
    """A folder with its subfolders, or one file. Files are named by their paths from `root`.

    It leaves out what is hidden, overlays, and the run's directory and validation data if those lie inside it.
    """

    def __init__(self, language: Language, config: Config, run_dir: Path) -> None:
        assert config.adapt.folder
        self._language = language
        self._path = Path(os.path.realpath(os.path.expanduser(config.adapt.folder)))  # noqa: PTH111 (it never raises)
        self._left_out = {
            os.path.realpath(os.path.expanduser(path))  # noqa: PTH111
            for path in (run_dir, config.evaluator.data)
            if path
        }
        with naming(self._path):
            self._is_file = self._path.is_file()
        self.root = self._path.parent if self._is_file else self._path

    def stamps(self) -> dict[str, str]:
        """For each file, a text that changes whenever the file does. It reads no file."""
        return dict(self._files())

    def require_an_input(self) -> None:
        """Raises unless some file holds a problem. It reads no further than the first that does."""
        faults: list[str] = []
        for name, _ in self._files():
            problems = problems_or_faults(self._language, self.root / name)
            if any(isinstance(problem, Problem) for problem in problems):
                return
            faults += map(str, problems[: _MAX_NAMED_FAULTS - len(faults)])
        if faults:
            raise UnrenderError("\n".join([f"{self._path}: no input to adapt to can be read. The first are:", *faults]))
        kinds = " ".join(self._language.suffixes)
        raise UnrenderError(f"{self._path}: the folder to adapt to has no files of these kinds: {kinds}")

    def _files(self) -> Iterator[tuple[str, str]]:
        with naming(self._path):
            if self._is_file:
                yield self._path.name, stamp_of(self._path.stat())
            else:
                yield from self._files_under(str(self._path), "")

    def _files_under(self, folder: str, prefix: str) -> Iterator[tuple[str, str]]:
        with os.scandir(folder) as entries:
            copies = copies_among([entry.name for entry in entries if self._has_input_suffix(entry.name)])
        with os.scandir(folder) as entries:  # again, since a large folder's entries take too much memory to keep
            for entry in entries:
                name = entry.name
                if name.startswith(".") or name.endswith(OVERLAY_SUFFIX) or entry.path in self._left_out:
                    continue
                is_input = self._has_input_suffix(name) and name not in copies
                try:
                    if entry.is_dir(follow_symlinks=False):
                        yield from self._files_under(entry.path, f"{prefix}{name}/")
                    elif is_input and stat.S_ISREG(entry.stat().st_mode):  # reading a pipe would never end
                        yield prefix + name, stamp_of(entry.stat())
                except OSError:  # such as a broken link. Reading it will name the cause.
                    yield prefix + name, ""

    def _has_input_suffix(self, name: str) -> bool:
        return name[name.rfind(".") :].lower() in self._language.suffixes
