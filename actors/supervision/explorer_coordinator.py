"""The supervisor's side of the explorers: it hands them numbered examples and new weights."""

from collections import deque
from functools import partial

from unrender.actors.backends.backend import Backend, WorkerSpec
from unrender.actors.metrics.recorder import MetricsRecorder
from unrender.actors.supervision.learner_coordinator import Broadcast, LearnerCoordinator
from unrender.actors.supervision.pool import Slot, WorkerPool
from unrender.actors.supervision.replay_coordinator import ReplayCoordinator
from unrender.actors.workers.explorer import Explorer, ExplorerReport
from unrender.contracts.language import Language
from unrender.deploy.config import Config
from unrender.models.model_file import Model


class ExplorerCoordinator:
    """Each explorer is unstarted, starting, idle or busy.

    At most `max_starting` are starting at a time, so that training begins while the rest are still to come.
    """

    def __init__(
        self,
        language: Language,
        config: Config,
        needs_weights: bool,
        max_starting: int,
        replay: ReplayCoordinator,
        learner: LearnerCoordinator,
        backend: Backend,
        pool: WorkerPool,
        recorder: MetricsRecorder,
    ) -> None:
        self._config = config.explorers
        self._needs_weights = needs_weights
        self._max_starting = max_starting
        self._replay = replay
        self._learner = learner
        self._pool = pool
        self._recorder = recorder
        build = partial(Explorer, language, config.explorers, replay.buffer, config.seed)
        count = config.explorers.count or 1
        specs = [WorkerSpec("explorer", index, build, cpus=config.explorers.cpus) for index in range(count)]
        self._unstarted = deque(Slot(spec, backend.start, self._on_ready, self._on_lost) for spec in specs)
        self._starting: set[Slot[Explorer]] = set()
        self._idle: deque[Slot[Explorer]] = deque()  # the longest idle is first, so that all take turns
        self._busy: set[Slot[Explorer]] = set()
        self._last_sent: dict[Slot[Explorer], Broadcast] = {}

    def tick(self) -> None:
        """Starts explorers, and gives the next examples to as many idle ones as the rate limiter allows."""
        while self._unstarted and self._unstarted[0].needs_start and len(self._starting) < self._max_starting:
            self._starting.add(slot := self._unstarted.popleft())
            self._pool.start(slot)
        self._recorder.record_explorers_alive(len(self._idle) + len(self._busy))
        count, progress = self._config.traces_per_call, self._learner.progress
        while self._idle and self._replay.may_insert(in_flight=count * len(self._busy)):
            self._busy.add(slot := self._idle.popleft())
            numbers = range(progress.examples, progress.examples + count)
            progress.examples += count
            on_report = partial(self._on_report, slot, progress.step)
            self._pool.call(slot, Explorer.explore, numbers, self._model_to_send(slot), then=on_report)

    def _model_to_send(self, slot: Slot[Explorer]) -> Model | None:
        """Returns the newest model and notes it as sent, or None if the explorer has it already or needs none."""
        newest = self._learner.broadcast
        if not self._needs_weights or self._last_sent.get(slot) is newest:
            return None
        self._last_sent[slot] = newest
        return newest.model

    def _on_ready(self, slot: Slot[Explorer]) -> None:
        """An explorer counts as starting until it has its first model, since importing torch is most of its start."""

        def finish_starting(_: None = None) -> None:
            self._starting.remove(slot)
            self._idle.append(slot)

        if (model := self._model_to_send(slot)) is None:
            finish_starting()
        else:
            self._pool.call(slot, Explorer.receive, model, then=finish_starting)

    def _on_report(self, slot: Slot[Explorer], step_at_start: int, report: ExplorerReport) -> None:
        self._busy.remove(slot)
        self._idle.append(slot)
        if report.receipt:
            self._replay.inserted(report.traces, report.receipt)
        else:
            self._replay.push_failed(report.push_error)
        self._recorder.record_exploration(slot.spec.index, step_at_start, report)

    def _on_lost(self, slot: Slot[Explorer]) -> None:
        self._starting.discard(slot)
        self._busy.discard(slot)
        if slot in self._idle:
            self._idle.remove(slot)
        self._last_sent.pop(slot, None)
        self._unstarted.append(slot)
