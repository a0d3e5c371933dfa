"""A comparison as one HTML page. It starts with one model's failures, or with the problems on which several differ."""

import bisect
import io
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from unrender.contracts.answer import Answer
from unrender.evaluation import tables
from unrender.evaluation.comparison import Comparison
from unrender.evaluation.data_sets import Case
from unrender.evaluation.pages import page
from unrender.evaluation.scoring import Result
from unrender.program.printer import to_text

MAX_CASES = 300
_MAX_PNG_BYTES = 64 << 10
_THUMBNAIL_SIZE = (800, 800)


class _ShownAnswer(NamedTuple):
    model: str
    result: Result
    text: str
    pictures: dict[str, bytes]
    differences: dict[str, str]


class _ShownCase(NamedTuple):
    place: tuple[float, ...]
    """The page is sorted by it."""
    name: str
    answers: list[_ShownAnswer]


class Report:
    """It keeps small pictures of the cases that it will show, and no problem."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._language = comparison.solver.language
        self._cases: list[_ShownCase] = []

    def add(self, case: Case, answers: Sequence[Answer]) -> None:
        """Takes the case that was last added to the comparison, with each model's best answer."""
        results = [model.scores.results[-1] for model in self._comparison.models]
        right, fits = {result.rank == 1 for result in results}, [result.fit for result in results]
        place = (-len(right), min(fits) - max(fits), all(right), min(fits))
        if len(self._cases) == MAX_CASES and place >= self._cases[-1].place:
            return
        picture = _small(self._language.picture(case.problem))
        by_model = zip(tables.model_names(len(results)), results, answers, strict=True)
        shown = [self._shown(case, picture, *items) for items in by_model]
        bisect.insort(self._cases, _ShownCase(place, case.name, shown), key=lambda other: other.place)
        del self._cases[MAX_CASES:]

    def html(self) -> bytes:
        comparison = self._comparison
        text = page(
            "report.html",
            title=f"{self._language.name} on {comparison.data or 'unseen synthetic problems'}",
            several=len(comparison.models) > 1,
            setup=tables.setup_table(comparison),
            scores=tables.scores_table(comparison),
            problems=tables.problems_table(comparison),
            cases=self._cases,
            skipped=comparison.skipped,
            legend=self._language.overlay_legend,
        )
        return text.encode(errors="backslashreplace")  # a name need not be Unicode

    def _shown(self, case: Case, picture: bytes, model: str, result: Result, answer: Answer) -> _ShownAnswer:
        language, grammar = self._language, self._language.grammar
        problem, label, program = case.problem, case.label, answer.program
        pictures = {
            "input": picture,
            "result": _small(language.writers["png"](program, problem)),
            "difference": _small(language.overlay(problem, grammar.unroll(program))),
        }
        if label is not None and result.rank != 1:
            pictures["label"] = _small(language.writers["png"](label, problem))
        differences = {}
        if label is not None and not (language.approximate or language.scored_by_fit):
            sides = label, grammar.matched(program, label)
            wanted, found = (dict.fromkeys(map(grammar.canonical, grammar.unroll(side))) for side in sides)
            differences = {
                "missing": to_text(tuple(call for call in wanted if call not in found), grammar),
                "extra": to_text(tuple(call for call in found if call not in wanted), grammar),
            }
        return _ShownAnswer(model, result, to_text(program, grammar), pictures, differences)


def _small(png: bytes | str) -> bytes:
    """A small PNG as it is, and a photo as a JPEG thumbnail."""
    assert isinstance(png, bytes)
    if len(png) <= _MAX_PNG_BYTES:
        return png
    picture, file = Image.open(io.BytesIO(png)).convert("RGBA"), io.BytesIO()
    picture.thumbnail(_THUMBNAIL_SIZE)
    Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB").save(file, "JPEG")
    return file.getvalue()
