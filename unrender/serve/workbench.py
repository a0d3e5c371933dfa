"""The work behind the page's requests: read a picture, solve it, and review or write a program for it."""

import secrets
from collections import OrderedDict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event, Lock
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from unrender.api.formats import LISTINGS, choose_format
from unrender.api.result import Result, Solution
from unrender.contracts.editing import Editing
from unrender.contracts.fitting import Fitting
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.languages.drafts import fitted_for_draft
from unrender.languages.figure_files import MAX_ALTERNATIVES, SavedFigure, figure_of
from unrender.languages.input_files import first_readable, problems_in_content
from unrender.languages.program_files import fitted_comments, has_fitted_comments, parse_text
from unrender.pictures.options import PictureOptions
from unrender.program.statements import Program
from unrender.search.solver import Solver
from unrender.serve.controls import controls_of
from unrender.serve.photos import Photo, photo_of
from unrender.serve.wording import Message, reworded

KEPT_PICTURES = 4
_WHITE = 255


class ForgottenError(UnrenderError):
    """Newer pictures have taken this one's place. The page then sends it again."""


@dataclass(frozen=True)
class EditedProgram:
    """Program text for a picture that was read. `options` are the export's, and `arguments` those of a question.

    `found` has the programs that the search gave, for a language with a fitted model.
    """

    key: str
    text: str
    options: dict[str, bool | str] = field(default_factory=dict)
    partial: bool = False
    arguments: dict[str, Any] = field(default_factory=dict)
    found: Annotated[list[str], Field(max_length=MAX_ALTERNATIVES)] = field(default_factory=list)


class Upload(NamedTuple):
    """`picture` is a PNG of the input as the language sees it. An editor has no use for one, nor for an overlay."""

    key: str
    picture: bytes | None
    note: str | None


class Review(NamedTuple):
    overlay: bytes | None
    fit: float
    warning: Message | None
    notes: list[Message]


class Written(NamedTuple):
    content: str | bytes
    warnings: list[Message]


class _Input(NamedTuple):
    name: str
    problem: Problem
    values: dict[str, float | None]
    """The learned value of each answer, by its text. An edited program has none."""


class Workbench:
    """Only one `solve` may run at a time. The other methods may run beside it, in other threads."""

    def __init__(self, solver: Solver[Language]) -> None:
        self._solver = solver
        self.language = language = solver.language
        self.editing = language if isinstance(language, Editing) else None
        self.controls = controls_of(language)
        self.can_crop = isinstance(language.options, PictureOptions)
        self._inputs: OrderedDict[str, _Input] = OrderedDict()
        self._lock = Lock()

    def photo(self, name: str, content: bytes, page: int) -> Photo:
        return photo_of(name, content, page, self.editing.paper_behind if self.editing else lambda _: _WHITE)

    def read(self, name: str, content: bytes, part: Mapping[str, object]) -> Upload:
        """`part` may hold a page and a crop. Of a file with several problems, it takes the first that can be read."""
        if not content:
            raise UnrenderError(f"{name}: the file is empty")
        problems = problems_in_content(self.language.with_options(**part), content, name, name)
        problem, key = first_readable(problems), secrets.token_urlsafe(16)
        with self._lock:
            self._inputs[key] = _Input(name, problem, {})
            if len(self._inputs) > KEPT_PICTURES:
                self._inputs.popitem(last=False)
        note = f"the file holds {len(problems)} problems, and this is {problem.name or 'the first'}"
        return Upload(key, None if self.editing else self.language.picture(problem), note if problems[1:] else None)

    def open_figure(self, name: str, content: bytes) -> SavedFigure:
        with naming(name):
            saved = figure_of(content)
            saved.require_language(self.language.name)
        return saved

    def solve(self, key: str, cancel: Event) -> list[Solution]:
        name, problem, values = self._input(key)
        answers = self._solver.solve(problem, cancel)
        solutions = Result(name, self.language, problem, answers).programs
        values.update((solution.text, answer.value) for solution, answer in zip(solutions, answers, strict=True))
        return solutions

    def parse(self, text: str) -> Program:
        """Older Pythons may fail if another thread builds a syntax tree meanwhile (CPython issue 106905)."""
        with suppress(SystemError):
            return parse_text(text, self.language)
        return parse_text(text, self.language)

    def review(self, edited: EditedProgram) -> Review:
        result = self._result(edited, self.parse(edited.text), self._language_for(edited))
        return Review(
            None if self.editing else result.overlay(),
            result.fit,
            self.worded(result.warning) if result.warning else None,
            [self.worded(note) for note in (*result.notes, result.advice) if note],
        )

    def write(self, edited: EditedProgram, form: str) -> Written:
        """Program text with a fitted model is as it was typed, with the model under it."""
        form, program = choose_format(self.language, form), self.parse(edited.text)
        name, problem, _ = self._input(edited.key)
        language = fitted_for_draft(self._language_for(edited), edited.text, edited.found, self.parse, lambda: problem)
        if form == "text" and isinstance(language, Fitting):
            records = [] if has_fitted_comments(edited.text) else language.fitted(program, None)
            return Written(f"{edited.text.rstrip()}\n{fitted_comments(records)}", [])
        if form in LISTINGS:
            return Written(self._result(edited, program, language).to(form), [])
        # A Result needs the fit, which takes longer than most writers do.
        language = language.with_source(name)
        content = language.writers[form](program, problem)
        return Written(content, list(map(self.worded, language.export_warnings(program, form))))

    def reply(self, edited: EditedProgram, question: str) -> object:
        """Answers the scripts of the language's editor."""
        if not self.editing or question not in self.editing.editor_questions:
            raise UnrenderError(f"the {self.language.name} language has no question {question!r}")
        problem = self._input(edited.key).problem
        return self.editing.editor_questions[question](problem, self.parse(edited.text), edited.arguments)

    def worded(self, message: str) -> Message:
        return reworded(message, {control.name: control.label for control in self.controls}, self.can_crop)

    def _result(self, edited: EditedProgram, program: Program, language: Language) -> Result:
        name, problem, values = self._input(edited.key)
        answer = self._solver.judge(problem, program, edited.partial, values.get(edited.text))
        return Result(name, language, problem, [answer])

    def _language_for(self, edited: EditedProgram) -> Language:
        if unknown := edited.options.keys() - {control.name for control in self.controls}:  # the others are the user's
            raise UnrenderError(f"the page has no switch {min(unknown)!r}")
        return self.language.with_options(**edited.options)

    def _input(self, key: str) -> _Input:
        with self._lock:
            if key not in self._inputs:
                raise ForgottenError("the server no longer holds this picture; send it again")
            self._inputs.move_to_end(key)
            return self._inputs[key]
