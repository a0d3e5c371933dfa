"""The supervisor's side of the explorers: it hands them numbered examples, inputs to solve, and new weights."""

import time
from collections import Counter, deque
from functools import partial
from pathlib import Path

from unrender.actors.adaptation.inputs import FileContents
from unrender.actors.adaptation.jobs import AdaptationJobs
from unrender.actors.adaptation.run_files import frozen_model
from unrender.actors.adaptation.solving import Found, Job, ReadJob, SolveJob
from unrender.actors.backends.backend import Backend, WorkerSpec
from unrender.actors.metrics.recorder import MetricsRecorder
from unrender.actors.supervision.learner_coordinator import Broadcast, LearnerCoordinator
from unrender.actors.supervision.pool import Slot, WorkerPool
from unrender.actors.supervision.replay_coordinator import ReplayCoordinator
from unrender.actors.workers.explorer import Explorer, ExplorerReport
from unrender.contracts.language import Language
from unrender.contracts.trace import SAMPLED_TABLE
from unrender.deploy.config import Config
from unrender.models.model_file import Model


class ExplorerCoordinator:
    """Each explorer is unstarted, starting, idle or busy.

    At most `max_starting` are starting at a time, so that training begins while the rest are still to come. In a run
    that adapts to a folder, some are solvers, which make no traces. So no trace ever waits for a solve.
    """

    def __init__(
        self,
        language: Language,
        config: Config,
        run_dir: Path,
        start_model: Model,
        needs_weights: bool,
        max_starting: int,
        replay: ReplayCoordinator,
        learner: LearnerCoordinator,
        backend: Backend,
        pool: WorkerPool,
        recorder: MetricsRecorder,
    ) -> None:
        self._config, self._adapt = config.explorers, config.adapt
        self._needs_weights = needs_weights
        self._max_starting = max_starting
        self._replay = replay
        self._learner = learner
        self._pool = pool
        self._recorder = recorder
        self._jobs: AdaptationJobs | None = None
        self._frozen: Broadcast | None = None
        if config.adapt.folder:
            self._jobs = AdaptationJobs(language, config, run_dir, learner.progress.run_id, recorder)
            if config.adapt.frozen:
                model = frozen_model(run_dir, start_model)
                self._frozen = Broadcast(model.steps, backend.share(model))
        build = partial(Explorer, language, config.explorers, replay.buffer, config.seed)
        others, solvers = config.adapt.split(config.explorers.count or 1)
        specs = [WorkerSpec("explorer", index, build, cpus=config.explorers.cpus) for index in range(others + solvers)]
        self._unstarted = deque(Slot(spec, backend.start, self._on_ready, self._on_lost) for spec in specs)
        self._solvers = set(list(self._unstarted)[others:])
        self._starting: set[Slot[Explorer]] = set()
        self._idle: deque[Slot[Explorer]] = deque()  # the longest idle is first, so that all take turns
        self._idle_solvers: deque[Slot[Explorer]] = deque()
        self._busy: dict[Slot[Explorer], str] = {}  # the table that each makes traces for
        self._busy_solvers: dict[Slot[Explorer], Job] = {}
        self._last_sent: dict[Slot[Explorer], Broadcast] = {}
        self._shares = config.adapt.shares
        self._turns = dict.fromkeys(self._shares, 0.0)  # of the tables that want traces, the lowest is served
        self._is_serial = not backend.concurrent
        self._started_at, self._solving_seconds = time.monotonic(), 0.0
        self._next_solve_step = float(learner.progress.step)

    def tick(self) -> None:
        """Starts explorers, and gives work to as many idle ones as the rate limiter allows."""
        while self._unstarted and self._unstarted[0].needs_start and len(self._starting) < self._max_starting:
            self._starting.add(slot := self._unstarted.popleft())
            self._pool.start(slot)
        alive = self._idle, self._busy, self._idle_solvers, self._busy_solvers
        self._recorder.record_explorers_alive(sum(map(len, alive)))
        while self._idle and (table := self._next_table()):
            self._explore(self._idle.popleft(), table)
        if jobs := self._jobs:
            jobs.tick()
            while self._idle_solvers and self._may_solve() and (job := jobs.next_job(self._broadcast.step)):
                self._work(self._idle_solvers.popleft(), jobs, job)

    @property
    def _broadcast(self) -> Broadcast:
        return self._frozen or self._learner.broadcast

    def _next_table(self) -> str | None:
        """If explorers are too few for all tables, each gets calls by its share. One that waits saves up no turns."""
        calls = Counter(self._busy.values())
        wanting = [
            table
            for table in self._turns
            if (table == SAMPLED_TABLE or (self._jobs and self._jobs.can_fill(table)))
            and self._replay.may_insert(self._config.traces_per_call * calls[table], table)
        ]
        if not wanting:
            return None
        table = min(wanting, key=self._turns.__getitem__)
        self._turns = {name: max(0.0, turn - self._turns[table]) for name, turn in self._turns.items()}
        self._turns[table] = 1 / self._shares[table]
        return table

    def _explore(self, slot: Slot[Explorer], table: str) -> None:
        count, progress, jobs = self._config.traces_per_call, self._learner.progress, self._jobs
        labelled = jobs.labelled(table, count) if jobs and table != SAMPLED_TABLE else []
        self._busy[slot] = table if labelled else SAMPLED_TABLE
        numbers = range(progress.examples, progress.examples + count)
        progress.examples += count
        model, on_report = self._model_to_send(slot), partial(self._on_report, slot, progress.step)
        if jobs and labelled:
            self._pool.call(slot, Explorer.explore_labelled, numbers, model, table, jobs.root, labelled, then=on_report)
        else:
            self._pool.call(slot, Explorer.explore, numbers, model, then=on_report)

    def _may_solve(self) -> bool:
        if self._adapt.steps_per_solve:
            return self._learner.progress.step >= self._next_solve_step
        allowed_seconds = self._adapt.serial_share * (time.monotonic() - self._started_at)
        return not self._is_serial or self._solving_seconds <= allowed_seconds

    def _work(self, slot: Slot[Explorer], jobs: AdaptationJobs, job: Job) -> None:
        step, weights_step = self._learner.progress.step, self._broadcast.step

        def finish(report: ExplorerReport) -> None:
            del self._busy_solvers[slot]
            self._idle_solvers.append(slot)
            self._solving_seconds += report.busy_seconds
            self._recorder.record_exploration(slot.spec.index, step, report)

        def on_read(job: ReadJob, result: tuple[list[FileContents], ExplorerReport]) -> None:
            finish(result[1])
            jobs.on_read(job, result[0])

        def on_solved(job: SolveJob, result: tuple[Found | str, ExplorerReport]) -> None:
            finish(result[1])
            jobs.on_solved(job, weights_step, result[0])

        self._busy_solvers[slot] = job
        if isinstance(job, ReadJob):
            self._pool.call(slot, Explorer.read, job, jobs.root, then=partial(on_read, job))
        else:
            self._next_solve_step += self._adapt.steps_per_solve or 0
            model = self._model_to_send(slot)
            self._pool.call(slot, Explorer.solve, job, jobs.root, self._adapt, model, then=partial(on_solved, job))

    def _model_to_send(self, slot: Slot[Explorer]) -> Model | None:
        """Returns the newest model and notes it as sent, or None if the explorer has it already or needs none."""
        newest = self._broadcast
        if not (self._needs_weights or slot in self._solvers) or self._last_sent.get(slot) is newest:
            return None
        self._last_sent[slot] = newest
        return newest.model

    def _on_ready(self, slot: Slot[Explorer]) -> None:
        """An explorer counts as starting until it has its first model, since importing torch is most of its start."""

        def finish_starting(_: None = None) -> None:
            self._starting.remove(slot)
            (self._idle_solvers if slot in self._solvers else self._idle).append(slot)

        if (model := self._model_to_send(slot)) is None:
            finish_starting()
        else:
            self._pool.call(slot, Explorer.receive, model, then=finish_starting)

    def _on_report(self, slot: Slot[Explorer], step_at_start: int, report: ExplorerReport) -> None:
        del self._busy[slot]
        self._idle.append(slot)
        if report.receipt:
            self._replay.pushed(report.receipt)
        else:
            self._replay.push_failed(report.push_error)
        self._recorder.record_exploration(slot.spec.index, step_at_start, report)
        if self._jobs:
            for input, cause in report.failures:
                self._jobs.skip(input, cause)

    def _on_lost(self, slot: Slot[Explorer]) -> None:
        self._starting.discard(slot)
        self._busy.pop(slot, None)
        for idle in (self._idle, self._idle_solvers):
            if slot in idle:
                idle.remove(slot)
        self._last_sent.pop(slot, None)
        self._unstarted.append(slot)
        if self._jobs and (job := self._busy_solvers.pop(slot, None)):
            self._jobs.on_lost(job, slot.last_failure)
