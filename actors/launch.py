"""One launch of a run: the checks before it, and all that must be set up around the supervisor."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from logging.handlers import RotatingFileHandler
from pathlib import Path

import cv2
import yaml
from filelock import FileLock, Timeout
from unrender.actors.backends.backend import Backend
from unrender.actors.backends.ray.session import RaySession, ray_session
from unrender.actors.backends.serial import SerialBackend
from unrender.actors.metrics.monitoring import serving, write_monitoring
from unrender.actors.metrics.recorder import Metrics
from unrender.actors.supervision.interrupts import Interrupts
from unrender.actors.supervision.supervisor import Status, Supervisor
from unrender.deploy.config import Config
from unrender.deploy.machine import Machine
from unrender.deploy.plan import Plan, make_plan
from unrender.learner.checkpoint import Checkpoint, Checkpoints
from unrender.learner.schedule import Schedule
from unrender.learner.starting_point import starting_point
from unrender.models.network import network_config
from unrender.replay.redis_shard import PASSWORD_VARIABLE, RedisShard, without_password
from unrender.replay.shard import ShardUnavailableError

from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.files import naming, write_atomically

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Launch:
    language: Language
    config: Config
    run_dir: Path
    minutes: float | None = None
    init: Path | None = None

    def plan(self) -> Plan:
        """Checks all that can be checked, and starts and writes nothing."""
        return self._prepare(Checkpoints(self.run_dir).latest())[0]

    def run(self, show: Callable[[Status], None] = lambda status: None) -> int | None:
        """Trains, and gives the signal that ended it early, if one did."""
        if not self.run_dir.exists():
            self._prepare(None, strict=True)  # a refused launch leaves no folder behind
        with _occupying(self.run_dir), Interrupts() as interrupts, ExitStack() as stack:
            plan, start = self._prepare(Checkpoints(self.run_dir).latest(set_aside=True), strict=True)
            config, progress, run_dir = plan.config, start.progress, self.run_dir.resolve()
            schedule = Schedule(config.schedule, self.minutes, progress.trained_seconds, progress.planned_seconds)
            if not schedule.steps_left(progress.step, progress.trained_seconds):
                more = "a larger schedule.steps" if config.schedule.steps else "--minutes"
                _log.info("The run is complete at step %d. To train on, give %s.", progress.step, more)
                return None
            progress.planned_seconds = schedule.planned
            for warning in plan.warnings:
                _log.warning("%s", warning)
            _log.info("%s %s", f"Resuming step {progress.step} of" if progress.step else "Starting", self.run_dir)
            if not progress.step:
                Checkpoints(run_dir).save(start)
            _record(config.model_copy(update={"model": start.model.config}), run_dir / "config.yaml")
            metrics = Metrics(run_dir / "metrics.jsonl", progress)
            endpoint = stack.enter_context(serving(metrics.registry, config.metrics))
            backend, ray = _place(plan, run_dir, stack)
            interrupts.install()  # Ray has put in a handler of its own
            write_monitoring(run_dir / "monitoring", endpoint, ray)
            if ray and ray.dashboard:
                _log.info("Ray dashboard: %s%s", ray.dashboard, f" (token in {ray.token_file})" * bool(ray.token_file))
            _log.info("Prometheus metrics: http://%s/metrics", endpoint)
            supervisor = Supervisor(self.language, plan, run_dir, start, schedule, backend, metrics)
            step = supervisor.run(lambda: interrupts.signal is not None, show)
            if interrupts.signal:
                _log.info("Stopped, with step %d saved. The same command resumes.", step)
            else:
                _log.info("Saved step %d. Next: unrender export %s -o model.safetensors", step, self.run_dir)
            return interrupts.signal

    def _prepare(self, saved: Checkpoint | None, strict: bool = False) -> tuple[Plan, Checkpoint]:
        config = self.config
        network_config(self.language, config.model)
        start = starting_point(self.language, config.model, config.seed, saved, self.init)
        plan = make_plan(config, Machine.this(), sum(array.size for array in start.model.weights.values()))
        if strict and plan.obstacles:
            raise UnrenderError("\n".join(plan.obstacles))
        if strict and config.replay.url:
            try:
                RedisShard(0, config.replay.url, start.progress.run_id, 0).stats()
            except ShardUnavailableError as error:
                raise UnrenderError(
                    f"replay.url: {error} (a password goes in the URL or {PASSWORD_VARIABLE})"
                ) from None
        return plan, start


def _place(plan: Plan, run_dir: Path, stack: ExitStack) -> tuple[Backend, RaySession | None]:
    config = plan.config
    if config.mode == "serial":
        cv2.setNumThreads(1)
        return SerialBackend(), None
    session = stack.enter_context(ray_session(config, run_dir, plan.machine.cores))
    from unrender.actors.backends.ray.backend import RayBackend

    backend = RayBackend()
    if config.learner.device == "cuda" and (gpus := backend.gpus_on_this_node()) < config.learner.ranks:
        raise UnrenderError(f"the learner needs {config.learner.ranks} GPU(s), but Ray has {gpus} on this node")
    return backend, session


@contextmanager
def _occupying(run_dir: Path) -> Iterator[None]:
    """Locks the directory, and logs into it. The system drops the lock when the process ends, however it ends."""
    with naming(run_dir):
        run_dir.mkdir(parents=True, exist_ok=True)
        lock = FileLock(run_dir / ".lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise UnrenderError("another launch is training there; stop it, or choose another --run-dir") from None
        handler = RotatingFileHandler(run_dir / "train.log", maxBytes=8 << 20, backupCount=1, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.getLogger("unrender").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("unrender").removeHandler(handler)
        with suppress(OSError):  # a full disk has been reported already
            handler.close()
        lock.release()


def _record(config: Config, path: Path) -> None:
    values = config.model_dump()
    if config.replay.url:
        values["replay"]["url"] = without_password(config.replay.url)
    write_atomically(path, yaml.safe_dump(values, sort_keys=False).encode())
