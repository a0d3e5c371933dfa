"""The worker pool: it starts workers, delivers their results, and notices those that die or stop answering."""

import logging
import queue
import time
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple

from unrender.actors.backends.backend import (
    Arguments,
    Returned,
    Role,
    Worker,
    WorkerHandle,
    WorkerLostError,
    WorkerSpec,
    first_line,
)
from unrender.deploy.config import FaultsConfig
from unrender.errors import UnrenderError
from unrender.replay.shard import ShardUnavailableError

_log = logging.getLogger(__name__)
_HEALTH_CHECK_SECONDS = 1
_PING_SECONDS = 10
"""A worker that has been idle for this long is pinged, so that its death is noticed before it is needed."""
_MAX_BACKOFF_SECONDS = 10


def _ignore(_: object) -> None:
    """The callback of a caller that has nothing to do."""


class _PendingCall(NamedTuple):
    future: Future[Any]
    timeout_seconds: float
    then: Callable[[Any], None] = _ignore
    if_unavailable: Callable[[ShardUnavailableError], None] = _ignore
    is_work: bool = False
    """Only finished work clears a slot's count of crashes. Starting and answering a ping do not."""


@dataclass(eq=False)
class Slot(Generic[Worker]):
    """A place for one worker in the pool. It outlives the worker, and a replacement is started in the same slot."""

    spec: WorkerSpec[Worker]
    start_worker: Callable[[WorkerSpec[Worker]], WorkerHandle[Worker]]
    on_ready: Callable[["Slot[Worker]"], None] = _ignore
    """Called each time that a worker has been built."""
    on_lost: Callable[["Slot[Worker]"], None] = _ignore
    """Called each time that a lost worker has been stopped."""
    handle: WorkerHandle[Worker] | None = None
    ready: bool = False
    """Whether the worker has been built, and so takes calls."""
    pending: deque[_PendingCall] = field(default_factory=deque)
    silent_since: float = 0.0
    """When the worker last answered, or was called while idle. Times are those of `time.monotonic`."""
    restart_at: float = 0.0
    crashes: int = 0
    """How many of its workers have died, starting or working, since one last finished any work."""
    last_failure: str = ""
    """Why its last worker was lost."""
    starts: int = 0
    restart_cause: str = ""
    """Why it is empty. That is `last_failure`, unless its owner has stopped the worker."""

    @property
    def idle(self) -> bool:
        return self.ready and not self.pending

    @property
    def busy(self) -> bool:
        return self.ready and bool(self.pending)

    @property
    def needs_start(self) -> bool:
        """Whether it has no worker, and the pause after losing one is over."""
        return self.handle is None and time.monotonic() >= self.restart_at


class WorkerPool:
    """The pool stops a lost worker and empties its slot. The slot's owner decides when to start the replacement.

    All callbacks run in the thread that calls `wait`, so the supervisor needs no locks.
    """

    def __init__(self, config: FaultsConfig, on_restart: Callable[[Role], None]) -> None:
        self._config = config
        self._on_restart = on_restart
        self._slots: dict[Slot[Any], None] = {}  # a set that keeps its order
        self._answered: queue.SimpleQueue[Slot[Any]] = queue.SimpleQueue()
        self._health_checked_at = 0.0
        self.failed_slot: Slot[Any] | None = None
        """The slot whose error `wait` last raised."""

    def start(self, slot: Slot[Worker]) -> None:
        """Starts a worker in an empty slot."""
        self._slots[slot] = None
        try:
            slot.handle = slot.start_worker(replace(slot.spec, restarts=slot.starts, restart_cause=slot.restart_cause))
        except WorkerLostError as error:
            self._lose_worker(slot, str(error), crashed=True)
            return
        slot.starts += 1

        def started(_: None) -> None:
            slot.ready = True
            slot.on_ready(slot)

        self._track(slot, _PendingCall(slot.handle.started, self._config.start_timeout_seconds, started))

    def call(
        self,
        slot: Slot[Worker],
        method: Callable[[Worker, *Arguments], Returned],
        *arguments: *Arguments,
        then: Callable[[Returned], None] = _ignore,
        if_unavailable: Callable[[ShardUnavailableError], None] = _ignore,
    ) -> None:
        """Calls a method of the slot's worker, as in `pool.call(slot, Explorer.explore, numbers, model, then=...)`.

        A later `wait` hands the result to `then`, or a `ShardUnavailableError` to `if_unavailable`. If the worker is
        lost first, neither is called.
        """
        assert slot.handle is not None
        future = slot.handle.call(method, *arguments)
        self._track(slot, _PendingCall(future, self._config.call_timeout_seconds, then, if_unavailable, is_work=True))

    def wait(self, seconds: float) -> None:
        """Delivers the results that have arrived, and waits up to that long if none has."""
        if time.monotonic() - self._health_checked_at > _HEALTH_CHECK_SECONDS:
            self._check_health()
        with suppress(queue.Empty):
            self._deliver(self._answered.get(timeout=seconds))
            for _ in range(self._answered.qsize()):
                self._deliver(self._answered.get())

    def stop(self, slot: Slot[Worker]) -> None:
        """Stops the slot's worker and forgets its pending calls."""
        if slot.handle:
            slot.handle.stop()
            slot.restart_cause = "it was stopped along with a lost worker"
        slot.handle, slot.ready = None, False
        slot.pending.clear()

    def stop_all_except(self, kept: Collection[Slot[Any]]) -> None:
        for slot in self._slots:
            if slot not in kept:
                self.stop(slot)

    def ready_workers(self) -> list[tuple[WorkerSpec[Any], WorkerHandle[Any]]]:
        return [(slot.spec, slot.handle) for slot in self._slots if slot.handle and slot.ready]

    def _track(self, slot: Slot[Worker], call: _PendingCall) -> None:
        if not slot.pending:
            slot.silent_since = time.monotonic()
        slot.pending.append(call)
        call.future.add_done_callback(lambda _: self._answered.put(slot))

    def _deliver(self, slot: Slot[Worker]) -> None:
        """Runs the callback of the slot's oldest call, if that call has finished."""
        if not _oldest_call_is_done(slot):
            return
        call, slot.silent_since = slot.pending.popleft(), time.monotonic()
        try:
            callback, outcome = call.then, call.future.result()
        except ShardUnavailableError as error:
            callback, outcome = call.if_unavailable, error
        except WorkerLostError as error:
            # A worker that a ping finds dead had no work, and so no way to clear its count of crashes.
            self._lose_worker(slot, str(error), crashed=call.is_work or not slot.ready)
            return
        except UnrenderError:
            self.failed_slot = slot
            raise
        if call.is_work:
            slot.crashes = 0
        callback(outcome)
        if _oldest_call_is_done(slot):  # its future may have finished, and queued the slot, ahead of this one's
            self._answered.put(slot)

    def _check_health(self) -> None:
        """Gives up on workers whose call has timed out, and pings those that have long been idle."""
        now = time.monotonic()
        was_suspended, self._health_checked_at = now - self._health_checked_at > _PING_SECONDS, now
        for slot in self._slots:
            silent_seconds = now - slot.silent_since
            if was_suspended:  # the workers may have been suspended along with this process
                slot.silent_since = now
            elif slot.pending:
                oldest = slot.pending[0]
                if not oldest.future.done() and silent_seconds > oldest.timeout_seconds:
                    self._lose_worker(slot, f"no answer in {oldest.timeout_seconds:.0f} s", crashed=False)
            elif slot.handle and slot.ready and silent_seconds > _PING_SECONDS:
                self._track(slot, _PendingCall(slot.handle.ping(), self._config.call_timeout_seconds))

    def _lose_worker(self, slot: Slot[Worker], cause: str, crashed: bool) -> None:
        """Empties the slot. The pause before its restart doubles with each crash, and too many end the run."""
        if slot.handle or not slot.restart_cause:  # a start that is refused does not hide what ended the last worker
            self.stop(slot)
            slot.restart_cause = cause
        slot.crashes, slot.last_failure = slot.crashes + crashed, cause
        if slot.crashes >= self._config.max_crashes:
            self.failed_slot = slot
            raise UnrenderError(f"{slot.spec.name} died {slot.crashes} times with no work between. Last:\n{cause}")
        slot.restart_at = time.monotonic() + min(_MAX_BACKOFF_SECONDS, 2.0 ** (slot.crashes - 2))
        _log.warning("%s was lost and will be restarted: %s", slot.spec.name, first_line(cause))
        _log.debug("%s", cause)
        self._on_restart(slot.spec.role)
        slot.on_lost(slot)


def _oldest_call_is_done(slot: Slot[Worker]) -> bool:
    return bool(slot.pending) and slot.pending[0].future.done()
