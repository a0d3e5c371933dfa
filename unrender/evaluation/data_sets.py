"""The problems that a model is scored on: a folder's, with labels or without, or unseen synthetic ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, Self

from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.evaluation.examples import unseen_example
from unrender.files import files_in
from unrender.languages.input_files import problems_in, unless_error
from unrender.languages.labelled_folders import check_labels, faults_beside, has_labels, refuse_faults
from unrender.program.statements import Program


class Case(NamedTuple):
    """A problem to score. `file` is the name of its file, if it has one."""

    name: str
    file: str
    problem: Problem
    label: Program | None


class _Entry(NamedTuple):
    """Where a case is: `number` counts among the problems of the file, or with no `path` among the unseen examples."""

    name: str
    path: Path | None
    number: int
    label: Program | None = None


@dataclass(frozen=True)
class DataSet:
    """It holds no input, so it is small enough to keep and to send to another process."""

    source: str
    entries: tuple[_Entry, ...]
    labelled: bool
    """Whether its cases have labels, from files or from the language."""
    faults: tuple[str, ...] = ()
    """What is wrong with each example that was left out."""

    def __len__(self) -> int:
        return len(self.entries)

    def require_sound(self) -> None:
        """Raises one error that names every fault."""
        refuse_faults(self.source, self.faults)

    def spread(self, count: int) -> Self:
        """At most `count` of the cases, at even distances, so that a folder in sorted order is covered."""
        count = min(count, len(self))
        return replace(self, entries=tuple(self.entries[index * len(self) // count] for index in range(count)))

    def cases(self, language: Language, skip: Callable[[UnrenderError], None] | None = None) -> Iterator[Case]:
        """Reads one file at a time. The error for a case that cannot be had goes to `skip`, or else is raised."""
        read = lru_cache(maxsize=1)(partial(problems_in, language))
        for entry in self.entries:
            try:
                yield self._case(language, entry, read)
            except UnrenderError as error:
                if skip is None:
                    raise
                skip(error)

    def _case(
        self, language: Language, entry: _Entry, read: Callable[[Path], Sequence[Problem | UnrenderError]]
    ) -> Case:
        if entry.path is None:
            return Case(entry.name, "", *unseen_example(language, entry.number))
        if entry.number >= len(problems := read(entry.path)):
            raise UnrenderError(f"{entry.path}: the file has changed since it was checked")
        problem, label = unless_error(problems[entry.number]), entry.label
        if self.labelled and label is None and (label := language.reference(problem)) is None:
            raise UnrenderError(f"{entry.path}: the {language.name} language has no program to score against")
        return Case(entry.name, entry.path.name, problem, label)


def synthetic_data_set(count: int) -> DataSet:
    entries = tuple(_Entry(f"unseen example {number}", None, number) for number in range(count))
    return DataSet("unseen synthetic problems", entries, labelled=True)


def open_data_set(language: Language, folder: Path) -> DataSet:
    """Reads and checks every file of a folder, or a single file. Raises an error only if no case is left.

    The labels are the language's own references, those of a published data set, or NAME.json beside each input. A
    folder that has none of these is scored by fit.
    """
    has_references = type(language).reference is not Language.reference
    if language.scored_by_fit or has_references:
        data = _without_label_files(language, folder, labelled=not language.scored_by_fit)
    elif (published := language.published_labels(folder)) is not None or has_labels(language, folder):
        labels, faults = check_labels(language, folder, published)
        entries = tuple(_Entry(path.name, path.absolute(), 0, label) for path, label in labels.items())
        data = DataSet(str(folder), entries, labelled=True, faults=tuple(faults))
    else:
        data = _without_label_files(language, folder, labelled=False)
    if not data.entries:
        raise UnrenderError("\n  ".join([f"{folder}: no example could be read", *data.faults]))
    return data


def _without_label_files(language: Language, folder: Path, labelled: bool) -> DataSet:
    files = files_in(folder, language.suffixes)
    entries, faults = [], faults_beside(language, folder, files)
    for path in files:
        problems = problems_in(language, path)
        for number, problem in enumerate(problems):
            if isinstance(problem, UnrenderError):
                faults.append(str(problem))
            elif problem.name and not labelled:
                entries.append(_Entry(f"{path.name}, {problem.name}", path.absolute(), number))
            else:
                name = f"{path.name}#{number + 1}" if len(problems) > 1 else path.name
                entries.append(_Entry(name, path.absolute(), number))
    return DataSet(str(folder), tuple(entries), labelled, tuple(faults))
