"""Chooses the language of an input, and loads its model."""

import os
import re
from contextlib import suppress
from functools import lru_cache, partial
from importlib.resources import files
from pathlib import Path

from unrender.errors import UnrenderError
from unrender.files import files_in, naming, read_text
from unrender.languages.registry import BUILT_IN, PICTURE_LANGUAGE, built_in_language, load_language
from unrender.program.files import read_program
from unrender.program.language import Language
from unrender.program.policy import Policy

_CALLED = re.compile(r"""#.*|"function"\s*:\s*"(\w+)"|"[^"\n]*"|'[^'\n]*'|\b(\w++)\s*\(""")
"""The name of a function in JSON, or in program text outside its strings and comments."""


def language_for(path: Path) -> str:
    """The first built-in language that reads the file, or a file in the folder."""
    for name in (PICTURE_LANGUAGE, *BUILT_IN):
        with suppress(UnrenderError):
            if files_in(path, suffixes := BUILT_IN[name].suffixes)[0].suffix.lower() in suffixes:
                return name
    return PICTURE_LANGUAGE


def language_labelled(data: Path) -> str:
    """The language of a published data set, or else of the first label beside a picture, or else of the files."""
    for name, language in BUILT_IN.items():
        if language().published_labels(data) is not None:
            return name
    if (name := language_for(data)) != PICTURE_LANGUAGE:
        return name
    for picture in files_in(data, BUILT_IN[name].suffixes):
        with suppress(UnrenderError):
            label = picture.with_suffix(".json")
            return read_program(label, partial(language_of_program, label))[0].name
    return name


def language_of_program(path: Path, named: str | None) -> Language:
    """If the file names none, the language that has most of the functions that it calls, in text or in JSON."""
    if named:
        return built_in_language(named)
    words = {in_json or in_text for in_json, in_text in _CALLED.findall(read_text(path))}
    return built_in_language(max(BUILT_IN, key=lambda name: len(words & BUILT_IN[name].grammar.functions.keys())))


def language_claiming(value: object) -> str:
    return next((name for name, language in BUILT_IN.items() if language().claims(value)), PICTURE_LANGUAGE)


def load_policy(language: str | None, model: Path | None) -> tuple[Language, Policy]:
    """With no model, the shipped weights. Files are read again only if they have changed."""
    if model is None:
        if (language := language or PICTURE_LANGUAGE) not in BUILT_IN:
            name = load_language(language).name
            raise UnrenderError(f"no weights are shipped for the {name} language; train it, and give --model")
        model = Path(str(files("unrender.models") / "weights" / f"{language}.safetensors"))
    code = [Path(language)] if language and language not in BUILT_IN and os.path.isfile(language) else []  # noqa: PTH113
    return _loaded(language, model, tuple(map(_stamp, [model, *code])))


def adjusted(language: Language, up: str | None = None, align: bool = True, ocr: bool = True) -> Language:
    """The language under a user's options. A loaded one is shared, so it is left as it is."""
    language = language if up is None else language.with_up(up)
    language = language if align else language.unaligned()
    return language if ocr else language.without_ocr()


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
