"""A lint rule: code that serves every language must not name a built-in language or one of its options.

Only a language's own folders and the registry may. import-linter checks the imports, and this checks the rest.
"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from unrender.languages.registry import BUILT_IN, built_in_options
from unrender.pictures.options import PictureOptions

_FOLDERS = ("actors", "deploy", "learner", "models", "replay", "unrender")
_SUFFIXES = (".py", ".html", ".js")
_ALL_OPTIONS = {name for options in built_in_options().values() for name in options.model_fields}
_MEASURES = {"width", "height", "font_size"}
"""These are options, but any picture, page or network has them too, under no other name."""
_OPTIONS = sorted(_ALL_OPTIONS - PictureOptions.model_fields.keys() - _MEASURES)
"""Those that generic code declares, for any language that reads pictures, are its own."""
_ORDINARY_WORDS = {"colour", "drawing", "grid", "shape", "up"}
"""These have other meanings too, such as an array's shape. They count only where they are used as a name."""

_ANY = "|".join([*BUILT_IN, *_OPTIONS])
_UNAMBIGUOUS = "|".join(word for word in [*BUILT_IN, *_OPTIONS] if word not in _ORDINARY_WORDS)
_IN_TEXT = re.compile(
    rf"""[`'"]({_ANY})[`'"]|--(no-)?({_ANY})\b|\b({_ANY})('s| language)\b|\b(languages|models|weights)[./]({_ANY})\b"""
    rf"|(?<![a-z-])(un)?({_UNAMBIGUOUS})(s|ed|ing)?(?![a-z-])",
    re.IGNORECASE,
)
_IN_IDENTIFIER = re.compile(
    rf"(\w*_)?(un)?({_UNAMBIGUOUS})(s|ed|ing)?(_\w*)?|_?((no|with|without)_)?({'|'.join(_OPTIONS)})"
    rf"|_?(is|for)_({'|'.join(BUILT_IN)})"
    rf"|_?({'|'.join(word.title() for word in [*BUILT_IN, *_OPTIONS])})([A-Z]\w*)?"
)


def generic_files(root: Path) -> list[Path]:
    own = [root / parent / name for name in BUILT_IN for parent in ("unrender/languages", "models")]
    own += [root / "unrender/languages/registry.py"]
    paths = (path for folder in _FOLDERS for path in (root / folder).rglob("*") if path.suffix in _SUFFIXES)
    return sorted(path for path in paths if not any(path.is_relative_to(place) for place in own))


def violations(path: Path) -> Iterator[tuple[int, str]]:
    """Each line number with the offending text. In Python, comments and docstrings may give examples."""
    text = path.read_text()
    if path.suffix != ".py":
        for number, line in enumerate(text.splitlines(), 1):
            yield from ((number, match[0]) for match in _IN_TEXT.finditer(line))
        return
    nodes = list(ast.walk(ast.parse(text)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            yield from ((node.lineno, match[0]) for match in _IN_TEXT.finditer(f'"{node.value}"'))
        for field in ("id", "attr", "arg", "name"):
            if isinstance(name := getattr(node, field, None), str) and _IN_IDENTIFIER.fullmatch(name):
                yield getattr(node, "lineno", 1), name


def main() -> None:
    found = [f"{path}:{line}: {text}" for path in generic_files(Path()) for line, text in violations(path)]
    if found:
        remedy = "Generic code names a built-in language or its option; give the language contract a member for it."
        sys.exit("\n".join([*found, remedy]))


if __name__ == "__main__":
    main()
