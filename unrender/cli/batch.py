"""Solves the inputs of `unrender solve` in turn. Whatever one of them raises, the rest go on."""

import signal
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, NoReturn

import typer

from unrender.api.result import Result, place_of
from unrender.cli import messages
from unrender.cli.destination import Destination
from unrender.cli.output import OutputError
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.languages.input_files import problems_in
from unrender.search.solver import Solver


class Job(NamedTuple):
    path: Path
    name: str
    """The input as its result names it."""
    solver: Solver[Language]


class Batch:
    """`reworded` is applied to each message about an input."""

    def __init__(self, destination: Destination, show: bool, reworded: Callable[[str], str]) -> None:
        self.failed = False
        self._destination = destination
        self._show = show
        self._reworded = reworded
        self._skipped = 0
        self._advice_given: set[str] = set()

    def run(self, jobs: Sequence[Job], is_batch: bool, no_bar: bool) -> None:
        with self._destination.for_batch():
            for job in messages.progress(jobs, hidden=no_bar or not is_batch):
                with self._reporting(str(job.path)):
                    self._solve_file(job, no_bar=no_bar or is_batch)
        if self._skipped:
            messages.say(f"note: skipped {self._skipped:,} with a result already")

    def _solve_file(self, job: Job, no_bar: bool) -> None:
        self._destination.check_language(job.path, job.solver.language)
        if self._destination.is_done(job.path, job.name):
            self._skipped += 1
            return
        problems = problems_in(job.solver.language, job.path)
        several = len(problems) > 1
        with self._destination.for_input(job.path, len(problems)):
            for number, problem in enumerate(messages.progress(problems, hidden=no_bar or not several), 1):
                if isinstance(problem, UnrenderError):
                    self._fail(str(problem))
                    continue
                if several and not problem.name:  # resuming must tell them apart
                    problem = replace(problem, name=str(number))
                with self._reporting(place_of(str(job.path), problem)):
                    self._solve(job, problem, number, problem.name if several else None)

    def _solve(self, job: Job, problem: Problem, number: int, part: str | None) -> None:
        targets = self._destination.targets(job.path, place_of(job.name, problem), number, part)
        if not targets.needs_result and not targets.overlay:
            self._skipped += 1
            return
        language, answers = job.solver.language, job.solver.solve(problem)
        result = Result(job.name, language, problem, answers)
        self._remark(place := self._reworded(place_of(str(job.path), problem)), result)
        self._destination.write(result, language, targets, partial(messages.warning, place))
        if self._show:
            messages.say(language.preview(problem, language.grammar.unroll(answers[0].program), messages.console.width))

    def _remark(self, place: str, result: Result) -> None:
        if result.warning:
            messages.warning(place, result.warning)
        for note in result.notes:
            messages.say(f"note: {place}: {note}")
        if (advice := result.advice) and advice not in self._advice_given:
            self._advice_given.add(advice)
            messages.say(f"note: {advice}")

    @contextmanager
    def _reporting(self, place: str) -> Iterator[None]:
        try:
            yield
        except (OutputError, BrokenPipeError):  # no later result could be written either
            raise
        except (Exception, SystemExit) as error:
            interrupt = _interrupt_behind(error)
            if isinstance(error, UnrenderError):
                self._fail(str(error) if str(error).startswith(place) else f"{place}: {error}")
            elif interrupt is None:
                frame = traceback.extract_tb(error.__traceback__)[-1]
                cause = " ".join([f"{type(error).__name__}:", *str(error).split()]).rstrip(":")
                self._fail(f"{place}: failed with {cause} ({Path(frame.filename).name}, line {frame.lineno})")
            if interrupt:
                raise interrupt from None

    def _fail(self, message: str) -> None:
        messages.error(self._reworded(message))
        self.failed = True


class _Terminated(BaseException):
    """SIGTERM's counterpart of KeyboardInterrupt."""


def _interrupt_behind(error: BaseException | None) -> BaseException | None:
    """Code that is interrupted may raise another error in its place, and the batch must still stop."""
    while error is not None and not isinstance(error, KeyboardInterrupt | _Terminated):
        error = error.__context__
    return error


@contextmanager
def stopping_on_sigterm() -> Iterator[None]:
    """Lets the block clean up and save, as after Ctrl-C."""

    def stop(*_: object) -> NoReturn:
        raise _Terminated

    if threading.current_thread() is not threading.main_thread():  # only that one may handle signals
        yield
        return
    before = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    except _Terminated:
        raise typer.Exit(128 + signal.SIGTERM) from None
    finally:
        signal.signal(signal.SIGTERM, before)
