"""Mesh files as other programs write them."""

import numpy as np
import pytest

from tests.support.shape_files import CHAIR_VOXELS, chair_mesh, read_problem
from unrender.errors import UnrenderError


def test_an_obj_may_be_untidy_and_count_backward(tmp_path):
    lines = ["\ufeffmtllib missing.mtl # größe", "vt 0 0"]
    for triangle in chair_mesh("y").triangles:
        lines += [*(f"  v\t{x} {y} {z} 1" for x, y, z in triangle), "usemtl wood", "f -3/1 -2/1 \\", "-1/1 # a face"]
    assert np.array_equal(read_problem(tmp_path / "a.obj", "\r\n".join(lines)).target, CHAIR_VOXELS)


def test_a_text_stl_may_have_broken_normals(tmp_path):
    text = chair_mesh().export(file_type="stl_ascii").replace("normal 0.0", "normal 1.#QNAN").upper()
    assert np.array_equal(read_problem(tmp_path / "a.stl", text).target, CHAIR_VOXELS)


def test_an_off_header_may_run_into_its_counts(tmp_path):
    text = chair_mesh().export(file_type="off").replace("OFF\n", "OFF")
    assert np.array_equal(read_problem(tmp_path / "a.off", text).target, CHAIR_VOXELS)


def test_a_damaged_line_of_a_ply_header_is_quoted(tmp_path):
    text = chair_mesh().export(file_type="ply", encoding="ascii").replace(b"vertex_indices", b"vertex indices")
    with pytest.raises(UnrenderError, match="damaged line: 'property list uchar int vertex indices'"):
        read_problem(tmp_path / "a.ply", text)
