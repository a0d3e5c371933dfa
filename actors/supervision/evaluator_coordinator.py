"""The supervisor's side of the evaluator: it chooses the weights to score, records the scores, and keeps the best."""

import logging
from collections import deque
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from unrender.actors.backends.backend import Backend, WorkerSpec
from unrender.actors.metrics.recorder import MetricsRecorder
from unrender.actors.supervision.evaluation import Evaluation
from unrender.actors.supervision.learner_coordinator import LearnerCoordinator
from unrender.actors.supervision.pool import Slot, WorkerPool
from unrender.actors.workers.evaluator import Evaluator, EvaluatorReport
from unrender.contracts.language import Language
from unrender.deploy.config import Config
from unrender.evaluation.data_sets import DataSet
from unrender.learner.best import BestCheckpoint
from unrender.models.model_file import Model

_log = logging.getLogger(__name__)
_PROBLEMS_PER_CALL = 10
_SECONDS_PER_CALL = 10
"""A call starts no further problem after this long, nor after a quarter of its time limit."""
_PICTURES = 3
_LOSSES_PER_PROBLEM = 3
"""After a loss, problems go out one at a time. One that is in hand at this many losses in a row is left out."""


class EvaluatorCoordinator:
    """It scores the weights of `--init`, the first ones of each `evaluator.interval_steps`, and the final ones."""

    def __init__(
        self,
        language: Language,
        config: Config,
        run_dir: Path,
        data_sets: Mapping[str, DataSet],
        learner: LearnerCoordinator,
        backend: Backend,
        pool: WorkerPool,
        recorder: MetricsRecorder,
    ) -> None:
        self._language = language.for_scoring()
        self._config = config
        self._data_sets = data_sets
        self._learner = learner
        self._backend = backend
        self._pool = pool
        self._recorder = recorder
        self._best = BestCheckpoint(run_dir, learner.origin)
        spec = WorkerSpec("evaluator", 0, partial(Evaluator, language, data_sets))
        self._slot = Slot(spec, backend.start, on_lost=self._on_lost)
        self._queue: deque[Evaluation] = deque()
        self._periodic: Evaluation | None = None
        self._former_best: Evaluation | None = None
        self._evaluated_interval = 0
        self._scored_step: int | None = None
        self._is_finishing = False
        self._in_hand: tuple[str, int] | None = None
        self._losses = 0  # since the evaluator last answered
        self._left_out: set[tuple[str, int]] = set()
        self._warnings: set[str] = set()
        learner.on_rollback = self._on_rollback
        if data_sets and learner.progress.init_digest and not learner.progress.step:
            self._enqueue(learner.published_model, learner.broadcast.model)

    def tick(self) -> None:
        """Starts the evaluator once the learner is up, and hands it the first weights of each new interval."""
        if self._data_sets and self._slot.needs_start and self._learner.ready:
            self._pool.start(self._slot)
        broadcast = self._learner.broadcast
        interval = broadcast.step // self._config.evaluator.interval_steps
        if self._slot.idle and not self._queue and interval != self._evaluated_interval:
            self._evaluated_interval = interval
            self._periodic = self._enqueue(self._learner.published_model, broadcast.model)
        self._advance()

    def finish(self) -> bool:
        """Scores the weights of the last checkpoint. Call it, and wait on the pool, until it returns True."""
        self._learner.clear_met_save_request()
        if self._data_sets and not self._is_finishing:
            self._is_finishing, step = True, self._learner.saved_step
            if self._periodic and self._periodic in self._queue and self._periodic.model.steps != step:
                self._queue.remove(self._periodic)
            if step not in (self._scored_step, *(evaluation.model.steps for evaluation in self._queue)):
                self._enqueue(self._learner.saved_model())
        if self._queue and self._losses >= self._config.faults.max_crashes:
            _log.warning("The evaluator was lost %d times in a row, so the final weights have no score.", self._losses)
            self._queue.clear()
        if self._queue and self._slot.needs_start:
            self._pool.start(self._slot)
        self._advance()
        return not self._queue

    def _enqueue(self, model: Model, shared: Model | None = None) -> Evaluation:
        pictures = _PICTURES if self._config.metrics.tensorboard else 0
        self._queue.append(Evaluation(model, shared or self._backend.share(model), self._data_sets, pictures))
        return self._queue[-1]

    def _advance(self) -> None:
        """Concludes the oldest evaluation if it is complete, or else hands an idle evaluator its next problems."""
        while self._queue and self._slot.idle:
            evaluation = self._queue[0]
            if (position := evaluation.position) is None:
                self._conclude(self._queue.popleft())
            elif position in self._left_out:
                evaluation.add(position[0], EvaluatorReport(errors=["left out"]))
            else:
                self._call(evaluation, *position)

    def _call(self, evaluation: Evaluation, name: str, start: int) -> None:
        stops = [number for data, number in self._left_out if data == name and number > start]
        stop = min([start + (1 if self._losses else _PROBLEMS_PER_CALL), *stops])
        seconds = min(_SECONDS_PER_CALL, self._config.faults.call_timeout_seconds / 4)
        self._in_hand = name, start
        on_report = partial(self._on_report, evaluation, name)
        assignment = evaluation.assignment(stop, seconds)
        self._pool.call(self._slot, Evaluator.score, evaluation.shared, assignment, then=on_report)

    def _on_report(self, evaluation: Evaluation, name: str, report: EvaluatorReport) -> None:
        self._in_hand, self._losses = None, 0
        self._recorder.record_scoring(report.problems, report.busy_seconds)
        for error in report.errors:
            self._leave_out(error)
        evaluation.add(name, report)
        # The next call waits for a tick, or in a serial run a large folder would keep the loop from all else.
        if self._queue and self._queue[0].position is None:
            self._conclude(self._queue.popleft())

    def _conclude(self, evaluation: Evaluation) -> None:
        model, former = evaluation.model, self._best.kept
        score = evaluation.deciding_score(self._language)
        is_comparable = bool(former and former.score and score and former.score.digest == score.digest)
        if evaluation is self._former_best:  # its step is long past, so it only competes, and adds no point to a curve
            if score and is_comparable:
                self._best.offer(model, score)
            return
        self._scored_step = model.steps
        self._recorder.record_scores(model.steps, evaluation.measures(self._language), evaluation.pictures)
        if score and self._best.offer(model, score):
            _log.debug("step %d is the best so far, with %s", model.steps, score)
        if score and former and not is_comparable:
            self._former_best = self._enqueue(former.model)

    def _on_rollback(self, step: int) -> None:
        """Drops the evaluation of weights that the learner has lost. A best checkpoint among them stays."""
        if self._periodic and self._periodic in self._queue and self._periodic.model.steps > step:
            self._queue.remove(self._periodic)
        if self._scored_step is not None and self._scored_step > step:
            self._scored_step = None

    def _on_lost(self, slot: Slot[Evaluator]) -> None:
        self._losses += 1
        position, self._in_hand = self._in_hand, None
        if position and self._losses % _LOSSES_PER_PROBLEM == 0:
            self._left_out.add(position)
            name = self._data_sets[position[0]].entries[position[1]].name
            self._leave_out(f"{name}: the evaluator keeps being lost on it")

    def _leave_out(self, cause: str) -> None:
        if cause not in self._warnings:
            self._warnings.add(cause)
            _log.warning("%s; it is left out of the scores", cause)
