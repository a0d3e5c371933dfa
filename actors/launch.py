"""One launch of a run: the checks before it, and all that must be set up around the supervisor."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2

from unrender.actors.adaptation.folder import InputFolder
from unrender.actors.adaptation.run_files import hand_on_store
from unrender.actors.backends.backend import Backend
from unrender.actors.backends.ray.session import RaySession, ray_session
from unrender.actors.backends.serial import SerialBackend
from unrender.actors.metrics.endpoint import MetricsEndpoint
from unrender.actors.metrics.recorder import recording
from unrender.actors.replay_preparation import prepare_replay, require_usable_replay
from unrender.actors.run_directory import locked, logging_into, set_aside_metrics
from unrender.actors.supervision.evaluation import open_data_sets
from unrender.actors.supervision.interrupts import Interrupts
from unrender.actors.supervision.supervisor import Status, Supervisor
from unrender.contracts.language import Language
from unrender.deploy.config import Config
from unrender.deploy.machine import Machine
from unrender.deploy.plan import Plan, make_plan
from unrender.deploy.run_settings import Change, RunSettings, read_settings, write_settings
from unrender.errors import UnrenderError
from unrender.evaluation.curves import has_score
from unrender.evaluation.data_sets import DataSet
from unrender.learner.checkpoint import Checkpoint, Checkpoints
from unrender.learner.schedule import Schedule
from unrender.learner.starting_point import starting_point
from unrender.models.network import network_config
from unrender.version import VERSION

_log = logging.getLogger(__name__)


class _Prepared(NamedTuple):
    plan: Plan
    start: Checkpoint
    """The checkpoint that training starts from."""
    data_sets: dict[str, DataSet]
    settings: RunSettings
    changes: list[Change]
    """How the settings differ from those of the launch that this one resumes."""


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
    cluster_file: Path | None = None
    """The file that `config` was read from."""

    def plan(self) -> Plan:
        """Checks the config and fits it to this machine, without starting or writing anything."""
        return self._prepare(Checkpoints(self.run_dir).latest()).plan

    def run(self, show: Callable[[Status], None] = lambda status: None) -> int | None:
        """Trains, and calls `show` several times a second. Returns the signal that ended it early, if one did."""
        if not self.run_dir.exists():
            _require_startable(self._prepare(None))  # so that a refused launch leaves no folder behind
        with locked(self.run_dir), logging_into(self.run_dir), Interrupts() as interrupts:
            prepared = self._prepare(Checkpoints(self.run_dir).latest(set_aside=True))
            _require_startable(prepared)
            plan, start = prepared.plan, prepared.start
            config, progress = plan.config, start.progress
            schedule = Schedule(config.schedule, self.minutes, progress.trained_seconds, progress.planned_seconds)
            if not (schedule.steps_left(progress.step, progress.trained_seconds) or self._lacks_final_score(prepared)):
                self._report_complete(prepared)
                return None
            progress.planned_seconds = schedule.planned_seconds
            for warning in plan.warnings:
                _log.warning("%s", warning)
            _log.info("%s %s", f"Resuming step {progress.step} of" if progress.step else "Starting", self.run_dir)
            self._log_differences(prepared)
            prepare_replay(self.language, config.replay, self.run_dir, start)
            if not progress.step:
                set_aside_metrics(self.run_dir)
            self._record_settings(prepared)
            self._train(prepared, schedule, interrupts, show)
            return interrupts.signal

    @cached_property
    def _data_sets(self) -> dict[str, DataSet]:
        """What the evaluator scores. Opening a folder reads all its files, and refuses one with a fault."""
        return open_data_sets(self.language, self.config.evaluator)

    def _record_settings(self, prepared: _Prepared) -> None:
        progress, schedule = prepared.start.progress, self.config.schedule
        minutes = None if schedule.steps else float(f"{progress.planned_seconds / 60:.2g}")
        flags = {"--init": progress.init_digest and progress.init_digest[:8], "--minutes": minutes}
        write_settings(self.run_dir, replace(prepared.settings, flags=flags), self.cluster_file)

    def _lacks_final_score(self, prepared: _Prepared) -> bool:
        """Whether the last launch was stopped between its last step and the score, and this is the same command."""
        progress = prepared.start.progress
        is_due = progress.finished and prepared.data_sets and not prepared.changes
        return bool(is_due) and not has_score(self.run_dir / "metrics.jsonl", progress.step)

    def _report_complete(self, prepared: _Prepared) -> None:
        """Other settings are an error, or a sweep in one folder would seem to have trained each of them.

        Defaults and built-in files change between releases. If another release ran last, only the user's keys count.
        """
        complete = f"The run is complete at step {prepared.start.progress.step}"
        remedy = "a larger schedule.steps" if prepared.plan.config.schedule.steps else "--minutes"
        earlier = read_settings(self.run_dir)
        is_same_release = earlier and earlier.version == VERSION
        if any(is_same_release or self.config.is_given(change.key) for change in prepared.changes):
            raise UnrenderError(
                f"{self.run_dir}: {complete}, so these settings were not used:{_listed(prepared.changes)}\n"
                f"For a new run, choose another --run-dir. To train this one on, give {remedy}."
            )
        if prepared.changes:
            _log.warning("This release has other defaults than the run had:%s", _listed(prepared.changes))
        _log.info("%s. To train on, give %s.", complete, remedy)

    def _log_differences(self, prepared: _Prepared) -> None:
        """Says where the weights overrule the cluster file, and which settings the last launch had otherwise."""
        config, stored, learner = self.config, prepared.start.model.config, prepared.plan.config.learner
        if kept := [
            f"model.{key}={stored[key]}" for key, ours in config.model.items() if stored.get(key, ours) != ours
        ]:
            _log.info("The weights give the network's size, in place of the cluster file: %s.", ", ".join(kept))
        if (learner.learning_rate, learner.matrix_learning_rate) != (
            config.learner.learning_rate,
            config.learner.matrix_learning_rate,
        ):
            rates = f"{learner.learning_rate:g} and {learner.matrix_learning_rate:g}"
            _log.info("The run starts from trained weights, so its rates are %s (learner.fine_tuning_share).", rates)
        if prepared.changes:
            _log.warning("These settings differ from the last launch's:%s", _listed(prepared.changes))

    def _prepare(self, saved: Checkpoint | None) -> _Prepared:
        config = self.config
        network_config(self.language, config.model)  # refuses a wrong `model` key
        if config.adapt.folder:
            InputFolder(self.language, config, self.run_dir).require_an_input()
        start = starting_point(self.language, config.model, config.seed, saved, self.init, config.model_keys_from_file)
        if start.model.config.get("value_only") and not config.explorers.supervised:
            raise UnrenderError(
                "model.value_only needs explorers.supervised=true: a value learns from sampled programs"
            )
        earlier = read_settings(self.run_dir) if start.progress.step else None
        if fine_tuning := earlier.fine_tuning if earlier else start.progress.init_digest is not None:
            config = config.for_fine_tuning()
        plan = make_plan(config, Machine.this(), start.model.network(self.language))
        settings = RunSettings.of(config, plan.config.model_copy(update={"model": start.model.config}), fine_tuning)
        changes = settings.changes_from(earlier) if earlier else []
        return _Prepared(plan, start, self._data_sets, settings, changes)

    def _train(
        self, prepared: _Prepared, schedule: Schedule, interrupts: Interrupts, show: Callable[[Status], None]
    ) -> None:
        plan, start = prepared.plan, prepared.start
        config, run_dir = plan.config, self.run_dir.resolve()
        if not start.progress.step:
            if earlier := Checkpoints(run_dir).latest():
                hand_on_store(self.language, run_dir, earlier.progress.run_id, start.progress.run_id)
            Checkpoints(run_dir).save(start)  # the learner's ranks always start from a checkpoint
        with (
            recording(run_dir, config.metrics, start.progress) as recorder,
            MetricsEndpoint(recorder.metrics.registry, config.metrics, self.run_dir, self.language.name) as endpoint,
            _open_backend(plan, run_dir) as (backend, ray),
        ):
            interrupts.install()  # Ray has put in a handler of its own
            endpoint.publish(ray)
            if ray and ray.dashboard_url:
                token_hint = f" (token in {ray.token_file})" if ray.token_file else ""
                _log.info("Ray dashboard: %s%s", ray.dashboard_url, token_hint)
            _log.info("Prometheus metrics: http://%s/metrics", endpoint.address)
            supervisor = Supervisor(
                self.language, plan, run_dir, start, schedule, prepared.data_sets, backend, recorder
            )
            step = supervisor.run(lambda: interrupts.signal is not None, show)
            if interrupts.signal and not step:
                _log.info("Stopped before the first step. The same command starts anew.")
            elif interrupts.signal:
                _log.info("Stopped, with step %d saved. The same command resumes.", step)
            else:
                _log.info("Saved step %d. Next: unrender export %s -o model.safetensors", step, self.run_dir)
                endpoint.wait_for_scrape()


def _listed(changes: list[Change]) -> str:
    return "".join(f"\n  {change}" for change in changes)


def _require_startable(prepared: _Prepared) -> None:
    """Refuses a run that this machine cannot hold, or whose Redis server cannot be used."""
    plan = prepared.plan
    if plan.obstacles:
        raise UnrenderError("\n".join(plan.obstacles))
    require_usable_replay(plan.config.replay)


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
