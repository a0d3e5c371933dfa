"""The tables over pairs of lattice points."""

import pytest
import torch

from unrender.models.default.modules import point_pairs


def test_strokes_average_the_cells_between_two_points():
    anchor, end = torch.tensor([2 * 16 + 1]), 2 * 16 + 5
    (weights,) = point_pairs.strokes_from(anchor, 16, "line")
    assert weights[0, end].view(16, 16)[2, :7].tolist() == pytest.approx([0, 1 / 8, 1 / 4, 1 / 4, 1 / 4, 1 / 8, 0])
    level, upright = (part[0, 4 * 16 + 5].view(16, 16) for part in point_pairs.strokes_from(anchor, 16, "box"))
    assert level.sum(1).nonzero().flatten().tolist() == [2, 4]
    assert upright.sum(0).nonzero().flatten().tolist() == [1, 5]
