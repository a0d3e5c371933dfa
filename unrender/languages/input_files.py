"""Asks a language for the problems in a file."""

from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from unrender.contracts.language import Configurable, Reading
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import naming, write_atomically
from unrender.languages.figure_files import is_figure_file, read_figure


def problems_in(language: Reading, path: Path) -> list[Problem | UnrenderError]:
    """At least one item. An error stands in for a bad problem, or for the whole of a bad file."""
    try:
        if is_figure_file(path):
            return [_saved_problem(language, path)]
        return list(language.read(path)) or [UnrenderError(f"{path}: the file holds no problem")]
    except UnrenderError as error:
        return [error]
    except OSError as error:
        return [UnrenderError(f"{path}: {error.strerror or error}")]


def problems_in_content(language: Reading, content: bytes, name: str, shown_as: str) -> list[Problem | UnrenderError]:
    """Like `problems_in`, for the content of a file that had that name. Errors call it `shown_as`."""
    suffix = PurePath(name).suffix.lower()
    with TemporaryDirectory(prefix="unrender-") as folder:  # a language reads from a path
        path = Path(folder, "input" + (suffix if suffix in language.suffixes else ""))
        write_atomically(path, content)
        return [
            found if isinstance(found, Problem) else UnrenderError(str(found).replace(str(path), shown_as))
            for found in problems_in(language, path)
        ]


def first_readable(problems: list[Problem | UnrenderError]) -> Problem:
    return unless_error(next((found for found in problems if isinstance(found, Problem)), problems[0]))


def _saved_problem(language: Reading, path: Path) -> Problem:
    """The one that the page read."""
    saved = read_figure(path)
    with naming(path):
        saved.require_language(language.name)
        if isinstance(language, Configurable):
            language = language.with_options(**saved.input.options)
    return first_readable(problems_in_content(language, saved.input.content, saved.input.name, str(path)))


def only_problem(language: Reading, path: Path, part: str | None = None, remedy: str = "keep one") -> Problem:
    """The one that the file holds, or the one named `part`."""
    problems = problems_in(language, path)
    named = {problem.name: problem for problem in problems if isinstance(problem, Problem)}
    if part in named:
        return named[part]
    if not named or (part is None and len(problems) == 1):
        return unless_error(problems[0])
    found = f"no readable problem named {part!r}" if part else f"{len(problems)} problems"
    raise UnrenderError(f"{path}: it holds {found}; {remedy}")


def unless_error(problem: Problem | UnrenderError) -> Problem:
    if isinstance(problem, UnrenderError):
        raise problem
    return problem
