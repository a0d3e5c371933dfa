"""Asks a language for the problems in a file."""

from pathlib import Path

from unrender.contracts.language import Reading
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError


def problems_in(language: Reading, path: Path) -> list[Problem | UnrenderError]:
    """At least one item. An error stands in for a bad problem, or for the whole of a bad file."""
    try:
        return list(language.read(path)) or [UnrenderError(f"{path}: the file holds no problem")]
    except UnrenderError as error:
        return [error]
    except OSError as error:
        return [UnrenderError(f"{path}: {error.strerror or error}")]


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
