"""Finds a language by its name, or by the path of its file."""

import os
from pathlib import Path

from unrender.errors import UnrenderError
from unrender.languages.diagram.language import Diagram
from unrender.languages.drawing.language import Drawing
from unrender.languages.grid.language import Grid
from unrender.languages.language_file import read_language
from unrender.languages.shape.language import Shape
from unrender.program.language import Language

DEFAULT_LANGUAGE = Drawing.name
"""The one that is trained, unless another is named."""
PICTURE_LANGUAGE = Diagram.name
"""The one that reads a picture, unless another is named."""
BUILT_IN: dict[str, type[Language]] = {language.name: language for language in (Drawing, Grid, Shape, Diagram)}


def load_language(spec: str | os.PathLike[str]) -> Language:
    """A built-in name, or a .py file, which is run. So `spec` must come from the user, and never from a file."""
    path = Path(spec)
    if path.suffix.lower() != ".py":
        return built_in_language(os.fspath(spec))
    language = read_language(path)
    if language.name.lower() in BUILT_IN:
        raise UnrenderError(f"{path}: {language.name!r} is the name of a built-in language; set `name` to another")
    return language


def built_in_language(name: str) -> Language:
    """For a name that a model or a program gives. It is never taken for a path."""
    if name not in BUILT_IN:
        raise UnrenderError(
            f"unknown language {name!r}; the languages are: {', '.join(BUILT_IN)}. "
            "For another, pass its file with --language FILE.py"
        )
    return BUILT_IN[name]()
