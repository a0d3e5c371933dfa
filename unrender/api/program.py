"""`unrender.load`, and the program that it gives."""

import json
import os
import re
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from unrender.api.checksums import normalised
from unrender.api.exporting import exported, save_shared_files, warn_caller
from unrender.api.formats import LISTINGS, choose_format, encoded
from unrender.api.reading import loaded
from unrender.api.saving import save, stored
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.languages.program_files import calls_to_json, fitted_comments, fitted_records, header
from unrender.languages.registry import apply_options, load_language
from unrender.program.grammar import EarlierCalls
from unrender.program.parser import MAX_CALLS
from unrender.program.printer import to_text
from unrender.program.statements import Statement

_OWN_COMMENT = re.compile(
    r"# unrender \S+ program, format \d+|# .+: fit [0-9.]+(, \w+)?|# (input: .+|fitted: \{.+|checksum \S+)"
)
_STRING_OR_COMMENT = re.compile(r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|(#.*)""")


def load(path: str | os.PathLike[str], *, language: str | os.PathLike[str] | None = None, **options: Any) -> "Program":
    """Reads program text, a label, a JSON result or a saved figure. `options` are the language's."""
    found = loaded(Path(path), load_language(os.fspath(language)) if language else None)
    return Program(apply_options(found.language, options), found.statements, found.input, file_text=found.text)


class Program:
    """A program to change and to write out. `calls` is a list of dictionaries as in JSON, to edit in place.

    They are checked whenever the program is written. Loops are unrolled in them, and stay loops until a call changes.
    """

    def __init__(
        self,
        language: Language,
        statements: Sequence[Statement],
        source: str,
        problem: Problem | None = None,
        file_text: str = "",
    ) -> None:
        self._language, self._statements, self._problem, self._file_text = (
            language,
            tuple(statements),
            problem,
            file_text,
        )
        self.language, self.input = language.name, source
        self.calls = calls_to_json(language.grammar.unroll(self._statements), language.grammar)
        self._first_calls = deepcopy(self.calls)

    @property
    def text(self) -> str:
        return to_text(self._checked(), self._language.grammar)

    def find(self, function: str, **arguments: object) -> list[dict[str, Any]]:
        """Those of `calls` that are of that function and have those arguments."""
        wanted = {"function": function, **arguments}.items()
        return [call for call in self.calls if all(name in call and call[name] == value for name, value in wanted)]

    def to(self, format: str, **options: Any) -> str | bytes:
        """The program in one of the formats of `solve`, with those options of its language."""
        return self._written(apply_options(self._language, options), choose_format(self._language, format))

    def save(self, path: str | os.PathLike[str], *, force: bool = False, **options: Any) -> None:
        """Writes the format that the suffix names. Only `force` replaces a file if something in it would be lost."""
        language, file = apply_options(self._language, options), Path(path)
        form = choose_format(language, None, file)
        content = encoded(self._written(language, form))
        replaces = force or (form == "text" and self._supersedes(file))
        # A program is the user's work. With a checksum, `solve` would take it for a result and replace it.
        save(file, content, None if form in LISTINGS else form, replaces, flag="force=True")
        save_shared_files(language, form, file)

    def _written(self, language: Language, form: str) -> str | bytes:
        statements, grammar = self._checked(), language.grammar
        fitted = fitted_records(language, statements, None) if form in LISTINGS else []
        if form == "json":
            calls = calls_to_json(grammar.unroll(statements), grammar)
            label = {"language": language.name, "format_version": grammar.format_version, "calls": calls}
            label |= {"fitted": fitted} if fitted else {}
            return json.dumps(label | ({"input": self.input} if self.input else {})) + "\n"
        if form == "text":
            name = f"# input: {self.input}\n" * (bool(self.input) and self.input.isprintable())
            return f"{header(language)}\n{name}{to_text(statements, grammar)}\n{fitted_comments(fitted)}"
        return exported(language, form, statements, self._problem, self.input, warn_caller)

    def _checked(self) -> tuple[Statement, ...]:
        if repr(self.calls) == repr(self._first_calls):  # 1 equals True, but is no flag
            return self._statements
        if len(self.calls) > MAX_CALLS:
            raise UnrenderError(f"the program makes more than the limit of {MAX_CALLS:,} calls")
        calls = EarlierCalls()
        for index, row in enumerate(self.calls):
            with naming(f"calls[{index}]"):
                match row:
                    case {"function": str(name), **arguments}:
                        calls.append(self._language.grammar.call(name, dict(arguments), calls))
                    case _:
                        raise UnrenderError('expected a dictionary with a "function"')
        return tuple(calls)

    def _supersedes(self, file: Path) -> bool:
        """Whether the file is still the text that was loaded, and has no comment or loop that writing would lose."""
        if not self._file_text or normalised(stored(file)) != normalised(self._file_text.encode()):
            return False
        comments = filter(None, _STRING_OR_COMMENT.findall(self._file_text))
        keeps_loops = self._checked() is self._statements or len(self._statements) == len(self._first_calls)
        return keeps_loops and all(_OWN_COMMENT.fullmatch(comment.strip()) for comment in comments)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Program of the {self.language} language: {len(self.calls)} calls>"

    def _repr_png_(self) -> str | bytes:
        return self.to("png")
