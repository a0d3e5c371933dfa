"""Reads a program from any file that holds one, with the name of the input that it was made from."""

import json
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.files import naming, read_text
from unrender.languages import figure_files
from unrender.languages.detection import language_of_program
from unrender.languages.drafts import fitted_for_draft
from unrender.languages.input_files import first_readable, problems_in_content
from unrender.languages.program_files import parse_text, read_program
from unrender.languages.registry import built_in_language
from unrender.program.statements import Program

PROGRAM_SUFFIXES = (".txt", ".py", ".json", ".jsonl", figure_files.SUFFIX)
"""Those of the files in a folder that are taken for programs."""
_INPUT_COMMENT = re.compile(r"^#\sunrender\s.*\n#\s(?:(.+):\sfit\s[0-9.]+(?:,\s\w+)?|input:\s(.+))$", re.MULTILINE)


class Loaded(NamedTuple):
    language: Language
    statements: Program
    input: str
    """Empty if the file names none."""
    text: str


def loaded(path: Path, language: Language | None) -> Loaded:
    """With no `language`, it is the one that the file names or seems to be in."""
    if figure_files.is_figure_file(path):
        figure = figure_files.read_figure(path)
        with naming(path):
            language = language or built_in_language(figure.language)
            parse, found = partial(parse_text, language=language), [other.text for other in figure.alternatives]
            fitted = fitted_for_draft(language, figure.text, found, parse, partial(_problem_of, figure, language))
            return Loaded(fitted, parse(figure.text), figure.input.name, figure.text)
    chosen, statements = read_program(path, lambda named: language or language_of_program(path, named))
    text = read_text(path) if path.is_file() else ""  # a pipe can be read only once
    return Loaded(chosen, statements, _named_input(text), text)


def _problem_of(figure: figure_files.SavedFigure, language: Language) -> Problem:
    name = figure.input.name
    return first_readable(problems_in_content(language, figure.input.content, name, name))


def _named_input(text: str) -> str:
    if text.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            return name if isinstance(name := json.loads(text).get("input"), str) else ""
    found = _INPUT_COMMENT.search("\n".join(line.strip() for line in text.splitlines()))
    return found[1] or found[2] if found else ""
