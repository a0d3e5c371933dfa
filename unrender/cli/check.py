"""`unrender check`."""

import shutil
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from unrender.api.saving import require_replaceable, save
from unrender.checks.pictures import sheet
from unrender.checks.samples import Samples, draw_samples
from unrender.cli.language_flags import given_options
from unrender.cli.output import Force, write_out
from unrender.contracts.blame import blaming, shown
from unrender.errors import UnrenderError
from unrender.installs import require_full_install
from unrender.languages.registry import apply_options, load_language


def check(
    context: typer.Context,
    language: Annotated[str, typer.Argument(metavar="LANGUAGE", help="A built-in name or a .py file.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="SHEET.png", help="Write a picture of 12 samples.")
    ] = None,
    show: Annotated[int, typer.Option("--samples", min=0, max=24, help="How many samples to print.")] = 2,
    data: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Take half of the samples from it, as explorers.data does.")
    ] = None,
    force: Force = False,
) -> None:
    """Show a language's samples, test it, and overfit one batch."""
    require_full_install("torch")
    from unrender.checks.suite import run_checks

    if output and output.suffix.lower() != ".png":
        raise UnrenderError(f"{output}: a sheet is a .png file")
    if output:
        require_replaceable(output, "png", force, is_result=False)
    chosen = apply_options(load_language(language), given_options(context))
    samples = draw_samples(chosen.with_data(data.expanduser().absolute(), 0.5) if data else chosen)
    _print_samples(samples, show)
    failures = 0
    for title, verdict, detail in run_checks(samples):
        failures += verdict == "FAILED"
        remark = f" ({detail})" if verdict == "ok" else "\n" + textwrap.indent(detail, " " * 9)
        write_out(f"{verdict:9}{title}{remark if detail else ''}\n")
    if output:  # also after a failure, which it may explain
        with blaming(samples.language, "the sheet"):
            picture = sheet(samples)
        save(output, picture, "png", force)
    if failures:
        raise UnrenderError(f"{failures} check{'s' * (failures > 1)} of the {samples.language.name} language failed")


def _print_samples(samples: Samples, count: int) -> None:
    language, columns = samples.language, shutil.get_terminal_size().columns
    for number, (problem, program) in enumerate(samples.examples[:count]):
        preview = ""
        with suppress(Exception):  # a check reports it
            preview = language.preview(problem, language.grammar.unroll(program), columns) + "\n"
        write_out(f"# example {number}\n{shown(language, program)}\n{preview}\n")
