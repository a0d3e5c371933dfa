"""Shape programs as OpenSCAD."""

import json
import subprocess

import numpy as np
import pytest

from benchmarks.openscad import evaluated, is_whole, rendered, variants
from tests.support.shape_files import assert_mesh_is_solid_of, loaded_mesh
from tests.support.shapes import CHAIR, PROGRAM_TEXTS, program_of, voxels
from unrender.contracts.problem import Problem
from unrender.languages.shape.frames import Frame, upright_axes
from unrender.languages.shape.language import Shape
from unrender.languages.shape.solids.solid import Solid
from unrender.languages.shape.writing.scad.text import scad_file

pytestmark = pytest.mark.needs("openscad")

SWIVEL = program_of(
    "round_top(x=-2, y=0, z=0, dx=2, r=7)",
    "round_support(x=-10, y=0, z=0, dx=8, r=1)",
    "for i in range(5):\n    line(x=-9, y=0, z=0, x2=-11, y2=7, z2=0, r=1, turn=72*i)",
    "for i in range(2):\n    back(x=0, y=3, z=-5 + 8*i, dx=12, dy=2, dz=2, tilt=3)",
    "for i in range(3):\n    bar(x=3 + 4*i, y=4 + i, z=-3, dx=1, dy=1, dz=6)",
)
SPLAYED = program_of(
    "square_top(x=4, y=0, z=0, dx=2, r=9)",
    *(
        f"line(x=-8, y={y}, z={z}, x2=3, y2={y - 3 * y // 9}, z2={z - 3 * z // 9}, r=1)"
        for y in (-9, 9)
        for z in (-9, 9)
    ),
)


def scad(program, **options):
    return Shape().with_options(**options).writers["scad"](program, Problem(voxels(program)))


def extents(solid):
    return np.ptp(np.reshape(solid.bounding_box(), (2, 3)), axis=0)


@pytest.mark.parametrize(
    "name", ["backs", *(pytest.param(n, marks=pytest.mark.slow) for n in PROGRAM_TEXTS if n != "backs")]
)
def test_openscad_makes_the_solid_that_the_executor_fills(name):
    program = program_of(PROGRAM_TEXTS[name])
    mesh, in_place = (
        rendered(Shape().writers["scad"](program, None)),
        loaded_mesh(Shape().writers["stl"](program, None), "stl"),
    )
    assert mesh.is_watertight
    assert np.allclose([*mesh.bounds.mean(0)[:2], mesh.bounds[0, 2]], 0, atol=0.02)
    assert np.allclose(mesh.extents, in_place.extents, atol=0.03)
    if name != "past the edge":
        mesh.apply_translation(in_place.bounds[0] - mesh.bounds[0])
        assert_mesh_is_solid_of(mesh, Frame(upright_axes("z")), program)


def test_the_file_opens_with_dimensions_and_keeps_names_and_loops():
    head, body = scad(CHAIR).split("/* [Hidden] */")
    names = [line.split()[0] for line in head.splitlines() if " = " in line]
    assert " ".join(names) == "width depth height seat_height seat_thickness leg_thickness back_thickness scale"
    assert "seat_height = 12; // [6:0.001:24]" in head
    assert all(f"module {name}()" in body for name in ("rect_top", "back", "leg"))
    assert body.partition("module leg()")[2].partition(";")[0].count("for (") == 2
    assert all(loop in scad(SWIVEL) for loop in ("for (angle = [0:72:", "for (i = [0:2])", "for (x = mirrored("))


@pytest.mark.parametrize("program", [CHAIR, SWIVEL, SPLAYED], ids=["chair", "swivel", "splayed"])
def test_every_dimension_changes_the_model_and_leaves_it_whole(program):
    files = {change: text for change, text in variants(scad(program)).items() if "scale" not in change}
    first, *solids = evaluated([scad(program), *files.values()])
    for change, solid in zip(files, solids, strict=True):
        assert is_whole(solid), change
        assert abs(solid.volume() / first.volume() - 1) > 1e-3, change
        assert solid.bounding_box()[2] < 0.05, change


def test_a_square_top_becomes_oblong_and_its_legs_stay_as_thick():
    table = program_of(
        "square_top(x=4, y=0, z=0, dx=2, r=9)",
        "for i in range(2):\n  for j in range(2):\n    leg(x=-6, y=-9 + 16*i, z=-9 + 16*j, dx=10, dy=2, dz=2)",
    )
    (solid,) = evaluated([scad(table).replace("width = 18", "width = 30").replace("height = 12", "height = 20")])
    assert extents(solid) == pytest.approx([30, 18, 20], abs=0.01)
    assert solid.volume() == pytest.approx(30 * 18 * 2 + 4 * 2 * 2 * 18, rel=0.005)


def test_the_customizer_sets_dimensions(tmp_path):
    (tmp_path / "a.scad").write_text(scad(CHAIR, height="9cm"))
    chosen = {"width": "70", "scale": "0.5", "seat_bottom": "1"}
    (tmp_path / "a.json").write_text(json.dumps({"parameterSets": {"wide": chosen}, "fileFormatVersion": "1"}))
    command = ["openscad", "--hardwarnings", "-p", "a.json", "-P", "wide", "-o", "a.stl", "a.scad"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
    mesh = loaded_mesh((tmp_path / "a.stl").read_bytes(), "stl")
    assert is_whole(mesh)
    assert mesh.extents[[0, 2]] == pytest.approx([35, 45], abs=0.01)


def test_a_heap_of_overlapping_parts_is_written_without_seeking_its_contacts(monkeypatch):
    heap = program_of(
        "for i in range(12):\n  for j in range(12):\n    round_top(x=0, y=i, z=j, dx=2, r=12)",
    )
    monkeypatch.setattr("unrender.languages.shape.solids.contacts.contact", lambda *_: pytest.fail("it was sought"))
    assert "width = 3" in Shape().writers["scad"](heap, None)


def test_a_slanted_rail_follows_the_legs_that_it_only_grazes():
    legs = [Solid("leg", ((0, 12), (-6, -5.5), span), "round") for span in ((-8, -7.5), (7.5, 8))]
    rails = [
        Solid("bar", ((10, 12), (-8, 4), span), axis=1, lean=(0, 0, lean))
        for span, lean in (((-7.32, -4), -1.2), ((4, 7.32), 1.2))
    ]
    solids = [Solid("rect_top", ((10, 11), (-8, 8), (-5.5, 5.5))), *legs, *rails]
    narrow = scad_file(solids, 1, "")
    assert "width = 17.04;" in narrow
    assert all(map(is_whole, evaluated([narrow, narrow.replace("width = 17.04;", "width = 34;")])))


def test_a_rod_whose_ends_meet_after_a_change_is_a_thin_disc():
    head, _, rest = scad(SWIVEL).partition("scale(scale) shape();")
    (solid,) = evaluated([f"{head}rod([0, 0], [0, 0], [5, 5], 2);{rest}"])
    assert extents(solid) == pytest.approx([2, 2, 0], abs=0.01)
