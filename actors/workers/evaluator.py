"""The evaluator: it tries the learner's newest weights on problems that training never sees."""

import logging
import time
from typing import NamedTuple

from unrender.actors.workers.network_copy import NetworkCopy
from unrender.models.model_file import Model

from unrender.contracts.blame import blaming
from unrender.contracts.language import Language
from unrender.evaluation.examples import unseen_example
from unrender.evaluation.scoring import Scores
from unrender.search.solver import Solver

_log = logging.getLogger(__name__)
_PROBLEMS_PER_CALL = 10


class EvaluatorReport(NamedTuple):
    """`solve_rate` is None until the last problem is done."""

    problems: int
    busy_seconds: float
    solve_rate: float | None


class Evaluator:
    """It works in short calls, so that silence still means a fault. To stay cheap it takes the greedy program, with
    no reflections and no refiner.
    """

    def __init__(self, language: Language, problems: int) -> None:
        self._language = language.for_scoring()
        self._problems = problems
        self._network_copy = NetworkCopy(language)

    def begin(self, model: Model) -> EvaluatorReport:
        self._solver = Solver(
            self._language, self._network_copy.update(model), simulations=1, reflect=False, tune=False
        )
        self._scores = Scores()
        return self.go_on()

    def go_on(self) -> EvaluatorReport:
        started, scores, before = time.perf_counter(), self._scores, len(self._scores.ranks)
        for number in range(before, min(self._problems, before + _PROBLEMS_PER_CALL)):
            example = unseen_example(self._language, number)
            with blaming(self._language, f"unseen example {number}", example.program):
                scores.add(self._solver, example)
        solve_rate = None
        if len(scores.ranks) == self._problems:
            solve_rate = scores.within(1) / self._problems
            _log.info("step %s solves %d of %d", self._network_copy.version, scores.within(1), self._problems)
        return EvaluatorReport(len(scores.ranks) - before, time.perf_counter() - started, solve_rate)
