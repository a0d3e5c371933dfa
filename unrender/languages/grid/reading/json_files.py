"""Finds the pairs of grids in a JSON file or a JSON Lines file."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import read_text
from unrender.languages.grid.reading.tasks import named_pairs, problems_of
from unrender.languages.grid.reading.values import problem_of

_MAX_BYTES = 16 << 20
_SPACE = re.compile(r"\s*")
_ONLY_OPENS = re.compile(r"[{\[][^\S\n]*$", re.MULTILINE)


def read_pairs(path: Path) -> list[Problem | UnrenderError]:
    """An error takes the place of each bad pair. Where a file has several pairs, each is named by its place."""
    text = read_text(path, _MAX_BYTES)
    values = list(_json_values(text, is_json_lines=path.suffix.lower() == ".jsonl"))
    unit = "line" if len(dict(values)) == len(values) else "value"  # two on one line must not share a name
    names = (f"{unit} {line if unit == 'line' else number}" for number, (line, _) in enumerate(values, 1))
    entries = [
        entry
        for name, (_, value) in zip(names, values, strict=True)
        for entry in named_pairs(value, name * (len(values) > 1))
    ]
    if not entries:
        raise UnrenderError(f"{path}: the file {'holds no pair' if text.strip() else 'is empty'}")
    return problems_of(entries, problem_of, f"{path}")


def _json_values(text: str, is_json_lines: bool) -> Iterator[tuple[int, object]]:
    """Each JSON value with its line number. An error stands in for a broken one, and only JSON Lines go on after it."""
    decoder, position, number = json.JSONDecoder(), 0, 1
    line, line_start, line_end = "", 0, 0
    while (start := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        number += text.count("\n", position, start)
        # A line is parsed by itself, so that a broken one cannot swallow the next, unless it only opens a value.
        is_line = is_json_lines and not _ONLY_OPENS.match(text, start)
        if is_line and start >= line_end:
            line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", start) % (len(text) + 1)
            line = text[line_start:line_end]
        try:
            value, position = decoder.raw_decode(*((line, start - line_start) if is_line else (text, start)))
            position += line_start * is_line
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply, or holds too long a number"
            if isinstance(error, json.JSONDecodeError):
                cause = f"{error.msg}, {'' if is_line else f'line {error.lineno}, '}column {error.colno}"
            unread = "" if is_line or not position else "; the rest of the file was not read"
            value, position = UnrenderError(f"not valid JSON: {cause}{unread}"), line_end if is_line else len(text)
        yield number, value
        number += text.count("\n", start, position)
