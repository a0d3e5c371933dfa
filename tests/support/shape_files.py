"""A chair as a mesh and as voxels, and helpers that read and check the files of `shape`."""

import io
import subprocess
from itertools import product

import numpy as np
import trimesh

from tests.support.shapes import voxels
from unrender.languages.input_files import only_problem
from unrender.languages.shape.frames import upright_axes
from unrender.languages.shape.language import Shape

CHAIR_BOXES = [
    [(0.4, -0.25, -0.25), (0.47, 0.25, 0.25)],
    [(0.47, 0.18, -0.25), (1, 0.25, 0.25)],
    [(0.47, -0.1, 0.2), (0.6, 0.18, 0.25)],
    *([(0, y, z), (0.4, y + 0.06, z + 0.06)] for y in (-0.25, 0.19) for z in (-0.25, 0.19)),
]
"""A chair in the grid's axes. It has one arm, at +z."""


_OFFSET_DIRECTIONS = [direction for direction in product((-1, 0, 1), repeat=3) if sum(map(abs, direction)) in (1, 3)]


def chair_mesh(up="z"):
    mesh = trimesh.util.concatenate([trimesh.creation.box(bounds=bounds) for bounds in CHAIR_BOXES])
    return trimesh.Trimesh(mesh.vertices @ upright_axes(up).T, mesh.faces, process=False)


CHAIR_VOXELS = Shape().convert(chair_mesh()).target


def read_problem(path, content=None, up=None):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return only_problem(Shape().with_options(up=up), path)


def index_bounds(cells):
    return np.argwhere(cells).min(0).tolist(), (np.argwhere(cells).max(0) + 1).tolist()


def loaded_mesh(content, file_format):
    return trimesh.load_mesh(io.BytesIO(content.encode() if isinstance(content, str) else content), file_format)


def mesh_by_openscad(folder, text):
    (folder / "a.scad").write_text(text)
    subprocess.run(["openscad", "--hardwarnings", "-o", "a.stl", "a.scad"], cwd=folder, check=True, timeout=120)
    return trimesh.load_mesh(folder / "a.stl")


def assert_mesh_is_solid_of(mesh, frame, program):
    """A centre that lies on the surface may count either way."""
    triangles = (mesh.triangles - frame.centre) @ frame.axes / frame.cell_size
    inside = np.array(
        [
            _cells_inside(triangles, 0.04 * np.array(direction) + 1e-4 * np.sqrt([2, 3, 5]))
            for direction in _OFFSET_DIRECTIONS
        ]
    )
    filled = voxels(program)
    assert mesh.volume > 0
    assert not (inside.all(0) & ~filled).any()
    assert not (filled & ~inside.any(0)).any()
    assert np.abs(triangles).max() < 16.001


def _cells_inside(triangles, offset):
    """Which cells have their centre, moved by `offset`, inside: by the faces that a ray up from it leaves through."""
    y, z = (np.mgrid[:32, :32].reshape(2, -1, 1) - 15.5) + offset[1:, None, None]
    corners = [triangles[:, index] for index in range(3)]
    b, c = corners[1:] + corners[:1], corners[2:] + corners[:2]
    weights = np.array(
        [(p[:, 1] - y) * (q[:, 2] - z) - (p[:, 2] - z) * (q[:, 1] - y) for p, q in zip(b, c, strict=True)]
    )
    column, face = np.nonzero((weights > 0).all(0) | (weights < 0).all(0))
    weights = weights[:, column, face]
    height = (weights * triangles[face, :, 0].T).sum(0) / weights.sum(0)
    winding = np.zeros((32 * 32, 32))
    np.add.at(winding, column, np.sign(weights[0])[:, None] * (height[:, None] > np.arange(32) - 15.5 + offset[0]))
    return winding.T.reshape(32, 32, 32) != 0


def box_mesh(low, high):
    return trimesh.creation.box(bounds=[low, high])


def disc_mesh(radius, bottom, top, sections=32):
    return trimesh.creation.cylinder(radius, segment=[(0, 0, bottom), (0, 0, top)], sections=sections)


def turned_mesh(mesh, degrees, axis=(0, 0, 1)):
    return mesh.copy().apply_transform(trimesh.transformations.rotation_matrix(np.radians(degrees), axis))


def table_mesh(overhang=0.05):
    """With z up, as are the other meshes here."""
    x, y = 0.6 - overhang, 0.4 - overhang
    legs = [box_mesh((i, j, 0), (i + 0.06, j + 0.06, 0.7)) for i in (-x, x - 0.06) for j in (-y, y - 0.06)]
    return trimesh.util.concatenate([box_mesh((-0.6, -0.4, 0.7), (0.6, 0.4, 0.73)), *legs])


def pedestal_mesh(arms=0, sections=32, foot=0.25):
    """A round table on a star of `arms`, or with none on a plate."""
    star = [turned_mesh(box_mesh((0, -0.03, 0), (0.4, 0.03, 0.05)), 360 * arm / arms) for arm in range(arms)]
    parts = [disc_mesh(0.5, 0.7, 0.73, sections), disc_mesh(0.05, 0.02, 0.7), *(star or [disc_mesh(foot, 0, 0.02)])]
    return trimesh.util.concatenate(parts)
