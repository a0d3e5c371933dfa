"""An evaluation as one HTML page, failures first."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from unrender.evaluation.pages import page
from unrender.evaluation.scoring import Scores
from unrender.program.language import Example, Language
from unrender.program.printer import to_text
from unrender.search.ranking import Answer

MAX_CASES = 300


class _Case(NamedTuple):
    name: str
    example: Example
    answer: Answer
    rank: int | None


class Report:
    """It keeps only the examples that it will show."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._cases: list[_Case] = []

    def add(self, name: str, example: Example, answer: Answer, rank: int | None) -> None:
        self._cases.append(_Case(name, example, answer, rank))
        self._cases.sort(key=lambda case: (case.rank == 1, case.answer.fit))
        del self._cases[MAX_CASES:]

    def html(self, title: str, scores: Scores, skipped: Sequence[str]) -> bytes:
        cases = list(map(self._shown, self._cases))
        table = scores.table(self._language.exact)
        text = page("report.html", title=title, table=table, total=len(scores.ranks), cases=cases, skipped=skipped)
        return text.encode(errors="backslashreplace")  # a file's name need not be Unicode

    def _shown(self, case: _Case) -> dict[str, Any]:
        language, grammar = self._language, self._language.grammar
        (problem, label), program = case.example, case.answer.program
        pictures = {
            "input": language.picture(problem),
            "result": language.writers["png"](program, problem),
            "difference": language.overlay(problem, grammar.unroll(program)),
        }
        if case.rank != 1:
            pictures["label"] = language.writers["png"](label, problem)
        wanted, found = (dict.fromkeys(map(grammar.canonical, grammar.unroll(each))) for each in (label, program))
        differences = {
            "missing": to_text(tuple(call for call in wanted if call not in found), grammar),
            "extra": to_text(tuple(call for call in found if call not in wanted), grammar),
        }
        return {
            "name": case.name,
            "rank": case.rank,
            "fit": case.answer.fit,
            "text": to_text(program, grammar),
            "pictures": pictures,
            "differences": differences,
        }
