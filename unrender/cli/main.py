"""The `unrender` command. Each subcommand imports torch and Ray only if it needs them."""

import sys
from typing import Annotated

import typer

import unrender
from unrender.cli import messages
from unrender.cli.check import check
from unrender.cli.evaluate import evaluate
from unrender.cli.node import node
from unrender.cli.render import render
from unrender.cli.runs import export, plot
from unrender.cli.serve import serve
from unrender.cli.solve import solve
from unrender.cli.train import train
from unrender.errors import UnrenderError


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
    for command in (solve, serve, render, evaluate, check, train, export, plot, node):
        app.command()(command)
    _run(app)


def launch() -> None:
    app = _new_app()
    app.command()(train)
    _run(app)


def _run(app: typer.Typer) -> None:
    messages.show_log()
    try:
        app()
    except UnrenderError as error:
        messages.error(error)
        sys.exit(1)
