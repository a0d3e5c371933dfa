"""Faces that have more than three corners."""

import struct

import numpy as np
import pytest

from tests.support.shape_files import read_problem


@pytest.mark.parametrize("first", range(6))
@pytest.mark.parametrize("file_format", ["obj", "off", "ply", "binary.ply"])
def test_a_concave_polygon_keeps_its_notch(tmp_path, file_format, first):
    rim = np.roll([(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)], first, 0)
    vertices = [f"{x} {y} {z}" for z in (0, 1) for x, y in rim]
    faces = [range(6), range(6, 12), *((i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6) for i in range(6))]
    if file_format == "obj":
        lines = [
            *(f"v {vertex}" for vertex in vertices),
            *("f " + " ".join(str(i + 1) for i in face) for face in faces),
        ]
    else:
        header = ["ply", "format ascii 1.0", "element vertex 12", *(f"property float {axis}" for axis in "xyz")]
        header += ["element face 8", "property list uchar int vertex_indices", "end_header"]
        lines = [*(["OFF", "12 8 0"] if file_format == "off" else header), *vertices]
        lines += [" ".join(map(str, (len(face), *face))) for face in faces]
    content = "\n".join(lines).encode()
    if file_format == "binary.ply":
        content = "\n".join([*header, ""]).replace("ascii", "binary_big_endian").encode()
        content += np.loadtxt(vertices, ">f4").tobytes()
        content += b"".join(struct.pack(f">B{len(face)}i", len(face), *face) for face in faces)
    assert read_problem(tmp_path / f"a.{file_format}", content, "z").target.sum() == 8 * (24**2 - 15**2)
