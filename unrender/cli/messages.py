"""Messages for the person at the terminal. They go to stderr, and only results go to stdout."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

_Item = TypeVar("_Item")

console = Console(stderr=True, markup=False, highlight=False, emoji=False)


def say(text: str, style: str | None = None) -> None:
    with suppress(OSError):  # a run must still save when its terminal has gone
        console.print(text, style=style, soft_wrap=True)


def error(cause: object) -> None:
    say(f"error: {cause}", "red")


def warning(place: object, text: str) -> None:
    say(f"warning: {place}: {text}", "yellow")


def progress(items: Sequence[_Item], hidden: bool = False) -> Iterator[_Item]:
    """Goes through the items under a bar, if the messages go to a terminal."""
    columns = ("Solving", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    hidden = hidden or not console.is_terminal
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=hidden) as bar:
        yield from bar.track(items)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            say(f"warning: {record.getMessage()}", "yellow")
        elif record.name.rpartition(".")[2] not in ("learner", "explorer", "evaluator"):  # the display covers these
            say(record.getMessage())


def show_log() -> None:
    logging.raiseExceptions = False  # a full disk gets one message, not a traceback for each line of the log
    logger = logging.getLogger("unrender")
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
    logger.addHandler(_Handler(logging.INFO))
