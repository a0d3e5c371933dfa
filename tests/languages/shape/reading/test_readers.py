"""Voxel files in every format, and bad files in every format."""

import io
import json
import struct
import zipfile

import h5py
import numpy as np
import pytest
import trimesh

from tests.support.shape_files import (
    CHAIR_VOXELS,
    chair_mesh,
    read_problem,
)
from unrender.errors import UnrenderError
from unrender.languages.input_files import problems_in
from unrender.languages.shape.frames import reoriented, upright_axes
from unrender.languages.shape.language import Shape
from unrender.languages.shape.writing.formats.binvox import binvox_file

TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"


def test_a_grid_of_32_is_taken_as_it_is(tmp_path):
    grid = np.roll(np.rot90(CHAIR_VOXELS, 1, (1, 2)), 3, 1)
    np.save(tmp_path / "a.npy", np.asfortranarray(grid * 0.7 + 0.1))
    np.savez(tmp_path / "a.npz", scores=[1], voxels=grid[None])
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["data"], file["label"] = grid[None, ..., None].astype(np.uint8), [0]
    (tmp_path / "a.binvox").write_bytes(binvox_file(reoriented(grid, upright_axes("y").T), np.zeros(3), 1))
    for path in tmp_path.iterdir():
        assert np.array_equal(read_problem(path).target, grid)


def test_a_bad_grid_of_a_stack_is_named(tmp_path):
    np.save(tmp_path / "a.npy", [CHAIR_VOXELS, CHAIR_VOXELS * 0, CHAIR_VOXELS * np.nan, CHAIR_VOXELS])
    first, empty, broken, last = problems_in(Shape(), tmp_path / "a.npy")
    assert (first.name, last.name) == ("shape 1", "shape 4")
    assert "a.npy, shape 2: the grid is empty" in str(empty)
    assert "a.npy, shape 3: the grid holds NaN" in str(broken)


def npy(array=None, shape=None):
    file = io.BytesIO()
    if shape:
        np.lib.format.write_array_header_1_0(file, {"descr": "|b1", "fortran_order": False, "shape": shape})
    else:
        np.save(file, array)
    return file.getvalue()


def npz(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.npy", content)
    return file.getvalue()


def hdf5(make):
    with h5py.File(file := io.BytesIO(), "w") as opened:
        make(opened)
    return file.getvalue()


def glb(**header):
    text = json.dumps(header).encode()
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text


BAD_FILES = {
    "nothing.obj": (b"", "is empty"),
    "words.obj": ("hello", "no faces"),
    "points.obj": (TETRAHEDRON, "points but no faces"),
    "points.ply": (trimesh.PointCloud(np.eye(3)).export(file_type="ply"), "points but no faces"),
    "flat.obj": (TETRAHEDRON + "f 2 3 4", "is flat"),
    "index.obj": (TETRAHEDRON + "f 1 2 3\nf 1 2 9", "not there"),
    "zero.obj": (TETRAHEDRON + "f 1 2 3\nf 0 2 4", "not there"),
    "nan.obj": (TETRAHEDRON + "v nan 0 0\nf 1 2 3\nf 1 4 5", "NaN"),
    "comma.obj": (TETRAHEDRON + "v 0,5 0 0\nf 1 2 5", "decimal comma"),
    "index.off": ("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 7", "not there"),
    "huge.off": ("OFF\n99999999999 1 0\n", "past the limit"),
    "cut.off": (chair_mesh().export(file_type="off")[:-100], "cut short"),
    "cut.stl": (chair_mesh().export(file_type="stl")[:-100], "cut short"),
    "cut-text.stl": (chair_mesh().export(file_type="stl_ascii")[:-100], "cut short"),
    "cut.ply": (chair_mesh().export(file_type="ply")[:-100], "damaged"),
    "cut.glb": (chair_mesh().export(file_type="glb")[:-100], "damaged"),
    "outside.glb": (glb(buffers=[{"uri": "other.bin"}]), "in another file"),
    "draco.glb": (glb(extensionsRequired=["KHR_draco_mesh_compression"]), "compressed"),
    "huge.glb": (glb(accessors=[{"count": 10**10}]), "past the limit"),
    "huge.binvox": (b"#binvox 1\ndim 9999 9999 9999\ndata\n", "past the limit"),
    "cut.binvox": (b"#binvox 1\ndim 32 32 32\ndata\n\1\1", "holds 1 cells"),
    "picture.npy": (npy(np.ones((9, 9))), "3-D grid"),
    "flat.npy": (npy(np.ones((9, 1, 9))), "is flat"),
    "distances.npy": (npy(CHAIR_VOXELS - 0.5), "negative"),
    "pickle.npy": (npy(np.array([[[{}]]])), "as numbers"),
    "cut.npy": (npy(CHAIR_VOXELS)[:-9], "damaged"),
    "huge.npz": (npz(voxels=npy(shape=(10**9, 32, 32, 32))), "past the limit"),
    "two.npz": (npz(a=npy(CHAIR_VOXELS), b=npy(CHAIR_VOXELS)), "it holds 'a', 'b'"),
    "words.npz": ("hello", "not a .npz"),
    "words.h5": ("hello", "not an HDF5"),
    "huge.h5": (hdf5(lambda file: file.create_dataset("data", (10**6, 32, 32, 32), "u1")), "past the limit"),
    "link.h5": (hdf5(lambda file: file.update(data=h5py.ExternalLink("other.h5", "data"))), "in the file itself"),
    "chair.fbx": ("hello", "reads .obj"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name):
    content, cause = BAD_FILES[name]
    with pytest.raises(UnrenderError, match=f"{name}: .*{cause}"):
        read_problem(tmp_path / name, content)
