"""`unrender.solve` and `unrender.solve_all`."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import Any, TypeAlias

from unrender.api.loading import load_policy, one_thread
from unrender.api.result import Result, place_of
from unrender.contracts.language import Language
from unrender.contracts.policy import Policy
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.languages.detection import language_of_input, language_of_value
from unrender.languages.input_files import problems_in
from unrender.languages.registry import apply_options
from unrender.search.solver import Solver

_Path: TypeAlias = str | os.PathLike[str]


def solve(
    source: object,
    *,
    language: _Path | None = None,
    model: _Path | None = None,
    top: int = 1,
    simulations: int | None = None,
    max_statements: int | None = None,
    search: str = "h2mcts",
    tune: bool = True,
    value: bool = True,
    cancel: Event | None = None,
    **options: Any,
) -> Result:
    """Finds the program that draws a file, or an object that the language takes, such as a PIL image or an array.

    The arguments are those of `unrender solve`, and `options` are the language's own. Bad input raises
    `UnrenderError`, and a doubtful result warns. Setting `cancel` from another thread raises `CancelledError`.
    """
    chosen, policy = _load(source, language, model, options)
    solver = Solver(
        chosen,
        policy,
        top=top,
        simulations=simulations,
        max_statements=max_statements,
        search=search,
        tune=tune,
        value=value,
    )
    name, problems = _read(chosen, source)
    if problems[1:]:
        warnings.warn(f"{name}: this is the first of {len(problems)} problems; solve_all gives all", stacklevel=2)
    return _results(solver, name, problems[:1], cancel)[0]


def solve_all(
    path: object,
    *,
    language: _Path | None = None,
    model: _Path | None = None,
    top: int = 1,
    simulations: int | None = None,
    max_statements: int | None = None,
    search: str = "h2mcts",
    tune: bool = True,
    value: bool = True,
    cancel: Event | None = None,
    **options: Any,
) -> list[Result]:
    """Solves each problem of a file or an object. A bad one is skipped with a warning, unless all are bad."""
    chosen, policy = _load(path, language, model, options)
    solver = Solver(
        chosen,
        policy,
        top=top,
        simulations=simulations,
        max_statements=max_statements,
        search=search,
        tune=tune,
        value=value,
    )
    return _results(solver, *_read(chosen, path), cancel)


def _load(
    source: object, language: _Path | None, model: _Path | None, options: Mapping[str, object]
) -> tuple[Language, Policy]:
    if language is None and model is None:
        language = (
            language_of_input(Path(source)) if isinstance(source, str | os.PathLike) else language_of_value(source)
        )
    chosen, policy = load_policy(os.fspath(language) if language else None, None if model is None else Path(model))
    return apply_options(chosen, options), policy


def _read(language: Language, source: object) -> tuple[str, Sequence[Problem | UnrenderError]]:
    """The name of the source, and its problems."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source), problems_in(language, Path(source))
    return f"<{type(source).__name__}>", language.convert_all(source)


def _results(
    solver: Solver[Language], name: str, problems: Sequence[Problem | UnrenderError], cancel: Event | None
) -> list[Result]:
    errors = [problem for problem in problems if isinstance(problem, UnrenderError)]
    if len(errors) == len(problems):
        raise errors[0]
    results = []
    for problem in problems:
        if isinstance(problem, UnrenderError):
            warnings.warn(str(problem), stacklevel=3)
            continue
        with one_thread():
            result = Result(name, solver.language, problem, solver.solve(problem, cancel))
        if result.warning:
            warnings.warn(f"{place_of(name, problem)}: {result.warning}", stacklevel=3)
        results.append(result)
    return results
