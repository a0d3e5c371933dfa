"""Messages for the person at the terminal. They go to stderr, and only results go to stdout."""

import logging
from contextlib import suppress

from rich.console import Console

console = Console(stderr=True, markup=False, highlight=False, emoji=False)


def say(text: str, style: str | None = None) -> None:
    with suppress(OSError):  # a run must still save when its terminal has gone
        console.print(text, style=style, soft_wrap=True)


def error(cause: object) -> None:
    say(f"error: {cause}", "red")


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
