"""The supervisor's side of the learner, whose ranks train, save and restart together."""

import logging
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from unrender.actors.backends.backend import Backend, WorkerSpec
from unrender.actors.metrics.recorder import MetricsRecorder
from unrender.actors.save_request import SaveRequest
from unrender.actors.supervision.pool import Slot, WorkerPool
from unrender.actors.supervision.replay_coordinator import ReplayCoordinator
from unrender.contracts.language import Language
from unrender.deploy.config import Config
from unrender.errors import UnrenderError
from unrender.learner.batcher import BatcherReport
from unrender.learner.checkpoint import Checkpoint, Checkpoints
from unrender.learner.learner import Learner, LearnerReport
from unrender.learner.origin import origin_of
from unrender.learner.ranks import RankInfo
from unrender.learner.schedule import Schedule
from unrender.models.model_file import Model

_log = logging.getLogger(__name__)


class Broadcast(NamedTuple):
    """Published weights. Two broadcasts may have the same step, if the learner went back to a checkpoint between."""

    step: int
    model: Model
    """It comes from `Backend.share`, so it can only be passed to a worker."""


class LearnerCoordinator:
    """It owns the run's `progress`, and `broadcast`, the newest weights for the explorers and the evaluator.

    `published_model` holds those same weights in this process.
    """

    def __init__(
        self,
        language: Language,
        config: Config,
        run_dir: Path,
        start: Checkpoint,
        schedule: Schedule,
        replay: ReplayCoordinator,
        backend: Backend,
        pool: WorkerPool,
        recorder: MetricsRecorder,
    ) -> None:
        self._language = language
        self._config = config
        self._run_dir = run_dir
        settings = config.model_dump(mode="json") | {"model": start.model.config}
        self.origin = origin_of(run_dir, start.progress.run_id, settings, start.progress.init_digest)
        self._checkpoints = Checkpoints(run_dir, config.faults.keep_checkpoints, self.origin)
        self._save_request = SaveRequest(run_dir)
        self._schedule = schedule
        self._replay = replay
        self._backend = backend
        self._pool = pool
        self._recorder = recorder
        self.slots = [Slot(spec, backend.start, on_lost=self._on_lost) for spec in self._new_specs()]
        self.progress = start.progress
        self.saved_step = start.progress.step
        self.on_rollback: Callable[[int], None] = lambda step: None
        """Called with the step of the checkpoint that the learner has gone back to."""
        self._restarts_since_save = 0
        self._held_since: float | None = None  # while only the rate limiter keeps the ranks from training
        self._publish(start.model)

    @property
    def idle(self) -> bool:
        return all(slot.idle for slot in self.slots)

    @property
    def ready(self) -> bool:
        return all(slot.ready for slot in self.slots)

    @property
    def save_requested(self) -> bool:
        """Whether `unrender export` waits for a checkpoint of the present step."""
        return self.progress.step != self.saved_step and self._save_request.pending

    def tick(self) -> None:
        """Starts the ranks if they are down, and has them take their next steps once the rate limiter allows."""
        self.clear_met_save_request()
        if all(slot.needs_start for slot in self.slots):
            self._start_ranks()
        self._recorder.record_ranks_alive(sum(slot.ready for slot in self.slots))
        config, progress = self._config, self.progress
        steps_left = self._schedule.steps_left(progress.step, progress.trained_seconds)
        steps = int(min(config.learner.steps_per_call, steps_left, config.explorers.max_weight_age_steps))
        if not (steps and self.idle):
            return
        if self._replay.may_sample(steps * config.learner.batch_size):
            self._train(steps)
        elif self._held_since is None:
            self._held_since = time.monotonic()

    def save(self) -> None:
        """Has rank 0 write a checkpoint. Call it only while idle, when the counters here match the weights there."""
        finished = not self._schedule.steps_left(self.progress.step, self.progress.trained_seconds)
        progress = replace(self.progress, finished=finished)

        def on_saved(_: None) -> None:
            if progress.step > self.saved_step:  # saving the same step again is no way out of a loop of restarts
                self._restarts_since_save = 0
            self.saved_step = progress.step
            self._recorder.record_checkpoint()
            self._save_request.clear()

        self._pool.call(self.slots[0], Learner.save, progress, then=on_saved)

    def clear_met_save_request(self) -> None:
        """Lets `unrender export` go on at once if the present step is saved already."""
        if self.progress.step == self.saved_step and self._save_request.pending:
            self._save_request.clear()

    def saved_model(self) -> Model:
        """Reads the model of the newest checkpoint."""
        checkpoint = self._checkpoints.latest()
        assert checkpoint is not None
        return checkpoint.model

    def _new_specs(self) -> list[WorkerSpec[Learner]]:
        """Returns a spec for each rank. They share a new rendezvous file, which serves for one start only."""
        config, prefetch = self._config, self._backend.concurrent
        rendezvous_file = self._run_dir / f".ranks-{uuid.uuid4().hex}"
        build = partial(Learner, self._language, config.learner, self._checkpoints, self._replay.buffer)
        gpus = config.learner.ranks if config.learner.device == "cuda" else 0
        specs = []
        for rank in range(config.learner.ranks):
            rank_info = RankInfo(rank, rendezvous_file, config.faults.start_timeout_seconds)
            specs.append(WorkerSpec("learner", rank, partial(build, rank_info, config.seed, prefetch), gpus=gpus))
        return specs

    def _start_ranks(self) -> None:
        for old_rendezvous_file in self._run_dir.glob(".ranks-*"):
            old_rendezvous_file.unlink(missing_ok=True)
        for slot, spec in zip(self.slots, self._new_specs(), strict=True):
            slot.spec = spec
            self._pool.start(slot)
            if slot.handle is None:  # it was lost at once, which has stopped the other ranks
                break

    def _train(self, steps: int) -> None:
        """Calls every rank. Rank 0 sends its weights back if the last broadcast would otherwise grow too old."""
        config, progress = self._config, self.progress
        rates = [self._schedule.rate(progress.step + index, progress.trained_seconds) for index in range(steps)]
        self._recorder.record_learning_rate(rates[-1] * config.learner.learning_rate)
        publish = progress.step + steps - self.broadcast.step >= config.explorers.max_weight_age_steps
        held_seconds = 0.0 if self._held_since is None else time.monotonic() - self._held_since
        self._held_since = None
        reports: dict[int, LearnerReport] = {}
        for rank, slot in enumerate(self.slots):
            on_report = partial(self._on_report, reports, held_seconds, rank)
            self._pool.call(slot, Learner.train, rates, publish and rank == 0, then=on_report)

    def _on_report(
        self, reports: dict[int, LearnerReport], held_seconds: float, rank: int, report: LearnerReport
    ) -> None:
        """Collects one call's reports by rank, and counts its steps when the last has come."""
        reports[rank] = report
        self._on_batcher_report(rank, report.batchers)
        if len(reports) < len(self.slots):
            return
        states = report.steps * self._config.learner.batch_size * self._config.learner.states_per_trace
        self.progress.step += report.steps
        self.progress.states += states
        self._recorder.record_training(list(reports.values()), states, held_seconds)
        if model := reports[0].model:
            self._publish(model)

    def _on_batcher_report(self, rank: int, report: BatcherReport) -> None:
        """Charges the rate limiter with all that was drawn, and counts the batchers that the rank has replaced."""
        for table, count in report.sampled_by_table.items():
            self._replay.sampled(count, table)
        if report.crashes >= self._config.faults.max_crashes:
            raise UnrenderError(
                f"a batcher of learner-{rank} died {report.crashes} times with no batch between. Last:\n"
                f"{report.failures[-1]}\nWith --set learner.batchers=0, each rank makes its own batches."
            )
        for cause in report.failures:
            _log.warning("a batcher of learner-%d was lost and has been restarted: %s", rank, cause)
            self._recorder.record_restart("batcher")

    def _publish(self, model: Model) -> None:
        self.published_model = model
        self.broadcast = Broadcast(model.steps, self._backend.share(model))

    def _on_lost(self, lost: Slot[Learner]) -> None:
        """Stops the other ranks too, and takes the run back to the checkpoint that all will restart from."""
        for slot in self.slots:
            self._pool.stop(slot)
        self._restarts_since_save += 1
        if (times := self._restarts_since_save) >= self._config.faults.max_crashes:
            raise UnrenderError(
                f"the learner was lost {times} times with no checkpoint between. Last:\n{lost.last_failure}"
            )
        checkpoint = self._checkpoints.latest(set_aside=True)
        assert checkpoint is not None
        _log.warning("the learner goes back from step %d to step %d", self.progress.step, checkpoint.progress.step)
        self.progress.step, self.progress.states = checkpoint.progress.step, checkpoint.progress.states
        self.progress.trained_seconds = checkpoint.progress.trained_seconds
        self.saved_step = checkpoint.progress.step
        self._publish(checkpoint.model)
        self.on_rollback(checkpoint.progress.step)
