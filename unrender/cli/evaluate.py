"""`unrender evaluate`."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.progress import track

from unrender.cli import messages
from unrender.cli.options import LanguageName, ModelPath, Simulations, load_policy
from unrender.errors import UnrenderError
from unrender.evaluation.examples import input_files, labelled_example, unseen_examples
from unrender.evaluation.scoring import TOP_KS, Scores
from unrender.program.language import Example, Language
from unrender.search.ranking import DEFAULT_SIMULATIONS


def evaluate(
    language: LanguageName = None,
    data: Annotated[Path | None, typer.Option(help="A folder of pictures, each with NAME.json beside it.")] = None,
    model: ModelPath = None,
    simulations: Simulations = DEFAULT_SIMULATIONS,
    problems: Annotated[int, typer.Option(min=1, help="Without --data: how many synthetic problems.")] = 200,
    form: Annotated[Literal["text", "json"], typer.Option("--format")] = "text",
) -> None:
    """Score a model on labelled pictures, or on unseen synthetic ones."""
    chosen, policy = load_policy(language, model)
    examples: Iterable[tuple[str, Example]]
    if data:
        files = input_files(chosen, data)
        problems, examples = len(files), _labelled(chosen, files)
    else:
        examples = (("", example) for example in unseen_examples(chosen, problems))
    scores, missed = Scores(), []
    console = messages.console
    for name, example in track(
        examples, "Solving", problems, console=console, transient=True, disable=not console.is_terminal
    ):
        scores.add(chosen, policy, example, simulations)
        if name and scores.ranks[-1] != 1:
            missed.append(name)
    if not scores.ranks:
        raise UnrenderError(f"{data}: no example could be read")
    skipped = problems - len(scores.ranks)
    if form == "json":
        print(json.dumps({"language": chosen.name, **scores.summary(), "skipped": skipped, "missed": missed}))
    else:
        _print_table(scores, missed)
    if skipped:
        raise UnrenderError(f"{skipped} of {problems} files were skipped, and are not in the scores")


def _labelled(language: Language, files: list[Path]) -> Iterator[tuple[str, Example]]:
    for path in files:
        try:
            yield path.name, labelled_example(language, path)
        except UnrenderError as error:
            messages.error(error)


def _print_table(scores: Scores, missed: list[str]) -> None:
    summary = scores.summary()
    for k in TOP_KS:
        print(f"{f'top-{k}':12}{summary[f'top_{k}']:.1%} ({scores.within(k)} of {len(scores.ranks)} exact)")
    print(f"{'mean fit':12}{summary['mean_fit']:.3f}")
    print(f"{'median time':12}{summary['median_seconds']:.2f} s")
    if missed:
        print(f"{'missed':12}{' '.join(missed)}")
