"""Meshes and voxel files, as the shape language reads them."""

import io
import json
import struct
import zipfile

import h5py
import numpy as np
import pytest
import trimesh
from scipy import ndimage

from tests.support.helpers import DATA, needs_data
from unrender.errors import UnrenderError
from unrender.languages.input_files import only_problem, problems_in
from unrender.languages.shape.frames import along, standing, standing_array
from unrender.languages.shape.language import Shape
from unrender.languages.shape.options import AXES
from unrender.languages.shape.reading import binvox
from unrender.languages.shape.reading.facing import faced
from unrender.languages.shape.reading.voxeliser import from_triangles

BOXES = [
    [(0.4, -0.25, -0.25), (0.47, 0.25, 0.25)],
    [(0.47, 0.18, -0.25), (1, 0.25, 0.25)],
    [(0.47, -0.1, 0.2), (0.6, 0.18, 0.25)],
    *([(0, y, z), (0.4, y + 0.06, z + 0.06)] for y in (-0.25, 0.19) for z in (-0.25, 0.19)),
]
"""A chair in the grid's axes. It has one arm, at +z."""
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"


def chair(up="z"):
    mesh = trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in BOXES])
    return trimesh.Trimesh(mesh.vertices @ standing(up).T, mesh.faces, process=False)


CHAIR = Shape().convert(chair()).target


def read(path, content=None, up=None):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return only_problem(Shape().with_options(up=up), path)


def bounds(voxels):
    return np.argwhere(voxels).min(0).tolist(), (np.argwhere(voxels).max(0) + 1).tolist()


def test_a_mesh_is_centred_and_not_mirrored():
    assert (CHAIR.dtype, bounds(CHAIR)) == (bool, ([4, 10, 10], [28, 22, 22]))
    assert CHAIR[17, 16, 21]
    assert not CHAIR[17, 16, 10]


@pytest.mark.parametrize(("form", "up"), [("obj", "y"), ("glb", "y"), ("ply", "y"), ("stl", "z"), ("off", "z")])
def test_format_scale_offset_and_order_change_nothing(tmp_path, form, up):
    mesh = chair(up)
    faces = np.random.default_rng(0).permutation(mesh.faces)[:, ::-1]
    moved = trimesh.Trimesh(mesh.vertices * 730 + (900, -40, 5), faces)
    problem = read(path := tmp_path / f"chair.{form.upper()}", moved.export(file_type=form))
    assert np.array_equal(problem.target, CHAIR)
    assert np.allclose(problem.frame.centre, moved.bounds.mean(0), atol=1e-3)
    assert np.array_equal(Shape().convert(trimesh.load(path)).target, CHAIR)


@pytest.mark.parametrize("up", AXES)
def test_any_up_axis_and_any_turn_give_the_same_voxels(up):
    for quarters in range(4):
        turn = trimesh.transformations.rotation_matrix(quarters * np.pi / 2, standing(up)[:, 0])
        assert np.array_equal(Shape().with_options(up=up).convert(chair(up).apply_transform(turn)).target, CHAIR)


def test_a_table_has_its_longer_side_along_z():
    assert bounds(Shape().convert(trimesh.creation.box((1, 2, 1))).target) == ([10, 10, 4], [22, 22, 28])


@pytest.mark.parametrize("seed", range(5))
def test_the_cells_are_those_that_the_surface_touches(seed):
    rng = np.random.default_rng(seed)
    triangles = rng.random((3, 3, 3))
    triangles[2, 2] = triangles[2, :2].mean(0)
    voxels, centre, side = from_triangles(triangles)
    points = (rng.dirichlet([0.4] * 3, 100_000) @ triangles).reshape(-1, 3)
    sampled = np.zeros_like(voxels)
    sampled[tuple(((points - centre) / side + 16).astype(int).T)] = True
    assert (voxels & sampled).sum() > 0.96 * (voxels | sampled).sum()


def test_small_triangles_give_what_large_ones_do_and_only_closed_cavities_fill():
    assert np.array_equal(Shape().convert(chair().subdivide_to_size(0.03)).target, CHAIR)
    box = trimesh.creation.box()
    assert Shape().convert(box).target.sum() == 24**3
    box.update_faces(box.face_normals[:, 2] < 0.5)
    assert Shape().convert(box).target.sum() == 24**3 - 22 * 22 * 23


def test_a_scene_has_its_transforms_applied(tmp_path):
    scene = trimesh.Scene()
    scene.graph.update("stood", matrix=np.block([[standing("y"), np.ones((3, 1))], [np.eye(4)[3]]]))
    for low, high in np.array(BOXES):
        place = trimesh.transformations.scale_and_translate(high - low, (low + high) / 2)
        scene.add_geometry(trimesh.creation.box(), parent_node_name="stood", transform=place)
    assert np.array_equal(read(tmp_path / "a.glb", scene.export(file_type="glb")).target, CHAIR)


def test_an_obj_may_be_untidy_and_count_backward(tmp_path):
    lines = ["\ufeffmtllib missing.mtl # größe", "vt 0 0"]
    for triangle in chair("y").triangles:
        lines += [*(f"  v\t{x} {y} {z} 1" for x, y, z in triangle), "usemtl wood", "f -3/1 -2/1 \\", "-1/1 # a face"]
    assert np.array_equal(read(tmp_path / "a.obj", "\r\n".join(lines)).target, CHAIR)


def test_a_text_stl_may_have_broken_normals(tmp_path):
    text = chair().export(file_type="stl_ascii").replace("normal 0.0", "normal 1.#QNAN").upper()
    assert np.array_equal(read(tmp_path / "a.stl", text).target, CHAIR)


def test_an_off_header_may_run_into_its_counts(tmp_path):
    text = chair().export(file_type="off").replace("OFF\n", "OFF")
    assert np.array_equal(read(tmp_path / "a.off", text).target, CHAIR)


@pytest.mark.parametrize("first", range(6))
@pytest.mark.parametrize("form", ["obj", "off", "ply", "binary.ply"])
def test_a_concave_polygon_keeps_its_notch(tmp_path, form, first):
    rim = np.roll([(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)], first, 0)
    vertices = [f"{x} {y} {z}" for z in (0, 1) for x, y in rim]
    faces = [range(6), range(6, 12), *((i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6) for i in range(6))]
    if form == "obj":
        lines = [*(f"v {each}" for each in vertices), *("f " + " ".join(str(i + 1) for i in each) for each in faces)]
    else:
        header = ["ply", "format ascii 1.0", "element vertex 12", *(f"property float {each}" for each in "xyz")]
        header += ["element face 8", "property list uchar int vertex_indices", "end_header"]
        lines = [*(["OFF", "12 8 0"] if form == "off" else header), *vertices]
        lines += [" ".join(map(str, (len(each), *each))) for each in faces]
    content = "\n".join(lines).encode()
    if form == "binary.ply":
        content = "\n".join([*header, ""]).replace("ascii", "binary_big_endian").encode()
        content += np.loadtxt(vertices, ">f4").tobytes()
        content += b"".join(struct.pack(f">B{len(each)}i", len(each), *each) for each in faces)
    assert read(tmp_path / f"a.{form}", content, "z").target.sum() == 8 * (24**2 - 15**2)


def test_a_grid_of_32_is_taken_as_it_is(tmp_path):
    grid = np.roll(np.rot90(CHAIR, 1, (1, 2)), 3, 1)
    np.save(tmp_path / "a.npy", np.asfortranarray(grid * 0.7 + 0.1))
    np.savez(tmp_path / "a.npz", scores=[1], voxels=grid[None])
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["data"], file["label"] = grid[None, ..., None].astype(np.uint8), [0]
    (tmp_path / "a.binvox").write_bytes(binvox.written(along(grid, standing("y").T), np.zeros(3), 1))
    for path in tmp_path.iterdir():
        assert np.array_equal(read(path).target, grid)


def test_binvox_runs_along_y_first(tmp_path):
    runs = bytes([1, 20, *[0, 255] * 128, 0, 108])
    target = read(tmp_path / "a.binvox", b"#binvox 1\ndim 32 32 32\ndata\n" + runs).target
    assert bounds(target) == ([0, 31, 0], [20, 32, 1])


def test_other_grids_are_treated_as_meshes_are():
    large = np.pad(CHAIR.repeat(3, 0).repeat(3, 1).repeat(3, 2), ((0, 5), (9, 0), (1, 2)))
    assert np.array_equal(Shape().convert(np.rot90(large, 1, (1, 2))).target, CHAIR)
    assert np.array_equal(Shape().with_options(up="z").convert(along(CHAIR, standing_array("z").T)).target, CHAIR)
    assert Shape().convert(~ndimage.binary_erosion(np.ones((8, 8, 8)))).target.sum() == 24**3


def test_a_bad_grid_of_a_stack_is_named(tmp_path):
    np.save(tmp_path / "a.npy", [CHAIR, CHAIR * 0, CHAIR * np.nan, CHAIR])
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


BAD = {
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
    "cut.off": (chair().export(file_type="off")[:-100], "cut short"),
    "cut.stl": (chair().export(file_type="stl")[:-100], "cut short"),
    "cut-text.stl": (chair().export(file_type="stl_ascii")[:-100], "cut short"),
    "cut.ply": (chair().export(file_type="ply")[:-100], "damaged"),
    "cut.glb": (chair().export(file_type="glb")[:-100], "damaged"),
    "outside.glb": (glb(buffers=[{"uri": "other.bin"}]), "in another file"),
    "draco.glb": (glb(extensionsRequired=["KHR_draco_mesh_compression"]), "compressed"),
    "huge.glb": (glb(accessors=[{"count": 10**10}]), "past the limit"),
    "huge.binvox": (b"#binvox 1\ndim 9999 9999 9999\ndata\n", "past the limit"),
    "cut.binvox": (b"#binvox 1\ndim 32 32 32\ndata\n\1\1", "holds 1 cells"),
    "picture.npy": (npy(np.ones((9, 9))), "3-D grid"),
    "flat.npy": (npy(np.ones((9, 1, 9))), "is flat"),
    "distances.npy": (npy(CHAIR - 0.5), "negative"),
    "pickle.npy": (npy(np.array([[[{}]]])), "as numbers"),
    "cut.npy": (npy(CHAIR)[:-9], "damaged"),
    "huge.npz": (npz(voxels=npy(shape=(10**9, 32, 32, 32))), "past the limit"),
    "two.npz": (npz(a=npy(CHAIR), b=npy(CHAIR)), "it holds 'a', 'b'"),
    "words.npz": ("hello", "not a .npz"),
    "words.h5": ("hello", "not an HDF5"),
    "huge.h5": (hdf5(lambda file: file.create_dataset("data", (10**6, 32, 32, 32), "u1")), "past the limit"),
    "link.h5": (hdf5(lambda file: file.update(data=h5py.ExternalLink("other.h5", "data"))), "in the file itself"),
    "chair.fbx": ("hello", "reads .obj"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name):
    content, cause = BAD[name]
    with pytest.raises(UnrenderError, match=f"{name}: .*{cause}"):
        read(tmp_path / name, content)


def test_an_oversized_mesh_is_not_read(tmp_path):
    with (tmp_path / "a.stl").open("wb") as file:
        file.truncate(1 << 30)
    with pytest.raises(UnrenderError, match="limit of 128 MiB"):
        read(tmp_path / "a.stl")


@needs_data
def test_a_real_mesh_covers_its_published_voxels():
    ours, theirs = (
        problems_in(Shape(), DATA / each)[0] for each in ("meshes/modelnet_chair_0890.off", "shapes/chair.npz")
    )
    assert not (theirs.target & ~ours.target).any()
    assert theirs.target.sum() > 0.9 * ours.target.sum()


@needs_data
@pytest.mark.parametrize(("kind", "share"), [("chair", 0.98), ("bed", 0.85), ("sofa", 0.95)])
def test_real_furniture_is_turned_to_face_the_front(kind, share):
    grids = np.load(DATA / "shapes" / f"{kind}.npz")["voxels"]
    turned = [(grid, np.rot90(grid, quarters, (1, 2))) for grid in grids for quarters in range(4)]
    assert (
        np.mean([np.array_equal(along(each, faced(each, standing_array("x"))), grid) for grid, each in turned]) >= share
    )


def test_a_damaged_line_of_a_ply_header_is_quoted(tmp_path):
    text = chair().export(file_type="ply", encoding="ascii").replace(b"vertex_indices", b"vertex indices")
    with pytest.raises(UnrenderError, match="damaged line: 'property list uchar int vertex indices'"):
        read(tmp_path / "a.ply", text)
