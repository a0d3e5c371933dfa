"""The annealer's measure of pieces that float apart."""

import numpy as np
import pytest
from scipy import ndimage

from unrender.languages.shape.refining.connectivity import detached_share
from unrender.languages.shape.refining.rasteriser import bitmap_of


@pytest.mark.parametrize("density", [0, 0.002, 0.06, 0.1, 0.15, 0.5])
def test_it_agrees_with_scipy(density):
    cells = np.random.default_rng(0).random((32, 32, 32)) < density
    labels, _ = ndimage.label(cells, np.ones((3, 3, 3)))
    in_first, total = np.count_nonzero(labels == 1), np.count_nonzero(cells)
    expected = min(in_first, total - in_first) / max(total, 1)
    assert detached_share(bitmap_of(cells), np.ones(32 * 32, np.uint32)) == pytest.approx(expected)
