"""One launch of a run: the checks before it, and all that must be set up around the supervisor."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2

from unrender.actors.backends.backend import Backend
from unrender.actors.backends.ray.session import RaySession, ray_session
from unrender.actors.backends.serial import SerialBackend
from unrender.actors.metrics.prometheus import serving_metrics, write_monitoring_files
from unrender.actors.metrics.recorder import MetricsRecorder
from unrender.actors.run_directory import locked, logging_into, recorded_options, write_config
from unrender.actors.supervision.interrupts import Interrupts
from unrender.actors.supervision.supervisor import Status, Supervisor
from unrender.contracts.language import Language
from unrender.deploy.config import Config
from unrender.deploy.machine import Machine
from unrender.deploy.plan import Plan, make_plan
from unrender.errors import UnrenderError
from unrender.learner.checkpoint import Checkpoint, Checkpoints
from unrender.learner.schedule import Schedule
from unrender.learner.starting_point import starting_point
from unrender.models.network import guide_share, network_config
from unrender.replay import snapshot
from unrender.replay.codec import decode
from unrender.replay.redis_shard import PASSWORD_VARIABLE, RedisShard
from unrender.replay.shard import ShardUnavailableError

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Launch:
    """A run lives in `run_dir` and may take many launches. Each resumes from the newest checkpoint there."""

    language: Language
    config: Config
    run_dir: Path
    minutes: float | None = None
    """How long this launch trains. By default, until the schedule ends."""
    init: Path | None = None
    """An exported model whose weights a new run starts from."""

    def plan(self) -> Plan:
        """Checks the config and fits it to this machine, without starting or writing anything."""
        plan, _ = self._prepare(Checkpoints(self.run_dir).latest())
        return plan

    def run(self, show: Callable[[Status], None] = lambda status: None) -> int | None:
        """Trains, and calls `show` several times a second. Returns the signal that ended it early, if one did."""
        if not self.run_dir.exists():
            _require_startable(*self._prepare(None))  # so that a refused launch leaves no folder behind
        with locked(self.run_dir), logging_into(self.run_dir), Interrupts() as interrupts:
            plan, start = self._prepare(Checkpoints(self.run_dir).latest(set_aside=True))
            _require_startable(plan, start)
            config, progress = plan.config, start.progress
            schedule = Schedule(config.schedule, self.minutes, progress.trained_seconds, progress.planned_seconds)
            if not schedule.steps_left(progress.step, progress.trained_seconds):
                remedy = "a larger schedule.steps" if config.schedule.steps else "--minutes"
                _log.info("The run is complete at step %d. To train on, give %s.", progress.step, remedy)
                return None
            progress.planned_seconds = schedule.planned_seconds
            for warning in plan.warnings:
                _log.warning("%s", warning)
            _log.info("%s %s", f"Resuming step {progress.step} of" if progress.step else "Starting", self.run_dir)
            self._log_differences(start)
            self._set_aside_unguided_traces(start)
            self._train(plan, start, schedule, interrupts, show)
            return interrupts.signal

    def _log_differences(self, start: Checkpoint) -> None:
        """Says where the weights overrule the cluster file, and whether the last launch had other options."""
        config, stored = self.config, start.model.config
        if kept := [
            f"model.{key}={stored[key]}" for key, ours in config.model.items() if stored.get(key, ours) != ours
        ]:
            _log.info("The weights give the network's size, in place of the cluster file: %s.", ", ".join(kept))
        if start.progress.step and (before := recorded_options(self.run_dir)) not in (None, config.options):
            before_text, now_text = before or "the defaults", config.options or "the defaults"
            _log.warning("The language's options were %s in the last launch, but are now %s.", before_text, now_text)

    def _set_aside_unguided_traces(self, start: Checkpoint) -> None:
        """A network that guides every example learns only from a trace's arrays, which older traces may lack."""
        if guide_share(self.language, start.model.config) < 1:
            return
        if count := snapshot.set_aside(self.run_dir / "replay", lambda data: not decode(data).arrays):
            _log.warning("%d saved traces would teach this network nothing, and were moved to replay/unused-*.", count)

    def _prepare(self, saved: Checkpoint | None) -> tuple[Plan, Checkpoint]:
        """Returns the plan, and the checkpoint that training starts from."""
        config = self.config
        network_config(self.language, config.model)  # refuses a wrong `model` key
        start = starting_point(self.language, config.model, config.seed, saved, self.init, config.model_keys_from_file)
        return make_plan(config, Machine.this(), start.model.network(self.language)), start

    def _train(
        self, plan: Plan, start: Checkpoint, schedule: Schedule, interrupts: Interrupts, show: Callable[[Status], None]
    ) -> None:
        config, run_dir = plan.config, self.run_dir.resolve()
        if not start.progress.step:
            Checkpoints(run_dir).save(start)  # the learner's ranks always start from a checkpoint
        write_config(run_dir, config.model_copy(update={"model": start.model.config}))
        recorder = MetricsRecorder(run_dir / "metrics.jsonl", start.progress)
        with (
            serving_metrics(recorder.metrics.registry, config.metrics) as endpoint,
            _open_backend(plan, run_dir) as (backend, ray),
        ):
            interrupts.install()  # Ray has put in a handler of its own
            write_monitoring_files(run_dir / "monitoring", endpoint, ray)
            if ray and ray.dashboard_url:
                token_hint = f" (token in {ray.token_file})" if ray.token_file else ""
                _log.info("Ray dashboard: %s%s", ray.dashboard_url, token_hint)
            _log.info("Prometheus metrics: http://%s/metrics", endpoint)
            supervisor = Supervisor(self.language, plan, run_dir, start, schedule, backend, recorder)
            step = supervisor.run(lambda: interrupts.signal is not None, show)
            if interrupts.signal:
                _log.info("Stopped, with step %d saved. The same command resumes.", step)
            else:
                _log.info("Saved step %d. Next: unrender export %s -o model.safetensors", step, self.run_dir)


def _require_startable(plan: Plan, start: Checkpoint) -> None:
    """Refuses a run that this machine cannot hold, or whose Redis server does not answer."""
    if plan.obstacles:
        raise UnrenderError("\n".join(plan.obstacles))
    if url := plan.config.replay.url:
        try:
            RedisShard(capacity_bytes=0, url=url, run_id=start.progress.run_id, index=0).stats()
        except ShardUnavailableError as error:
            raise UnrenderError(f"replay.url: {error} (a password goes in the URL or {PASSWORD_VARIABLE})") from None


@contextmanager
def _open_backend(plan: Plan, run_dir: Path) -> Iterator[tuple[Backend, RaySession | None]]:
    """Yields the backend that the `mode` key names, with its Ray session if it has one."""
    config = plan.config
    if config.mode == "serial":
        cv2.setNumThreads(1)
        yield SerialBackend(), None
        return
    with ray_session(config, run_dir, plan.machine.cores) as session:
        from unrender.actors.backends.ray.backend import RayBackend

        backend = RayBackend()
        if config.learner.device == "cuda" and (gpus := backend.gpus_on_this_node()) < config.learner.ranks:
            raise UnrenderError(f"the learner needs {config.learner.ranks} GPU(s), but Ray has {gpus} on this node")
        yield backend, session
