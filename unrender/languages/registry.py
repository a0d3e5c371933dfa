"""Finds a language by its name."""

from unrender.errors import UnrenderError
from unrender.languages.drawing.language import Drawing
from unrender.program.language import Language

DEFAULT_LANGUAGE = Drawing.name
_BUILT_IN = {language.name: language for language in (Drawing,)}


def load_language(name: str) -> Language:
    if name not in _BUILT_IN:
        raise UnrenderError(f"unknown language {name!r}; the languages are: {', '.join(_BUILT_IN)}")
    return _BUILT_IN[name]()
