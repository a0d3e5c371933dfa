"""Where `unrender solve` writes each result and its overlay."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from unrender.api.exporting import save_shared_files
from unrender.api.formats import LISTINGS, choose_format, encoded, suffix_of
from unrender.api.result import Result, written
from unrender.api.saving import require_replaceable, save
from unrender.cli import messages
from unrender.cli.file_names import FileNames, folded, part_stem
from unrender.cli.listing_file import ListingFile, journals_in
from unrender.cli.output import OutputGuard, as_folder, named_file, write_out
from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.files import OVERLAY_SUFFIX, require_writable_folder
from unrender.languages.program_files import labels_of


class OutputFlags(NamedTuple):
    form: str | None
    output: str | None
    overlay: str | None
    force: bool
    skip_existing: bool


class Targets(NamedTuple):
    """What is still to be written for one problem."""

    needs_result: bool
    file: Path | None
    """The result's own, unless it goes to standard output or is one of several in a listing."""
    overlay: Path | None


class Destination:
    """Standard output, one file, or a folder. `batch` says that the user gave several inputs or a folder.

    Making one refuses outputs that cannot be written, or that would replace an input or one of `also_read`.
    """

    def __init__(
        self,
        inputs: Sequence[Path],
        languages: Sequence[Language],
        flags: OutputFlags,
        batch: bool,
        also_read: Sequence[Path] = (),
    ) -> None:
        self._flags = flags
        output = named_file(flags.output)
        if flags.skip_existing and not output:
            raise UnrenderError("--skip-existing needs -o with a file or a folder")
        folder, overlay_folder = as_folder(output, batch), as_folder(flags.overlay, batch)
        file = Path(output) if output and not folder else None
        self._form = _shared_format(languages, flags.form, file)
        holds_one = self._form not in LISTINGS and not folder
        if holds_one and len(inputs) > 1:
            raise UnrenderError(f"{self._form} holds one result, but there are {len(inputs)} files; give -o FOLDER/")
        self._why_only_one = f"{self._form} holds one result; give -o FOLDER/" if holds_one else None
        overlay = None if overlay_folder else _overlay_file(flags.overlay, len(inputs))
        if overlay:
            self._why_only_one = "an overlay holds one result; give --overlay FOLDER/"

        self._names = FileNames()
        self._files = self._files_for(inputs, file, folder, suffix_of(self._form))
        self._overlays = self._files_for(inputs, overlay, overlay_folder, OVERLAY_SUFFIX)
        self._part_files: dict[tuple[Path, int], Path] = {}
        self._guard = OutputGuard([*inputs, *also_read, *([] if flags.force else _labels_named_as(file, inputs))])
        for path in (*dict.fromkeys(self._files.values()), *self._overlays.values()):
            self._guard.admit(path)
        for made in filter(None, (folder, overlay_folder)):
            require_writable_folder(made)
        if overlay and not self._is_there(overlay):
            require_replaceable(overlay, "png", flags.force)

        self._journals_in = cache(journals_in)
        listing = self._listing_at(file) if file and (batch or flags.skip_existing) and not holds_one else None
        self._listing = self._shared_listing = listing if listing and (batch or listing.resumes) else None
        if self._shared_listing:
            self._shared_listing.check()

    @property
    def files(self) -> set[Path]:
        """All that it may write, but for the files of single problems."""
        return {*self._files.values(), *self._overlays.values()}

    @contextmanager
    def for_batch(self) -> Iterator[None]:
        with self._shared_listing or nullcontext():
            yield

    @contextmanager
    def for_input(self, path: Path, problems: int) -> Iterator[None]:
        if self._why_only_one and problems > 1:
            raise UnrenderError(f"{path}: it holds {problems} problems, but {self._why_only_one}")
        if self._shared_listing or problems == 1 or self._form not in LISTINGS or path not in self._files:
            yield
            return
        self._listing = listing = self._listing_at(self._files[path])
        try:
            listing.check()
            with listing:
                yield
        finally:
            self._listing = None

    def check_language(self, path: Path, language: Language) -> None:
        if self._form not in (*LISTINGS, *language.writers):
            raise UnrenderError(f"{path}: the {language.name} language has no format {self._form}")

    def is_done(self, path: Path, name: str) -> bool:
        """Whether --skip-existing passes over a whole input, as far as can be told without reading it."""
        if not self._flags.skip_existing or (path in self._overlays and not self._is_there(self._overlays[path])):
            return False
        if self._shared_listing:
            return self._shared_listing.holds(name)
        if not self._is_there(file := self._files[path]):
            return False
        return self._form not in LISTINGS or not (listing := self._listing_at(file)).resumes or listing.holds(name)

    def targets(self, path: Path, place: str, number: int, part: str | None) -> Targets:
        """Raises if the result could not be saved. `part` names the problem, if the input at `path` holds several."""
        file, overlay = None if self._listing else self._files.get(path), self._overlays.get(path)
        if part and file:
            file = self._part_file(file, suffix_of(self._form), number, part)
        if part and overlay:
            overlay = self._part_file(overlay, OVERLAY_SUFFIX, number, part)
        is_done = self._listing.holds(place) if self._listing else bool(file and self._is_there(file))
        if file and not is_done:
            require_replaceable(file, self._form, self._flags.force)
        return Targets(not is_done, file, overlay if overlay and not self._is_there(overlay) else None)

    def write(self, result: Result, language: Language, targets: Targets, warn: Callable[[str], None]) -> None:
        if targets.needs_result:
            content = written(result, self._form, warn)
            if self._listing:
                self._listing.add(encoded(content))
            elif targets.file:
                save(targets.file, encoded(content), self._form, self._flags.force)
                save_shared_files(language, self._form, targets.file)
            else:
                write_out(content)
        if targets.overlay:
            save(targets.overlay, result.overlay(), "png", self._flags.force)

    def _files_for(
        self, inputs: Sequence[Path], file: Path | None, folder: Path | None, suffix: str
    ) -> dict[Path, Path]:
        if folder:
            return self._names.one_for_each(inputs, folder, suffix)
        return dict.fromkeys(inputs, file) if file else {}

    def _part_file(self, whole: Path, suffix: str, number: int, part: str) -> Path:
        """Where one problem goes, if `whole` would hold them all: task.png becomes task.train-1.png."""
        if (whole, number) not in self._part_files:
            stem = part_stem(whole.name.removesuffix(suffix), part)
            file = self._names.claim(whole.parent, stem, suffix)
            self._guard.admit(file)
            self._part_files[whole, number] = file
            if file.name != stem + suffix:
                messages.say(f"note: {part} goes to {file}, since {stem}{suffix} is taken or too long")
        return self._part_files[whole, number]

    def _listing_at(self, file: Path) -> ListingFile:
        journals = self._journals_in(Path(os.path.realpath(file)).parent)
        return ListingFile(file, self._form, self._flags.force, self._flags.skip_existing, journals)

    def _is_there(self, file: Path) -> bool:
        """For --skip-existing. An empty file is no result."""
        with suppress(OSError):
            return self._flags.skip_existing and file.is_file() and file.stat().st_size > 0
        return False


def _shared_format(languages: Sequence[Language], named: str | None, output: Path | None) -> str:
    """It is enough that one of the languages has the format."""
    for language in languages[1:]:
        with suppress(UnrenderError):
            return choose_format(language, named, output)
    return choose_format(languages[0], named, output)


def _overlay_file(overlay: str | None, inputs: int) -> Path | None:
    if overlay is None:
        return None
    if not overlay.lower().endswith(".png"):
        raise UnrenderError(f"{overlay}: an overlay is a .png file")
    if inputs > 1:
        raise UnrenderError(f"an overlay holds one result, but there are {inputs} files; give --overlay FOLDER/")
    return Path(overlay)


def _labels_named_as(file: Path | None, inputs: Sequence[Path]) -> list[Path]:
    """Looking for the label of every input would take long in a large folder."""
    if file is None or file.suffix.lower() != ".json":
        return []
    return labels_of([path for path in inputs if folded(path.stem) == folded(file.stem)])
