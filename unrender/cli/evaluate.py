"""`unrender evaluate`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from unrender.api.result import place_of
from unrender.cli import messages
from unrender.cli.flags import LanguageName, MaxStatements, ModelPath, NoTune, SearchName, Simulations
from unrender.cli.language_flags import given_options
from unrender.cli.loading import load_on_one_thread
from unrender.contracts.language import Reading
from unrender.contracts.problem import Example, Problem
from unrender.errors import UnrenderError
from unrender.evaluation.examples import Examples, labelled_examples, synthetic_examples
from unrender.evaluation.report import Report
from unrender.evaluation.scoring import Scores
from unrender.evaluation.unlabelled import FitScores
from unrender.files import files_in, write_atomically
from unrender.languages.detection import language_of_data_set
from unrender.languages.input_files import problems_in
from unrender.languages.registry import DEFAULT_LANGUAGE
from unrender.search.solver import Solver

_DATA_HELP = "Inputs, with NAME.json beside each if the language needs labels, or a public data set that it knows."


def evaluate(
    context: typer.Context,
    language: LanguageName = None,
    data: Annotated[Path | None, typer.Option(help=_DATA_HELP)] = None,
    model: ModelPath = None,
    simulations: Simulations = None,
    max_statements: MaxStatements = None,
    search: SearchName = "h2mcts",
    no_tune: NoTune = False,
    problems: Annotated[int, typer.Option(min=1, help="Without --data: how many synthetic problems.")] = 200,
    form: Annotated[Literal["text", "json"], typer.Option("--format")] = "text",
    report: Annotated[Path | None, typer.Option(help="Write an HTML page of the results, failures first.")] = None,
) -> None:
    """Score a model on real problems, or on unseen synthetic ones."""
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise UnrenderError(f"{report}: a report is an .html file")
    language = language or (None if model else language_of_data_set(data) if data else DEFAULT_LANGUAGE)
    chosen, policy = load_on_one_thread(language, model, given_options(context))
    chosen = chosen.for_scoring()
    solver = Solver(
        chosen, policy, simulations=simulations, max_statements=max_statements, search=search, tune=not no_tune
    )
    cases = Report(chosen)
    skipped: list[str] = []
    missed: list[str] = []
    if data and chosen.scored_by_fit:
        fits = FitScores()
        for path, problem in _problems(chosen, data, skipped):
            cases.add(place_of(path.name, problem), problem, None, fits.add(solver, path, problem), None)
        _require(len(fits), data)
        summary, table = fits.summary(), fits.table()
    else:
        scores = Scores()
        examples = labelled_examples(chosen, data) if data else synthetic_examples(chosen, problems)
        for name, example in _read(examples, skipped):
            answer = scores.add(solver, example)
            cases.add(name, *example, answer, scores.ranks[-1])
            if data and scores.ranks[-1] != 1:
                missed.append(name)
        _require(len(scores.ranks), data or chosen.name)
        summary, table = scores.summary(), scores.table(chosen)
    if form == "json":
        print(json.dumps({"language": chosen.name, **summary, "skipped": len(skipped), "missed": missed}))
    else:
        for name, value in (table | ({"missed": " ".join(missed)} if missed else {})).items():
            print(name.ljust(max(11, *map(len, table))), value)
    if report:
        write_atomically(report, cases.html(f"{chosen.name} on {data or 'unseen synthetic problems'}", table, skipped))
    if skipped:
        total = summary["problems"] + len(skipped)
        raise UnrenderError(f"{len(skipped)} of {total} examples were skipped, and are not in the scores")


def _problems(language: Reading, data: Path, skipped: list[str]) -> Iterator[tuple[Path, Problem]]:
    """One file is held at a time. Only one bar can be shown, so it counts the files if there are several."""
    files = files_in(data, language.suffixes)
    for path in messages.progress(files, hidden=not files[1:]):
        for problem in messages.progress(problems_in(language, path), hidden=bool(files[1:])):
            if isinstance(problem, UnrenderError):
                _skip(problem, skipped)
            else:
                yield path, problem


def _read(examples: Examples, skipped: list[str]) -> Iterator[tuple[str, Example]]:
    for name, read in messages.progress(list(examples.items())):
        try:
            yield name, read()
        except UnrenderError as error:
            _skip(error, skipped)


def _skip(error: UnrenderError, skipped: list[str]) -> None:
    messages.error(error)
    skipped.append(str(error))


def _require(count: int, source: object) -> None:
    if not count:
        raise UnrenderError(f"{source}: no example could be read")
