"""`unrender solve`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from unrender.cli import messages
from unrender.cli.options import LanguageName, ModelPath, Simulations, load_policy
from unrender.cli.output import choose_format, formatted, refuse_overwriting, write_out
from unrender.errors import UnrenderError
from unrender.files import write_atomically
from unrender.search import ranking


def solve(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The pictures to read.")],
    language: LanguageName = None,
    model: ModelPath = None,
    top: Annotated[int, typer.Option(min=1, help="Give up to this many programs, best first.")] = 1,
    simulations: Simulations = ranking.DEFAULT_SIMULATIONS,
    max_statements: Annotated[int | None, typer.Option(min=1, max=500, help="The longest program to try.")] = None,
    form: Annotated[str | None, typer.Option("--format", metavar="F", help="text, json or png.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Its suffix picks the format.")] = None,
    overlay: Annotated[Path | None, typer.Option(help="Write a PNG of the result over the input.")] = None,
    show: Annotated[bool, typer.Option("--show", help="Draw input and result in the terminal.")] = False,
) -> None:
    """Find the program that draws each picture."""
    refuse_overwriting([*files, *([model] if model else [])], output, overlay)
    if overlay and overlay.suffix.lower() != ".png":
        raise UnrenderError(f"{overlay}: an overlay is a .png file")
    chosen, policy = load_policy(language, model)
    form = choose_format(chosen, form, output)
    if len(files) > 1 and (overlay or form in chosen.writers):
        raise UnrenderError(f"{'--overlay' if overlay else form} holds one result, but there are {len(files)} files")
    if form == "png" and not output and sys.stdout.isatty():
        raise UnrenderError("a picture cannot go to the terminal; give -o FILE.png")
    results, skipped = [], 0
    for path in files:
        try:
            problems = chosen.read(path)
        except UnrenderError as error:
            messages.error(error)
            skipped += 1
            continue
        for problem in problems:
            answers = ranking.solve(chosen, policy, problem, simulations, max_statements, top)
            calls = chosen.grammar.unroll(answers[0].program)
            if answers[0].partial:
                messages.say(f"warning: {path}: the search found no whole program; this one is partial", "yellow")
            if output:
                results.append(formatted(form, chosen, path, answers))
            else:
                write_out(formatted(form, chosen, path, answers))
            if overlay:
                write_atomically(overlay, chosen.overlay(problem, calls))
            if show:
                messages.say(chosen.preview(problem, calls, messages.console.width))
    if output and results:
        write_atomically(output, b"".join(results))
    if skipped:
        raise typer.Exit(1)
