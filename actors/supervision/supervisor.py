"""The supervisor: one loop that keeps the teams working, and decides when to save and when to stop."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from unrender.actors.backends.backend import Backend
from unrender.actors.metrics.recorder import Metrics, Reading
from unrender.actors.supervision.evaluator_coordinator import EvaluatorCoordinator
from unrender.actors.supervision.explorer_coordinator import ExplorerCoordinator
from unrender.actors.supervision.learner_coordinator import LearnerCoordinator
from unrender.actors.supervision.pool import WorkerPool
from unrender.actors.supervision.replay_coordinator import ReplayCoordinator
from unrender.deploy.plan import Plan
from unrender.learner.checkpoint import Checkpoint
from unrender.learner.schedule import Schedule

from unrender.contracts.language import Language
from unrender.errors import UnrenderError

_log = logging.getLogger(__name__)
_MAX_TICK_SECONDS = 30
"""A longer gap means that the machine slept or the process was suspended. It does not count as training."""
_NOTICED_SECONDS = 10
"""A longer wait between steps is an outage."""


class Status(NamedTuple):
    """For a progress display. `waiting_for` is empty while the learner takes steps."""

    step: int
    seconds_done: float
    seconds_left: float
    waiting_for: str
    reading: Reading


class Supervisor:
    def __init__(
        self,
        language: Language,
        plan: Plan,
        run_dir: Path,
        start: Checkpoint,
        schedule: Schedule,
        backend: Backend,
        metrics: Metrics,
    ) -> None:
        self._config = config = plan.config
        self._schedule = schedule
        self._metrics = metrics
        self._pool = pool = WorkerPool(config.faults, lambda role: metrics.restarts.labels(role).inc())
        common = backend, pool, metrics
        self._shards = shards = ReplayCoordinator(config, run_dir, start.progress.run_id, *common)
        self._learner = learner = LearnerCoordinator(language, config, run_dir, start, schedule, shards, *common)
        # On a cluster some explorers may wait for a node, and must not keep the others from starting.
        at_once = (config.explorers.count or 1) if config.ray.address else 2 * plan.machine.cores
        self._explorers = ExplorerCoordinator(language, config, at_once, shards, learner, *common)
        self._evaluator = EvaluatorCoordinator(language, config.evaluator, learner, *common)
        self._progress = start.progress
        self._trained_before = start.progress.trained_seconds
        self._training = False
        self._last_step = self._furthest_step = start.progress.step
        self._ticked = time.monotonic()
        self._stalled_seconds = self._unsaved_seconds = self._unreported_seconds = 0.0

    def run(self, should_stop: Callable[[], bool], show: Callable[[Status], None]) -> int:
        """Trains until the schedule ends or `should_stop`, and gives the step that is saved."""
        try:
            # Losing the learner in the last save takes the run back, and then it is not over.
            while self._goes_on(should_stop):
                while self._goes_on(should_stop):
                    self._turn()
                    show(self._status())
                self._finish()
        except UnrenderError as error:
            self._rescue()
            if step := self._learner.saved_step:
                error.args = (f"{error}\nThe checkpoint of step {step} is intact, and the same command resumes it.",)
            raise
        self._report()
        show(self._status())
        if self._learner.saved_step < self._furthest_step:
            _log.warning("steps %d to %d were lost with the learner", self._learner.saved_step + 1, self._furthest_step)
        return self._learner.saved_step

    def _goes_on(self, should_stop: Callable[[], bool]) -> bool:
        return not should_stop() and bool(
            self._schedule.steps_left(self._progress.step, self._progress.trained_seconds)
        )

    def _turn(self) -> None:
        faults = self._config.faults
        if self._unsaved_seconds >= faults.checkpoint_seconds and self._learner.idle:
            self._save()
            self._pool.wait(0)  # so that in a serial run, saving costs the learner no turn
        for team in (self._shards, self._learner, self._explorers, self._evaluator):
            team.tick()
        self._pool.wait(0.2)
        self._keep_time()
        if self._unreported_seconds >= self._config.metrics.interval_seconds:
            self._report()
        if self._stalled_seconds > faults.stall_seconds:
            cause = (
                f"no step in {self._stalled_seconds:.0f} s (faults.stall_seconds), waiting for {self._waiting_for()}"
            )
            self._finish()
            raise UnrenderError(cause)

    def _keep_time(self) -> None:
        now, step, learner = time.monotonic(), self._progress.step, self._learner
        passed, self._ticked = min(now - self._ticked, _MAX_TICK_SECONDS), now
        stepped, self._last_step = step > self._last_step, step
        self._stalled_seconds = 0.0 if stepped else self._stalled_seconds + passed
        self._unreported_seconds += passed
        if self._training:
            self._unsaved_seconds += passed
            in_a_long_call = not learner.idle and not self._shards.trouble
            if learner.ready and (self._stalled_seconds < _NOTICED_SECONDS or in_a_long_call):
                self._progress.trained_seconds += passed  # an outage must not use up the schedule
        if stepped:
            self._training, self._furthest_step = True, step

    def _rescue(self) -> None:
        """After an explorer's or the evaluator's error the learner is sound. Its save also passes the bad example."""
        with suppress(UnrenderError):
            if self._pool.failed_slot and self._pool.failed_slot.spec.role in ("explorer", "evaluator"):
                self._pool.stop_all_except([*self._learner.slots, *self._shards.slots])
                self._finish()
            self._report()

    def _save(self) -> None:
        self._unsaved_seconds = 0.0
        self._learner.save()
        self._shards.save()

    def _finish(self) -> None:
        learner = self._learner
        while learner.ready and not learner.idle:
            self._pool.wait(0.2)
        if self._training and learner.ready:
            self._save()
        while any(slot.ready and slot.pending for slot in (*learner.slots, *self._shards.slots)):
            self._pool.wait(0.2)

    def _report(self) -> None:
        self._unreported_seconds = 0.0
        self._metrics.report(self._progress.step, self._status().seconds_left)

    def _waiting_for(self) -> str:
        if self._shards.trouble:
            return f"the replay buffer ({self._shards.trouble})"
        if not self._learner.ready:
            return "the learner to start"
        return "the explorers' traces" if self._learner.idle else "the learner"

    def _status(self) -> Status:
        step, trained = self._progress.step, self._progress.trained_seconds
        waiting_for = self._waiting_for() if not self._training or self._stalled_seconds > _NOTICED_SECONDS else ""
        left = self._schedule.seconds_left(step, trained)
        return Status(step, trained - self._trained_before, left, waiting_for, self._metrics.reading)
