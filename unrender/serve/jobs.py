"""Hands work from the web server's thread to the main one, where Ctrl-C can interrupt it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

_Value = TypeVar("_Value")
_WAKE_SECONDS = 0.5


class Jobs:
    """They run one at a time, in order. One that nobody waits for any more is skipped."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()

    async def do(self, function: Callable[..., _Value], *arguments: object) -> _Value:
        future: Future[_Value] = Future()
        self._queue.put((future, partial(function, *arguments)))
        return await asyncio.wrap_future(future)

    def work(self) -> None:
        """Runs them on this thread, until `stop`."""
        for future, job in iter(self._next, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)

    def stop(self) -> None:
        self._queue.put(None)

    def _next(self) -> tuple[Future[Any], Callable[[], Any]] | None:
        """On Windows, Ctrl-C does not end a wait, so it waits in short turns."""
        while True:
            with suppress(Empty):
                return self._queue.get(timeout=_WAKE_SECONDS)
