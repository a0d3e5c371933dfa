"""The supervisor's side of the evaluator."""

from functools import partial

from unrender.actors.backends.backend import Backend, WorkerSpec
from unrender.actors.metrics.recorder import Metrics
from unrender.actors.supervision.learner_coordinator import LearnerCoordinator
from unrender.actors.supervision.pool import Slot, WorkerPool
from unrender.actors.workers.evaluator import Evaluator, EvaluatorReport
from unrender.deploy.config import EvaluatorConfig

from unrender.contracts.language import Language


class EvaluatorCoordinator:
    def __init__(
        self,
        language: Language,
        config: EvaluatorConfig,
        learner: LearnerCoordinator,
        backend: Backend,
        pool: WorkerPool,
        metrics: Metrics,
    ) -> None:
        self._config = config
        self._learner = learner
        self._pool = pool
        self._metrics = metrics
        self._slot = Slot(WorkerSpec("evaluator", 0, partial(Evaluator, language, config.problems)), backend.start)
        self._period = 0

    def tick(self) -> None:
        if self._config.problems and self._slot.needs_start and self._learner.ready:
            self._pool.start(self._slot)
        broadcast = self._learner.broadcast
        if self._slot.idle and (period := broadcast.step // self._config.interval_steps) != self._period:
            self._period = period
            self._pool.call(self._slot, Evaluator.begin, broadcast.model, then=self._heard)

    def _heard(self, report: EvaluatorReport) -> None:
        self._metrics.evaluated(report)
        if report.solve_rate is None:
            self._pool.call(self._slot, Evaluator.go_on, then=self._heard)
