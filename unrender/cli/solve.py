"""`unrender solve`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from unrender.api.formats import LISTINGS, choose_format, encoded, suffix_of
from unrender.api.loading import language_for
from unrender.api.result import Result, place_of
from unrender.cli import messages
from unrender.cli.options import (
    LanguageName,
    MaxStatements,
    ModelPath,
    NoAlign,
    NoOcr,
    NoTune,
    SearchName,
    Simulations,
    Up,
    load_on_one_thread,
)
from unrender.cli.output import as_folder, one_for_each, part_file, refuse_overwriting, refuse_unwritable, write_out
from unrender.errors import UnrenderError
from unrender.files import OVERLAY_SUFFIX, files_in, write_atomically
from unrender.program.files import is_label
from unrender.program.inputs import problems_in
from unrender.program.language import Language, Problem
from unrender.program.policy import Policy
from unrender.search import ranking

_FORMAT_HELP = (
    "text, json, png; for a picture tikz, tex, svg, and dot, mermaid, drawio (diagram) or gif (drawing); "
    "for a shape scad, glb, ply, obj, stl, npy, binvox."
)
_OUTPUT_HELP = "A file, whose suffix picks the format, or a folder for one file to each input."
_OVERLAY_HELP = "A PNG of the result over the input, or a folder for them."


def solve(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Pictures, grids, meshes, voxels, or folders.")
    ],
    language: LanguageName = None,
    model: ModelPath = None,
    top: Annotated[int, typer.Option(min=1, help="Give up to this many programs, best first.")] = 1,
    simulations: Simulations = None,
    max_statements: MaxStatements = None,
    search: SearchName = "h2mcts",
    no_tune: NoTune = False,
    no_align: NoAlign = False,
    no_ocr: NoOcr = False,
    up: Up = None,
    form: Annotated[str | None, typer.Option("--format", metavar="F", help=_FORMAT_HELP)] = None,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="PATH", help=_OUTPUT_HELP)] = None,
    overlay: Annotated[str | None, typer.Option(metavar="PATH", help=_OVERLAY_HELP)] = None,
    show: Annotated[bool, typer.Option("--show", help="Draw input and result in the terminal.")] = False,
) -> None:
    """Find the program that draws each picture or shape, or that turns each grid into the next."""
    models = {
        each: load_on_one_thread(
            language or (None if model else language_for(each)), model, up, not no_align, not no_ocr
        )
        for each in files
    }
    solvers, failed = _expanded(files, models)
    inputs = [path for path, *_ in solvers]
    batch = len(inputs) > 1 or inputs != files
    folder = as_folder(output, batch)
    single = Path(output) if output and not folder else None
    form = _format([chosen for chosen, _ in models.values()], form, single)
    if len(inputs) > 1 and not folder and form not in LISTINGS:
        raise UnrenderError(f"{form} holds one result, but there are {len(inputs)} files; give -o FOLDER/")
    outputs = one_for_each(inputs, folder, suffix_of(form)) if folder else {}
    overlays = _overlays(inputs, overlay, batch)
    labels = [label for path in inputs if is_label(label := path.with_suffix(".json"))]
    used = [Path(each) for each in (model, language) if each]
    refuse_overwriting([*inputs, *labels, *used], [single, *outputs.values(), *overlays.values()])
    refuse_unwritable([single, *outputs.values(), *overlays.values()])
    cramped = f"{form} holds one result; give -o FOLDER/" if form not in LISTINGS and not folder else None
    if overlay and not as_folder(overlay, batch):
        cramped = "an overlay holds one result; give --overlay FOLDER/"
    # Results that go to the terminal show the progress themselves, and a bar would tear them.
    quiet = not output and sys.stdout.isatty()
    listings: dict[Path, list[bytes]] = {}
    advised = set()
    try:
        for path, chosen, policy in messages.progress(solvers, hidden=quiet or not batch):
            problems = _problems(chosen, path, form, cramped)
            for number, problem in enumerate(messages.progress(problems, hidden=quiet or batch or not problems[1:]), 1):
                if isinstance(problem, UnrenderError):
                    messages.error(problem)
                    failed = True
                    continue
                answers = ranking.solve(
                    chosen, policy, problem, simulations, max_statements, top, search=search, tune=not no_tune
                )
                result, part = Result(str(path), chosen, problem, answers), problem.name or str(number)
                if result.warning:
                    messages.say(f"warning: {place_of(str(path), problem)}: {result.warning}", "yellow")
                if (advice := result.advice) and advice not in advised:
                    advised.add(advice)
                    messages.say(f"note: {advice}")
                if not output:
                    write_out(result.to(form))
                elif problems[1:] and form not in LISTINGS:
                    write_atomically(part_file(outputs[path], suffix_of(form), part), encoded(result.to(form)))
                else:
                    listings.setdefault(single or outputs[path], []).append(encoded(result.to(form)))
                if place := overlays.get(path):
                    write_atomically(
                        part_file(place, OVERLAY_SUFFIX, part) if problems[1:] else place, result.overlay()
                    )
                if show:
                    calls = chosen.grammar.unroll(answers[0].program)
                    messages.say(chosen.preview(problem, calls, messages.console.width))
            if folder:
                _write(listings)
    finally:  # after Ctrl-C too
        _write(listings)
    if failed:
        raise typer.Exit(1)


def _expanded(
    paths: list[Path], models: dict[Path, tuple[Language, Policy]]
) -> tuple[list[tuple[Path, Language, Policy]], bool]:
    """Each file with what solves it. Also says whether a folder was skipped."""
    solvers, failed = [], False
    for path in paths:
        language, policy = models[path]
        try:
            solvers += [(each, language, policy) for each in files_in(path, language.suffixes)]
        except UnrenderError as error:
            messages.error(error)
            failed = True
    return solvers, failed


def _format(languages: list[Language], named: str | None, output: Path | None) -> str:
    """It is enough that one of the languages has it."""
    for language in languages[1:]:
        with suppress(UnrenderError):
            return choose_format(language, named, output)
    return choose_format(languages[0], named, output)


def _problems(language: Language, path: Path, form: str, cramped: str | None) -> Sequence[Problem | UnrenderError]:
    """`cramped` is why a file may hold only one, if so."""
    if form not in (*LISTINGS, *language.writers):
        return [UnrenderError(f"{path}: the {language.name} language has no format {form}")]
    problems = problems_in(language, path)
    if cramped and problems[1:]:
        return [UnrenderError(f"{path}: it holds {len(problems)} problems, but {cramped}")]
    return problems


def _write(listings: dict[Path, list[bytes]]) -> None:
    while listings:
        path, contents = listings.popitem()
        write_atomically(path, b"".join(contents))


def _overlays(inputs: list[Path], overlay: str | None, batch: bool) -> dict[Path, Path]:
    if folder := as_folder(overlay, batch):
        return one_for_each(inputs, folder, OVERLAY_SUFFIX)
    if overlay is None:
        return {}
    if not overlay.lower().endswith(".png"):
        raise UnrenderError(f"{overlay}: an overlay is a .png file")
    if len(inputs) > 1:
        raise UnrenderError(f"an overlay holds one result, but there are {len(inputs)} files; give --overlay FOLDER/")
    return dict.fromkeys(inputs, Path(overlay))
