"""The evaluator: it tries the learner's newest weights on problems that training never sees."""

import logging
import time
from typing import NamedTuple

from unrender.actors.workers.network_copy import NetworkCopy
from unrender.contracts.blame import blaming
from unrender.contracts.language import Language
from unrender.evaluation.examples import unseen_example
from unrender.evaluation.scoring import Scores
from unrender.models.model_file import Model
from unrender.search.solver import Solver

_log = logging.getLogger(__name__)
_PROBLEMS_PER_CALL = 10


class EvaluatorReport(NamedTuple):
    """What one call of the evaluator did."""

    problems: int
    busy_seconds: float
    solve_rate: float | None
    """The result of the whole evaluation. It is None until the last problem is done."""


class Evaluator:
    """An evaluation is split into short calls, so that the supervisor can take a long silence for a fault.

    To stay cheap it scores the greedy program, with no reflections and no refiner.
    """

    def __init__(self, language: Language, problems: int) -> None:
        self._language = language.for_scoring()
        self._problems = problems
        self._network_copy = NetworkCopy(language)

    def begin(self, model: Model) -> EvaluatorReport:
        """Starts an evaluation of this model, and solves the first few problems."""
        network = self._network_copy.update(model)
        self._solver = Solver(self._language, network, simulations=1, reflect=False, tune=False)
        self._scores = Scores()
        return self.solve_more()

    def solve_more(self) -> EvaluatorReport:
        """Solves the next few problems. Call it until a report has a `solve_rate`."""
        started, scores, done = time.perf_counter(), self._scores, len(self._scores.ranks)
        numbers = range(done, min(self._problems, done + _PROBLEMS_PER_CALL))
        for number in numbers:
            example = unseen_example(self._language, number)
            with blaming(self._language, f"unseen example {number}", example.program):
                scores.add(self._solver, example)
        solve_rate = None
        if numbers.stop == self._problems:
            solve_rate = scores.within(1) / self._problems
            _log.info("step %s solves %d of %d", self._network_copy.step, scores.within(1), self._problems)
        return EvaluatorReport(len(numbers), time.perf_counter() - started, solve_rate)
