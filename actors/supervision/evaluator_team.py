"""The supervisor's side of the evaluator."""

from functools import partial

from unrender.actors.backends.placement import Job, Placement
from unrender.actors.metrics.recorder import Metrics
from unrender.actors.supervision.crew import Crew, Post
from unrender.actors.supervision.learner_team import LearnerTeam
from unrender.actors.workers.evaluator import Evaluator, EvaluatorReport
from unrender.deploy.config import EvaluatorConfig

from unrender.contracts.language import Language


class EvaluatorTeam:
    def __init__(
        self,
        language: Language,
        config: EvaluatorConfig,
        learner: LearnerTeam,
        placement: Placement,
        crew: Crew,
        metrics: Metrics,
    ) -> None:
        self._config = config
        self._learner = learner
        self._crew = crew
        self._metrics = metrics
        self._post = Post(Job("evaluator", 0, partial(Evaluator, language, config.problems)), placement.start)
        self._period = 0

    def tick(self) -> None:
        if self._config.problems and self._post.vacant and self._learner.ready:
            self._crew.fill(self._post)
        broadcast = self._learner.broadcast
        if self._post.idle and (period := broadcast.step // self._config.interval_steps) != self._period:
            self._period = period
            self._crew.call(self._post, "begin", broadcast.model, then=self._heard)

    def _heard(self, report: EvaluatorReport) -> None:
        self._metrics.evaluated(report)
        if report.solve_rate is None:
            self._crew.call(self._post, "go_on", then=self._heard)
