"""The Ray backend: each worker runs in a named Ray actor. Import this module only inside `ray_session`.

Ray restarts no actor. The supervisor does, so that it can count restarts and restart all learner ranks together.
"""

import logging
import os
import pickle
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from typing import Any, Generic, cast

import ray
from ray import cloudpickle
from ray.exceptions import ActorDiedError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from unrender.actors.backends.backend import (
    Arguments,
    Returned,
    Role,
    Value,
    Worker,
    WorkerLostError,
    WorkerSpec,
    first_line,
    invoke,
)
from unrender.actors.backends.ray.title import ProcessTitle
from unrender.contracts.trace import SAMPLED_TABLE
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.replay.shard import Record, Shard, ShardStats, ShardUnavailableError
from unrender.version import VERSION

_SHARD_TIMEOUT_SECONDS = 20
_LOW_PRIORITY_ROLES = ("explorer", "evaluator")
_LOW_PRIORITY_NICENESS = 5
_TASKS = {
    "explorer": "makes traces",
    "learner": "trains the network",
    "evaluator": "scores the weights",
    "shard": "holds traces",
}


class _WorkerActor:
    """The Ray actor that holds one worker.

    It builds the worker in a call, because Ray would report an error in the constructor only as the actor's death.
    """

    def __init__(self, role: Role, name: str, description: str) -> None:
        self._name = name
        self._description = description
        self._worker: object = None
        self._must_lower_priority = False
        # Ray would put the name of this class's own method in the title, before and after every call.
        internals: Any = ray
        internals._private.worker._changeproctitle = lambda *_: nullcontext()
        self._title = ProcessTitle(name, one_of_many=role == "explorer", write=internals._raylet.setproctitle)

    def __repr__(self) -> str:
        """Ray shows this in its dashboard, and may ask for it before the constructor has run. It never updates it."""
        return getattr(self, "_description", "starting")

    def reserved_gpus(self) -> list[str]:
        """Ray takes their names from the `CUDA_VISIBLE_DEVICES` that the node was started with, if it had any."""
        return sorted(ray.get_runtime_context().get_accelerator_ids()["GPU"])

    def build(self, pickled_spec: bytes, version: str, visible_gpus: list[str] | None) -> None:
        """Unpickling a language runs its file. If Ray did the unpickling, an error there would look like a crash."""
        if visible_gpus:  # CUDA reads this once, and a language file may be the first to use it
            os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(visible_gpus)
        if version != VERSION:
            raise UnrenderError(f"a node has Unrender {VERSION}, but this one has {version}")
        logging.basicConfig(level=logging.INFO, format=f"%(asctime)s {self._name}: %(message)s")
        with naming(f"{self._name} on {socket.gethostname()}"):
            spec: WorkerSpec[object] = pickle.loads(pickled_spec)
        if spec.restarts:
            logging.warning("restart %d, with this cause: %s", spec.restarts, spec.restart_cause)
        self._must_lower_priority = spec.role in _LOW_PRIORITY_ROLES
        self._worker = spec.build()
        logging.info("ready, as process %d", os.getpid())
        self._title.set("ready")

    def call(self, method: Callable[..., Returned], *arguments: object) -> Returned:
        if self._worker is None:  # a shard's clients find its actor by name, and may do so before it is built
            raise ShardUnavailableError(f"{self._name} is starting")
        with self._title.calling(method.__name__):
            result = invoke(self._worker, method, *arguments)
        self._lower_priority_once()
        return result

    def ping(self) -> None:
        self._lower_priority_once()

    def show(self, status: str, warnings: Sequence[str]) -> None:
        for warning in warnings:
            logging.warning("warning: %s", warning)
        logging.info("%s", status)
        self._title.offer_status(status)

    def _lower_priority_once(self) -> None:
        """Lets the learner go first where cores are short. This waits until the first call, which may import torch."""
        if self._must_lower_priority:
            self._must_lower_priority = False
            os.nice(_LOW_PRIORITY_NICENESS)


class _RayHandle(Generic[Worker]):
    """A `WorkerHandle` whose worker lives in a Ray actor."""

    def __init__(self, spec: WorkerSpec[Worker], actor: Any, visible_gpus: Any) -> None:
        self._actor = actor
        built = actor.build.remote(cloudpickle.dumps(spec), VERSION, visible_gpus)
        self.started: Future[None] = _as_future(built)
        self._shown = self.started

    def call(self, method: Callable[[Worker, *Arguments], Returned], *arguments: *Arguments) -> Future[Returned]:
        return _as_future(self._actor.call.remote(method, *arguments))

    def ping(self) -> Future[None]:
        return _as_future(self._actor.ping.remote())

    def show(self, status: str, warnings: Sequence[str]) -> None:
        if warnings or self._shown.done():  # lines must not pile up behind a long call
            self._shown = _as_future(self._actor.show.remote(status, warnings))

    def stop(self) -> None:
        with suppress(RayError, ValueError):
            ray.kill(self._actor)


def _description(spec: WorkerSpec[Worker]) -> str:
    restart = f" (restart {spec.restarts}: {first_line(spec.restart_cause)})" if spec.restarts else ""
    return f"{spec.name}: {_TASKS[spec.role]}{restart}"


def _as_future(reference: Any) -> Future[Any]:
    """Turns Ray's reference to a call's result into a future that raises none of Ray's exceptions."""
    future: Future[Any] = Future()

    def finish(done: Future[Any]) -> None:
        if (error := done.exception()) is None:
            future.set_result(done.result())
        else:
            future.set_exception(_translated(error))

    reference.future().add_done_callback(finish)
    return future


def _translated(error: BaseException) -> Exception:
    """Returns the worker's own exception if it is of a kind that the supervisor handles, or else a lost worker."""
    if isinstance(error, RayTaskError):
        if isinstance(error.cause, UnrenderError | ShardUnavailableError):
            return error.cause
        return WorkerLostError(f"{error.cause!r}\n{error}")
    if isinstance(error, ActorDiedError):
        return WorkerLostError(f"its process or its node died\n{error}")
    return WorkerLostError(str(error) or repr(error))


class _ShardClient:
    """A `Shard` that forwards to an actor. After a failure it looks the name up again, to find the restarted actor."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._actor: Any = None

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return _ShardClient, (self._name,)

    def push(self, records: Sequence[Record]) -> ShardStats:
        return self._call(Shard.push, records)

    def sample(self, positions: Sequence[float], table: str = SAMPLED_TABLE) -> list[bytes]:
        return self._call(Shard.sample, positions, table)

    def stats(self) -> ShardStats:
        return self._call(Shard.stats)

    def save(self) -> None:
        self._call(Shard.save)

    def _call(self, method: Callable[[Shard, *Arguments], Returned], *arguments: *Arguments) -> Returned:
        try:
            self._actor = self._actor or ray.get_actor(self._name)
            return ray.get(self._actor.call.remote(method, *arguments), timeout=_SHARD_TIMEOUT_SECONDS)
        except (RayError, ValueError) as error:
            self._actor = None
            raise ShardUnavailableError(f"{self._name} does not answer ({type(error).__name__})") from None


class RayBackend:
    """Explorers spread over the cluster. All other workers stay on this node, which has the run directory.

    NCCL needs each rank to see the others' GPUs, and Ray shows an actor only those that it reserves. So the first
    worker of a role reserves all the role's GPUs, and the others are shown the same ones.
    """

    concurrent = True

    def __init__(self) -> None:
        self._on_this_node = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        self._actor_classes: dict[str, Any] = {}
        self._gpus_by_role: dict[str, Any] = {}  # Ray's references to the results of `reserved_gpus`

    def start(self, spec: WorkerSpec[Worker]) -> _RayHandle[Worker]:
        if spec.role not in self._actor_classes:  # the class gives its name to the dashboard
            self._actor_classes[spec.role] = ray.remote(type(spec.role.title(), (_WorkerActor,), {}))
        reserved_gpus = spec.gpus if spec.index == 0 else 0
        actor_class = self._actor_classes[spec.role].options(
            name=spec.name,
            num_cpus=spec.cpus,
            num_gpus=reserved_gpus,
            scheduling_strategy="SPREAD" if spec.role == "explorer" else self._on_this_node,
            enable_task_events=False,  # Ray would keep a record of each call, and its memory would climb for hours
        )
        try:
            actor = actor_class.remote(spec.role, spec.name, _description(spec))
            if reserved_gpus:
                self._gpus_by_role[spec.role] = actor.reserved_gpus.remote()
            return _RayHandle(spec, actor, self._gpus_by_role[spec.role] if spec.gpus else None)
        except (RayError, ValueError) as error:  # the actor that it replaces may still hold the name
            raise WorkerLostError(str(error)) from None

    def shard_client(self, spec: WorkerSpec[Shard]) -> Shard:
        return _ShardClient(spec.name)

    def share(self, value: Value) -> Value:
        return cast(Value, ray.put(value))  # Ray swaps a reference among a call's arguments for its value

    def gpus_on_this_node(self) -> int:
        node = next(node for node in ray.nodes() if node["NodeID"] == self._on_this_node.node_id)
        return int(node["Resources"].get("GPU", 0))
