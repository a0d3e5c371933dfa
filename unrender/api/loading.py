"""Loads a language with its model, and caches the pair."""

import os
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from unrender.contracts.language import Language
from unrender.contracts.policy import Policy
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.languages.registry import BUILT_IN, PICTURE_LANGUAGE, built_in_language, load_language


def load_policy(language: str | None, model: Path | None) -> tuple[Language, Policy]:
    """With no model, it loads the shipped weights. Files are read again only if they have changed."""
    if model is None:
        if (language := language or PICTURE_LANGUAGE) not in BUILT_IN:
            name = load_language(language).name
            raise UnrenderError(f"no weights are shipped for the {name} language; train it, and give --model")
        model = Path(str(files("unrender.models") / "weights" / f"{language}.safetensors"))
    code = [Path(language)] if language and language not in BUILT_IN and os.path.isfile(language) else []  # noqa: PTH113
    return _loaded(language, model, tuple(map(_file_version, [model, *code])))


def _file_version(path: Path) -> tuple[int, int, int]:
    with naming(path):
        status = path.stat()
    return status.st_dev, status.st_ino, status.st_mtime_ns


@lru_cache(maxsize=4)
def _loaded(language_name: str | None, path: Path, _cache_key: object) -> tuple[Language, Policy]:
    language = load_language(language_name) if language_name else None
    import torch

    from unrender.models.model_file import load_model

    model = load_model(path)
    with naming(path), torch.random.fork_rng([]):  # building a network must not move the caller's random state
        language = language or built_in_language(model.language)
        return language, model.network(language).eval()
