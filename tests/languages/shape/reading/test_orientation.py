"""Which way a piece of furniture is turned."""

import numpy as np
import pytest
import trimesh

from tests.support.helpers import DATA, needs_data
from tests.support.shape_files import index_bounds
from unrender.languages.shape.frames import reoriented, upright_array_axes
from unrender.languages.shape.language import Shape
from unrender.languages.shape.reading.orientation import front_facing_axes


def test_a_table_has_its_longer_side_along_z():
    assert index_bounds(Shape().convert(trimesh.creation.box((1, 2, 1))).target) == ([10, 10, 4], [22, 22, 28])


@needs_data
@pytest.mark.parametrize(("kind", "share"), [("chair", 0.98), ("bed", 0.85), ("sofa", 0.95)])
def test_real_furniture_is_turned_to_face_the_front(kind, share):
    grids = np.load(DATA / "shapes" / f"{kind}.npz")["voxels"]
    turned = [(grid, np.rot90(grid, quarters, (1, 2))) for grid in grids for quarters in range(4)]
    assert (
        np.mean(
            [
                np.array_equal(reoriented(cells, front_facing_axes(cells, upright_array_axes("x"))), grid)
                for grid, cells in turned
            ]
        )
        >= share
    )
