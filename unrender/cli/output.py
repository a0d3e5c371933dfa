"""The forms in which results are written."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from unrender.errors import UnrenderError
from unrender.program.files import FORMAT_VERSION, calls_to_json, header
from unrender.program.language import Language
from unrender.program.printer import to_text
from unrender.program.statements import written_calls
from unrender.search.ranking import Answer

_BY_SUFFIX = {"txt": "text", "py": "text", "jsonl": "json"}


def choose_format(language: Language, named: str | None, output: Path | None) -> str:
    """The one that `--format` names, else the one for the output's suffix, else text."""
    suffix = output.suffix.lower().removeprefix(".") if output else ""
    chosen = named or _BY_SUFFIX.get(suffix, suffix) or "text"
    if chosen not in ("text", "json", *language.writers):
        if named:
            raise UnrenderError(
                f"unknown format {named!r}; the formats are {', '.join(['text', 'json', *language.writers])}"
            )
        suffixes = ", ".join(f".{each}" for each in sorted([*_BY_SUFFIX, "json", *language.writers]))
        raise UnrenderError(f"{output}: no format has this suffix; use one of {suffixes}")
    return chosen


def refuse_overwriting(inputs: Iterable[Path], *outputs: Path | None) -> None:
    written = [os.path.realpath(output) for output in outputs if output]
    if len(set(written)) < len(written):
        raise UnrenderError(f"{written[0]}: two outputs cannot share one file")
    for path in inputs:
        if os.path.realpath(path) in written:
            raise UnrenderError(f"{path}: the output would replace this input; choose another name")


def write_out(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has seen enough, and Typer ends quietly
        raise
    except OSError as error:
        raise UnrenderError(f"standard output: {error.strerror}") from None


def formatted(form: str, language: Language, source: Path, answers: Sequence[Answer]) -> bytes:
    """A picture shows the best answer only."""
    grammar = language.grammar
    if form == "text":
        # A comment must stay one line, whatever the file is called.
        name = str(source) if str(source).isprintable() else ascii(str(source))
        return "".join(
            f"{header(language)}\n# {name}: fit {fit:.3f}{', partial' * partial}\n{to_text(program, grammar)}\n"
            for program, fit, partial in answers
        ).encode()
    if form == "json":
        programs = [
            {
                "text": to_text(program, grammar),
                "fit": round(fit, 4),
                "statements": len(written_calls(program)),
                "partial": partial,
                "calls": calls_to_json(grammar.unroll(program), grammar),
            }
            for program, fit, partial in answers
        ]
        line = {"input": str(source), "language": language.name, "format_version": FORMAT_VERSION, "programs": programs}
        return f"{json.dumps(line)}\n".encode()
    return language.writers[form](grammar.unroll(answers[0].program))
