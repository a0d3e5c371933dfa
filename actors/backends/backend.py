"""The backend contract.

A worker (an explorer, a learner rank, the evaluator or a replay shard) is a plain object that does not know which
process it is in. A backend builds it in some process and carries method calls to it.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Generic, Literal, Protocol, TypeAlias, TypeVar, TypeVarTuple

from unrender.replay.shard import Shard

Role: TypeAlias = Literal["explorer", "batcher", "learner", "evaluator", "shard"]
"""A batcher is a child process of a learner rank. A backend starts the others."""
Worker = TypeVar("Worker")
Worker_co = TypeVar("Worker_co", covariant=True)
Arguments = TypeVarTuple("Arguments")
Returned = TypeVar("Returned")
Value = TypeVar("Value")


@dataclass(frozen=True)
class WorkerSpec(Generic[Worker_co]):
    """How to build a worker, and the resources that it reserves. `build` may be pickled and run in another process."""

    role: Role
    index: int
    build: Callable[[], Worker_co]
    cpus: float = 0
    gpus: int = 0
    """The GPUs of the whole role. Each of its workers sees them all, in one order. Start the one at index 0 first."""
    restarts: int = 0
    """How many workers have had its place before, in this launch."""
    restart_cause: str = ""
    """What ended the last of them."""

    @property
    def name(self) -> str:
        """The worker's name in logs and in Ray's dashboard, such as `explorer-3`."""
        return f"{self.role}-{self.index}"


class WorkerLostError(Exception):
    """The worker's process died, or cannot be reached."""


class WorkerHandle(Protocol[Worker_co]):
    """The caller's end of one started worker."""

    started: Future[None]
    """It is done once the worker has been built."""

    def call(self, method: Callable[[Worker_co, *Arguments], Returned], *arguments: *Arguments) -> Future[Returned]:
        """Calls a method of the worker, as in `handle.call(Explorer.explore, numbers, model)`.

        Calls run in the order in which they were made. The future gives the method's result or exception, or
        `WorkerLostError`.
        """

    def ping(self) -> Future[None]:
        """Makes a call that does nothing, to see that the worker still answers."""

    def show(self, status: str, warnings: Sequence[str]) -> None:
        """Puts a line on the worker's state, and any warnings, where a user looks for that worker. It does not wait."""

    def stop(self) -> None:
        """Ends the worker without waiting for its calls."""


class Backend(Protocol):
    concurrent: bool
    """Whether workers run at the same time as the supervisor."""

    def start(self, spec: WorkerSpec[Worker]) -> WorkerHandle[Worker]:
        """Begins to build a worker. Raises `WorkerLostError` if that is not possible now, but may be later."""

    def shard_client(self, spec: WorkerSpec[Shard]) -> Shard:
        """Returns an object through which other workers reach this shard, even after it has been restarted."""

    def share(self, value: Value) -> Value:
        """Returns a stand-in that many calls can take as an argument, without a copy of `value` for each.

        The worker receives `value` itself. The stand-in is good for nothing but being a whole argument of a call.
        """


def invoke(worker: Worker, method: Callable[[Worker, *Arguments], Returned], *arguments: *Arguments) -> Returned:
    """Runs the worker's own version of `method`, which may have been taken from a base class or a protocol."""
    return getattr(worker, method.__name__)(*arguments)


def first_line(cause: str) -> str:
    """The short form of why a worker was lost."""
    return cause.strip().partition("\n")[0][:200]
