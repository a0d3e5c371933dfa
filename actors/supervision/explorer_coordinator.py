"""The supervisor's side of the explorers: it hands out numbered examples and new weights."""

from collections import deque
from functools import partial

from unrender.actors.backends.backend import Backend, WorkerSpec
from unrender.actors.metrics.recorder import Metrics
from unrender.actors.supervision.learner_coordinator import Broadcast, LearnerCoordinator
from unrender.actors.supervision.pool import Slot, WorkerPool
from unrender.actors.supervision.replay_coordinator import ReplayCoordinator
from unrender.actors.workers.explorer import Explorer, ExplorerReport
from unrender.deploy.config import Config

from unrender.contracts.language import Language


class ExplorerCoordinator:
    """At most `starting_at_once` load at a time, so that training begins while the rest are still to come."""

    def __init__(
        self,
        language: Language,
        config: Config,
        starting_at_once: int,
        shards: ReplayCoordinator,
        learner: LearnerCoordinator,
        backend: Backend,
        pool: WorkerPool,
        metrics: Metrics,
    ) -> None:
        self._config = config.explorers
        self._starting_at_once = starting_at_once
        self._shards = shards
        self._learner = learner
        self._pool = pool
        self._metrics = metrics
        build = partial(Explorer, language, config.explorers, shards.buffer, config.seed)
        self._slots = [
            Slot(
                WorkerSpec("explorer", index, build, cpus=config.explorers.cpus), backend.start, self._ready, self._lost
            )
            for index in range(config.explorers.count or 1)
        ]
        self._unstarted = deque(self._slots)
        self._starting: set[Slot] = set()
        self._waiting: deque[Slot] = deque()  # the longest idle first, so that all take turns
        self._working: set[Slot] = set()
        self._holds: dict[Slot, Broadcast] = {}

    def tick(self) -> None:
        while self._unstarted and self._unstarted[0].needs_start and len(self._starting) < self._starting_at_once:
            self._starting.add(slot := self._unstarted.popleft())
            self._pool.start(slot)
        self._metrics.explorers.set(len(self._waiting) + len(self._working))
        count, progress = self._config.traces_per_call, self._learner.progress
        while self._waiting and self._shards.may_insert(count * len(self._working)):
            self._working.add(slot := self._waiting.popleft())
            numbers = range(progress.examples, progress.examples + count)
            progress.examples += count
            then = partial(self._explored, slot, progress.step)
            self._pool.call(slot, Explorer.explore, numbers, self._news_for(slot), then=then)

    def _news_for(self, slot: Slot) -> object:
        newest = self._learner.broadcast
        if not self._config.use_network or self._holds.get(slot) is newest:
            return None
        self._holds[slot] = newest
        return newest.model

    def _ready(self, slot: Slot) -> None:
        def loaded(_: object = None) -> None:
            self._starting.remove(slot)
            self._waiting.append(slot)

        if (model := self._news_for(slot)) is None:
            loaded()
        else:  # importing torch is most of its start
            self._pool.call(slot, Explorer.receive, model, then=loaded)

    def _explored(self, slot: Slot, step_at_start: int, report: ExplorerReport) -> None:
        self._working.remove(slot)
        self._waiting.append(slot)
        if isinstance(report.pushed_to, str):
            self._shards.refused(report.pushed_to)
        else:
            self._shards.inserted(report.traces, *report.pushed_to)
        self._metrics.explored(slot.spec.index, step_at_start, report)

    def _lost(self, slot: Slot) -> None:
        self._starting.discard(slot)
        self._working.discard(slot)
        if slot in self._waiting:
            self._waiting.remove(slot)
        self._holds.pop(slot, None)
        self._unstarted.append(slot)
