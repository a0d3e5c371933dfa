"""An evaluation as one HTML page, failures first."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from unrender.contracts.answer import Answer
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.evaluation.pages import page
from unrender.program.printer import to_text
from unrender.program.statements import Program

MAX_CASES = 300


class _Case(NamedTuple):
    name: str
    problem: Problem
    label: Program | None
    answer: Answer
    rank: int | None


class Report:
    """It keeps only the examples that it will show."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._cases: list[_Case] = []
        self._total = 0

    def add(self, name: str, problem: Problem, label: Program | None, answer: Answer, rank: int | None) -> None:
        self._total += 1
        if problem.source:  # the whole input may be far larger than the target, and hundreds of cases are kept
            problem = replace(problem, source=replace(problem.source, data=None))
        self._cases.append(_Case(name, problem, label, answer, rank))
        self._cases.sort(key=lambda case: (case.rank == 1, case.answer.fit))
        del self._cases[MAX_CASES:]

    def html(self, title: str, table: Mapping[str, str], skipped: Sequence[str]) -> bytes:
        cases = list(map(self._shown, self._cases))
        legend = self._language.overlay_legend
        text = page(
            "report.html", title=title, table=table, total=self._total, cases=cases, skipped=skipped, legend=legend
        )
        return text.encode(errors="backslashreplace")  # a file's name need not be Unicode

    def _shown(self, case: _Case) -> dict[str, Any]:
        language, grammar = self._language, self._language.grammar
        problem, label, program = case.problem, case.label, case.answer.program
        pictures = {
            "input": language.picture(problem),
            "result": language.writers["png"](program, problem),
            "difference": language.overlay(problem, grammar.unroll(program)),
        }
        if label is not None and case.rank != 1:
            pictures["label"] = language.writers["png"](label, problem)
        wanted, found = (dict.fromkeys(map(grammar.canonical, grammar.unroll(side))) for side in (label or (), program))
        differences = {
            "missing": to_text(tuple(call for call in wanted if call not in found), grammar),
            "extra": to_text(tuple(call for call in found if call not in wanted), grammar),
        }
        return {
            "name": case.name,
            "labelled": label is not None,
            "rank": case.rank,
            "fit": case.answer.fit,
            "text": to_text(program, grammar),
            "pictures": pictures,
            "differences": {} if language.approximate or language.scored_by_fit else differences,
        }
