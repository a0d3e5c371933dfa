"""The `shape` language as a whole."""

import subprocess
import sys

from tests.support.shapes import BACK, CHAIR, LEGS, SEAT, voxels
from unrender.contracts.problem import Problem
from unrender.languages.shape.language import Shape


def test_the_fit_is_the_intersection_over_the_union():
    seat, back, legs = (int(voxels([statement]).sum()) for statement in CHAIR)
    fits = Shape().fits(Problem(voxels([SEAT, BACK])), [(SEAT, BACK), (SEAT, LEGS), ()])
    assert fits == [1, seat / (seat + back + legs), 0]


def test_loading_it_imports_no_slow_library():
    code = "import sys, unrender.languages.shape.language; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "unrender.languages.shape.refining" in modules
    assert not {"h5py", "numba", "scipy", "torch", "trimesh"} & set(modules)
