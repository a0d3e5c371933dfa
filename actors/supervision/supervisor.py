"""The supervisor: one loop that lets each coordinator hand out work, and decides when to save and when to stop."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from unrender.actors.backends.backend import Backend
from unrender.actors.metrics.bottleneck import Bottleneck, find_bottleneck
from unrender.actors.metrics.jsonl import MetricsLine
from unrender.actors.metrics.recorder import MetricsRecorder
from unrender.actors.supervision.evaluator_coordinator import EvaluatorCoordinator
from unrender.actors.supervision.explorer_coordinator import ExplorerCoordinator
from unrender.actors.supervision.learner_coordinator import LearnerCoordinator
from unrender.actors.supervision.pool import WorkerPool
from unrender.actors.supervision.replay_coordinator import ReplayCoordinator
from unrender.actors.supervision.worker_status import WorkerStatus
from unrender.contracts.language import Language
from unrender.deploy.plan import Plan
from unrender.errors import UnrenderError
from unrender.evaluation.data_sets import DataSet
from unrender.learner.checkpoint import Checkpoint
from unrender.learner.schedule import Schedule
from unrender.models.network import guide_share

_log = logging.getLogger(__name__)
_WAIT_SECONDS = 0.2
"""The longest that one tick waits for a worker's result."""
_MAX_TICK_SECONDS = 30
"""A longer gap means that the machine slept or the process was suspended. It does not count as training."""
_OUTAGE_SECONDS = 10
"""A longer wait between two steps counts as an outage."""


class Status(NamedTuple):
    """What a progress display shows. The times are those of this launch."""

    step: int
    seconds_done: float
    seconds_left: float
    waiting_for: str
    """What holds the learner up. It is empty while the learner takes steps."""
    metrics: MetricsLine
    """The newest line of `metrics.jsonl`. It is empty until this launch has written one."""
    bottleneck: Bottleneck | None
    """The role that limited the speed in the last interval with a step."""


class Supervisor:
    def __init__(
        self,
        language: Language,
        plan: Plan,
        run_dir: Path,
        start: Checkpoint,
        schedule: Schedule,
        data_sets: dict[str, DataSet],
        backend: Backend,
        recorder: MetricsRecorder,
    ) -> None:
        self._config = config = plan.config
        self._schedule = schedule
        self._recorder = recorder
        self._pool = pool = WorkerPool(config.faults, recorder.record_restart)
        self._worker_status = WorkerStatus(pool)
        services = backend, pool, recorder
        self._replay = replay = ReplayCoordinator(config, run_dir, start.progress.run_id, *services)
        self._learner = learner = LearnerCoordinator(language, config, run_dir, start, schedule, replay, *services)
        # On a cluster some explorers may wait for a node, and must not keep the others from starting.
        max_starting = (config.explorers.count or 1) if config.ray.address else 2 * plan.machine.cores
        needs_weights = config.explorers.use_network or guide_share(language, start.model.config) > 0
        self._explorers = ExplorerCoordinator(
            language, config, run_dir, start.model, needs_weights, max_starting, replay, learner, *services
        )
        self._evaluator = EvaluatorCoordinator(language, config, run_dir, data_sets, learner, *services)
        self._progress = learner.progress
        self._trained_seconds_at_start = start.progress.trained_seconds
        self._has_stepped = False  # in this launch
        self._most_traces = 0  # while the replay buffer fills for the first step, the run has not stalled
        self._bottleneck: Bottleneck | None = None
        self._has_reported_a_step = False
        self._step_at_last_tick = self._step_at_last_wait = self._furthest_step = start.progress.step
        self._last_tick_at = time.monotonic()
        self._seconds_since_step = self._seconds_since_save = self._seconds_since_report = 0.0

    def run(self, should_stop: Callable[[], bool], show: Callable[[Status], None]) -> int:
        """Trains until the schedule ends or `should_stop` says so, and returns the step that was saved."""
        with self._worker_status.collecting_warnings():
            return self._run(should_stop, show)

    def _run(self, should_stop: Callable[[], bool], show: Callable[[Status], None]) -> int:
        try:
            if self._progress.step:
                self._report()  # a reader of the metrics learns from this line which steps the resume takes back
            # If the learner is lost in the last save, the run goes back to a checkpoint and so is not over.
            while self._should_continue(should_stop):
                while self._should_continue(should_stop):
                    self._tick()
                    show(self._status())
                self._drain_and_save()
            self._report()
            self._score_final_weights(should_stop, show)
        except UnrenderError as error:
            self._save_after_error()
            if step := self._learner.saved_step:
                error.args = (f"{error}\nThe checkpoint of step {step} is intact, and the same command resumes it.",)
            raise
        show(self._status())
        if self._learner.saved_step < self._furthest_step:
            _log.warning("steps %d to %d were lost with the learner", self._learner.saved_step + 1, self._furthest_step)
        return self._learner.saved_step

    def _score_final_weights(self, should_stop: Callable[[], bool], show: Callable[[Status], None]) -> None:
        """A run that has been told to stop does not wait for this."""
        while not should_stop() and not self._evaluator.finish():
            status = self._status()._replace(waiting_for="the score of the final weights", bottleneck=None)
            self._show_in_workers(status)
            show(status)
            self._wait()
        self._recorder.report_scores()

    def _should_continue(self, should_stop: Callable[[], bool]) -> bool:
        progress = self._progress
        return not should_stop() and self._schedule.steps_left(progress.step, progress.trained_seconds) > 0

    def _tick(self) -> None:
        """Saves if that is due, hands out work, takes in results, and reports if that is due."""
        faults = self._config.faults
        if self._learner.idle and (
            self._seconds_since_save >= faults.checkpoint_seconds or self._learner.save_requested
        ):
            self._save()
            self._wait(0)  # so that in a serial run, saving does not cost the learner its turn
        for coordinator in (self._replay, self._learner, self._explorers, self._evaluator):
            coordinator.tick()
        self._wait()
        self._advance_clocks()
        if self._seconds_since_report >= self._config.metrics.interval_seconds:
            self._report()
        if (stalled := self._seconds_since_step) > faults.stall_seconds:
            cause = f"no step in {stalled:.0f} s (faults.stall_seconds), waiting for {self._waiting_for()}"
            self._drain_and_save()
            raise UnrenderError(cause)

    def _wait(self, seconds: float = _WAIT_SECONDS) -> None:
        """Takes in results. If the learner was lost and has gone back, the metrics say so before it steps again."""
        self._pool.wait(seconds)
        step_before, self._step_at_last_wait = self._step_at_last_wait, self._progress.step
        if self._progress.step < step_before:
            self._recorder.record_rollback(self._progress.step)
            self._report()

    def _advance_clocks(self) -> None:
        """Adds this tick's time to the timers, and to the training time unless there is an outage."""
        now, step, learner = time.monotonic(), self._progress.step, self._learner
        elapsed, self._last_tick_at = min(now - self._last_tick_at, _MAX_TICK_SECONDS), now
        stepped, self._step_at_last_tick = step > self._step_at_last_tick, step
        traces = self._replay.traces_held()
        is_filling, self._most_traces = traces > self._most_traces, max(traces, self._most_traces)
        has_advanced = stepped or (is_filling and not self._has_stepped)
        self._seconds_since_step = 0.0 if has_advanced else self._seconds_since_step + elapsed
        self._seconds_since_report += elapsed
        if self._has_stepped:
            self._seconds_since_save += elapsed
            in_a_long_call = not learner.idle and not self._replay.outage
            if learner.ready and (self._seconds_since_step < _OUTAGE_SECONDS or in_a_long_call):
                self._progress.trained_seconds += elapsed
        if stepped:
            self._has_stepped, self._furthest_step = True, step

    def _save_after_error(self) -> None:
        """Saves if an explorer or the evaluator raised the error, since the learner is then sound.

        The checkpoint counts the examples that were handed out, so a resumed run does not meet a bad one again.
        """
        with suppress(UnrenderError):
            failed = self._pool.failed_slot
            if failed and failed.spec.role in ("explorer", "evaluator"):
                self._pool.stop_all_except([*self._learner.slots, *self._replay.slots])
                self._drain_and_save()
            self._report()

    def _save(self) -> None:
        self._seconds_since_save = 0.0
        self._learner.save()
        self._replay.save()

    def _drain_and_save(self) -> None:
        """Lets the learner finish its call, saves, and waits until the checkpoint and the shards are written."""
        learner = self._learner
        while learner.ready and not learner.idle:
            self._wait()
        if self._has_stepped and learner.ready:
            self._save()
        while any(slot.busy for slot in learner.slots) or any(slot.busy for slot in self._replay.slots):
            self._wait()

    def _report(self) -> None:
        self._seconds_since_report = 0.0
        self._recorder.report(self._progress.step, self._status().seconds_left)
        if self._has_reported_a_step:  # the interval of the first step also holds the start of the workers
            self._bottleneck = find_bottleneck(self._recorder.last_line, self._config) or self._bottleneck
        self._has_reported_a_step = self._has_stepped
        self._show_in_workers(self._status())

    def _show_in_workers(self, status: Status) -> None:
        self._worker_status.send(status.metrics, status.waiting_for, status.bottleneck)

    def _waiting_for(self) -> str:
        if self._replay.outage:
            return f"the replay buffer ({self._replay.outage})"
        if not self._learner.ready:
            return "the learner to start"
        return "the explorers' traces" if self._learner.idle else "the learner"

    def _status(self) -> Status:
        step, trained_seconds = self._progress.step, self._progress.trained_seconds
        is_waiting = not self._has_stepped or self._seconds_since_step > _OUTAGE_SECONDS
        return Status(
            step=step,
            seconds_done=trained_seconds - self._trained_seconds_at_start,
            seconds_left=self._schedule.seconds_left(step, trained_seconds),
            waiting_for=self._waiting_for() if is_waiting else "",
            metrics=self._recorder.last_line,
            bottleneck=None if is_waiting else self._bottleneck,
        )
