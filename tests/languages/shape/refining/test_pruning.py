"""Which parts the tuner drops and puts back after annealing."""

from tests.support.shapes import CHAIR, SEAT, program_of, voxels
from unrender.languages.shape.refining.pruning import pruned, restored
from unrender.languages.shape.refining.records import ABSENT, DISTINCT, records_of


def unpolished(parts):
    return parts


def present(parts):
    return (parts["form"] != ABSENT).tolist()


def test_a_dropped_part_comes_back_only_if_it_is_distinct_and_missed():
    originals = records_of([*CHAIR, SEAT])
    parts = originals.copy()
    parts["form"][1:] = ABSENT
    originals["provenance"][2:] = DISTINCT
    assert present(restored(voxels(CHAIR), parts, originals, unpolished)) == [True, False, True, False]


def test_a_small_part_is_dropped_unless_it_holds_another_up():
    bottom, post, top, knob = program_of(
        "locker(x=-9, y=-6, z=-6, dx=6, dy=12, dz=12)",
        "beam(x=-3, y=0, z=0, dx=2, dy=1, dz=1)",
        "locker(x=-1, y=-6, z=-6, dx=6, dy=12, dz=12)",
        "bar(x=0, y=-7, z=0, dx=1, dy=1, dz=2)",
    )
    program = bottom, post, top, knob
    assert present(pruned(voxels(program), records_of(program), unpolished)) == [True, True, True, False]
