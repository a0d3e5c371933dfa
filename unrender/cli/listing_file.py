"""A file of program text or JSON that collects several results, and that can be interrupted and resumed."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from unrender.api.checksums import normalised, without_checksum
from unrender.api.result import one_line
from unrender.api.saving import is_unchanged, require_replaceable, save, stored
from unrender.cli import messages
from unrender.cli.output import OutputError
from unrender.errors import UnrenderError
from unrender.files import copy_permissions, is_stream, naming, scratch_path, scratch_stem, write_atomically

_UNFINISHED = ".unfinished"
_TEXT_ENTRY = re.compile(rb"^# unrender \S+ program, format \d+\n# (.*): fit \d", re.MULTILINE)


class ListingFile:
    """Each result is appended at once to a journal, NAME.XXXXXXXX.unfinished, which so outlasts even a kill.

    The file is replaced when the `with` block ends. If the block is cut short, that happens only if nothing is lost.
    `journals` are those that earlier runs left in the folder. To `resume` is to go on from the newest, or the file.
    """

    def __init__(self, path: Path, form: str, force: bool, resume: bool, journals: Sequence[Path]) -> None:
        self._path = path
        self._form = form
        self._force = force
        self._earlier_journals = [journal for journal in journals if _is_journal_of(path, journal)]
        self._journal: Path | None = None
        self._resumed_journal = self._newest_journal() if resume else None
        self._start = b""
        if self._resumed_journal:
            self._start = _whole_entries(stored(self._resumed_journal), form)
        elif resume:
            self._start = _content(stored(path))
        self._places = _places_in(self._start, form)
        self._start = self._start if self._places else b""
        self._added: list[bytes] = []

    @property
    def resumes(self) -> bool:
        return bool(self._places)

    def holds(self, place: str) -> bool:
        """Whether the result for an input, or for one of its problems, is there from an earlier run."""
        return _key(place) in self._places

    def check(self) -> None:
        """Refuses a file that could not take the results. Adding to one loses nothing, even if it was edited."""
        only_adds = self.resumes and self._start.startswith(_content(stored(self._path)))
        require_replaceable(self._path, self._form, self._force or only_adds)

    def add(self, entry: bytes) -> None:
        self._added.append(entry)
        if is_stream(self._path):
            return
        try:
            if self._journal is None:
                self._journal, entry = self._new_journal(), self._start + entry
            with self._journal.open("ab") as file:
                file.write(entry)
        except OSError as error:
            raise OutputError(f"{self._path}: {error.strerror}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if not self._added and not (self._resumed_journal and self.resumes and error is None):
            return
        content = self._start + b"".join(self._added)
        try:
            written = self._write(content, is_complete=error is None)
        except UnrenderError as failure:
            journal = self._journal or self._resumed_journal
            raise UnrenderError(f"{failure}; the results are in {journal}" if journal else str(failure)) from None
        if written:
            self._remove_journals(content, self._journal)
        elif self._journal:
            self._remove_journals(stored(self._journal))
        if error is not None and (self._journal and not is_stream(self._path)):
            where = self._path if written else f"{self._journal}, and {self._path} is as it was"
            messages.say(f"note: the results so far are in {where}; add --skip-existing to go on from there")

    def _write(self, content: bytes, is_complete: bool) -> bool:
        old = stored(self._path)
        only_adds = content.startswith(_content(old))
        if not is_complete and not only_adds:
            return False
        if self.resumes and only_adds and not is_unchanged(old, self._form):
            write_atomically(self._path, content)  # a new checksum would hide that it holds someone's edits
        else:
            save(self._path, content, self._form, self._force)
        return True

    def _new_journal(self) -> Path:
        path = Path(os.path.realpath(self._path))  # the folder of a link may be one that cannot be written to
        path.parent.mkdir(parents=True, exist_ok=True)
        (journal := scratch_path(path, "", _UNFINISHED)).touch(exist_ok=False)
        copy_permissions(path, journal)
        return journal

    def _newest_journal(self) -> Path | None:
        """One that is older than the file has been overtaken by a later run."""
        times = {}
        for path in (*self._earlier_journals, self._path):
            with suppress(OSError):
                times[path] = path.stat().st_mtime_ns
        newest = max(times, key=times.__getitem__, default=None)
        return None if newest == self._path else newest

    def _remove_journals(self, saved: bytes, own: Path | None = None) -> None:
        """Of the earlier ones, only those that hold nothing but what is `saved` elsewhere."""
        for journal in filter(None, (*self._earlier_journals, own)):
            with suppress(OSError):
                if journal == own or saved.startswith(_whole_entries(journal.read_bytes(), self._form)):
                    journal.unlink()


def journals_in(folder: Path) -> list[Path]:
    with naming(folder):
        return list(folder.glob(f"*{_UNFINISHED}"))


def _is_journal_of(path: Path, journal: Path) -> bool:
    stem = scratch_stem(Path(os.path.realpath(path)))
    return journal.name.startswith(stem) and "." not in journal.stem.removeprefix(stem)


def _content(data: bytes) -> bytes:
    return data and (without_checksum(data) or normalised(data))


def _whole_entries(journal: bytes, form: str) -> bytes:
    """A kill or a full disk may have cut the last one short."""
    if journal.endswith(b"\n"):
        return journal
    return journal[: journal.rfind(b"\n" if form == "json" else b"\n# unrender ") + 1]


def _places_in(content: bytes, form: str) -> set[str]:
    if form == "text":
        return {_key(place.decode(errors="replace")) for place in _TEXT_ENTRY.findall(content)}
    places = set()
    for line in content.splitlines():
        with suppress(ValueError, RecursionError):
            match json.loads(line):
                case {"input": str(source), "part": str(part)}:
                    places.add(_key(f"{source}, {part}"))
                case {"input": str(source)}:
                    places.add(_key(source))
    return places


def _key(place: str) -> str:
    """A relative path and an absolute one name the same input."""
    return os.path.abspath(one_line(place))  # noqa: PTH100 (it must not look at the disk)
