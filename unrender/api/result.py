"""What solving one problem gives."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from unrender.api.exporting import exported, save_shared_files, warn_caller
from unrender.api.formats import LISTINGS, choose_format, encoded
from unrender.api.program import Program
from unrender.api.saving import save
from unrender.contracts.answer import Answer
from unrender.contracts.fitting import Fitting
from unrender.contracts.language import Language, Presenting
from unrender.contracts.problem import Problem
from unrender.evaluation.pages import page
from unrender.languages.program_files import calls_to_json, fitted_comments, fitted_records, header
from unrender.languages.registry import apply_options
from unrender.program.printer import to_text
from unrender.program.statements import written_calls


@dataclass(frozen=True)
class Solution:
    """One program, with the fields that it has in `solve --format json`."""

    text: str
    fit: float
    statements: int
    partial: bool
    doubtful: bool
    calls: list[dict[str, Any]]
    notes: list[str]
    doubts: list[dict[str, Any]]
    """Each has a `call`, which is an index into `calls`, and a `reason`."""

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value or name not in ("notes", "doubts")}


class Result:
    """The `programs` found for one `input`, best first. Everything else here is about the best."""

    def __init__(self, source: str, language: Language, problem: Problem, answers: Sequence[Answer]) -> None:
        self._language = language
        self._problem = problem
        self._best = answers[0].program
        self._found = [answer.program for answer in answers]
        self._limit = answers[0].limit
        self._warning = answers[0].warning
        self.input = source
        self.part = problem.name or None
        self.language = language.name
        self.programs = [_solution(language, answer) for answer in answers]

    @property
    def text(self) -> str:
        return self.programs[0].text

    @property
    def fit(self) -> float:
        return self.programs[0].fit

    @property
    def calls(self) -> list[dict[str, Any]]:
        return self.programs[0].calls

    @property
    def notes(self) -> list[str]:
        return self.programs[0].notes

    @property
    def doubts(self) -> list[dict[str, Any]]:
        return self.programs[0].doubts

    @property
    def warning(self) -> str | None:
        """Why the program should not be trusted, if it should not."""
        cut = f"; statements are limited to {self._limit:,}, which --max-statements raises" if self._limit else ""
        if self._warning:
            return self._warning + cut
        if self.fit < self._language.min_fit:
            if not self._best:
                return f"nothing was found that the {self._language.name} language can draw"
            partial = " is partial and" if self.programs[0].partial else ""
            cause = f"the input may not be one that the {self.language} language can draw, or not in so few statements"
            return f"the program{partial} fits poorly ({self.fit:.2f}); {cause}{cut}"
        if not self.programs[0].partial:
            return None
        cause = "it does not reach the target" if self._language.exact else "the input seems to hold more"
        return f"the program is partial: {cause}{cut}"

    @property
    def advice(self) -> str | None:
        """What the user could do to get more, if anything."""
        return self._language.advice(self._best)

    def to_program(self) -> Program:
        """A copy of the best program, to change and to save."""
        language = self._language
        if isinstance(language, Fitting):  # now, since a fit to the changed program would undo the changes
            language = language.with_fitted(language.fitted(self._best, self._problem))
        return Program(language, self._best, self.input, self._problem)

    def to(self, format: str, **options: Any) -> str | bytes:
        """The result in one of the formats of `solve`: a string if the format is text, and otherwise bytes.

        `options` are the language's, such as a diagram's `width`.
        """
        return self._written(apply_options(self._language, options), choose_format(self._language, format))

    def _written(self, language: Language, form: str, warn: Callable[[str], None] = warn_caller) -> str | bytes:
        if form not in LISTINGS:
            return exported(language, form, self._best, self._problem, self.input, warn)
        models = (fitted_records(language, program, self._problem) for program in self._found)
        solutions = list(zip(self.programs, models, strict=True))
        if form == "json":
            programs = [solution.as_json() | ({"fitted": fitted} if fitted else {}) for solution, fitted in solutions]
            part = {"part": self.part} if self.part else {}
            version = self._language.grammar.format_version
            line = {"input": self.input, **part, "language": self.language, "format_version": version}
            return json.dumps({**line, "programs": programs}) + "\n"
        name = one_line(place_of(self.input, self._problem))
        return "".join(
            f"{header(language)}\n# {name}: fit {solution.fit:.3f}{_remark(solution)}\n{solution.text}\n"
            + fitted_comments(fitted)
            for solution, fitted in solutions
        )

    def save(self, path: str | os.PathLike[str], *, force: bool = False, **options: Any) -> None:
        """Writes the format that the suffix names. Only `force` replaces an edited file, or one not Unrender's."""
        language, form = apply_options(self._language, options), choose_format(self._language, None, Path(path))
        save(Path(path), encoded(self._written(language, form)), form, force, flag="force=True")
        save_shared_files(language, form, Path(path))

    def overlay(self) -> bytes:
        """A PNG of the program over the input, which marks where they differ."""
        return self._language.overlay(self._problem, self._language.grammar.unroll(self._best))

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Result for {self.input!r}: fit {self.fit:.3f}, statements {self.programs[0].statements}>"

    def _repr_html_(self) -> str:
        pictures = {"input": self._language.picture(self._problem), "result": self.to("png"), "overlay": self.overlay()}
        return page("notebook.html", result=self, pictures=pictures)


def written(result: Result, form: str, warn: Callable[[str], None]) -> str | bytes:
    """As `Result.to`, for a command, which reports warnings in its own way."""
    return result._written(result._language, form, warn)


def place_of(source: str, problem: Problem) -> str:
    return f"{source}, {problem.name}" if problem.name else source


def one_line(name: str) -> str:
    """A comment must stay one line, whatever the file is called."""
    return name if name.isprintable() else ascii(name)


def _solution(language: Presenting, answer: Answer) -> Solution:
    grammar = language.grammar
    return Solution(
        text=to_text(answer.program, grammar),
        fit=round(answer.fit, 4),
        statements=len(written_calls(answer.program)),
        partial=answer.partial,
        doubtful=answer.partial or answer.fit < language.min_fit or bool(answer.warning),
        calls=calls_to_json(grammar.unroll(answer.program), grammar),
        notes=list(answer.notes),
        doubts=[doubt._asdict() for doubt in answer.doubts],
    )


def _remark(solution: Solution) -> str:
    return ", partial" if solution.partial else ", doubtful" if solution.doubtful else ""
