"""The scores of `unrender evaluate` and of the evaluator, on problems whose programs are known.

To add a score, record it in `Scores.add`, and report it in `summary` (JSON) and `table` (text and the report). Problems
with no known program are scored in `unlabelled.py`. An F1 for one language needs only that language's `tallies`.
"""

import statistics
import time
from dataclasses import dataclass, field, replace

from unrender.contracts.answer import Answer
from unrender.contracts.language import Language, Scoring, Tally
from unrender.contracts.problem import Example
from unrender.program.statements import written_calls
from unrender.search.solver import Solver

TOP_KS = (1, 10, 100)


@dataclass
class Scores:
    """One entry to an example. A rank counts from 1, and is None if the right program was not among the answers."""

    ranks: list[int | None] = field(default_factory=list)
    fits: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    statements: int = 0
    """In all the best answers."""
    label_statements: int = 0
    tallies: dict[str, Tally] = field(default_factory=dict)

    def add(self, solver: Solver[Language], example: Example) -> Answer:
        """Solves the example, records its scores, and returns the best answer."""
        language, started = solver.language, time.perf_counter()
        answers = replace(solver, top=max(TOP_KS)).solve(example.problem)
        self.seconds.append(time.perf_counter() - started)
        right = (rank for rank, answer in enumerate(answers, 1) if language.is_right(example, answer.program))
        self.ranks.append(next(right, None))
        self.fits.append(answers[0].fit)
        self.statements += len(written_calls(answers[0].program))
        self.label_statements += len(written_calls(example.program))
        for kind, tally in language.tallies(example, answers[0].program).items():
            self.tallies[kind] = tally.plus(self.tallies.get(kind, Tally()))
        return answers[0]

    def within(self, k: int) -> int:
        """How many examples have the right program among their k best answers."""
        return sum(rank is not None and rank <= k for rank in self.ranks)

    def summary(self) -> dict[str, float]:
        return {
            "problems": len(self.ranks),
            **{f"top_{k}": self.within(k) / len(self.ranks) for k in TOP_KS},
            "mean_fit": statistics.fmean(self.fits),
            "median_seconds": statistics.median(self.seconds),
            "perfect_fits": self.fits.count(1),
            "statements": self.statements,
            "label_statements": self.label_statements,
            **{f"{kind}_f1": tally.f1 for kind, tally in self.tallies.items()},
        }

    def table(self, language: Scoring) -> dict[str, str]:
        """The summary, for a person. In an `exact` language a right answer is one that is short enough."""
        summary, count = self.summary(), len(self.ranks)
        right = "right" if language.scored_by_fit else "exact"
        rows = {f"top-{k}": f"{summary[f'top_{k}']:.1%} ({self.within(k)} of {count} {right})" for k in TOP_KS}
        if language.scored_by_fit:
            rows["statements"] = (
                f"{self.statements / count:.2f} each, against the labels' {self.label_statements / count:.2f}"
            )
        if language.exact:
            rows = {
                "exact": f"{summary['perfect_fits']} of {count}",
                "top-1": f"{summary['top_1']:.1%} ({self.within(1)} of {count} exact and no longer than the reference)",
                "statements": f"{self.statements}, against the reference's {self.label_statements}",
            }
        rows |= {f"{kind} F1": f"{tally.f1:.3f}" for kind, tally in self.tallies.items()}
        return rows | {"mean fit": f"{summary['mean_fit']:.3f}", "median time": f"{summary['median_seconds']:.2f} s"}
