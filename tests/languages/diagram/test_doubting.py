"""Which parts are marked, and when the whole figure gets a warning."""

import cv2
import numpy as np
import pytest

from tests.support.diagram_maps import FLOWCHART, flowchart_picture
from tests.support.diagrams import A, B, diagram, figure, samples
from unrender.api.result import Result
from unrender.contracts.answer import Answer
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Edge
from unrender.languages.diagram.scenes import looks_like_scene

PROBLEM = Problem(np.asarray(flowchart_picture()))


def scene():
    """Patches of light and dark at every size, as in foliage or rocks."""
    rng = np.random.default_rng(0)
    octaves = [cv2.resize(rng.normal(size=(3 * n, 4 * n)), (800, 600)) for n in (2, 6, 18, 54)]
    return (128 + 30 * sum(octaves)).clip(0, 255).astype(np.uint8)


def result_of(problem, answer):
    return Result("a.png", diagram, problem, [answer._replace(warning=diagram.warning_about(problem, answer))])


def test_each_doubtful_part_is_named_by_its_call():
    doubts = diagram.doubts_about(PROBLEM, figure(A, B._replace(doubtful=True), Edge(1, 2, doubtful=True)).calls())
    assert [(doubt.call, doubt.reason.split()[-1]) for doubt in doubts] == [(1, "node"), (2, "edge")]


@pytest.mark.parametrize(("value", "is_doubtful"), [(-0.1, False), (None, False), (-20, True)])
def test_a_figure_that_fits_well_is_doubtful_if_its_value_is_low(value, is_doubtful):
    result = result_of(PROBLEM, Answer(FLOWCHART.calls(), 0.99, False, value=value))
    assert result.programs[0].doubtful == is_doubtful == ("probably wrong or missing" in (result.warning or ""))


def test_a_scene_is_not_a_diagram_unless_a_sure_figure_is_found_in_it():
    problem = Problem(scene())
    assert "not a diagram" in result_of(problem, Answer((), 0, True)).warning
    assert "not a diagram" in result_of(problem, Answer(FLOWCHART.calls(), 0.7, False, value=-20)).warning
    assert result_of(problem, Answer(FLOWCHART.calls(), 0.7, False, value=-0.1)).warning is None


def test_no_sample_looks_like_a_scene():
    assert not any(looks_like_scene(example.problem.target) for example in samples(12))
