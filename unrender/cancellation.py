"""Lets another thread stop a solve. Code that runs for long calls `raise_if_cancelled` between its steps."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from unrender.errors import CancelledError

_event: ContextVar[Event | None] = ContextVar("cancel", default=None)


@contextmanager
def cancellable(event: Event | None) -> Iterator[None]:
    """Within the block, `raise_if_cancelled` raises once `event` is set."""
    token = _event.set(event)
    try:
        yield
    finally:
        _event.reset(token)


def raise_if_cancelled() -> None:
    if (event := _event.get()) is not None and event.is_set():
        raise CancelledError("the solve was cancelled")
