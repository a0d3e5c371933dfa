"""The serial backend: every worker runs in the supervisor's process, in an order that is the same every time."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, Generic

from unrender.actors.backends.backend import Arguments, Returned, Value, Worker, WorkerSpec, invoke
from unrender.replay.shard import Shard


class InProcessHandle(Generic[Worker]):
    """A `WorkerHandle` whose worker lives in this process. A call has finished by the time that it returns."""

    def __init__(self, spec: WorkerSpec[Worker]) -> None:
        self.worker = spec.build()
        self.started = self.ping()

    def call(self, method: Callable[[Worker, *Arguments], Returned], *arguments: *Arguments) -> Future[Returned]:
        future: Future[Returned] = Future()
        try:
            future.set_result(invoke(self.worker, method, *arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    def ping(self) -> Future[None]:
        future: Future[None] = Future()
        future.set_result(None)
        return future

    def show(self, status: str, warnings: Sequence[str]) -> None:
        """The worker has no log and no process title of its own."""

    def stop(self) -> None:
        """There is no process to end."""


class SerialBackend:
    """A shard's client is the shard itself, so a shard is built when its client is asked for, and only once."""

    concurrent = False

    def __init__(self) -> None:
        self._shards: dict[str, InProcessHandle[Any]] = {}

    def start(self, spec: WorkerSpec[Worker]) -> InProcessHandle[Worker]:
        return self._shards.get(spec.name) or InProcessHandle(spec)

    def shard_client(self, spec: WorkerSpec[Shard]) -> Shard:
        handle = self._shards[spec.name] = self.start(spec)
        return handle.worker

    def share(self, value: Value) -> Value:
        return value
