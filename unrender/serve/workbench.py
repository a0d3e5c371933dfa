"""What the page can have done: read a picture, solve it, and review or write a program for it."""

import secrets
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from unrender.api.formats import LISTINGS, choose_format
from unrender.api.result import Result, Solution
from unrender.errors import UnrenderError
from unrender.files import write_atomically
from unrender.program.inputs import problems_in
from unrender.program.language import Language, Problem
from unrender.program.parser import parse
from unrender.program.policy import Policy
from unrender.program.statements import Program
from unrender.search import ranking

KEPT_PICTURES = 4
_FIRST_FORMATS = ("tikz", "tex")


class ForgottenError(UnrenderError):
    """Newer pictures have taken this one's place. The page then sends it again."""


@dataclass(frozen=True)
class Draft:
    """Program text for a picture that was read."""

    key: str
    text: str
    aligned: bool = True
    partial: bool = False


class Reading(NamedTuple):
    """`picture` is a PNG of the input as the language sees it."""

    key: str
    picture: bytes
    note: str | None


class Review(NamedTuple):
    overlay: bytes
    fit: float
    warning: str | None
    advice: str | None


class _Input(NamedTuple):
    name: str
    problem: Problem


class Workbench:
    """Its methods must all be called from one thread."""

    def __init__(self, language: Language, policy: Policy, top: int, simulations: int | None = None) -> None:
        self.language = language
        self.formats = [*sorted(language.writers, key=(*_FIRST_FORMATS, *language.writers).index), *LISTINGS]
        self.figure_format = "svg" if "svg" in language.writers else "png"
        self._unaligned = language.unaligned()
        self.aligns = self._unaligned is not language
        self._policy = policy
        self._top = top
        self._simulations = simulations
        self._inputs: OrderedDict[str, _Input] = OrderedDict()

    def read(self, name: str, content: bytes) -> Reading:
        """Of a file with several problems, it takes the first that can be read."""
        if not content:
            raise UnrenderError(f"{name}: the file is empty")
        suffix = PurePath(name).suffix.lower()
        with TemporaryDirectory(prefix="unrender-") as folder:  # a language reads from a path
            path = Path(folder, "input" + (suffix if suffix in self.language.suffixes else ""))
            write_atomically(path, content)
            problems = problems_in(self.language, path)
        problem = next((each for each in problems if isinstance(each, Problem)), None)
        if problem is None:
            raise UnrenderError(str(problems[0]).replace(str(path), name))
        key = secrets.token_urlsafe(16)
        self._inputs[key] = _Input(name, problem)
        if len(self._inputs) > KEPT_PICTURES:
            self._inputs.popitem(last=False)
        note = f"the file holds {len(problems)} problems, and this is {problem.name or 'the first'}"
        return Reading(key, self.language.picture(problem), note if problems[1:] else None)

    def solve(self, key: str) -> list[Solution]:
        name, problem = self._input(key)
        answers = ranking.solve(self.language, self._policy, problem, self._simulations, top=self._top)
        return Result(name, self.language, problem, answers).programs

    def review(self, draft: Draft) -> Review:
        result = self._result(draft, parse(draft.text, self.language.grammar))
        return Review(result.overlay(), result.fit, result.warning, result.advice)

    def write(self, draft: Draft, form: str) -> str | bytes:
        form = choose_format(self.language, form)
        program = parse(draft.text, self.language.grammar)
        if form in LISTINGS:
            return self._result(draft, program).to(form)
        # A Result needs the fit, which takes longer than most writers do.
        return self._language_for(draft).writers[form](program, self._input(draft.key).problem)

    def _result(self, draft: Draft, program: Program) -> Result:
        name, problem = self._input(draft.key)
        answer = ranking.Answer(program, self.language.fits(problem, [program])[0], draft.partial)
        return Result(name, self._language_for(draft), problem, [answer])

    def _language_for(self, draft: Draft) -> Language:
        return self.language if draft.aligned else self._unaligned

    def _input(self, key: str) -> _Input:
        if key not in self._inputs:
            raise ForgottenError("the server no longer holds this picture; send it again")
        self._inputs.move_to_end(key)
        return self._inputs[key]
