"""Legs, posts and round solids get the mesh's own section, and each is one part."""

import numpy as np
import pytest
import trimesh

from tests.languages.shape.fitting.test_fitter import CORNERS, TABLE, TOP, box, mesh_of, problem_of
from tests.support.shape_files import box_mesh, disc_mesh
from tests.support.shapes import program_of
from unrender.languages.shape.language import Shape

CHAIR = program_of(
    "square_top(x=-1, y=0, z=0, dx=2, r=6)",
    "for i in range(2):\n  for j in range(2):\n    leg(x=-12, y=-6 + 10*i, z=-6 + 10*j, dx=11, dy=2, dz=2)",
    "for i in range(2):\n  bar(x=4 + 5*i, y=4, z=-4, dx=3, dy=2, dz=8)",
    "for i in range(2):\n  back_support(x=1, y=4, z=-6 + 10*i, dx=11, dy=2, dz=2)",
)


def solids_of(parts, program):
    """Each with its sizes in the mesh's unit."""
    model = Shape().model(program, problem_of(mesh_of(parts)))
    return [(solid, np.array(solid.sizes) * model.frame.cell_size) for solid in model.solids]


def chair_with_posts(seat_top):
    """The rear legs run on as the posts of the back."""
    posts = [box((36, 36, 900), (x, 192, 450)) for x in (-192, 192)]
    legs = [box((36, 36, seat_top - 25), (x, -192, (seat_top - 25) / 2)) for x in (-192, 192)]
    rails = [box_mesh((-174, 182, low), (174, 202, high)) for low, high in ((640, 700), (820, 900))]
    return [box_mesh((-210, -210, seat_top - 25), (210, 210, seat_top)), *legs, *posts, *rails]


@pytest.mark.parametrize("outward", [0, 0.45], ids=["on all sides", "on the inner sides"])
def test_a_tapered_leg_is_one_upright_part_of_its_volume(outward):
    feet = [box((0.7, 0.7, 0.01), (x + outward * np.sign(x), y + outward * np.sign(y), 0.005)) for x, y in CORNERS]
    heads = [box((1.6, 1.6, 0.01), (x, y, 14.595)) for x, y in CORNERS]
    legs = [trimesh.convex.convex_hull(np.vstack([a.vertices, b.vertices])) for a, b in zip(feet, heads, strict=True)]
    _, *fitted = solids_of([TOP, *legs], TABLE)
    assert [(solid.name, solid.is_plain) for solid, _ in fitted] == [("leg", True)] * 4
    assert [sizes.prod() for _, sizes in fitted] == pytest.approx([legs[0].volume] * 4, rel=0.01)


def test_round_parts_have_their_diameters():
    parts = [disc_mesh(450, 705, 730, 48), disc_mesh(45, 25, 705, 48), disc_mesh(250, 0, 25, 48)]
    program = program_of(
        "round_top(x=8, y=0, z=0, dx=2, r=12)",
        "round_base(x=-10, y=0, z=0, dx=2, r=7)",
        "round_support(x=-8, y=0, z=0, dx=16, r=2)",
    )
    diameters = {solid.name: sizes[1:].round().tolist() for solid, sizes in solids_of(parts, program)}
    assert diameters == {"round_top": [900, 900], "round_base": [500, 500], "round_support": [90, 90]}


@pytest.mark.parametrize("seat_top", [450, 465], ids=["as it falls", "legs as long as posts"])
def test_posts_that_run_through_the_seat_are_parted_there(seat_top):
    fitted = solids_of(chair_with_posts(seat_top), CHAIR)
    lengths = sorted((solid.name, round(sizes[0])) for solid, sizes in fitted if solid.name in ("leg", "back_support"))
    assert lengths == [("back_support", 900 - seat_top)] * 2 + [("leg", seat_top - 25)] * 4


def test_a_post_stays_as_thick_as_the_leg_under_it():
    text = Shape().writers["scad"](CHAIR, problem_of(mesh_of(chair_with_posts(450))))
    assert "leg_thickness = 36;" in text
    assert "- 36" not in text


def test_a_round_leg_that_is_set_in_a_little_stays_so():
    legs = [disc_mesh(0.6, 0, 14.6).apply_translation((1.07 * x, y, 0)) for x, y in CORNERS]
    top, *fitted = (solid for solid, _ in solids_of([TOP, *legs], TABLE))
    assert [top.spans[2][1] - np.abs(leg.spans[2]).max() for leg in fitted] == pytest.approx([0.2] * 4, abs=0.01)
