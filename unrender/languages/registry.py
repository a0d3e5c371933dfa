"""Finds a language by its name."""

from unrender.errors import UnrenderError
from unrender.languages.drawing.language import Drawing
from unrender.languages.grid.language import Grid
from unrender.program.language import Language

DEFAULT_LANGUAGE = Drawing.name
BUILT_IN: dict[str, type[Language]] = {language.name: language for language in (Drawing, Grid)}


def load_language(name: str) -> Language:
    if name not in BUILT_IN:
        raise UnrenderError(f"unknown language {name!r}; the languages are: {', '.join(BUILT_IN)}")
    return BUILT_IN[name]()
