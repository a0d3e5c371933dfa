"""Finds the pairs of grids in a JSON file, a JSON Lines file or an ARC task."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import naming, read_text
from unrender.languages.grid.reading.values import problem_of

_MAX_BYTES = 16 << 20
_SPACE = re.compile(r"\s*")


def read_pairs(path: Path) -> list[Problem | UnrenderError]:
    """An error takes the place of each bad pair. Where a file has several pairs, each is named by its place."""
    text = read_text(path, _MAX_BYTES)
    values = list(_json_values(text, is_json_lines=path.suffix.lower() == ".jsonl"))
    unit = "line" if len(dict(values)) == len(values) else "value"  # two on one line must not share a name
    names = (f"{unit} {line if unit == 'line' else number}" for number, (line, _) in enumerate(values, 1))
    entries = [
        entry
        for name, (_, value) in zip(names, values, strict=True)
        for entry in _named_pairs(value, name * (len(values) > 1))
    ]
    if not entries:
        raise UnrenderError(f"{path}: the file {'holds no pair' if text.strip() else 'is empty'}")
    pairs: list[Problem | UnrenderError] = []
    for name, value in entries:
        try:
            with naming(f"{path}, {name}" if name else path):
                if isinstance(value, UnrenderError):
                    raise value
                pairs.append(problem_of(value, name))
        except UnrenderError as error:
            pairs.append(error)
    return pairs


def _json_values(text: str, is_json_lines: bool) -> Iterator[tuple[int, object]]:
    """Each JSON value with its line number. An error stands in for a broken one, and only JSON Lines go on after it."""
    decoder, position, line = json.JSONDecoder(), 0, 1
    while (start := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", position, start)
        # A line is parsed by itself, so that a broken one cannot swallow the next, unless it only opens a value.
        end = text.find("\n", start) % (len(text) + 1)
        is_line = is_json_lines and text[start:end].strip() not in ("{", "[")
        try:
            value, position = decoder.raw_decode(text[start:end]) if is_line else decoder.raw_decode(text, start)
            position += start * is_line
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply, or holds too long a number"
            if isinstance(error, json.JSONDecodeError):
                cause = f"{error.msg}, {'' if is_line else f'line {error.lineno}, '}column {error.colno}"
            unread = "" if is_line or not position else "; the rest of the file was not read"
            value, position = UnrenderError(f"not valid JSON: {cause}{unread}"), end if is_line else len(text)
        yield line, value
        line += text.count("\n", start, position)


def _named_pairs(value: object, name: str) -> list[tuple[str, object]]:
    """The pairs of an ARC task or of a list, each with its name, or else the value itself."""
    groups: dict[str, list[object]] = {}
    if isinstance(value, dict) and "input" not in value:
        groups = {key: value[key] for key in ("train", "test") if isinstance(value.get(key), list)}
    elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
        groups = {"pair": value}
    if not groups:
        return [(name, value)]
    return [(f"{name} {key} {n}".lstrip(), pair) for key, pairs in groups.items() for n, pair in enumerate(pairs, 1)]
