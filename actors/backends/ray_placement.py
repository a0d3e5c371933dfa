"""Runs each part in a named Ray actor. Import this only once `local_ray` has prepared the environment.

Ray restarts nothing here. The supervisor does, so that it can count restarts and restart all ranks together.
"""

import logging
import os
import pickle
import socket
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import ray
from ray import cloudpickle
from ray.exceptions import ActorDiedError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
from unrender.actors.backends.placement import Job, WorkerLostError
from unrender.replay.shard import Record, ShardStats, ShardUnavailableError

import unrender
from unrender.errors import UnrenderError
from unrender.files import naming

_SHARD_TIMEOUT_SECONDS = 20


class _Host:
    """The actor. It builds its part in a call, since Ray would report an error in a constructor only as a death."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._part: Any = None

    def __repr__(self) -> str:
        return getattr(self, "_name", "starting")

    def build(self, pickled_job: bytes, version: str) -> None:
        """To unpickle a language runs its file. Left to Ray, an error there would pass for a lost worker."""
        if version != unrender.__version__:
            raise UnrenderError(f"a node has Unrender {unrender.__version__}, but this one has {version}")
        logging.basicConfig(level=logging.INFO, format=f"%(asctime)s {self._name}: %(message)s")
        with naming(f"{self._name} on {socket.gethostname()}"):
            job: Job = pickle.loads(pickled_job)
        self._to_be_nice = job.role in ("explorer", "evaluator")
        self._part = job.build()
        logging.info("ready, as process %d", os.getpid())

    def call(self, method: str, *arguments: Any) -> Any:
        if self._part is None:
            raise ShardUnavailableError(f"{self._name} is starting")
        result = getattr(self._part, method)(*arguments)
        if self._to_be_nice:  # where cores are short the learner goes first, but not while this one is loading torch
            self._to_be_nice = False
            os.nice(5)
        return result


class _RayWorker:
    def __init__(self, job: Job, actor: Any) -> None:
        self._actor = actor
        self.started = _future(actor.build.remote(cloudpickle.dumps(job), unrender.__version__))

    def call(self, method: str, *arguments: Any) -> Future[Any]:
        return _future(self._actor.call.remote(method, *arguments))

    def stop(self) -> None:
        with suppress(RayError, ValueError):
            ray.kill(self._actor)


def _future(reference: Any) -> Future[Any]:
    """Unwraps Ray's exceptions."""
    future: Future[Any] = Future()

    def finish(done: Future[Any]) -> None:
        error = done.exception()
        if error is None:
            future.set_result(done.result())
        elif isinstance(error, RayTaskError) and isinstance(error.cause, UnrenderError | ShardUnavailableError):
            future.set_exception(error.cause)
        elif isinstance(error, RayTaskError):
            future.set_exception(WorkerLostError(f"{error.cause!r}\n{error}"))
        elif isinstance(error, ActorDiedError):
            future.set_exception(WorkerLostError(f"its process or its node died\n{error}"))
        else:
            future.set_exception(WorkerLostError(str(error) or repr(error)))

    reference.future().add_done_callback(finish)
    return future


class _RemoteShard:
    """Finds its actor by name, and again after a failure, when the name may belong to a successor."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._actor: Any = None

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return _RemoteShard, (self._name,)

    def push(self, records: Sequence[Record]) -> ShardStats:
        return self._call("push", records)

    def sample(self, places: Sequence[float]) -> list[bytes]:
        return self._call("sample", places)

    def stats(self) -> ShardStats:
        return self._call("stats")

    def save(self) -> None:
        self._call("save")

    def _call(self, method: str, *arguments: Any) -> Any:
        try:
            self._actor = self._actor or ray.get_actor(self._name)
            return ray.get(self._actor.call.remote(method, *arguments), timeout=_SHARD_TIMEOUT_SECONDS)
        except (RayError, ValueError) as error:
            self._actor = None
            raise ShardUnavailableError(f"{self._name} does not answer ({type(error).__name__})") from None


class RayPlacement:
    """Explorers spread over the cluster. All else stays on this node, which has the run directory."""

    concurrent = True

    def __init__(self) -> None:
        self._here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        self._classes: dict[str, Any] = {}

    def start(self, job: Job) -> _RayWorker:
        if job.role not in self._classes:  # the dashboard lists actors by class
            self._classes[job.role] = ray.remote(type(job.role.title(), (_Host,), {}))
        options = self._classes[job.role].options(
            name=job.name,
            num_cpus=job.cpus,
            num_gpus=job.gpus,
            scheduling_strategy="SPREAD" if job.role == "explorer" else self._here,
            enable_task_events=False,  # Ray would keep a record of each call, and its memory would climb for hours
        )
        try:
            return _RayWorker(job, options.remote(job.name))
        except (RayError, ValueError) as error:  # its predecessor may still hold the name
            raise WorkerLostError(str(error)) from None

    def shard(self, job: Job) -> _RemoteShard:
        return _RemoteShard(job.name)

    def share(self, value: Any) -> Any:
        return ray.put(value)

    def gpus_here(self) -> int:
        node = next(each for each in ray.nodes() if each["NodeID"] == self._here.node_id)
        return int(node["Resources"].get("GPU", 0))
