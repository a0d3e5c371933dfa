"""`unrender solve`."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from unrender.cli import messages
from unrender.cli.batch import Batch, Job, stopping_on_sigterm
from unrender.cli.destination import Destination, OutputFlags
from unrender.cli.flags import LanguageName, MaxStatements, ModelPath, NoTune, NoValue, SearchName, Simulations
from unrender.cli.language_flags import given_options
from unrender.cli.loading import load_on_one_thread
from unrender.cli.output import DASH, Force, named_file
from unrender.cli.standard_input import StandardInput
from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.files import contents_of
from unrender.languages.detection import language_of_input
from unrender.search.solver import Solver

_FILES_HELP = "Input files, or folders of them. - is standard input."
_FORMAT_HELP = "text, json, or one of the language's, which are listed below."
_OUTPUT_HELP = "A file, whose suffix picks the format, or a folder for one file to each input. - is standard output."
_OVERLAY_HELP = "A PNG of the result over the input, or a folder for them."
_SKIP_HELP = "Solve only what has no result in -o yet. It resumes a batch."


def solve(
    context: typer.Context,
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help=_FILES_HELP)],
    language: LanguageName = None,
    model: ModelPath = None,
    top: Annotated[int, typer.Option(min=1, help="Give up to this many programs, best first.")] = 1,
    simulations: Simulations = None,
    max_statements: MaxStatements = None,
    search: SearchName = "h2mcts",
    no_tune: NoTune = False,
    no_value: NoValue = False,
    form: Annotated[str | None, typer.Option("--format", metavar="F", help=_FORMAT_HELP)] = None,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="PATH", help=_OUTPUT_HELP)] = None,
    overlay: Annotated[str | None, typer.Option(metavar="PATH", help=_OVERLAY_HELP)] = None,
    show: Annotated[bool, typer.Option("--show", help="Draw input and result in the terminal.")] = False,
    force: Force = False,
    skip_existing: Annotated[bool, typer.Option("--skip-existing", help=_SKIP_HELP)] = False,
) -> None:
    """Find the program that draws each input."""

    @cache
    def solver_of(name: str | None) -> Solver[Language]:
        return Solver(
            *load_on_one_thread(name, model, given_options(context)),
            top=top,
            simulations=simulations,
            max_statements=max_statements,
            search=search,
            tune=not no_tune,
            value=not no_value,
        )

    def solver_for(path: Path) -> Solver[Language]:
        return solver_of(language or (None if model else language_of_input(path)))

    with stopping_on_sigterm(), StandardInput() as standard_input:
        if language or model:  # a fault in either is no fault of one input
            solver_of(language)
        found = _Inputs(files, solver_for, standard_input)
        for error in found.errors:
            messages.error(standard_input.named(error))
        if not found.jobs:
            raise typer.Exit(1)
        is_batch = len(files) > 1 or found.has_folder
        destination = Destination(
            [job.path for job in found.jobs],
            list({job.solver.language.name: job.solver.language for job in found.jobs}.values()),
            OutputFlags(form, output, overlay, force, skip_existing),
            is_batch,
            also_read=[Path(name) for name in (model, language) if name],
        )
        found.name_left_out(destination)
        batch = Batch(destination, show, standard_input.named)
        # Results that go to the terminal show the progress themselves, and a bar would tear them.
        batch.run(found.jobs, is_batch, no_bar=not named_file(output) and sys.stdout.isatty())
    if found.errors or batch.failed:
        raise typer.Exit(1)


class _Inputs:
    """The jobs that the command's arguments stand for, and the errors of those arguments that give none."""

    def __init__(
        self, names: Sequence[str], solver_for: Callable[[Path], Solver[Language]], standard_input: StandardInput
    ) -> None:
        self.jobs: list[Job] = []
        self.errors: dict[str, None] = {}
        self.has_folder = False
        self._left_out: dict[Path, dict[str, list[str]]] = {}
        for name in names:
            try:
                if name == DASH:
                    solver = solver_for(standard_input.path or standard_input.with_guessed_suffix())
                    self.jobs.append(Job(standard_input.with_one_of(solver.language.suffixes), DASH, solver))
                else:
                    self._add(Path(name), solver_for(Path(name)))
            except UnrenderError as error:
                is_named = name == DASH or len(names) == 1 or str(error).startswith(f"{Path(name)}:")
                self.errors[str(error) if is_named else f"{name}: {error}"] = None

    def _add(self, given: Path, solver: Solver[Language]) -> None:
        files, self._left_out[given] = contents_of(given, solver.language.suffixes)
        self.has_folder |= files != [given]
        self.jobs += [Job(path, str(path), solver) for path in files]

    def name_left_out(self, destination: Destination) -> None:
        """Files that the command reads or writes in some other way are not left out."""
        if not any(self._left_out.values()):
            return
        used = {*self._left_out, *destination.files}
        for folder, kinds in self._left_out.items():
            for kind, names in kinds.items():
                if unused := [name for name in names if folder / name not in used]:
                    messages.say(f"note: {folder}: left out {kind}: {', '.join(unused)}")
