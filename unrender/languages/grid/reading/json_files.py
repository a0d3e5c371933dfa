"""Pairs of grids from JSON, JSON Lines, ARC tasks and Python values."""

import json
import re
import reprlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import naming, read_text
from unrender.languages.grid.grammar import COLORS, MAX_SIDE

MAX_BYTES = 16 << 20
_SPACE = re.compile(r"\s*")


def read_pairs(path: Path) -> list[Problem | UnrenderError]:
    text = read_text(path, MAX_BYTES)
    values = list(_values(text, one_to_a_line=path.suffix.lower() == ".jsonl"))
    unit = "line" if len(dict(values)) == len(values) else "value"  # two on one line must not share a name
    names = (f"{unit} {line if unit == 'line' else number}" for number, (line, _) in enumerate(values, 1))
    entries = [
        each
        for name, (_, value) in zip(names, values, strict=True)
        for each in _entries(value, name * (len(values) > 1))
    ]
    if not entries:
        raise UnrenderError(f"{path}: the file {'holds no pair' if text.strip() else 'is empty'}")
    pairs: list[Problem | UnrenderError] = []
    for name, value in entries:
        try:
            with naming(f"{path}, {name}" if name else path):
                if isinstance(value, UnrenderError):
                    raise value
                pairs.append(pair_of(value, name))
        except UnrenderError as error:
            pairs.append(error)
    return pairs


def _values(text: str, one_to_a_line: bool) -> Iterator[tuple[int, object]]:
    """Each JSON value with its line. An error stands in for a broken one, and only JSON Lines go on after it."""
    decoder, place, line = json.JSONDecoder(), 0, 1
    while (start := _SPACE.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", place, start)
        # A broken line must not swallow the next. A line that only opens a value is no line of JSON Lines.
        end = text.find("\n", start) % (len(text) + 1)
        alone = one_to_a_line and text[start:end].strip() not in ("{", "[")
        try:
            value, place = decoder.raw_decode(text[start:end]) if alone else decoder.raw_decode(text, start)
            place += start * alone
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply, or holds too long a number"
            if isinstance(error, json.JSONDecodeError):
                cause = f"{error.msg}, {'' if alone else f'line {error.lineno}, '}column {error.colno}"
            unread = "" if alone or not place else "; the rest of the file was not read"
            value, place = UnrenderError(f"not valid JSON: {cause}{unread}"), end if alone else len(text)
        yield line, value
        line += text.count("\n", start, place)


def _entries(value: object, name: str) -> list[tuple[str, object]]:
    """The pairs of a task or of a list, or else the value itself."""
    groups: dict[str, list[object]] = {}
    if isinstance(value, dict) and "input" not in value:
        groups = {key: value[key] for key in ("train", "test") if isinstance(value.get(key), list)}
    elif isinstance(value, list) and all(isinstance(each, dict) for each in value):
        groups = {"pair": value}
    if not groups:
        return [(name, value)]
    return [(f"{name} {key} {n}".lstrip(), pair) for key, pairs in groups.items() for n, pair in enumerate(pairs, 1)]


def pair_of(value: object, name: str = "") -> Problem:
    match value:
        case {"input": before, "output": after} | tuple([before, after]):
            start, target = _grid(before, "input"), _grid(after, "output")
        case {"programs": _} | {"calls": _}:
            raise UnrenderError("this is a program, not a pair of grids; `unrender render` draws it")
        case {"input": _}:
            raise UnrenderError('the pair has no "output"; grid describes a pair, and cannot infer the rule of a task')
        case {"train": list()}:
            raise UnrenderError("this is a whole task; pass one of its pairs, or the path of its file")
        case _:
            raise UnrenderError('expected a pair, {"input": GRID, "output": GRID}')
    if start.shape != target.shape:
        sizes = (f"{len(grid)} x {grid.shape[1]}" for grid in (start, target))
        raise UnrenderError("the input is {} and the output is {}; paint calls cannot change the size".format(*sizes))
    return Problem(target, start, name)


def _grid(value: object, role: str) -> Array:
    rows = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(rows, list | tuple) or not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        raise UnrenderError(f"the {role} must be a list of rows, each a list of colours")
    if not any(map(len, rows)):
        raise UnrenderError(f"the {role} is empty")
    if max(len(rows), len(rows[0])) > MAX_SIDE:
        raise UnrenderError(f"the {role} is {len(rows)} x {len(rows[0])}, past the limit of {MAX_SIDE} x {MAX_SIDE}")
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise UnrenderError(
                f"the {role} is ragged: row {number} has {len(row)} cells, and row 0 has {len(rows[0])}"
            )
        for column, color in enumerate(row):
            if isinstance(color, bool) or not isinstance(color, int | float | np.number) or color not in range(COLORS):
                where = f"row {number}, column {column} of the {role}"
                raise UnrenderError(f"unknown colour {reprlib.repr(color)} at {where}; colours are 0 to {COLORS - 1}")
    return np.array(rows, np.uint8)
