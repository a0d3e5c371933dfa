"""Examples to score a model on, by name. Each is read or made when it is asked for, so a bad one can be skipped."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeAlias

from unrender.contracts.blame import blaming
from unrender.contracts.language import Language
from unrender.contracts.problem import Example, Problem
from unrender.errors import UnrenderError
from unrender.files import files_in
from unrender.languages.input_files import only_problem, problems_in, unless_error
from unrender.languages.program_files import label_beside
from unrender.program.statements import Program
from unrender.seeds import Stream, random_state

Examples: TypeAlias = dict[str, Callable[[], Example]]


def unseen_example(language: Language, number: int) -> Example:
    """The same for every run, from a random stream that no run trains on."""
    with blaming(language, f"unseen example {number}"):
        return language.sample_for_test(random_state(0, Stream.EVALUATION, number))


def synthetic_examples(language: Language, count: int) -> Examples:
    return {f"unseen example {number}": partial(unseen_example, language, number) for number in range(count)}


def labelled_examples(language: Language, data: Path) -> Examples:
    """From a published data set that the language knows, or else from files that have NAME.json beside them.

    A language that makes its own programs to score against needs no labels.
    """
    if type(language).reference is not Language.reference:
        return dict(item for path in files_in(data, language.suffixes) for item in _with_references(language, path))
    labels = language.published_labels(data) or {
        path: partial(label_beside, language, path) for path in files_in(data, language.suffixes)
    }
    return {path.name: partial(_example, language, path, label) for path, label in labels.items()}


def _example(language: Language, path: Path, label: Callable[[], Program]) -> Example:
    return Example(only_problem(language, path, remedy="a labelled file holds one"), label())


def _with_references(language: Language, path: Path) -> Iterator[tuple[str, Callable[[], Example]]]:
    def example(problem: Problem | UnrenderError) -> Example:
        if (program := language.reference(unless_error(problem))) is None:
            raise UnrenderError(f"{path}: the {language.name} language has no program to score against")
        return Example(unless_error(problem), program)

    problems = problems_in(language, path)
    for number, problem in enumerate(problems, 1):
        yield f"{path.name}#{number}" if problems[1:] else path.name, partial(example, problem)
