"""Writes a program in one of its language's own formats, for the commands and for Python alike."""

import warnings
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from unrender.api.checksums import without_checksum
from unrender.api.formats import encoded
from unrender.api.saving import save, stored
from unrender.contracts.language import Presenting
from unrender.contracts.problem import Problem
from unrender.files import is_stream
from unrender.program.statements import Program


def exported(
    language: Presenting, form: str, program: Program, problem: Problem | None, source: str, warn: Callable[[str], None]
) -> str | bytes:
    """`source` is the input that the program was read from, or "". `warn` is called with each warning."""
    content = language.with_source(_file_name(source)).writers[form](program, problem)
    for warning in language.export_warnings(program, form):
        warn(warning)
    return content


def warn_caller(warning: str) -> None:
    """Points at the line that called a public method, which came here through one private one and `exported`."""
    warnings.warn(warning, stacklevel=5)


def _file_name(source: str) -> str:
    """An input's name without its folders, since a figure is passed on. A stream or an object has none."""
    return "" if source == "-" or source.startswith("<") else PureWindowsPath(source).name


def save_shared_files(language: Presenting, form: str, beside: Path) -> None:
    """Writes the files that an output needs into its folder. One that the user has edited or made is left alone."""
    for name, content in ({} if is_stream(beside) else language.shared_files(form)).items():
        old = stored(path := beside.with_name(name))
        if not old or without_checksum(old) not in (None, encoded(content)):
            save(path, encoded(content), path.suffix.removeprefix("."), force=False)
