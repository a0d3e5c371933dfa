"""`unrender evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from unrender.api.loading import language_for
from unrender.cli import messages
from unrender.cli.options import LanguageName, ModelPath, NoTune, SearchName, Simulations, load_on_one_thread
from unrender.errors import UnrenderError
from unrender.evaluation.examples import labelled_examples, synthetic_examples
from unrender.evaluation.report import Report
from unrender.evaluation.scoring import Scores
from unrender.files import write_atomically

_DATA_HELP = "Pictures with NAME.json beside each, a clone of Ellis's TikZ repository, or grid files."


def evaluate(
    language: LanguageName = None,
    data: Annotated[Path | None, typer.Option(help=_DATA_HELP)] = None,
    model: ModelPath = None,
    simulations: Simulations = None,
    search: SearchName = "h2mcts",
    no_tune: NoTune = False,
    problems: Annotated[int, typer.Option(min=1, help="Without --data: how many synthetic problems.")] = 200,
    form: Annotated[Literal["text", "json"], typer.Option("--format")] = "text",
    report: Annotated[Path | None, typer.Option(help="Write an HTML page of the results, failures first.")] = None,
) -> None:
    """Score a model on real problems, or on unseen synthetic ones."""
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise UnrenderError(f"{report}: a report is an .html file")
    chosen, policy = load_on_one_thread(language or (language_for(data) if data and not model else None), model)
    examples = labelled_examples(chosen, data) if data else synthetic_examples(chosen, problems)
    scores, cases, missed, skipped = Scores(), Report(chosen), [], []
    for name, read in messages.progress(list(examples.items())):
        try:
            example = read()
        except UnrenderError as error:
            messages.error(error)
            skipped.append(str(error))
            continue
        answer = scores.add(chosen, policy, example, simulations, search=search, tune=not no_tune)
        cases.add(name, example, answer, scores.ranks[-1])
        if data and scores.ranks[-1] != 1:
            missed.append(name)
    if not scores.ranks:
        raise UnrenderError(f"{data or chosen.name}: no example could be read")
    if form == "json":
        print(json.dumps({"language": chosen.name, **scores.summary(), "skipped": len(skipped), "missed": missed}))
    else:
        for name, value in (scores.table(chosen.exact) | ({"missed": " ".join(missed)} if missed else {})).items():
            print(f"{name:12}{value}")
    if report:
        write_atomically(report, cases.html(f"{chosen.name} on {data or 'unseen synthetic problems'}", scores, skipped))
    if skipped:
        raise UnrenderError(f"{len(skipped)} of {len(examples)} examples were skipped, and are not in the scores")
