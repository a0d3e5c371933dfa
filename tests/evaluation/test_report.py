"""The report of an evaluation."""

import io
import re

import numpy as np
from PIL import Image

from unrender.contracts.answer import Answer
from unrender.contracts.problem import Problem
from unrender.evaluation.comparison import Comparison, ModelRecord, ScoredModel
from unrender.evaluation.data_sets import Case
from unrender.evaluation.report import Report
from unrender.evaluation.scoring import Result
from unrender.search.solver import Solver


def test_it_keeps_small_pictures_of_the_worst_cases_and_lists_them_all(drawing, monkeypatch):
    photo, noise = io.BytesIO(), np.random.default_rng(0).integers(100, 140, (1000, 1200), np.uint8)
    Image.fromarray(noise).save(photo, "PNG", compress_level=0)
    monkeypatch.setattr(type(drawing), "picture", lambda *_: photo.getvalue())
    monkeypatch.setattr("unrender.evaluation.report.MAX_CASES", 2)
    model = ScoredModel(ModelRecord("model", 1), Solver(drawing, None))
    comparison = Comparison([model], None)
    comparison.budgets.add(1)
    report = Report(comparison)
    for name, fit in {"fair": 0.5, "good": 0.7, "worst": 0.1, "best": 0.9}.items():
        model.scores.results.append(Result(name, name, fit, 0, 0))
        report.add(Case(name, name, Problem(drawing.execute([])), None), [Answer((), fit, False)])
    page = report.html().decode()
    assert re.findall("<h2>(.*):", page) == ["worst", "fair"]
    assert "The first 2 of 4" in page and "<th>best</th><td>0.900</td>" in page and drawing.overlay_legend in page
    assert len(page) < len(photo.getvalue()) / 2
