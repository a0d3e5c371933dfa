"""Program files: text under a header comment, or JSON with the calls unrolled. Either may hold a fitted model."""

import itertools
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from unrender.contracts.fitting import Fitting, Record
from unrender.contracts.language import Core
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import check_version, naming, read_text
from unrender.program.grammar import EarlierCalls, Grammar
from unrender.program.parser import MAX_CALLS, ParseError, parse
from unrender.program.statements import Call, Program

_Language = TypeVar("_Language", bound=Core)

_HEADER = re.compile(r"(?<![^\r\n]) *# *unrender +(\S+) +program, +format +(\d{1,9})\b".replace(" ", r"[^\S\r\n]"))
"""Any spaces and line ends will do, since a header that is missed changes what the program means."""
_STATEMENT = re.compile(r"^[ \t]*(for\s|\w+[ \t]*\()", re.MULTILINE)
_FITTED = re.compile(r"(?<![^\r\n])[^\S\r\n]*#[^\S\r\n]*fitted:[^\S\r\n]*(\{[^\r\n]*)")
_LABEL_SUFFIXES = tuple(map("".join, itertools.product(".", "jJ", "sS", "oO", "nN")))
_RESULT_START = b'{"input": '


def header(language: Core) -> str:
    return f"# unrender {language.name} program, format {language.grammar.format_version}"


def calls_to_json(calls: Sequence[Call], grammar: Grammar) -> list[dict[str, Any]]:
    rows = []
    for call in calls:
        exported = grammar.functions[call.function].exported
        rows.append({"function": call.function, **(exported(*call.values) if exported else grammar.arguments(call))})
    return rows


def fitted_records(language: Core, program: Program, problem: Problem | None) -> list[Record]:
    return language.fitted(program, problem) if isinstance(language, Fitting) else []


def fitted_comments(records: Sequence[Record]) -> str:
    """The lines that hold a fitted model, under a program's text."""
    return "".join(f"# fitted: {json.dumps(record, separators=(',', ':'))}\n" for record in records)


def has_fitted_comments(text: str) -> bool:
    return _header_of(text)[1] != 1 and bool(_FITTED.search(text))


def with_fitted_comments(language: _Language, text: str) -> _Language:
    """The language with the fitted model that program text holds, if it holds one."""
    if not isinstance(language, Fitting) or not has_fitted_comments(text):
        return language
    records = []
    for number, line in enumerate(_FITTED.findall(text), 1):
        try:
            records.append(json.loads(line))
        except (ValueError, RecursionError):
            raise _damaged(f"record {number}: not JSON", "the lines that begin with `# fitted:`") from None
    return _with_fitted(language, records, "the lines that begin with `# fitted:`")


def _with_fitted(language: _Language, records: object, place: str) -> _Language:
    if not isinstance(language, Fitting):
        return language
    if not isinstance(records, list):
        raise _damaged("expected a list", place)
    try:
        return language.with_fitted(records)
    except UnrenderError as error:
        raise _damaged(str(error).partition("\n")[0], place) from None


def _damaged(cause: str, place: str) -> UnrenderError:
    return UnrenderError(f"the fitted model is damaged: {cause}; delete {place} to use the calls alone")


def label_path(path: Path) -> Path:
    """The NAME.json beside an input, with its suffix in any case. It may be missing."""
    return next(filter(Path.exists, map(path.with_suffix, _LABEL_SUFFIXES)), path.with_suffix(".json"))


def is_label(path: Path) -> bool:
    """Whether the file is there, and is not a result that `solve` wrote, which may be written over."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_RESULT_START)) != _RESULT_START
    return False


def starts_as_result(content: bytes) -> bool:
    """Whether it begins as the program text or the JSON that `solve` writes."""
    return content.startswith((_RESULT_START, b"# unrender "))


def labels_of(inputs: Sequence[Path]) -> list[Path]:
    """The label files that lie beside these inputs."""
    return list(filter(is_label, map(label_path, inputs)))


def read_program(path: Path, language_named: Callable[[str | None], _Language]) -> tuple[_Language, Program]:
    """Reads program text, a label, or the best program of a JSON result.

    `language_named` is given the language that the file names, or None. A file with no version is of the newest format.
    The language that is returned has the file's fitted model.
    """
    text = read_text(path)
    with naming(path):
        if not text.strip():
            raise UnrenderError("the file is empty")
        if text.lstrip().startswith(("{", "[")):
            return _from_json(text, language_named)
        name = _header_of(text)[0]
        language = language_named(name)
        try:
            return with_fitted_comments(language, text), parse_text(text, language)
        except ParseError:
            if path.suffix.lower() != ".json" or name or _STATEMENT.search(text):
                raise
            raise UnrenderError('not a JSON object; the file must start with "{"') from None


def parse_text(text: str, language: Core) -> Program:
    """Reads program text in the format that its header names, or else in the newest."""
    version = _header_of(text)[1]
    return parse(text, language.grammar if version is None else _grammar_of_format(language, version))


def _header_of(text: str) -> tuple[str | None, int | None]:
    """The language and the version."""
    headers = _HEADER.findall(text)
    if len(headers) > 1:
        raise UnrenderError(f"holds {len(headers)} programs; keep one")
    return (headers[0][0], int(headers[0][1])) if headers else (None, None)


def _grammar_of_format(language: Core, version: Any) -> Grammar:
    check_version("program", version, language.grammar.format_version)
    return language.grammar.of_format(version)


def label_beside(language: Core, path: Path) -> Program:
    def same_language(name: str | None) -> Core:
        if name not in (None, language.name):
            raise UnrenderError(f"the label is for the {name} language, not for {language.name}")
        return language

    if not (label := label_path(path)).exists():
        raise UnrenderError(f"{path}: there is no {label.name} beside it")
    program = read_program(label, same_language)[1]
    if not is_label(label):
        raise UnrenderError(f"{label}: a result of `solve` is not a label, which holds only a language and calls")
    return program


def _number(text: str) -> float:
    """JSON has one kind of number, and some writers spell 3 as 3.0."""
    return int(value) if (value := float(text)).is_integer() else value


def _from_json(text: str, language_named: Callable[[str | None], _Language]) -> tuple[_Language, Program]:
    try:
        document = json.loads(text, parse_float=_number)
    except json.JSONDecodeError as error:
        cause = "more than one JSON value; keep one" if error.msg == "Extra data" else error.msg
        raise UnrenderError(f"line {error.lineno}, column {error.colno}: {cause}") from None
    except (RecursionError, ValueError):
        raise UnrenderError("the JSON is nested too deeply, or holds too long a number") from None
    match document:
        case ({"calls": list(rows)} as program) | {"programs": [{"calls": list(rows)} as program, *_]}:
            language = language_named(str(document["language"]) if "language" in document else None)
        case _:
            raise UnrenderError('expected an object with a list of "calls", or a line of `solve --format json`')
    grammar = _grammar_of_format(language, document.get("format_version", language.grammar.format_version))
    if len(rows) > MAX_CALLS:
        raise UnrenderError(f"the program makes more than the limit of {MAX_CALLS:,} calls")
    calls = EarlierCalls()
    for number, row in enumerate(rows, 1):
        with naming(f"call {number}"):
            match row:
                case {"function": str(name), **arguments}:
                    calls.append(grammar.call(name, {str(k): v for k, v in arguments.items()}, calls))
                case _:
                    raise UnrenderError('expected an object with a "function"')
    return _with_fitted(language, program.get("fitted", []), 'the key "fitted"'), tuple(calls)
