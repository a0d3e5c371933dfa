"""The work behind the page's requests: read a picture, solve it, and review or write a program for it."""

import secrets
from collections import OrderedDict
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from threading import Event
from typing import NamedTuple

from unrender.api.formats import LISTINGS, choose_format
from unrender.api.result import Result, Solution
from unrender.contracts.language import Configurable, Language
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import write_atomically
from unrender.languages.input_files import problems_in
from unrender.program.parser import parse
from unrender.program.statements import Program
from unrender.search.solver import Solver

KEPT_PICTURES = 4
_FIRST_FORMATS = ("tikz", "tex")


class ForgottenError(UnrenderError):
    """Newer pictures have taken this one's place. The page then sends it again."""


@dataclass(frozen=True)
class EditedProgram:
    """Program text for a picture that was read. `options` holds the state of the switches."""

    key: str
    text: str
    options: dict[str, bool] = field(default_factory=dict)
    partial: bool = False


class Switch(NamedTuple):
    """One of the language's `writer_options`, as the page shows it."""

    name: str
    label: str
    description: str
    checked: bool


class Upload(NamedTuple):
    """`picture` is a PNG of the input as the language sees it."""

    key: str
    picture: bytes
    note: str | None


class Review(NamedTuple):
    overlay: bytes
    fit: float
    warning: str | None
    advice: str | None
    notes: list[str]


class _Input(NamedTuple):
    name: str
    problem: Problem
    values: dict[str, float | None]
    """The learned value of each answer, by its text. An edited program has none."""


class Workbench:
    """Its methods must all be called from one thread."""

    def __init__(self, solver: Solver[Language]) -> None:
        self._solver = solver
        self.language = language = solver.language
        self.formats = [*sorted(language.writers, key=(*_FIRST_FORMATS, *language.writers).index), *LISTINGS]
        self.figure_format = "svg" if "svg" in language.writers else "png"
        self.switches = [_switch(language, name) for name in language.writer_options]
        self._inputs: OrderedDict[str, _Input] = OrderedDict()

    def read(self, name: str, content: bytes) -> Upload:
        """Of a file with several problems, it takes the first that can be read."""
        if not content:
            raise UnrenderError(f"{name}: the file is empty")
        suffix = PurePath(name).suffix.lower()
        with TemporaryDirectory(prefix="unrender-") as folder:  # a language reads from a path
            path = Path(folder, "input" + (suffix if suffix in self.language.suffixes else ""))
            write_atomically(path, content)
            problems = problems_in(self.language, path)
        problem = next((found for found in problems if isinstance(found, Problem)), None)
        if problem is None:
            raise UnrenderError(str(problems[0]).replace(str(path), name))
        key = secrets.token_urlsafe(16)
        self._inputs[key] = _Input(name, problem, {})
        if len(self._inputs) > KEPT_PICTURES:
            self._inputs.popitem(last=False)
        note = f"the file holds {len(problems)} problems, and this is {problem.name or 'the first'}"
        return Upload(key, self.language.picture(problem), note if problems[1:] else None)

    def solve(self, key: str, cancel: Event) -> list[Solution]:
        name, problem, values = self._input(key)
        answers = self._solver.solve(problem, cancel)
        solutions = Result(name, self.language, problem, answers).programs
        values.update((solution.text, answer.value) for solution, answer in zip(solutions, answers, strict=True))
        return solutions

    def review(self, edited: EditedProgram) -> Review:
        result = self._result(edited, parse(edited.text, self.language.grammar))
        return Review(result.overlay(), result.fit, result.warning, result.advice, result.notes)

    def write(self, edited: EditedProgram, form: str) -> str | bytes:
        form = choose_format(self.language, form)
        program = parse(edited.text, self.language.grammar)
        if form in LISTINGS:
            return self._result(edited, program).to(form)
        # A Result needs the fit, which takes longer than most writers do.
        return self._language_for(edited).writers[form](program, self._input(edited.key).problem)

    def _result(self, edited: EditedProgram, program: Program) -> Result:
        name, problem, values = self._input(edited.key)
        answer = self._solver.judge(problem, program, edited.partial, values.get(edited.text))
        return Result(name, self._language_for(edited), problem, [answer])

    def _language_for(self, edited: EditedProgram) -> Language:
        if unknown := edited.options.keys() - self.language.writer_options:  # a request must not set the others
            raise UnrenderError(f"the page has no switch {min(unknown)!r}")
        return self.language.with_options(**edited.options)

    def _input(self, key: str) -> _Input:
        if key not in self._inputs:
            raise ForgottenError("the server no longer holds this picture; send it again")
        self._inputs.move_to_end(key)
        return self._inputs[key]


def _switch(language: Configurable, name: str) -> Switch:
    declared = language.Options.model_fields[name]
    label = declared.title or name.replace("_", " ").capitalize()
    return Switch(name, label, declared.description or "", getattr(language.options, name))
