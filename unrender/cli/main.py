"""The `unrender` command. Each subcommand imports torch and Ray only if it needs them."""

import sys
from typing import Annotated, Any

import typer

import unrender
from unrender.cli import messages
from unrender.cli.check import check
from unrender.cli.evaluate import evaluate
from unrender.cli.language_flags import CommandWithLanguageFlags
from unrender.cli.node import node
from unrender.cli.render import render
from unrender.cli.runs import export, plot
from unrender.cli.serve import serve
from unrender.cli.solve import solve
from unrender.cli.train import train
from unrender.errors import UnrenderError
from unrender.languages.registry import BUILT_IN, built_in_language


class _CommandWithFormats(CommandWithLanguageFlags):
    """Its help ends with the files that each built-in language reads and writes."""

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        rows = [
            (language.name, f"Reads {' '.join(language.suffixes)}. Writes {', '.join(language.writers)}.")
            for language in map(built_in_language, BUILT_IN)
        ]
        with formatter.section("Languages"):
            formatter.write_dl(rows)


def _new_app() -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def _version(wanted: bool) -> None:
    if wanted:
        print(f"unrender {unrender.__version__}")
        raise typer.Exit


def _overview(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    """Turn a picture into a program that draws it."""


def main() -> None:
    app = _new_app()
    app.callback(no_args_is_help=True)(_overview)
    for command in (solve, serve, render, evaluate, check, train):
        app.command(cls=_CommandWithFormats if command in (solve, render) else CommandWithLanguageFlags)(command)
    for plain in (export, plot, node):
        app.command()(plain)
    _run(app)


def launch() -> None:
    app = _new_app()
    app.command(cls=CommandWithLanguageFlags)(train)
    _run(app)


def _run(app: typer.Typer) -> None:
    messages.show_log()
    try:
        app()
    except UnrenderError as error:
        messages.error(error)
        sys.exit(1)
