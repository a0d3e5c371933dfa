"""Joins the subcommands into one command. A subcommand's module is imported only when it is needed."""

import os
import pkgutil
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer

from unrender.version import VERSION

_PLAIN = "single_values:Command"
_WITH_FLAGS = "language_flags:CommandWithLanguageFlags"
_WITH_FORMATS = "language_flags:CommandWithFormats"
_COMMANDS = {
    "solve": ("solve:solve", _WITH_FORMATS),
    "serve": ("serve:serve", _WITH_FLAGS),
    "render": ("render:render", _WITH_FORMATS),
    "evaluate": ("evaluate:evaluate", _WITH_FLAGS),
    "check": ("check:check", _WITH_FLAGS),
    "train": ("train:train", _WITH_FLAGS),
    "export": ("runs:export", _PLAIN),
    "programs": ("programs:programs", _PLAIN),
    "plot": ("runs:plot", _PLAIN),
    "node": ("node:node", _PLAIN),
}
"""Each one's function and class, under this package. The help imports all, so they must load in the light install."""


def whole_app(arguments: Sequence[str]) -> typer.Typer:
    if arguments and arguments[0] in ("solve", "serve", "render"):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy and OpenCV would each start a thread for each core
    app = _app_of(_needed(arguments))
    app.callback(no_args_is_help=True)(_overview)
    return app


def training_app() -> typer.Typer:
    return _app_of(["train"])


def _needed(arguments: Sequence[str]) -> Iterable[str]:
    """The help and a mistyped name need them all. So does a language file, whose options may clash with any."""
    if list(arguments) == ["--version"]:
        return []
    may_name_a_language_file = any(".py" in argument.lower() for argument in arguments)
    return arguments[:1] if arguments and arguments[0] in _COMMANDS and not may_name_a_language_file else _COMMANDS


def _app_of(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        function, kind = (pkgutil.resolve_name(f"{__package__}.{path}") for path in _COMMANDS[name])
        app.command(name, cls=kind)(function)
    return app


def _version(wanted: bool) -> None:
    if wanted:
        print(f"unrender {VERSION}")
        raise typer.Exit


def _overview(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    """Turn a picture into a program that draws it."""
