"""Loads a model, and solves with it."""

import os
import warnings
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from unrender.api.result import Result
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.languages.registry import DEFAULT_LANGUAGE, load_language
from unrender.program.language import Array, Language
from unrender.program.policy import Policy
from unrender.search import ranking

if TYPE_CHECKING:
    from PIL.Image import Image


def solve(
    source: "str | os.PathLike[str] | Image | Array",
    *,
    language: str | None = None,
    model: str | os.PathLike[str] | None = None,
    top: int = 1,
    simulations: int = ranking.DEFAULT_SIMULATIONS,
    max_statements: int | None = None,
) -> Result:
    """Finds the program that draws a picture: a file, a PIL image, or an array [row, column] or [row, column, colour].

    The options are those of `unrender solve`. Bad input raises `UnrenderError`, and a doubtful result warns.
    """
    limit = {} if max_statements is None else {"max_statements": max_statements}
    for name, value in {"top": top, "simulations": simulations, **limit}.items():
        if not hasattr(value, "__index__") or value < 1:
            raise UnrenderError(f"{name} must be at least 1 and a whole number, not {value!r}")
    chosen, policy = load_policy(language, None if model is None else Path(model))
    if isinstance(source, str | os.PathLike):
        name, problem = os.fspath(source), chosen.read(Path(source))[0]
    else:
        name, problem = f"<{type(source).__name__}>", chosen.convert(source)
    result = Result(name, chosen, problem, ranking.solve(chosen, policy, problem, simulations, max_statements, top))
    if result.warning:
        warnings.warn(f"{name}: {result.warning}", stacklevel=2)
    return result


def load_policy(language_name: str | None, path: Path | None) -> tuple[Language, Policy]:
    """With no path, the shipped weights. A model is read again only if its file has changed."""
    if path is None:
        name = load_language(language_name or DEFAULT_LANGUAGE).name
        path = Path(str(files("unrender.models") / "weights" / f"{name}.safetensors"))
    with naming(path):
        status = path.stat()
    return _loaded(language_name, path, (status.st_dev, status.st_ino, status.st_mtime_ns))


@lru_cache(maxsize=4)
def _loaded(language_name: str | None, path: Path, _stamp: tuple[int, int, int]) -> tuple[Language, Policy]:
    language = load_language(language_name) if language_name else None
    import torch

    from unrender.models.model_file import load_model

    model = load_model(path)
    with naming(path), torch.random.fork_rng([]):  # building a network must not move the caller's random state
        language = language or load_language(model.language)
        return language, model.network(language).eval()
