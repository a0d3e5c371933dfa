"""The forms in which a program can be written, and the file suffixes that stand for them."""

from pathlib import Path

from unrender.contracts.language import Language
from unrender.errors import UnrenderError

LISTINGS = ("text", "json")
"""Every language has these. They hold any number of programs, where the others hold one."""
_BY_SUFFIX = {"txt": "text", "py": "text", "jsonl": "json"}
_BY_NAME = {"mermaid": "mmd"}


def choose_format(language: Language, named: str | None, output: Path | None = None) -> str:
    """The one that is named, else the one for the output's suffix, else text."""
    formats = [*LISTINGS, *language.writers]
    suffix = output.suffix.lower().removeprefix(".") if output else ""
    chosen = _BY_NAME.get(named, named) if named else _BY_SUFFIX.get(suffix, suffix) or "text"
    if chosen not in formats:
        if named:
            raise UnrenderError(f"unknown format {named!r}; those of {language.name} are {', '.join(formats)}")
        suffixes = ", ".join(f".{known}" for known in sorted([*_BY_SUFFIX, "json", *language.writers]))
        raise UnrenderError(f"{output}: no format has this suffix; use one of {suffixes}")
    if f".{suffix}" in language.suffixes and chosen != _BY_SUFFIX.get(suffix, suffix):
        raise UnrenderError(f"{output}: the suffix does not fit the format {chosen}")
    return chosen


def suffix_of(form: str) -> str:
    return ".txt" if form == "text" else f".{_BY_NAME.get(form, form)}"


def encoded(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
