"""Hands work from the web server's thread to others. Searches go to the main one, where Ctrl-C can interrupt them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

_Value = TypeVar("_Value")
_WAKE_SECONDS = 0.5
_EDITING_THREADS = 3


class Jobs:
    """Three queues, so that one figure can be edited while another is solved. A job that nobody awaits is skipped."""

    def __init__(self) -> None:
        self._searches: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._reading = ThreadPoolExecutor(1, "reading")  # a decoded picture can take much memory
        self._editing = ThreadPoolExecutor(_EDITING_THREADS, "editing")

    async def search(self, function: Callable[..., _Value], *arguments: object) -> _Value:
        future: Future[_Value] = Future()
        self._searches.put((future, partial(function, *arguments)))
        return await asyncio.wrap_future(future)

    async def read(self, function: Callable[..., _Value], *arguments: object) -> _Value:
        return await asyncio.wrap_future(self._reading.submit(function, *arguments))

    async def edit(self, function: Callable[..., _Value], *arguments: object) -> _Value:
        return await asyncio.wrap_future(self._editing.submit(function, *arguments))

    def work(self) -> None:
        """Runs the searches on this thread, one at a time, until `stop`."""
        for future, job in iter(self._next, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)

    def stop(self) -> None:
        self._searches.put(None)
        for pool in (self._reading, self._editing):
            pool.shutdown(wait=False, cancel_futures=True)

    def _next(self) -> tuple[Future[Any], Callable[[], Any]] | None:
        """On Windows, Ctrl-C does not end a wait, so it waits in short turns."""
        while True:
            with suppress(Empty):
                return self._searches.get(timeout=_WAKE_SECONDS)
