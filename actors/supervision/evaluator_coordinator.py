"""The supervisor's side of the evaluator: it starts an evaluation every `evaluator.interval_steps` steps."""

from functools import partial

from unrender.actors.backends.backend import Backend, WorkerSpec
from unrender.actors.metrics.recorder import MetricsRecorder
from unrender.actors.supervision.learner_coordinator import LearnerCoordinator
from unrender.actors.supervision.pool import Slot, WorkerPool
from unrender.actors.workers.evaluator import Evaluator, EvaluatorReport
from unrender.contracts.language import Language
from unrender.deploy.config import EvaluatorConfig


class EvaluatorCoordinator:
    def __init__(
        self,
        language: Language,
        config: EvaluatorConfig,
        learner: LearnerCoordinator,
        backend: Backend,
        pool: WorkerPool,
        recorder: MetricsRecorder,
    ) -> None:
        self._config = config
        self._learner = learner
        self._pool = pool
        self._recorder = recorder
        self._slot = Slot(WorkerSpec("evaluator", 0, partial(Evaluator, language, config.problems)), backend.start)
        self._evaluated_interval = 0

    def tick(self) -> None:
        """Starts the evaluator once the learner is up, and hands it the first weights of each new interval."""
        if self._config.problems and self._slot.needs_start and self._learner.ready:
            self._pool.start(self._slot)
        broadcast = self._learner.broadcast
        interval = broadcast.step // self._config.interval_steps
        if self._slot.idle and interval != self._evaluated_interval:
            self._evaluated_interval = interval
            self._pool.call(self._slot, Evaluator.begin, broadcast.model, then=self._on_report)

    def _on_report(self, report: EvaluatorReport) -> None:
        self._recorder.record_evaluation(report)
        if report.solve_rate is None:
            self._pool.call(self._slot, Evaluator.solve_more, then=self._on_report)
