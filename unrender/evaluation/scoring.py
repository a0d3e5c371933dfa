"""The scores of `unrender evaluate` and of the evaluator: each problem's result, and the measures that they add up to.

To add a measure, record what it needs in `Result`, and define it in `Scores.ratios`. An F1 for one language needs only
that language's `tallies`.
"""

import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.contracts.answer import Answer
from unrender.contracts.language import Language, Scoring, Tally
from unrender.contracts.problem import Example
from unrender.errors import UnrenderError
from unrender.evaluation.data_sets import Case
from unrender.program.statements import written_calls
from unrender.search.solver import Solver

TOP_KS = (1, 10, 100)


class Result(NamedTuple):
    """How one problem went. The fit, the statements and the tallies are those of the best answer."""

    name: str
    file: str
    fit: float
    statements: int
    seconds: float
    label_statements: int | None = None
    """None if the problem has no label."""
    rank: int | None = None
    """Of the right answer, from 1. None if it is not among the answers, or not known."""
    tallies: Mapping[str, Tally] = {}


class Ratio(NamedTuple):
    """A measure as a ratio of two sums, with one term [problem] of each. A mean has denominators of 1."""

    numerators: Array
    denominators: Array
    is_share: bool = False
    """Whether it counts the problems that pass a test."""

    @classmethod
    def share(cls, passed: Sequence[bool]) -> "Ratio":
        return cls(np.array(passed, float), np.ones(len(passed)), is_share=True)

    @classmethod
    def f1(cls, tallies: Sequence[Tally]) -> "Ratio":
        right, extra, missing = np.array(tallies, float).T
        return cls(2 * right, 2 * right + extra + missing)

    @property
    def value(self) -> float:
        """With nothing to find and nothing found, an F1 is 1."""
        return float(self.numerators.sum() / total) if (total := self.denominators.sum()) else 1.0


@dataclass
class Scores:
    """The results of one model on problems that all have labels, or that all have none. It keeps no problem."""

    results: list[Result] = field(default_factory=list)

    def add(self, solver: Solver[Language], example: Example) -> Answer:
        """Solves the example, records its result, and returns the best answer."""
        return self.add_case(solver, Case("", "", *example))

    def add_case(self, solver: Solver[Language], case: Case) -> Answer:
        """Solves the case, records its result, and returns the best answer."""
        language, started = solver.language, time.perf_counter()
        answers = replace(solver, top=1 if case.label is None else max(TOP_KS)).solve(case.problem)
        best = answers[0]
        result = Result(case.name, case.file, best.fit, len(written_calls(best.program)), time.perf_counter() - started)
        if case.label is not None:
            example = Example(case.problem, case.label)
            right = (rank for rank, answer in enumerate(answers, 1) if language.is_right(example, answer.program))
            result = result._replace(
                label_statements=len(written_calls(case.label)),
                rank=next(right, None),
                tallies=dict(language.tallies(example, best.program)),
            )
        self.results.append(result)
        return best

    @property
    def labelled(self) -> bool:
        return self.results[0].label_statements is not None

    @property
    def ranks(self) -> list[int | None]:
        return [result.rank for result in self.results]

    @property
    def fits(self) -> list[float]:
        return [result.fit for result in self.results]

    @property
    def seconds(self) -> list[float]:
        return [result.seconds for result in self.results]

    @property
    def tallies(self) -> dict[str, Tally]:
        """The totals for each kind of part."""
        kinds = dict.fromkeys(kind for result in self.results for kind in result.tallies)
        return {kind: _total(self._tallies_of(kind)) for kind in kinds}

    def within(self, k: int) -> int:
        """How many problems have the right program among their k best answers."""
        return sum(self._are_within(k))

    def ratios(self, language: Scoring) -> dict[str, Ratio]:
        """The measures that suit the language and the labels, by name. Each is from 0 to 1, and higher is better."""
        ratios = {f"top_{k}": Ratio.share(self._are_within(k)) for k in TOP_KS if self.labelled}
        if language.exact:
            ratios["exact_share"] = Ratio.share([fit == 1 for fit in self.fits])
        if kinds := self.tallies:
            ratios |= {f"{kind}_f1": Ratio.f1(self._tallies_of(kind)) for kind in kinds}
            ratios["f1"] = Ratio.f1([_total(list(result.tallies.values())) for result in self.results])
        return ratios | {"mean_fit": Ratio(np.array(self.fits, float), np.ones(len(self.results)))}

    def measures(self, language: Scoring) -> dict[str, float]:
        return {name: ratio.value for name, ratio in self.ratios(language).items()}

    def headline(self, language: Scoring) -> str:
        """The name of the measure that says which of two models is better."""
        if not self.labelled:
            return "mean_fit"
        if language.headline is None:
            is_approximate = language.scored_by_fit or language.approximate or language.grammar.has_tolerances
            return "f1" if self.tallies else "mean_fit" if is_approximate else "top_1"
        if language.headline not in (names := self.ratios(language)):
            raise UnrenderError(f"`headline` of {language.name} is {language.headline!r}; choose from {list(names)}")
        return language.headline

    def summary(self) -> dict[str, float]:
        """Totals and means over the problems."""
        count, statements = len(self.results), sum(result.statements for result in self.results)
        common = {
            "problems": count,
            "mean_fit": statistics.fmean(self.fits),
            "median_seconds": statistics.median(self.seconds),
        }
        if not self.labelled:
            return common | {"mean_statements": statements / count}
        return common | {
            **{f"top_{k}": self.within(k) / count for k in TOP_KS},
            "perfect_fits": self.fits.count(1),
            "statements": statements,
            "label_statements": sum(result.label_statements or 0 for result in self.results),
            **{f"{kind}_f1": tally.f1 for kind, tally in self.tallies.items()},
        }

    def by_file(self) -> dict[str, "Scores"]:
        files: dict[str, Scores] = {}
        for result in self.results:
            files.setdefault(result.file, Scores()).results.append(result)
        return files

    def _are_within(self, k: int) -> list[bool]:
        return [rank is not None and rank <= k for rank in self.ranks]

    def _tallies_of(self, kind: str) -> list[Tally]:
        return [result.tallies.get(kind, Tally()) for result in self.results]


def _total(tallies: Sequence[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))
