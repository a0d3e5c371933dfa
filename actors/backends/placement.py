"""Where the parts run. They are plain objects; a placement builds each somewhere and carries calls to it."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias

from unrender.replay.shard import Shard

Role: TypeAlias = Literal["explorer", "learner", "evaluator", "shard"]


@dataclass(frozen=True)
class Job:
    role: Role
    index: int
    build: Callable[[], Any]
    cpus: float = 0
    gpus: int = 0

    @property
    def name(self) -> str:
        return f"{self.role}-{self.index}"


class WorkerLostError(Exception):
    """The worker's process died, or cannot be reached."""


class Worker(Protocol):
    started: Future[Any]
    """Done once its part is built."""

    def call(self, method: str, *arguments: Any) -> Future[Any]:
        """Calls run in order. The future gives the method's result or exception, or `WorkerLostError`."""

    def stop(self) -> None: ...


class Placement(Protocol):
    concurrent: bool
    """Whether workers run beside the supervisor, and so can be restarted."""

    def start(self, job: Job) -> Worker: ...

    def shard(self, job: Job) -> Shard:
        """A way for other workers to reach the shard that does this job, across its restarts."""

    def share(self, value: Any) -> Any:
        """Stands for `value` as an argument of many calls, without a copy for each."""


class InlineWorker:
    """A part in the supervisor's own process. A call is over when it returns."""

    def __init__(self, job: Job) -> None:
        self.part = job.build()
        self.started = self.call("__repr__")

    def call(self, method: str, *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(getattr(self.part, method)(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    def stop(self) -> None:
        pass


class SerialPlacement:
    """Everything in one process, in an order that is the same every time."""

    concurrent = False

    def __init__(self) -> None:
        self._shards: dict[str, InlineWorker] = {}

    def start(self, job: Job) -> InlineWorker:
        return self._shards.get(job.name) or InlineWorker(job)

    def shard(self, job: Job) -> Shard:
        self._shards[job.name] = self.start(job)
        return self._shards[job.name].part

    def share(self, value: Any) -> Any:
        return value
