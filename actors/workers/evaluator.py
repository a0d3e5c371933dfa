"""The evaluator: it tries the learner's weights on problems that training never sees."""

import io
import logging
import time
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from unrender.actors.workers.network_copy import NetworkCopy
from unrender.arrays import Array
from unrender.contracts.answer import Answer
from unrender.contracts.blame import blaming
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.evaluation.data_sets import Case, DataSet
from unrender.evaluation.scoring import Result, Scores
from unrender.models.model_file import Model
from unrender.pictures.images import to_png
from unrender.search.solver import Solver

_log = logging.getLogger(__name__)
_SOLVED_FIT = 0.9
"""Where no program is the right one, an answer that fits this well is pictured as solved."""
_PANEL_SIDE = 256


class Assignment(NamedTuple):
    """The problems of one call: from `start` to before `stop` in the named data set, or as many as take `seconds`."""

    data: str
    start: int
    stop: int
    seconds: float
    pictures: Mapping[str, int]
    """How many are still wanted of `solved` and of `failed` problems."""


@dataclass
class EvaluatorReport:
    """What one call of the evaluator did."""

    results: list[Result] = field(default_factory=list)
    checksums: list[int] = field(default_factory=list)
    """Of each result's problem, so that a change in the problems is noticed."""
    errors: list[str] = field(default_factory=list)
    """One for each problem that could no longer be read."""
    pictures: dict[str, list[bytes]] = field(default_factory=dict)
    busy_seconds: float = 0.0

    @property
    def problems(self) -> int:
        return len(self.results) + len(self.errors)


class Evaluator:
    """An evaluation is split into short calls, so that the supervisor can take a long silence for a fault.

    The supervisor keeps the results, so a new evaluator goes on where a lost one stopped. To stay cheap it scores the
    greedy program, with no reflections and no refiner.
    """

    def __init__(self, language: Language, data_sets: Mapping[str, DataSet]) -> None:
        self._language = language.for_scoring()
        self._data_sets = data_sets
        self._network_copy = NetworkCopy(language)
        # The reader is kept between calls, since one file may hold thousands of problems.
        self._cases: Iterator[Case] = iter(())
        self._position: tuple[str, int] | None = None
        self._errors: list[str] = []
        self._can_draw = True

    def score(self, model: Model, assignment: Assignment) -> EvaluatorReport:
        """Solves at least one of the problems, or finds that none is left that can be read."""
        started, report, scores = time.perf_counter(), EvaluatorReport(), Scores()
        solver = Solver(self._language, self._network_copy.update(model), simulations=1, reflect=False, tune=False)
        self._errors = report.errors
        for case in self._cases_from(assignment.data, assignment.start):
            with blaming(self._language, case.name, case.label):
                answer = scores.add_case(solver, case)
            report.results.append(scores.results[-1])
            report.checksums.append(_checksum(case.problem))
            outcome = "solved" if self._is_solved(scores.results[-1]) else "failed"
            if len(pictures := report.pictures.setdefault(outcome, [])) < assignment.pictures.get(outcome, 0):
                pictures += self._pictures(case, answer)
            is_late = time.perf_counter() - started > assignment.seconds
            if is_late or assignment.start + report.problems >= assignment.stop:
                break
        self._position = assignment.data, assignment.start + report.problems
        report.busy_seconds = time.perf_counter() - started
        if self._position[1] == len(self._data_sets[assignment.data]):
            _log.info("scored step %d on the %s problems", model.steps, assignment.data)
        return report

    def _cases_from(self, name: str, start: int) -> Iterator[Case]:
        if self._position != (name, start):
            data = self._data_sets[name]
            rest = replace(data, entries=data.entries[start:])
            self._cases = rest.cases(self._language, self._skip if name == "validation" else None)
        return self._cases

    def _skip(self, error: UnrenderError) -> None:
        self._errors.append(str(error))

    def _is_solved(self, result: Result) -> bool:
        if result.label_statements is None or self._language.scored_by_fit:
            return result.fit >= (1 if self._language.exact else _SOLVED_FIT)
        return result.rank == 1

    def _pictures(self, case: Case, answer: Answer) -> list[bytes]:
        """A PNG of the input beside the answer. A language that fails to draw them gets none, and trains on."""
        language = self._language
        if not self._can_draw:
            return []
        try:
            drawn = language.writers["png"](answer.program, case.problem)
            assert isinstance(drawn, bytes)
            return [to_png(np.hstack([_panel(language.picture(case.problem)), _panel(drawn)]))]
        except Exception:
            _log.exception("the %s language failed to draw %s, so there will be no pictures", language.name, case.name)
            self._can_draw = False
            return []


def _panel(png: bytes) -> Array:
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    return np.asarray(ImageOps.pad(picture, (_PANEL_SIDE, _PANEL_SIDE), color="lightgrey"))


def _checksum(problem: Problem) -> int:
    return zlib.crc32(b"".join(array.tobytes() for array in (problem.target, problem.start) if array is not None))
