"""Scores a policy on problems that have no right program: by fit and length, for each file."""

import statistics
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from unrender.contracts.answer import Answer
from unrender.contracts.language import Refining
from unrender.contracts.problem import Problem
from unrender.program.statements import written_calls
from unrender.search.solver import Solver


class _Score(NamedTuple):
    fit: float
    statements: int
    seconds: float


class FitScores:
    def __init__(self) -> None:
        self._files: defaultdict[str, list[_Score]] = defaultdict(list)

    def __len__(self) -> int:
        return sum(map(len, self._files.values()))

    def add(self, solver: Solver[Refining], path: Path, problem: Problem) -> Answer:
        """Solves a problem of the file at `path`, records its scores, and returns the best answer."""
        started = time.perf_counter()
        best = solver.solve(problem)[0]
        self._files[path.name].append(_Score(best.fit, len(written_calls(best.program)), time.perf_counter() - started))
        return best

    def summary(self) -> dict[str, Any]:
        files = {name: _means(scores) for name, scores in self._files.items()}
        return {**_means([score for scores in self._files.values() for score in scores]), "files": files}

    def table(self) -> dict[str, str]:
        summary = self.summary()
        row = "mean fit {mean_fit:.3f}, mean statements {mean_statements:.2f}, problems {problems}".format_map
        rows = {name: row(means) for name, means in summary["files"].items()}
        return (
            rows
            | ({"all": row(summary)} if len(rows) > 1 else {})
            | {"median time": f"{summary['median_seconds']:.2f} s"}
        )


def _means(scores: list[_Score]) -> dict[str, float]:
    return {
        "problems": len(scores),
        "mean_fit": statistics.fmean(score.fit for score in scores),
        "mean_statements": statistics.fmean(score.statements for score in scores),
        "median_seconds": statistics.median(score.seconds for score in scores),
    }
