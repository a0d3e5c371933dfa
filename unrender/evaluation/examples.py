"""Examples to score a model on: a folder of labelled files, or samples that training never sees."""

from collections.abc import Iterator
from pathlib import Path

from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.program.blame import blaming
from unrender.program.files import read_program
from unrender.program.language import Example, Language
from unrender.seeds import Stream, random_state


def unseen_examples(language: Language, count: int) -> Iterator[Example]:
    """The same for every run, from a random stream that no run trains on."""
    for number in range(count):
        with blaming(language, f"unseen example {number}"):
            example = language.sample(random_state(0, Stream.EVALUATION, number))
        yield example


def input_files(language: Language, path: Path) -> list[Path]:
    """A file as it is, or those of a folder that the language reads, by name. Hidden files are passed over."""
    with naming(path):
        if not path.is_dir():
            return [path]
        files = sorted(each for each in path.iterdir() if each.suffix.lower() in language.suffixes)
        if files := [each for each in files if not each.name.startswith(".")]:
            return files
        raise UnrenderError(f"the folder has no files of these kinds: {' '.join(language.suffixes)}")


def labelled_example(language: Language, path: Path) -> Example:
    """The problem in `path`, with the program in NAME.json beside it."""

    def same_language(name: str | None) -> Language:
        if name not in (None, language.name):
            raise UnrenderError(f"the label is for the {name} language, not for {language.name}")
        return language

    problem = language.read(path)[0]
    if not (label := path.with_suffix(".json")).exists():
        raise UnrenderError(f"{path}: there is no {label.name} beside it")
    return Example(problem, read_program(label, same_language)[1])
