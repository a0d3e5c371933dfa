"""Folders of inputs with labels. One check serves training and scoring, and it names every fault before they start."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from unrender.contracts.blame import blaming
from unrender.contracts.language import Language
from unrender.contracts.problem import Example
from unrender.errors import UnrenderError
from unrender.files import DOCUMENT_SUFFIXES, OVERLAY_SUFFIX, files_in, naming
from unrender.languages.figure_files import SUFFIX, is_figure_file, read_figure
from unrender.languages.input_files import only_problem
from unrender.languages.program_files import label_beside, parse_text
from unrender.program.statements import Program

_log = logging.getLogger(__name__)
_MANY_INPUTS = 100
"""Reading so many photos takes long enough to need a word."""

LabelReaders: TypeAlias = Mapping[Path, Callable[[], Program]]
"""Input files, each with a function that reads its label."""


class CheckedLabels(NamedTuple):
    labels: dict[Path, Program]
    """Of the sound examples, by input file."""
    faults: list[str]
    """One sentence for each example or subfolder that is left out, which starts with its path."""


def has_labels(language: Language, folder: Path) -> bool:
    """Whether it has a figure file, or any input has NAME.json beside it or a near miss such as NAME.png.json."""
    inputs = files_in(folder, (*language.suffixes, SUFFIX))
    if any(map(is_figure_file, inputs)):
        return True
    labels = {path.stem.lower() for path in set(inputs[0].parent.glob("*.[jJ][sS][oO][nN]")).difference(inputs)}
    return any(path.stem.lower() in labels or path.name.lower() in labels for path in inputs)


def check_labels(language: Language, folder: Path, published: LabelReaders | None = None) -> CheckedLabels:
    """Reads NAME.json beside each input, and holds it against that input. Only one input is in memory at a time.

    A figure file holds both an input and its label, so the input that it was saved from needs none.

    `published` labels take the place of those files. Such a data set is large and was checked by its makers, so its
    inputs are not read.
    """
    readers, faults = published, []
    if readers is None:
        inputs = filter(_needs_label, files_in(folder, (*language.suffixes, SUFFIX)))
        readers = {path: partial(_checked_label, language, path) for path in inputs}
        faults = faults_beside(language, folder, readers)
        if len(readers) >= _MANY_INPUTS:
            _log.info("Checking the labels of %d inputs in %s", len(readers), folder)
    namesakes = defaultdict(list)
    for path in readers:
        namesakes[path.with_suffix("")].append(path)
    labels = {}
    for path, *others in namesakes.values():
        try:
            if others:
                names = " and ".join(other.name for other in others)
                raise UnrenderError(f"{path}: it would share a label with {names}; keep one, or give each its own name")
            with naming(path):
                path.stat()
            labels[path] = readers[path]()
        except UnrenderError as error:
            faults.append(str(error))
    return CheckedLabels(labels, sorted(faults))


def _needs_label(path: Path) -> bool:
    """A PDF or an SVG with no label is taken for a paper or a figure that lies beside the examples."""
    if is_figure_file(path) or path.with_suffix(".json").exists():
        return True
    return path.suffix.lower() not in DOCUMENT_SUFFIXES and not path.with_suffix(SUFFIX).exists()


def sound_labels(language: Language, folder: Path, published: LabelReaders | None = None) -> dict[Path, Program]:
    """The labels of a folder to train on. Raises one error that names all its faults."""
    labels, faults = check_labels(language, folder, published)
    refuse_faults(folder, faults)
    return labels


def refuse_faults(folder: Path | str, faults: Sequence[str]) -> None:
    if faults:
        raise UnrenderError("\n  ".join([f"{folder}: mend these files, or move them out of the folder:", *faults]))


def faults_beside(language: Language, folder: Path, inputs: Collection[Path]) -> list[str]:
    """Names what a folder holds besides its inputs, and returns the faults among it.

    A subfolder with examples of this language is a fault. One with other inputs, which may be results, and a label
    with no input get a warning.
    """
    names = {path.with_suffix(".json") for path in inputs}
    for label in sorted(folder.glob("[!.]*.[jJ][sS][oO][nN]")):
        if label.with_suffix(".json") not in names and _is_label_of(language, label):
            _log.warning("%s: it is left out, since no input has that name", label)
    faults = []
    for subfolder in sorted(filter(Path.is_dir, folder.glob("[!.]*"))):
        unread = [path for path in subfolder.rglob("*") if _is_input(path, language.suffixes)]
        if any(_is_label_of(language, path) for path in unread):
            faults.append(f"{subfolder}: a subfolder is not read; move its examples up into {folder}, or it elsewhere")
        elif unread:
            _log.warning("%s: a subfolder is not read, so its inputs are left out", subfolder)
    return faults


def _is_label_of(language: Language, path: Path) -> bool:
    """Whether the JSON file with that file's name is a label in this language."""
    try:
        label_beside(language, path)
    except UnrenderError:
        return False
    return True


def _label_of(language: Language, path: Path) -> Program:
    if not is_figure_file(path):
        return label_beside(language, path)
    saved = read_figure(path)
    with naming(path):
        if not (program := parse_text(saved.text, language)) and not saved.alternatives:
            raise UnrenderError("it was saved before it was read, so it has no label; open it in the page")
        return program


def _checked_label(language: Language, path: Path) -> Program:
    example = Example(only_problem(language, path, remedy="a labelled file holds one"), _label_of(language, path))
    with blaming(language, f"the label of {path}", example.program):
        fault = language.label_fault(example)
    if fault and fault.certain:
        raise UnrenderError(f"{path}: {fault.reason}")
    if fault:
        _log.warning("%s: %s", path, fault.reason)
    return example.program


def _is_input(path: Path, suffixes: Collection[str]) -> bool:
    return path.suffix.lower() in suffixes and not path.name.startswith(".") and not path.name.endswith(OVERLAY_SUFFIX)
