"""The supervisor's side of the learner: its ranks, which train, save and restart as one."""

import logging
import uuid
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from unrender.actors.backends.backend import Backend, WorkerSpec
from unrender.actors.metrics.recorder import Metrics
from unrender.actors.supervision.pool import Slot, WorkerPool
from unrender.actors.supervision.replay_coordinator import ReplayCoordinator
from unrender.deploy.config import Config
from unrender.learner.checkpoint import Checkpoint, Checkpoints
from unrender.learner.learner import Learner, LearnerReport
from unrender.learner.ranks import RankInfo
from unrender.learner.schedule import Schedule
from unrender.models.model_file import Model

from unrender.contracts.language import Language
from unrender.errors import UnrenderError

_log = logging.getLogger(__name__)


class Broadcast(NamedTuple):
    """Published weights. Two broadcasts may have the same step, if the learner went back to a checkpoint between."""

    step: int
    model: Any


class LearnerCoordinator:
    def __init__(
        self,
        language: Language,
        config: Config,
        run_dir: Path,
        start: Checkpoint,
        schedule: Schedule,
        shards: ReplayCoordinator,
        backend: Backend,
        pool: WorkerPool,
        metrics: Metrics,
    ) -> None:
        self._config = config
        self._run_dir = run_dir
        self._checkpoints = Checkpoints(run_dir)
        self._schedule = schedule
        self._shards = shards
        self._backend = backend
        self._pool = pool
        self._metrics = metrics
        self._build = partial(Learner, language, config.learner, self._checkpoints, shards.buffer)
        gpus = int(config.learner.device == "cuda")
        self.slots = [
            Slot(WorkerSpec("learner", rank, self._build, gpus=gpus), backend.start, on_lost=self._lost)
            for rank in range(config.learner.ranks)
        ]
        self.progress = start.progress
        self.saved_step = start.progress.step
        self._losses_since_save = 0
        self._publish(start.model)

    @property
    def idle(self) -> bool:
        return all(slot.idle for slot in self.slots)

    @property
    def ready(self) -> bool:
        return all(slot.ready for slot in self.slots)

    def tick(self) -> None:
        if all(slot.needs_start for slot in self.slots):
            self._start()
        self._metrics.ranks.set(sum(slot.ready for slot in self.slots))
        config, progress = self._config, self.progress
        max_age = config.explorers.max_weight_age_steps
        left = self._schedule.steps_left(progress.step, progress.trained_seconds)
        steps = int(min(config.learner.steps_per_call, left, max_age))
        if not (steps and self.idle and self._shards.may_sample(steps * config.learner.batch_size)):
            return
        rates = [self._schedule.rate(progress.step + index, progress.trained_seconds) for index in range(steps)]
        self._metrics.learning_rate.set(rates[-1] * config.learner.learning_rate)
        publish = progress.step + steps - self.broadcast.step >= max_age
        reports: dict[int, LearnerReport] = {}
        for rank, slot in enumerate(self.slots):
            self._pool.call(
                slot, Learner.train, rates, publish and rank == 0, then=partial(self._trained, reports, rank)
            )

    def save(self) -> None:
        """Only while idle, when the counters here match the weights there."""
        progress = replace(self.progress)

        def saved(_: object) -> None:
            if progress.step > self.saved_step:  # saving the same step again is no way out of a loop of restarts
                self._losses_since_save = 0
            self.saved_step = progress.step
            self._metrics.checkpoint_time.set_to_current_time()

        self._pool.call(self.slots[0], Learner.save, progress, then=saved)

    def _start(self) -> None:
        config = self._config
        for old in self._run_dir.glob(".ranks-*"):
            old.unlink(missing_ok=True)
        meeting = self._run_dir / f".ranks-{uuid.uuid4().hex}"
        for rank, slot in enumerate(self.slots):
            rank_info = RankInfo(rank, meeting, config.faults.start_timeout_seconds)
            slot.spec = replace(slot.spec, build=partial(self._build, rank_info, config.seed, self._backend.concurrent))
            self._pool.start(slot)
            if slot.handle is None:  # it was lost at once, and took the others with it
                break

    def _trained(self, reports: dict[int, LearnerReport], rank: int, report: LearnerReport) -> None:
        reports[rank] = report
        if len(reports) < len(self.slots):
            return
        traces = report.steps * self._config.learner.batch_size
        states = traces * self._config.learner.states_per_trace
        self.progress.step += report.steps
        self.progress.states += states
        self._shards.sampled(traces)
        self._metrics.trained(list(reports.values()), traces, states)
        if model := reports[0].model:
            self._publish(model)

    def _publish(self, model: Model) -> None:
        self.broadcast = Broadcast(model.steps, self._backend.share(model))

    def _lost(self, lost: Slot) -> None:
        for slot in self.slots:
            self._pool.stop(slot)
        self._losses_since_save += 1
        if (times := self._losses_since_save) >= self._config.faults.max_crashes:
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
