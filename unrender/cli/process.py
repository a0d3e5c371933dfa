"""Ends a command without a traceback after Ctrl-C, or when its standard output cannot be written to."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from unrender.errors import UnrenderError

_STDOUT = 1


@contextmanager
def quiet_interrupts() -> Iterator[None]:
    """A library that is interrupted while it loads may raise any error, so each that follows Ctrl-C is taken for it."""
    is_interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal is_interrupted
        is_interrupted = True
        raise KeyboardInterrupt

    def report_unraisable(unraisable: Any) -> None:
        if not is_interrupted:
            usual_report(unraisable)

    usual_handler, usual_report = signal.getsignal(signal.SIGINT), sys.unraisablehook
    try:
        sys.unraisablehook = report_unraisable
        if usual_handler is signal.default_int_handler:  # a job in the background ignores the signal
            signal.signal(signal.SIGINT, interrupt)
        yield
    except (KeyboardInterrupt, Exception) as error:
        if is_interrupted or isinstance(error, KeyboardInterrupt):
            sys.exit(128 + signal.SIGINT)
        raise
    finally:
        sys.unraisablehook = usual_report
        if signal.getsignal(signal.SIGINT) is interrupt:
            signal.signal(signal.SIGINT, usual_handler)


@contextmanager
def checked_output() -> Iterator[None]:
    """Raises `UnrenderError` if output was lost. If its reader has only seen enough, it exits quietly."""
    if sys.stdout is None:  # it was closed, and the next file that is opened would take its place
        _replace_output(os.O_RDONLY)
        sys.stdout = open(_STDOUT, "w", encoding="utf-8", closefd=False)  # noqa: SIM115
    try:
        yield
    except OSError:
        _flush(probe=True)
        raise
    finally:
        _flush()


def _flush(probe: bool = False) -> None:
    """`probe` finds a failure that has left nothing in the buffer."""
    try:
        sys.stdout.flush()
        if probe:
            os.write(_STDOUT, b"")
    except OSError as error:
        _replace_output(os.O_WRONLY)  # Python flushes again at its exit, and would report that
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        raise UnrenderError(f"standard output: {error.strerror}") from None


def _replace_output(mode: int) -> None:
    if (null := os.open(os.devnull, mode)) != _STDOUT:
        os.dup2(null, _STDOUT)
        os.close(null)
