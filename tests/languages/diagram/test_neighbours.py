"""The spatial lookups agree with comparing every pair."""

import numpy as np
import pytest

from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.neighbours import BoxGrid, PointGrid, box_array, nearest_distances, neighbourhoods

_RNG = np.random.default_rng(0)
POINTS = _RNG.uniform(-20, 20, (300, 2)).round() @ [1, 1j]
BOXES = [Box.at(point, *_RNG.exponential(1, 2)) for point in POINTS.tolist()]


@pytest.mark.parametrize("points", [POINTS, POINTS[:2], POINTS.real + 0j, np.r_[POINTS, 9999]])
def test_the_nearest_distances_are_exact(points):
    assert np.array_equal(nearest_distances(points), np.sort(abs(points[:, None] - points))[:, 1])


def test_neighbourhoods_hold_every_near_pair_and_few_others():
    found = list(neighbourhoods(box_array(BOXES), box_array(BOXES), reach=1))
    pairs = {(a, b) for group, near in found for a in group.tolist() for b in near.tolist()}
    assert sorted(index for group, _ in found for index in group) == list(range(len(BOXES)))
    assert pairs >= {(a, b) for a, first in enumerate(BOXES) for b, other in enumerate(BOXES) if first.gap(other) <= 1}
    assert len(pairs) < len(BOXES) ** 2 / 3


def test_a_grid_finds_all_that_touches_a_box_and_little_else():
    boxes, points = BoxGrid(BOXES[:-1], 0.7), PointGrid(POINTS, 0.7)
    boxes.add(BOXES[-1])
    for box in BOXES[-20:]:
        near = [Box(*row) for row in boxes.near(box)]
        assert [other for other in near if not other.gap(box)] == [other for other in BOXES if not other.gap(box)]
        assert len(near) < 20
        assert set(filter(box.contains, POINTS)) <= set(points.near(box))
    assert BOXES[0] not in [Box(*row) for row in boxes.near(BOXES[0], without=[0])]
