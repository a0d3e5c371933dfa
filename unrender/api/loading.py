"""Chooses the language of an input, and loads its model."""

import os
from contextlib import suppress
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from unrender.errors import UnrenderError
from unrender.files import files_in, naming
from unrender.languages.registry import BUILT_IN, DEFAULT_LANGUAGE, built_in_language, load_language
from unrender.program.language import Language
from unrender.program.policy import Policy


def language_for(path: Path) -> str:
    """The first built-in language that reads the file, or a file in the folder."""
    for name, language in BUILT_IN.items():
        with suppress(UnrenderError):
            if files_in(path, language.suffixes)[0].suffix.lower() in language.suffixes:
                return name
    return DEFAULT_LANGUAGE


def language_claiming(value: object) -> str:
    return next((name for name, language in BUILT_IN.items() if language().claims(value)), DEFAULT_LANGUAGE)


def load_policy(language: str | None, model: Path | None) -> tuple[Language, Policy]:
    """With no model, the shipped weights. Files are read again only if they have changed."""
    if model is None:
        if (language := language or DEFAULT_LANGUAGE) not in BUILT_IN:
            name = load_language(language).name
            raise UnrenderError(f"no weights are shipped for the {name} language; train it, and give --model")
        model = Path(str(files("unrender.models") / "weights" / f"{language}.safetensors"))
    code = [Path(language)] if language and language not in BUILT_IN and os.path.isfile(language) else []  # noqa: PTH113
    return _loaded(language, model, tuple(map(_stamp, [model, *code])))


def _stamp(path: Path) -> tuple[int, int, int]:
    with naming(path):
        status = path.stat()
    return status.st_dev, status.st_ino, status.st_mtime_ns


@lru_cache(maxsize=4)
def _loaded(language_name: str | None, path: Path, _stamps: object) -> tuple[Language, Policy]:
    language = load_language(language_name) if language_name else None
    import torch

    from unrender.models.model_file import load_model

    model = load_model(path)
    with naming(path), torch.random.fork_rng([]):  # building a network must not move the caller's random state
        language = language or built_in_language(model.language)
        return language, model.network(language).eval()
