"""`unrender solve`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from unrender.api.result import Result, place_of
from unrender.cli import messages
from unrender.cli.destination import Destination
from unrender.cli.flags import LanguageName, MaxStatements, ModelPath, NoTune, SearchName, Simulations
from unrender.cli.language_flags import given_options
from unrender.cli.loading import load_on_one_thread
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import files_in
from unrender.languages.detection import language_of_input
from unrender.languages.input_files import problems_in
from unrender.search.solver import Solver

_FORMAT_HELP = "text, json, or one of the language's, which are listed below."
_OUTPUT_HELP = "A file, whose suffix picks the format, or a folder for one file to each input."
_OVERLAY_HELP = "A PNG of the result over the input, or a folder for them."


def solve(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Input files, or folders of them.")],
    language: LanguageName = None,
    model: ModelPath = None,
    top: Annotated[int, typer.Option(min=1, help="Give up to this many programs, best first.")] = 1,
    simulations: Simulations = None,
    max_statements: MaxStatements = None,
    search: SearchName = "h2mcts",
    no_tune: NoTune = False,
    form: Annotated[str | None, typer.Option("--format", metavar="F", help=_FORMAT_HELP)] = None,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="PATH", help=_OUTPUT_HELP)] = None,
    overlay: Annotated[str | None, typer.Option(metavar="PATH", help=_OVERLAY_HELP)] = None,
    show: Annotated[bool, typer.Option("--show", help="Draw input and result in the terminal.")] = False,
) -> None:
    """Find the program that draws each input."""
    solvers = {
        path: Solver(
            *load_on_one_thread(
                language or (None if model else language_of_input(path)), model, given_options(context)
            ),
            top=top,
            simulations=simulations,
            max_statements=max_statements,
            search=search,
            tune=not no_tune,
        )
        for path in files
    }
    reporter = _Reporter(show)
    jobs = [(path, solvers[given]) for given in files for path in _files(given, solvers[given].language, reporter)]
    inputs = [path for path, _ in jobs]
    batch = len(inputs) > 1 or inputs != files
    destination = Destination(inputs, [solver.language for solver in solvers.values()], form, output, overlay, batch)
    destination.check_paths([Path(name) for name in (model, language) if name])
    # Results that go to the terminal show the progress themselves, and a bar would tear them.
    no_bar = not output and sys.stdout.isatty()
    try:
        for path, solver in messages.progress(jobs, hidden=no_bar or not batch):
            _solve_file(path, solver, destination, reporter, no_bar=no_bar or batch)
            destination.end_input()
    finally:  # after Ctrl-C too
        destination.flush()
    if reporter.failed:
        raise typer.Exit(1)


class _Reporter:
    """Prints what goes to stderr, and remembers whether an input failed."""

    def __init__(self, show: bool) -> None:
        self.show = show
        self.failed = False
        self._advice_given: set[str] = set()

    def error(self, error: UnrenderError) -> None:
        messages.error(error)
        self.failed = True

    def remarks(self, place: str, result: Result) -> None:
        if result.warning:
            messages.say(f"warning: {place}: {result.warning}", "yellow")
        for note in result.notes:
            messages.say(f"note: {place}: {note}")
        if (advice := result.advice) and advice not in self._advice_given:
            self._advice_given.add(advice)
            messages.say(f"note: {advice}")


def _files(path: Path, language: Language, reporter: _Reporter) -> list[Path]:
    try:
        return files_in(path, language.suffixes)
    except UnrenderError as error:
        reporter.error(error)
        return []


def _solve_file(
    path: Path, solver: Solver[Language], destination: Destination, reporter: _Reporter, no_bar: bool
) -> None:
    language, problems = solver.language, _problems(path, solver.language, destination)
    for number, problem in enumerate(messages.progress(problems, hidden=no_bar or not problems[1:]), 1):
        if isinstance(problem, UnrenderError):
            reporter.error(problem)
            continue
        answers = solver.solve(problem)
        result = Result(str(path), language, problem, answers)
        reporter.remarks(place_of(str(path), problem), result)
        destination.write(path, result, problem.name or str(number) if problems[1:] else None)
        if reporter.show:
            messages.say(language.preview(problem, language.grammar.unroll(answers[0].program), messages.console.width))


def _problems(path: Path, language: Language, destination: Destination) -> Sequence[Problem | UnrenderError]:
    try:
        destination.check_language(path, language)
        problems = problems_in(language, path)
        destination.check_count(path, len(problems))
    except UnrenderError as error:
        return [error]
    return problems
