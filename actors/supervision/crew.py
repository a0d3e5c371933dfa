"""Keeps workers running: starts them, delivers their answers, and restarts those that die or fall silent."""

import logging
import queue
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from unrender.actors.backends.placement import Job, Worker, WorkerLostError
from unrender.deploy.config import FaultsConfig
from unrender.replay.shard import ShardUnavailableError

from unrender.errors import UnrenderError

_log = logging.getLogger(__name__)
_PING_SECONDS = 10


class _Call(NamedTuple):
    future: Future[Any]
    then: Callable[[Any], None]
    timeout_seconds: float
    is_work: bool


@dataclass(eq=False)
class Post:
    """A job, and the worker that holds it now. `on_lost` is called once a lost worker has been stopped."""

    job: Job
    place: Callable[[Job], Worker]
    on_ready: Callable[["Post"], None] = lambda post: None
    on_lost: Callable[["Post"], None] = lambda post: None
    worker: Worker | None = None
    ready: bool = False
    calls: deque[_Call] = field(default_factory=deque)
    heard: float = 0.0
    """When it last answered, or was handed a call while idle."""
    not_before: float = 0.0
    crashes: int = 0
    cause: str = ""
    """Why it last lost its worker."""

    @property
    def idle(self) -> bool:
        return self.ready and not self.calls

    @property
    def vacant(self) -> bool:
        return self.worker is None and time.monotonic() >= self.not_before


class Crew:
    """All callbacks run in the thread that calls `wait`, so the supervisor needs no locks."""

    def __init__(self, config: FaultsConfig, on_restart: Callable[[Job], None]) -> None:
        self._config = config
        self._on_restart = on_restart
        self._posts: dict[Post, None] = {}
        self._answered: queue.SimpleQueue[Post] = queue.SimpleQueue()
        self._checked = 0.0
        self.culprit: Post | None = None
        """Whose error `wait` last raised."""

    def fill(self, post: Post) -> None:
        self._posts[post] = None
        try:
            post.worker = post.place(post.job)
        except WorkerLostError as error:
            self._lose(post, str(error), crashed=True)
            return

        def started(_: object) -> None:
            post.ready = True
            post.on_ready(post)

        self._expect(post, _Call(post.worker.started, started, self._config.start_timeout_seconds, is_work=False))

    def call(self, post: Post, method: str, *arguments: Any, then: Callable[[Any], None] = lambda result: None) -> None:
        """`then` gets the result, or a `ShardUnavailableError`. If the worker is lost first, it is never called."""
        assert post.worker is not None
        future = post.worker.call(method, *arguments)
        self._expect(post, _Call(future, then, self._config.call_timeout_seconds, is_work=method != "__repr__"))

    def wait(self, seconds: float) -> None:
        """Delivers the answers that have come, waiting that long for the first."""
        if time.monotonic() - self._checked > 1:
            self._check_on_all()
        with suppress(queue.Empty):
            self._deliver(self._answered.get(timeout=seconds))
            for _ in range(self._answered.qsize()):
                self._deliver(self._answered.get())

    def dismiss(self, post: Post) -> None:
        """Stops the worker and forgets its calls."""
        if post.worker:
            post.worker.stop()
        post.worker, post.ready = None, False
        post.calls.clear()

    def dismiss_all_but(self, kept: list[Post]) -> None:
        for post in self._posts:
            if post not in kept:
                self.dismiss(post)

    def _expect(self, post: Post, call: _Call) -> None:
        if not post.calls:
            post.heard = time.monotonic()
        post.calls.append(call)
        call.future.add_done_callback(lambda _: self._answered.put(post))

    def _deliver(self, post: Post) -> None:
        if post.calls and post.calls[0].future.done():
            call, post.heard = post.calls.popleft(), time.monotonic()
            try:
                result = call.future.result()
            except ShardUnavailableError as error:
                result = error
            except WorkerLostError as error:
                self._lose(post, str(error), crashed=True)
                return
            except UnrenderError:
                self.culprit = post
                raise
            if call.is_work:
                post.crashes = 0
            call.then(result)
            if post.calls and post.calls[0].future.done():  # it may have been announced out of turn
                self._answered.put(post)

    def _check_on_all(self) -> None:
        now = time.monotonic()
        overslept, self._checked = now - self._checked > _PING_SECONDS, now
        for post in self._posts:
            if overslept:  # this process was suspended, and the workers perhaps with it
                post.heard = now
            elif post.calls and not post.calls[0].future.done() and now - post.heard > post.calls[0].timeout_seconds:
                self._lose(post, f"no answer in {post.calls[0].timeout_seconds:.0f} s", crashed=False)
            elif post.idle and now - post.heard > _PING_SECONDS:
                self.call(post, "__repr__")

    def _lose(self, post: Post, cause: str, crashed: bool) -> None:
        self.dismiss(post)
        post.crashes, post.cause = post.crashes + crashed, cause
        if post.crashes >= self._config.max_crashes:
            self.culprit = post
            raise UnrenderError(f"{post.job.name} died {post.crashes} times with no work between. Last:\n{cause}")
        post.not_before = time.monotonic() + min(10, 2.0 ** (post.crashes - 2))
        _log.warning("%s was lost and will be restarted: %s", post.job.name, cause.strip().splitlines()[0][:200])
        _log.debug("%s", cause)
        self._on_restart(post.job)
        post.on_lost(post)
