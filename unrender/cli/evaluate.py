"""`unrender evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from unrender.api.loading import model_record
from unrender.api.saving import require_replaceable, save
from unrender.cli import messages
from unrender.cli.flags import LanguageName, MaxStatements, NoTune, NoValue, SearchName, Simulations
from unrender.cli.language_flags import given_options
from unrender.cli.loading import load_on_one_thread
from unrender.cli.output import Force, write_out
from unrender.errors import UnrenderError
from unrender.evaluation.comparison import Comparison, ScoredModel
from unrender.evaluation.data_sets import DataSet, open_data_set, synthetic_data_set
from unrender.evaluation.report import Report
from unrender.evaluation.tables import as_text
from unrender.installs import require_full_install
from unrender.languages.detection import language_of_data_set
from unrender.languages.registry import DEFAULT_LANGUAGE
from unrender.search.solver import Solver

_DATA_HELP = "Inputs, with NAME.json beside each or with no labels, or a public data set that the language knows."
_MODEL_HELP = "A file from `unrender export`. Repeat it to compare models. By default, the shipped weights."


def evaluate(
    context: typer.Context,
    language: LanguageName = None,
    data: Annotated[Path | None, typer.Option(help=_DATA_HELP)] = None,
    model: Annotated[list[Path] | None, typer.Option(help=_MODEL_HELP)] = None,
    simulations: Simulations = None,
    max_statements: MaxStatements = None,
    search: SearchName = "h2mcts",
    no_tune: NoTune = False,
    no_value: NoValue = False,
    problems: Annotated[int, typer.Option(min=1, help="Without --data: how many synthetic problems.")] = 200,
    form: Annotated[Literal["text", "json"], typer.Option("--format")] = "text",
    report: Annotated[Path | None, typer.Option(help="Write an HTML page of the results, failures first.")] = None,
    force: Force = False,
) -> None:
    """Score a model, or compare several, on real problems or on unseen synthetic ones."""
    require_full_install("scipy")  # for the intervals, which come after all the work
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise UnrenderError(f"{report}: a report is an .html file")
    if report:
        require_replaceable(report, "html", force, is_result=False)
    language = language or (None if model else language_of_data_set(data) if data else DEFAULT_LANGUAGE)
    paths: list[Path | None] = list(model) if model else [None]
    models = []
    for path in paths:
        chosen, policy = load_on_one_thread(language, path, given_options(context))
        chosen = chosen.for_scoring()
        solver = Solver(
            chosen,
            policy,
            simulations=simulations,
            max_statements=max_statements,
            search=search,
            tune=not no_tune,
            value=not no_value,
        )
        models.append(ScoredModel(model_record(language, path), solver))
        language = language or chosen.name  # so that a model of another language is refused
    comparison = Comparison(models, str(data) if data else None)
    page = Report(comparison) if report else None
    _score(open_data_set(chosen, data) if data else synthetic_data_set(problems), comparison, page)
    text = json.dumps(comparison.to_json()) if form == "json" else as_text(comparison)
    write_out(text.encode(errors="backslashreplace").decode() + "\n")  # a file's name need not be Unicode
    if page and report:
        save(report, page.html(), "html", force)
    if skipped := len(comparison.skipped):
        total = len(models[0].scores.results) + skipped
        raise UnrenderError(f"{skipped} of {total} examples were skipped, and are not in the scores")


def _score(data: DataSet, comparison: Comparison, page: Report | None) -> None:
    def skip(cause: UnrenderError | str) -> None:
        messages.error(cause)
        comparison.skipped.append(str(cause))

    for fault in data.faults:
        skip(fault)
    cases = data.cases(comparison.solver.language, skip)
    for _ in messages.progress(data.entries):
        if case := next(cases, None):
            answers = comparison.add(case)
            if page:
                page.add(case, answers)
    if not comparison.models[0].scores.results:
        raise UnrenderError(f"{data.source}: no example could be read")
