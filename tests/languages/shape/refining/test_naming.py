"""The names that the tuner gives to parts."""

import pytest

from tests.support.shapes import CHAIR, program_of, voxels
from unrender.languages.shape.grammar import CENTRE
from unrender.languages.shape.parts import kind_of
from unrender.languages.shape.refining.measurements import bounds_of, top_height
from unrender.languages.shape.refining.naming import choose_names
from unrender.languages.shape.refining.records import UnnamedPart, records_of

SOFA = "rect_top(x=-5, y=0, z=0, dx=4, ry=7, rz=12)", "back(x=-1, y=3, z=-12, dx=6, dy=4, dz=24, tilt=0)"


DESIGNS = {
    "chair": CHAIR,
    "sofa with thick arms": program_of(
        *SOFA, "for i in range(2):\n  sideboard(x=-1, y=-2, z=18*i - 12, dx=3, ry=5, dz=6)"
    ),
    "sofa with a low back": program_of(SOFA[0], "back(x=-1, y=4, z=-12, dx=3, dy=3, dz=24, tilt=0)"),
    "bed": program_of(
        "layer(x=-6, y=0, z=0, dx=2, ry=12, rz=9)",
        "rect_top(x=-4, y=0, z=0, dx=6, ry=11, rz=8)",
        "back(x=-4, y=11, z=-9, dx=11, dy=1, dz=18, tilt=0)",
    ),
    "pedestal table": program_of(
        "round_top(x=6, y=0, z=0, dx=2, r=11)",
        "round_support(x=-6, y=0, z=0, dx=12, r=2)",
        "round_base(x=-8, y=0, z=0, dx=2, r=6)",
    ),
}


def named(design, given_names):
    target, parts = voxels(design), [UnnamedPart.of(part) for part in records_of(design)]
    return choose_names(parts, given_names, bounds_of(target), top_height(target) - CENTRE)


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_parts_are_named_by_their_proportions_and_places(design):
    assert named(design, [None] * len(design)) == [kind_of(statement).function for statement in design]


def test_a_given_name_is_kept_only_while_it_is_true():
    assert named(CHAIR, ["square_top", "board", "beam"]) == ["rect_top", "back", "leg"]
    assert named(DESIGNS["bed"], [None, None, "board"])[2] == "board"
    assert named(DESIGNS["bed"], ["rect_top", "layer", "back"]) == ["layer", "rect_top", "back"]


def test_stout_blocks_that_carry_a_seat_are_legs_but_drawers_are_not():
    def carried_by(block):
        return named(program_of("rect_top(x=-5, y=0, z=0, dx=3, ry=7, rz=8)", block), ["rect_top", "locker"])[1]

    legs = "for i in range(2):\n for j in range(2):\n  locker(x=-10, y=-7 + 9*i, z=-8 + 11*j, dx=5, dy=5, dz=5)"
    drawers = "for j in range(2):\n locker(x=-12, y=-7, z=-8 + 11*j, dx=7, dy=14, dz=5)"
    assert (carried_by(legs), carried_by(drawers)) == ("leg", "locker")
