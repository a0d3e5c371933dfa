"""What the annealer charges for a part."""

from tests.support.shapes import BACK, SEAT, program_of
from unrender.languages.shape.grammar import CENTRE
from unrender.languages.shape.parts import moved
from unrender.languages.shape.refining.penalties import Penalties, penalty_of
from unrender.languages.shape.refining.records import ADDED, DISTINCT, FOUND, records_of

PENALTIES = Penalties(
    distinct=0.01,
    found=0.02,
    added=0.3,
    drift=0.001,
    renaming=0.07,
    loop=0.05,
    irregular_loop=0.11,
    detached=0.0,
    slender_bonus=0.0,
)
PAIR = "for i in range(2):\n  leg(x=-12, y=0, z=-7 + {}*i, dx=10, dy=2, dz=2)"


def penalty(statement, provenance, original=None):
    """It is rounded, which hides the tiny terms that only break ties."""
    part, before = records_of([statement, original or statement])
    part.provenance = provenance
    return round(penalty_of(part, before, PENALTIES, CENTRE), 3)


def test_a_part_costs_least_where_the_search_put_it():
    assert [penalty(SEAT, provenance) for provenance in (DISTINCT, FOUND, ADDED)] == [0.01, 0.02, 0.3]
    assert penalty(moved(SEAT, (1, 0, -2)), FOUND, SEAT) == 0.026


def test_only_a_new_loop_costs_and_a_mirrored_pair_costs_least():
    mirrored, lopsided, touching = (program_of(PAIR.format(step))[0] for step in (12, 5, 2))
    assert penalty(lopsided, FOUND) == 0.02
    assert [penalty(pair, ADDED) for pair in (mirrored, lopsided, touching)] == [0.31, 0.35, 0.46]


def test_a_tilt_is_ruled_out_where_no_back_could_be():
    assert penalty(BACK, FOUND) == 0.02
    assert penalty(moved(BACK, (0, -12, 0)), FOUND) > 1
