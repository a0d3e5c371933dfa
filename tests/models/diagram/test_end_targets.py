"""The patches that the end classifier sees, and their classes."""

import cv2
import numpy as np
import pytest

from tests.support.diagram_maps import FLOWCHART, flowchart_picture
from tests.support.diagrams import A, B, figure
from unrender.languages.diagram.figure import Edge
from unrender.languages.diagram.grammar import ARROWHEADS
from unrender.models.diagram.end_patches import IS_ARROWHEAD, EndCutter
from unrender.models.diagram.end_targets import end_rows, true_ends

GREYS = np.asarray(flowchart_picture())
TIP = 200 + 70j


def patch(greys, point, outward, scale=1):
    return EndCutter(greys, scale).patches(np.array([point]), np.array([outward], complex))[0].astype(int)


def test_a_patch_is_the_same_however_the_picture_is_turned_sized_or_inverted():
    upright = patch(GREYS, TIP, 1)
    assert upright[14:18, 26:30].max() < 60 and upright[:8, :30].min() > 200  # the head, and the paper above it
    assert abs(patch(GREYS.T, 70 + 200j, 1j)[::-1] - upright).max() < 10
    assert abs(patch(255 - GREYS, TIP, 1) - upright).max() < 3
    enlarged = patch(cv2.resize(GREYS, None, fx=3, fy=3), TIP, 1, scale=1 / 3)
    assert abs(enlarged - upright).max() < 100  # it is blurred, but a shift of one pixel would turn ink into paper


@pytest.mark.parametrize(
    ("looks", "classes"),
    [
        ({}, [("plain",), ARROWHEADS]),
        ({"arrow": False}, [("plain",), ("plain",)]),
        ({"tail": "diamond", "head": "open"}, [("diamond",), ("open",)]),
        ({"two_way": True, "head": "filled"}, [ARROWHEADS, ("filled",)]),
    ],
)
def test_an_arrowhead_of_no_stated_kind_may_be_any(looks, classes):
    ends = list(true_ends(figure(A, B, Edge(1, 2, points=(150 + 70j, TIP), **looks))))
    assert [end.classes for end in ends] == classes
    assert [end.outward for end in ends] == pytest.approx([-1, 1])


def test_the_rows_of_arrowheads_show_them():
    rows = end_rows(GREYS, FLOWCHART, 200, np.random.default_rng(0))
    ink = (rows["end_patches"][:, 8:24, 16:31] < 128).sum((1, 2))
    is_head, is_plain = (rows["end_classes"] == IS_ARROWHEAD).all(1), rows["end_classes"][:, -2]
    assert np.median(ink[is_head]) > 1.4 * np.median(ink[is_plain])
    assert rows["end_classes"][:, -1].any()
