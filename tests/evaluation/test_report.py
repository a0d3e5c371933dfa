"""The report of an evaluation."""

import weakref

import numpy as np

from unrender.contracts.answer import Answer
from unrender.contracts.problem import Problem, Source
from unrender.evaluation.report import Report


def test_it_keeps_no_input_in_memory_and_gives_the_languages_legend(drawing):
    report, photo = Report(drawing), np.zeros(9)
    report.add("a", Problem(drawing.execute([]), source=Source(np.eye(3), photo)), None, Answer((), 1, False), None)
    kept = weakref.ref(photo)
    del photo
    assert kept() is None
    assert drawing.overlay_legend in report.html("title", {}, []).decode()
