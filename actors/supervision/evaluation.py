"""One evaluation: the weights that are being scored, and the results that have come in so far."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from unrender.actors.workers.evaluator import Assignment, EvaluatorReport
from unrender.contracts.language import Language
from unrender.deploy.config import EvaluatorConfig
from unrender.evaluation.data_sets import DataSet, open_data_set, synthetic_data_set
from unrender.evaluation.scoring import Scores
from unrender.learner.checkpoint import BestScore
from unrender.models.model_file import Model

_NAMES = {"top_1": "solve_rate", "top_10": None, "top_100": None}
"""Greedy search gives one answer, so it has a solve rate and no further ranks."""


def open_data_sets(language: Language, config: EvaluatorConfig) -> dict[str, DataSet]:
    """The problems to score on, by name. The first set chooses the best weights. A folder with a fault is refused."""
    data_sets = {}
    if config.data:
        data_sets["validation"] = open_data_set(language.for_scoring(), Path(config.data).expanduser().absolute())
        data_sets["validation"].require_sound()
    if config.problems:
        data_sets["synthetic"] = synthetic_data_set(config.problems)
    return data_sets


class Evaluation:
    """`shared` is the model as `Backend.share` gave it. `pictures` is how many are wanted of each outcome and set."""

    def __init__(self, model: Model, shared: Model, data_sets: Mapping[str, DataSet], pictures: int) -> None:
        self.model = model
        self.shared = shared
        self.pictures: dict[str, list[bytes]] = defaultdict(list)
        self._data_sets = data_sets
        self._pictures_wanted = pictures
        self._done = dict.fromkeys(data_sets, 0)
        self._scores = {name: Scores() for name in data_sets}
        self._checksums: dict[str, list[int]] = {name: [] for name in data_sets}

    @property
    def position(self) -> tuple[str, int] | None:
        """The data set and the number of the next problem, or None once all are done."""
        return next(((name, done) for name, done in self._done.items() if done < len(self._data_sets[name])), None)

    def assignment(self, stop: int, seconds: float) -> Assignment:
        assert self.position is not None
        name, start = self.position
        had = {outcome: len(self.pictures.get(f"{name}/{outcome}", ())) for outcome in ("solved", "failed")}
        wanted = {outcome: self._pictures_wanted - count for outcome, count in had.items()}
        return Assignment(name, start, min(stop, len(self._data_sets[name])), seconds, wanted)

    def add(self, name: str, report: EvaluatorReport) -> None:
        self._done[name] += report.problems
        self._scores[name].results += report.results
        self._checksums[name] += report.checksums
        for outcome, pictures in report.pictures.items():
            if pictures:
                self.pictures[f"{name}/{outcome}"] += pictures

    def measures(self, language: Language) -> dict[str, dict[str, float]]:
        """By data set and measure, with each set's main measure first."""
        by_set = {}
        for name, scores in self._scores.items():
            if scores.results:
                values = scores.measures(language)
                keys = (scores.headline(language), *values)
                by_set[name] = {new: values[key] for key in keys if (new := _NAMES.get(key, key))}
        return by_set

    def deciding_score(self, language: Language) -> BestScore | None:
        """The main measure on the first data set, unless none of its problems could be read."""
        name, data = next(iter(self._data_sets.items()))
        if not (measures := self.measures(language).get(name)):
            return None
        measure, value = next(iter(measures.items()))
        labels = [entry.label for entry in data.entries]
        digest = hashlib.sha256(repr((measure, self._checksums[name], labels)).encode()).hexdigest()[:12]
        count = len(self._checksums[name])
        problems = f"{count} {data.source}" if name == "synthetic" else f"{count} problems in {data.source}"
        return BestScore(measure, value, problems, digest)
