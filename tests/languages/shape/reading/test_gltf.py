"""glTF and GLB files, written out here by the specification."""

import json

import numpy as np
import pytest

from tests.support.shape_files import CHAIR_VOXELS, chair_mesh, read_problem
from unrender.errors import UnrenderError

PYRAMID = np.array([(0, 1, 0), (0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1), (0, 0, 0)], "<f4")
"""An apex and a closed rim, which as a fan make four sides."""
SIDES = PYRAMID[[(0, 1, 2), (0, 2, 3), (0, 3, 4), (0, 4, 5)]]
_TYPES = {"float32": 5126, "uint16": 5123, "uint8": 5121}


def document(folder, *arrays, primitive=(), node=(), uri="a.bin"):
    """A fan of the first array. Each array has an accessor, and they are written to a.bin."""
    (folder / "a.bin").write_bytes(b"".join(array.tobytes() for array in arrays))
    starts = np.cumsum([0, *(array.nbytes for array in arrays)]).tolist()
    kinds = [f"VEC{array.shape[1]}" if array.ndim > 1 else "SCALAR" for array in arrays]
    return {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": uri, "byteLength": starts[-1]}],
        "bufferViews": [{"buffer": 0, "byteOffset": starts[i], "byteLength": a.nbytes} for i, a in enumerate(arrays)],
        "accessors": [
            {"bufferView": i, "componentType": _TYPES[a.dtype.name], "count": len(a), "type": kinds[i]}
            for i, a in enumerate(arrays)
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6, **dict(primitive)}]}],
        "nodes": [{"mesh": 0, **dict(node)}],
    }


def triangles(folder, header):
    return read_problem(folder / "a.gltf", json.dumps(header), "y").source.data.triangles


def test_a_gltf_is_read_with_its_buffers_beside_it_and_is_in_metres(tmp_path):
    for name, content in chair_mesh("y").export(file_type="gltf").items():
        (tmp_path / name).write_bytes(content)
    problem = read_problem(tmp_path / "model.gltf")
    assert np.array_equal(problem.target, CHAIR_VOXELS) and problem.source.data.unit_mm == 1000


def test_a_fan_is_read_with_or_without_indices_and_on_a_camera(tmp_path):
    assert np.array_equal(triangles(tmp_path, document(tmp_path, PYRAMID, node={"camera": 0})), SIDES)
    header = document(tmp_path, PYRAMID[::-1], np.arange(6, dtype="<u2")[::-1], primitive={"indices": 1.0})
    assert np.array_equal(triangles(tmp_path, header), SIDES)


def test_each_instance_is_placed_within_its_node(tmp_path):
    shifts, turns = np.array([(0, 0, 0), (5, 0, 0)], "<f4"), np.array([(0, 0, 0, 1), (0, 1, 0, 0)], "<f4")
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1, "ROTATION": 2}}}
    header = document(tmp_path, PYRAMID, shifts, turns, node={"scale": [2, 2, 2], "extensions": instancing})
    expected = 2 * np.concatenate([SIDES, SIDES * (-1, 1, -1) + (5, 0, 0)])
    assert sorted(triangles(tmp_path, header).round(6).tolist()) == sorted(expected.tolist())


def test_positions_may_be_normalised_interleaved_and_sparse(tmp_path):
    padded = np.pad(PYRAMID * 255, ((0, 0), (0, 1))).astype("u1")
    header = document(tmp_path, padded, np.array([0], "u1"), np.array([(0, 51, 0)], "u1"))
    sparse = {"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 2}}
    header["accessors"][0] |= {"type": "VEC3", "normalized": True, "sparse": sparse}
    header["bufferViews"][0]["byteStride"] = 4
    assert np.allclose(triangles(tmp_path, header), SIDES * (1, 0.2, 1))


def test_a_buffer_may_be_in_a_folder_below(tmp_path):
    (below := tmp_path / "my parts").mkdir()
    assert np.array_equal(triangles(tmp_path, document(below, PYRAMID, uri="my%20parts/a.bin")), SIDES)


@pytest.mark.parametrize("uri", ["../a.bin", "%2E%2E/a.bin", "..\\a.bin", "{}/a.bin", "file://{}/a.bin", "link.bin"])
def test_no_buffer_is_read_from_outside_the_folder(tmp_path, uri):
    (inner := tmp_path / "inner").mkdir()
    (inner / "link.bin").symlink_to(tmp_path / "a.bin")
    with pytest.raises(UnrenderError, match="outside its own folder"):
        triangles(inner, document(tmp_path, PYRAMID, uri=uri.format(tmp_path)))


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        ("buffers", {"uri": "b.bin"}, "'b.bin', which is missing"),
        ("buffers", {"byteLength": 99}, "'a.bin' is cut short"),
        ("buffers", {"byteLength": 10**10}, "limit of 128 MiB"),
        ("accessors", {"count": 7}, "cut short"),
        ("accessors", {"count": 10_001}, "limit of 10,000 objects"),
        ("accessors", {"count": "1"}, "wrong type"),
        ("nodes", {"children": [0]}, "holds itself"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, member, change, cause):
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}
    header = document(tmp_path, PYRAMID, PYRAMID[:1], node={"extensions": instancing}) | {"scenes": [{"nodes": [0]}]}
    header[member][-1] |= change
    with pytest.raises(UnrenderError, match=cause):
        triangles(tmp_path, header)
