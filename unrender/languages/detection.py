"""Picks a built-in language for an input, when the user names none."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.files import DOCUMENT_SUFFIXES, files_in, read_text
from unrender.languages.program_files import label_path, read_program
from unrender.languages.registry import BUILT_IN, PICTURE_LANGUAGE, built_in_grammar, built_in_language

_CALLED = re.compile(r"""#.*|"function"\s*:\s*"(\w+)"|"[^"\n]*"|'[^'\n]*'|\b(\w++)\s*\(""")
"""The name of a function in JSON, or in program text outside its strings and comments."""


def language_of_input(path: Path) -> str:
    """The first language that reads the file, or that reads a file in the folder. PDFs and SVGs count last."""
    for name in (PICTURE_LANGUAGE, *BUILT_IN):
        with suppress(UnrenderError):
            suffixes = [suffix for suffix in BUILT_IN[name].suffixes if suffix not in DOCUMENT_SUFFIXES]
            if files_in(path, suffixes)[0].suffix.lower() in suffixes:
                return name
    return PICTURE_LANGUAGE


def language_of_value(value: object) -> str:
    return next((name for name, entry in BUILT_IN.items() if entry.claims(value)), PICTURE_LANGUAGE)


def language_of_data_set(data: Path) -> str:
    """The language of a published data set, or else of the first label beside a picture, or else of the files."""
    for name, entry in BUILT_IN.items():
        if entry.knows_data_sets and built_in_language(name).published_labels(data) is not None:
            return name
    if (name := language_of_input(data)) != PICTURE_LANGUAGE:
        return name
    for picture in files_in(data, BUILT_IN[name].suffixes):
        with suppress(UnrenderError):
            label = label_path(picture)
            return read_program(label, partial(language_of_program, label))[0].name
    return name


def language_of_program(path: Path, named: str | None) -> Language:
    """The language that the file names, or else the one that has most of the functions that it calls."""
    if named:
        return built_in_language(named)
    called = {in_json or in_text for in_json, in_text in _CALLED.findall(read_text(path))}
    return built_in_language(max(BUILT_IN, key=lambda name: len(called & built_in_grammar(name).functions.keys())))
