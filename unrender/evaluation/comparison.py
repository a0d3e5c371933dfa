"""One or more models, scored with one search on the same problems, and the JSON that `unrender evaluate` prints."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from unrender.contracts.answer import Answer
from unrender.contracts.language import Language
from unrender.evaluation.data_sets import Case
from unrender.evaluation.intervals import CONFIDENCE, Estimate, difference, estimate
from unrender.evaluation.scoring import Result, Scores
from unrender.search.solver import Solver


class ModelRecord(NamedTuple):
    """Which model was scored. The last four fields are None if its file does not record its run."""

    path: str
    step: int
    run: str | None = None
    run_id: str | None = None
    seed: int | None = None
    version: str | None = None


@dataclass(frozen=True)
class ScoredModel:
    record: ModelRecord
    solver: Solver[Language]
    scores: Scores = field(default_factory=Scores)

    def estimates(self) -> dict[str, Estimate]:
        return {name: estimate(ratio) for name, ratio in self.scores.ratios(self.solver.language).items()}

    def differences(self, baseline: "ScoredModel") -> dict[str, Estimate]:
        """By how much each measure that both have is above the baseline's."""
        own, others = (model.scores.ratios(self.solver.language) for model in (self, baseline))
        return {name: difference(ratio, others[name]) for name, ratio in own.items() if name in others}


class Comparison:
    """The first model is the baseline. The solvers differ only in their policies."""

    def __init__(self, models: Sequence[ScoredModel], data: str | None) -> None:
        self.models = models
        self.data = data
        """The folder, or None for unseen synthetic problems."""
        self.solver = models[0].solver
        self.skipped: list[str] = []
        """Why each example that was left out could not be scored."""
        self.budgets: set[int] = set()
        """The numbers of simulations that were used, since a language may choose one for each problem."""

    def add(self, case: Case) -> list[Answer]:
        """Solves the case with every model, and returns their best answers."""
        self.budgets.add(self.solver.simulations or self.solver.language.simulations_for(case.problem))
        return [model.scores.add_case(model.solver, case) for model in self.models]

    def missed(self, model: ScoredModel) -> list[str]:
        """The names of the folder's labelled problems whose best answer is wrong."""
        results = model.scores.results if self.data and model.scores.labelled else []
        return [result.name for result in results if result.rank != 1]

    def to_json(self) -> dict[str, Any]:
        """One model's scores stand at the top level, and those of several under `models`."""
        first, *others = self.models
        common = {
            "language": self.solver.language.name,
            "data": self.data,
            "search": self.solver.search,
            "simulations": max(self.budgets),
            "max_statements": self.solver.max_statements,
            "tune": self.solver.tune,
            "value": self.solver.value,
            "problems": len(first.scores.results),
            "skipped": len(self.skipped),
            "faults": self.skipped,
            "headline": first.scores.headline(self.solver.language),
            "confidence": CONFIDENCE,
        }
        if not others:
            return common | self._model_json(first)
        models = [self._model_json(first)]
        for model in others:
            differences = {name: found._asdict() for name, found in model.differences(first).items()}
            models.append(self._model_json(model) | {"differences": differences})
        return common | {"models": models}

    def _model_json(self, model: ScoredModel) -> dict[str, Any]:
        scores, estimates = model.scores, model.estimates()
        files = {} if scores.labelled else {"files": {name: part.summary() for name, part in scores.by_file().items()}}
        return {
            "model": model.record._asdict(),
            **{name: found.value for name, found in estimates.items()},
            **scores.summary(),
            **files,
            "intervals": {name: [found.low, found.high] for name, found in estimates.items()},
            "missed": self.missed(model),
            "results": list(map(_result_json, scores.results)),
        }


def _result_json(result: Result) -> dict[str, Any]:
    fields = {"name": result.name, "fit": result.fit, "statements": result.statements, "seconds": result.seconds}
    if result.label_statements is None:
        return fields
    return fields | {
        "right": result.rank == 1,
        "rank": result.rank,
        "label_statements": result.label_statements,
        "tallies": {kind: tally._asdict() for kind, tally in result.tallies.items()},
    }
