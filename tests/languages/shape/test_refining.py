"""The shape tuner: its compiled executor, what it repairs and drops, and the names that it gives."""

import numpy as np
import pytest

from tests.support.shapes import BACK, CHAIR, LEGS, SEAT, samples, voxels
from unrender.languages.shape.executor import bits_of, drawn_bits, iou
from unrender.languages.shape.grammar import CENTRE, GRAMMAR
from unrender.languages.shape.parts import kind_of, moved
from unrender.languages.shape.refining import moves, surveys
from unrender.languages.shape.refining.naming import names
from unrender.languages.shape.refining.rows import BLOCK, COLUMNS, CROSS, DISC, LINE, Part, row_of
from unrender.languages.shape.refining.stamps import voxels_in
from unrender.languages.shape.refining.tuner import tuned
from unrender.program.parser import parse
from unrender.program.printer import to_text

TURNS = 3000


def program(*lines):
    return parse("\n".join(lines), GRAMMAR)


def fit(target, statements):
    return iou(bits_of(target), drawn_bits(statements))


def test_a_row_stamps_what_its_statement_fills():
    for statement in (each for _, statements in samples(100) for each in statements):
        row = row_of(statement)
        assert np.array_equal(voxels_in(row[None]), voxels([statement]))
        assert drawn_bits([Part.of(row).statement(kind_of(statement)[0])]) == drawn_bits([statement])


def test_every_valid_move_gives_a_legal_statement_that_stamps_alike():
    dice, forms = np.zeros(1, np.uint64), set()
    for cell in range(9000, 24000, 101):
        moves.sow(row := np.zeros(COLUMNS, np.int64), cell, dice)
        for _ in range(200):
            moves.nudge(trial := row.copy(), dice)
            row = trial if moves.is_valid(trial) else row
        part = Part.of(row)
        statement = part.statement({BLOCK: "back", DISC: "round_top", CROSS: "spoke", LINE: "line"}[part.form])
        assert program(to_text((statement,), GRAMMAR)) == (statement,)
        assert np.array_equal(voxels_in(row[None]), voxels([statement]))
        forms.add(part.form)
    assert forms == {BLOCK, DISC, LINE}


@pytest.mark.parametrize(
    "start",
    [
        (moved(SEAT, (1, 0, -1)), moved(BACK, (0, 1, 0)), moved(LEGS, (0, 1, 0))),
        (*CHAIR, *program("bar(x=8, y=-9, z=0, dx=2, dy=2, dz=6)", "layer(x=-1, y=0, z=0, dx=1, ry=3, rz=3)")),
        (SEAT, BACK),
    ],
    ids=["misplaced", "needless", "missing"],
)
def test_it_repairs_a_program(start):
    assert set(tuned(voxels(CHAIR), start, turns=TURNS)) == set(CHAIR)


def test_a_sliver_is_kept_only_for_the_fit_and_short_feet_always():
    body = "locker(x=-9, y=-6, z=-9, dx=18, dy=12, dz=18)"
    feet = "for i in range(2):\n  for j in range(2):\n    leg(x=-10, y=10*i - 6, z=16*j - 9, dx=1, dy=2, dz=2)"
    cabinet = program(body, feet, "board(x=0, y=-7, z=-4, dx=6, dy=1, dz=8)")
    assert tuned(voxels(cabinet), cabinet, turns=TURNS) == cabinet[:2]
    assert fit(voxels(cabinet), tuned(voxels(cabinet), cabinet, 3, TURNS)) == 1


@pytest.mark.parametrize("limit", [None, 1, 4])
def test_answers_are_legal_repeatable_and_within_the_limit(limit):
    for problem, truth in samples(5):
        answer = tuned(problem.target, truth, limit, 500)
        assert program(to_text(answer, GRAMMAR)) == answer == tuned(problem.target, truth, limit, 500)
        assert 1 <= len(answer) <= (limit or len(truth) + 7)
        if limit and len(truth) <= limit:
            assert fit(problem.target, answer) > fit(problem.target, truth) - 0.01


@pytest.mark.parametrize("cut", [np.s_[:], np.s_[0, 0, 0], np.s_[31], np.s_[:, 5, 31]], ids=str)
def test_targets_at_the_edge_of_the_grid_are_fitted(cut):
    target = np.zeros((32, 32, 32), bool)
    target[cut] = True
    assert fit(target, tuned(target, (), turns=TURNS)) == 1


SOFA = "rect_top(x=-5, y=0, z=0, dx=4, ry=7, rz=12)", "back(x=-1, y=3, z=-12, dx=6, dy=4, dz=24, tilt=0)"
DESIGNS = {
    "chair": CHAIR,
    "sofa with thick arms": program(
        *SOFA, "for i in range(2):\n  sideboard(x=-1, y=-2, z=18*i - 12, dx=3, ry=5, dz=6)"
    ),
    "sofa with a low back": program(SOFA[0], "back(x=-1, y=4, z=-12, dx=3, dy=3, dz=24, tilt=0)"),
    "bed": program(
        "layer(x=-6, y=0, z=0, dx=2, ry=12, rz=9)",
        "rect_top(x=-4, y=0, z=0, dx=6, ry=11, rz=8)",
        "back(x=-4, y=11, z=-9, dx=11, dy=1, dz=18, tilt=0)",
    ),
    "pedestal table": program(
        "round_top(x=6, y=0, z=0, dx=2, r=11)",
        "round_support(x=-6, y=0, z=0, dx=12, r=2)",
        "round_base(x=-8, y=0, z=0, dx=2, r=6)",
    ),
}


def named(design, given):
    target, parts = voxels(design), [Part.of(row_of(each)) for each in design]
    return names(parts, given, surveys.bounds_of(target), surveys.deck_height(target) - CENTRE)


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_parts_are_named_by_their_proportions_and_places(design):
    assert named(design, [None] * len(design)) == [kind_of(each)[0] for each in design]


def test_a_given_name_is_kept_only_while_it_is_true():
    assert named(CHAIR, ["square_top", "board", "beam"]) == ["rect_top", "back", "leg"]
    assert named(DESIGNS["bed"], [None, None, "board"])[2] == "board"
    assert named(DESIGNS["bed"], ["rect_top", "layer", "back"]) == ["layer", "rect_top", "back"]


def test_a_solid_block_is_one_statement():
    (statement,) = tuned(np.ones((32, 32, 32), bool), CHAIR)
    assert drawn_bits([statement]).bit_count() == 32**3
