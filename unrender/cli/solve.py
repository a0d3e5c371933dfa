"""`unrender solve`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from unrender.api.formats import LISTINGS, choose_format, encoded, suffix_of
from unrender.api.result import Result
from unrender.cli import messages
from unrender.cli.options import LanguageName, ModelPath, Simulations, load_on_one_thread
from unrender.cli.output import as_folder, one_for_each, refuse_overwriting, write_out
from unrender.errors import UnrenderError
from unrender.files import OVERLAY_SUFFIX, files_in, write_atomically
from unrender.program.files import is_label
from unrender.program.language import Language
from unrender.search import ranking

_OUTPUT_HELP = "A file, whose suffix picks the format, or a folder for one file to each input."
_OVERLAY_HELP = "A PNG of the result over the input, or a folder for them. Unexplained ink is orange."


def solve(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Pictures, or folders of them.")],
    language: LanguageName = None,
    model: ModelPath = None,
    top: Annotated[int, typer.Option(min=1, help="Give up to this many programs, best first.")] = 1,
    simulations: Simulations = ranking.DEFAULT_SIMULATIONS,
    max_statements: Annotated[int | None, typer.Option(min=1, max=500, help="The most calls to write.")] = None,
    form: Annotated[
        str | None, typer.Option("--format", metavar="F", help="text, json, tikz, tex, svg, png or gif.")
    ] = None,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="PATH", help=_OUTPUT_HELP)] = None,
    overlay: Annotated[str | None, typer.Option(metavar="PATH", help=_OVERLAY_HELP)] = None,
    show: Annotated[bool, typer.Option("--show", help="Draw input and result in the terminal.")] = False,
) -> None:
    """Find the program that draws each picture."""
    chosen, policy = load_on_one_thread(language, model)
    inputs, failed = _expanded(chosen, files)
    batch = len(inputs) > 1 or inputs != files
    folder = as_folder(output, batch)
    single = Path(output) if output and not folder else None
    form = choose_format(chosen, form, single)
    if len(inputs) > 1 and not folder and form not in LISTINGS:
        raise UnrenderError(f"{form} holds one result, but there are {len(inputs)} files; give -o FOLDER/")
    outputs = one_for_each(inputs, folder, suffix_of(form)) if folder else {}
    overlays = _overlays(inputs, overlay, batch)
    labels = [label for path in inputs if is_label(label := path.with_suffix(".json"))]
    refuse_overwriting([*inputs, *labels, *([model] if model else [])], [single, *outputs.values(), *overlays.values()])
    collected = []
    try:
        # Results that go to the terminal show the progress themselves, and a bar would tear them.
        for path in messages.progress(inputs, hidden=not batch or (not output and sys.stdout.isatty())):
            try:
                problems = chosen.read(path)
            except UnrenderError as error:
                messages.error(error)
                failed = True
                continue
            contents = []
            for problem in problems:
                answers = ranking.solve(chosen, policy, problem, simulations, max_statements, top)
                result = Result(str(path), chosen, problem, answers)
                contents.append(result.to(form))
                if result.warning:
                    messages.say(f"warning: {path}: {result.warning}", "yellow")
                if not output:
                    write_out(contents[-1])
                if path in overlays:
                    write_atomically(overlays[path], result.overlay())
                if show:
                    calls = chosen.grammar.unroll(answers[0].program)
                    messages.say(chosen.preview(problem, calls, messages.console.width))
            if folder:
                write_atomically(outputs[path], b"".join(map(encoded, contents)))
            elif single:
                collected += contents
    finally:  # after Ctrl-C too
        if single and collected:
            write_atomically(single, b"".join(map(encoded, collected)))
    if failed:
        raise typer.Exit(1)


def _expanded(language: Language, paths: list[Path]) -> tuple[list[Path], bool]:
    """Also says whether a folder was skipped."""
    inputs, failed = [], False
    for path in paths:
        try:
            inputs += files_in(path, language.suffixes)
        except UnrenderError as error:
            messages.error(error)
            failed = True
    return inputs, failed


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
