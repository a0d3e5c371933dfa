"""Gathering the probabilities of neighbouring options."""

import numpy as np
import pytest

from unrender.models.default.pooling import pooled_levels, pooled_places


def test_each_hill_of_levels_becomes_one_option():
    rows = np.array([[0.2, 0.4, 0.2, 0, 0, 0.9], [0, 0, 0, 0.7, 0.9, 0.1], [0, 0, 0, 0, 0, 0]])
    assert pooled_levels(rows) == pytest.approx(np.array([[0, 0.8, 0, 0, 0, 0.9], [0, 0, 0, 0, 1, 0], [0] * 6]))


def test_the_places_of_a_cell_become_their_mean():
    assert pooled_places(np.array([[0, 0, 0.3, 0, 0, 0, 0, 0, 0.3]])).tolist() == [[0, 0, 0, 0, 0, 0.6, 0, 0, 0]]
