"""`unrender.solve` and `unrender.solve_all`."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from unrender.api.loading import adjusted, language_claiming, language_for, load_policy
from unrender.api.result import Result, place_of
from unrender.errors import UnrenderError
from unrender.program.inputs import problems_in
from unrender.program.language import Language
from unrender.search import ranking

if TYPE_CHECKING:
    from PIL.Image import Image
    from trimesh import Geometry

    from unrender.program.language import Array

_Path: TypeAlias = str | os.PathLike[str]


def solve(
    source: "_Path | Image | Array | Geometry | Mapping[str, Any] | tuple[Any, Any]",
    *,
    language: _Path | None = None,
    model: _Path | None = None,
    top: int = 1,
    simulations: int | None = None,
    max_statements: int | None = None,
    search: str = "h2mcts",
    tune: bool = True,
    up: str | None = None,
    align: bool = True,
    ocr: bool = True,
) -> Result:
    """Finds the program that draws a file, a PIL image, an array, a mesh, or a pair {"input": grid, "output": grid}.

    The options are those of `unrender solve`. Bad input raises `UnrenderError`, and a doubtful result warns.
    """
    adjust = partial(adjusted, up=up, align=align, ocr=ocr)
    return _solved(source, True, language, model, top, simulations, max_statements, search, tune, adjust)[0]


def solve_all(
    path: _Path,
    *,
    language: _Path | None = None,
    model: _Path | None = None,
    top: int = 1,
    simulations: int | None = None,
    max_statements: int | None = None,
    search: str = "h2mcts",
    tune: bool = True,
    up: str | None = None,
    align: bool = True,
    ocr: bool = True,
) -> list[Result]:
    """Solves each problem of a file that holds several. A bad one is skipped with a warning, unless all are bad."""
    adjust = partial(adjusted, up=up, align=align, ocr=ocr)
    return _solved(path, False, language, model, top, simulations, max_statements, search, tune, adjust)


def _solved(
    source: object,
    first_only: bool,
    language: _Path | None,
    model: _Path | None,
    top: int,
    simulations: int | None,
    max_statements: int | None,
    search: str,
    tune: bool,
    adjust: Callable[[Language], Language],
) -> list[Result]:
    limits = {"simulations": simulations, "max_statements": max_statements}
    for option, value in {"top": top, **{key: each for key, each in limits.items() if each is not None}}.items():
        if not hasattr(value, "__index__") or value < 1:
            raise UnrenderError(f"{option} must be at least 1 and a whole number, not {value!r}")
    if search not in tuple(ranking.SEARCHES):
        raise UnrenderError(f"search must be one of {', '.join(ranking.SEARCHES)}, not {search!r}")
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    if language is None and model is None:
        language = language_for(Path(name)) if name else language_claiming(source)
    chosen, policy = load_policy(os.fspath(language) if language else None, None if model is None else Path(model))
    chosen = adjust(chosen)
    problems = [chosen.convert(source)] if name is None else problems_in(chosen, Path(name))
    if first_only and problems[1:]:
        warnings.warn(f"{name}: this is the first of {len(problems)} problems; solve_all gives all", stacklevel=3)
        problems = problems[:1]
    errors = [each for each in problems if isinstance(each, UnrenderError)]
    if errors and len(errors) == len(problems):
        raise errors[0]
    results = []
    for problem in problems:
        if isinstance(problem, UnrenderError):
            warnings.warn(str(problem), stacklevel=3)
            continue
        with _one_thread():
            answers = ranking.solve(chosen, policy, problem, simulations, max_statements, top, search=search, tune=tune)
        results.append(result := Result(name or f"<{type(source).__name__}>", chosen, problem, answers))
        if result.warning:
            warnings.warn(f"{place_of(result.input, problem)}: {result.warning}", stacklevel=3)
    return results


@contextmanager
def _one_thread() -> Iterator[None]:
    """The search's batches are too small to gain from more, and on a busy machine more are many times slower."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
