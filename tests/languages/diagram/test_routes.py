"""Telling the route of a stroke."""

import numpy as np
import pytest

from tests.support.diagrams import A
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.outlines import resampled
from unrender.languages.diagram.routes import curve, route_of, trimmed_to_nodes


@pytest.mark.parametrize(
    ("stroke", "route", "points"),
    [
        ([0, 50 + 2j, 100], "straight", 2),
        ([0, 60 + 1j, 62 + 50j, 130 + 52j], "elbowed", 4),
        (curve(0, 30 - 40j, 70 - 40j, 100), "bent", None),
    ],
)
def test_a_stroke_is_named_by_its_course(stroke, route, points):
    found, kept = route_of(resampled(np.array(stroke, complex), 4), 40)
    assert found == route and points in (None, len(kept))


def test_an_elbow_with_a_short_first_leg_is_one():
    stroke = np.array([200, 197 + 16j, 188 + 21j, 10 + 21j, 16j, -190j, 10 - 196j, 90 - 196j])
    assert route_of(resampled(stroke, 2), 40)[0] == "elbowed"


def test_a_stroke_loses_what_runs_inside_its_nodes():
    stroke = trimmed_to_nodes(
        resampled(np.array([102 + 70j, 125 + 85j, 125 + 200j]), 2), A.box, Box(100, 190, 150, 220)
    )
    assert route_of(stroke, 40)[0] == "straight" and abs(stroke[0] - (125 + 90j)) < 3
