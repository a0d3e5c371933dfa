"""Where `unrender solve` writes each result and its overlay."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from unrender.api.formats import LISTINGS, choose_format, encoded, suffix_of
from unrender.api.result import Result
from unrender.cli.output import as_folder, one_for_each, part_file, refuse_overwriting, refuse_unwritable, write_out
from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.files import OVERLAY_SUFFIX, write_atomically
from unrender.languages.program_files import is_label


class Destination:
    """Standard output, one file, or a folder. `batch` says that the user gave several inputs or a folder."""

    def __init__(
        self,
        inputs: Sequence[Path],
        languages: Sequence[Language],
        form: str | None,
        output: str | None,
        overlay: str | None,
        batch: bool,
    ) -> None:
        self._inputs = inputs
        self._folder = as_folder(output, batch)
        self._file = Path(output) if output and not self._folder else None
        self._form = _shared_format(languages, form, self._file)
        holds_one = self._form not in LISTINGS and not self._folder
        if holds_one and len(inputs) > 1:
            raise UnrenderError(f"{self._form} holds one result, but there are {len(inputs)} files; give -o FOLDER/")
        self._files = one_for_each(inputs, self._folder, suffix_of(self._form)) if self._folder else {}
        self._overlays = _overlay_files(inputs, overlay, batch)
        self._why_only_one = f"{self._form} holds one result; give -o FOLDER/" if holds_one else None
        if overlay and not as_folder(overlay, batch):
            self._why_only_one = "an overlay holds one result; give --overlay FOLDER/"
        self._pending: dict[Path, list[bytes]] = {}

    def check_paths(self, also_read: Sequence[Path]) -> None:
        """Refuses outputs that cannot be written, or that would replace an input, its label, or one of `also_read`."""
        labels = [label for path in self._inputs if is_label(label := path.with_suffix(".json"))]
        written = [self._file, *self._files.values(), *self._overlays.values()]
        refuse_overwriting([*self._inputs, *labels, *also_read], written)
        refuse_unwritable(written)

    def check_language(self, path: Path, language: Language) -> None:
        if self._form not in (*LISTINGS, *language.writers):
            raise UnrenderError(f"{path}: the {language.name} language has no format {self._form}")

    def check_count(self, path: Path, problems: int) -> None:
        if self._why_only_one and problems > 1:
            raise UnrenderError(f"{path}: it holds {problems} problems, but {self._why_only_one}")

    def write(self, path: Path, result: Result, part: str | None) -> None:
        """`part` names the problem, if the input at `path` holds several."""
        content = result.to(self._form)
        if not (file := self._file or self._files.get(path)):
            write_out(content)
        elif part and self._form not in LISTINGS:
            write_atomically(part_file(file, suffix_of(self._form), part), encoded(content))
        else:
            self._pending.setdefault(file, []).append(encoded(content))
        if overlay := self._overlays.get(path):
            write_atomically(part_file(overlay, OVERLAY_SUFFIX, part) if part else overlay, result.overlay())

    def end_input(self) -> None:
        """In a folder, an input's file is now complete. A single file collects the results of all inputs."""
        if self._folder:
            self.flush()

    def flush(self) -> None:
        while self._pending:
            file, contents = self._pending.popitem()
            write_atomically(file, b"".join(contents))


def _shared_format(languages: Sequence[Language], named: str | None, output: Path | None) -> str:
    """It is enough that one of the languages has the format."""
    for language in languages[1:]:
        with suppress(UnrenderError):
            return choose_format(language, named, output)
    return choose_format(languages[0], named, output)


def _overlay_files(inputs: Sequence[Path], overlay: str | None, batch: bool) -> dict[Path, Path]:
    if folder := as_folder(overlay, batch):
        return one_for_each(inputs, folder, OVERLAY_SUFFIX)
    if overlay is None:
        return {}
    if not overlay.lower().endswith(".png"):
        raise UnrenderError(f"{overlay}: an overlay is a .png file")
    if len(inputs) > 1:
        raise UnrenderError(f"an overlay holds one result, but there are {len(inputs)} files; give --overlay FOLDER/")
    return dict.fromkeys(inputs, Path(overlay))
