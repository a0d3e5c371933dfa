"""How `unrender evaluate` and the evaluator judge an answer, and where they find the true one."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, Self

from unrender.contracts.language.searching import Searching
from unrender.contracts.problem import Example, Problem
from unrender.program.statements import Program, written_calls

_MIN_LABEL_GAIN = 0.001


class Tally(NamedTuple):
    """True positives, false positives and false negatives for one kind of part."""

    right: int = 0
    extra: int = 0
    missing: int = 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*(a + b for a, b in zip(self, other, strict=True)))

    @property
    def f1(self) -> float:
        return 2 * self.right / (2 * self.right + self.extra + self.missing) if any(self) else 1.0


class LabelFault(NamedTuple):
    """Why a label does not belong to its input. If that is not `certain`, the user is warned and the label is used."""

    reason: str
    certain: bool = True


class Scoring(Searching):
    scored_by_fit: bool = False
    """A real problem has no single right program, so `evaluate` asks for no labels and reports fit and length."""
    headline: str | None = None
    """The measure that chooses the best model on labelled problems, such as `top_1`, `mean_fit` or `KIND_f1`.

    By default it is `f1` if there are tallies, `mean_fit` if programs only approximate their targets, and else `top_1`.
    """

    def is_right(self, example: Example, program: Program) -> bool:
        """Whether `program` counts as solving the example."""
        if self.exact:
            short = len(written_calls(program)) <= len(written_calls(example.program))
            return short and self.fits(example.problem, [program]) == [1]
        program = self.grammar.matched(program, example.program)
        return self.state_key(example.problem, program) == self.state_key(example.problem, example.program)

    def tallies(self, example: Example, program: Program) -> Mapping[str, Tally]:
        """Counts by kind of part. `evaluate` reports an F1 for each kind."""
        return {}

    def reference(self, problem: Problem) -> Program | None:
        """A program to score against in place of a label, if one can be made with no model."""
        return None

    def published_labels(self, folder: Path) -> Mapping[Path, Callable[[], Program]] | None:
        """If `folder` is a public data set in its own layout: its input files, each with a reader of its label."""
        return None

    def label_fault(self, example: Example) -> LabelFault | None:
        """Checks a label from a file against its input, before any training or scoring."""
        fit, empty_fit = self.fits(example.problem, [example.program, ()])
        if example.program and fit < min(1, empty_fit + _MIN_LABEL_GAIN):
            return LabelFault("its label fits it no better than an empty program; is it another's?", certain=False)
        return None

    def for_scoring(self) -> Self:
        """The language to solve with while scoring. It may skip slow work that no score depends on."""
        return self
