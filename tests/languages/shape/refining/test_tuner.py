"""What the tuner repairs, drops and keeps."""

from threading import Event

import numpy as np
import pytest

from tests.support.shapes import BACK, CHAIR, LEGS, SEAT, program_of, samples, voxels
from unrender.cancellation import cancellable
from unrender.contracts.problem import Problem
from unrender.errors import CancelledError
from unrender.languages.shape.executor import bits_of, drawn_bits, iou
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.languages.shape.parts import kind_of, moved
from unrender.languages.shape.refining import annealer
from unrender.languages.shape.refining.measurements import count_components
from unrender.languages.shape.refining.tuner import adjusted, tuned
from unrender.program.printer import to_text

STEPS = 3000


def fit(target, statements):
    return iou(bits_of(target), drawn_bits(statements))


@pytest.mark.parametrize(
    "start",
    [
        (moved(SEAT, (1, 0, -1)), moved(BACK, (0, 1, 0)), moved(LEGS, (0, 1, 0))),
        (*CHAIR, *program_of("bar(x=8, y=-9, z=0, dx=2, dy=2, dz=6)", "layer(x=-1, y=0, z=0, dx=1, ry=3, rz=3)")),
        (SEAT, BACK),
    ],
    ids=["misplaced", "needless", "missing"],
)
def test_it_repairs_a_program(start):
    assert set(tuned(voxels(CHAIR), start, steps=STEPS)) == set(CHAIR)


def test_a_sliver_is_kept_only_for_the_fit_and_short_feet_always():
    body = "locker(x=-9, y=-6, z=-9, dx=18, dy=12, dz=18)"
    feet = "for i in range(2):\n  for j in range(2):\n    leg(x=-10, y=10*i - 6, z=16*j - 9, dx=1, dy=2, dz=2)"
    cabinet = program_of(body, feet, "board(x=0, y=-7, z=-4, dx=6, dy=1, dz=8)")
    assert tuned(voxels(cabinet), cabinet, steps=STEPS) == cabinet[:2]
    assert fit(voxels(cabinet), tuned(voxels(cabinet), cabinet, 3, STEPS)) == 1


def test_a_stem_too_small_to_pay_for_itself_stays_and_holds_the_shape_together():
    lamp = program_of(
        "locker(x=-12, y=-6, z=-6, dx=8, dy=12, dz=12)",
        "locker(x=0, y=-8, z=-8, dx=8, dy=16, dz=16)",
        "beam(x=-4, y=0, z=0, dx=4, dy=1, dz=1)",
    )
    assert count_components(voxels(tuned(voxels(lamp), lamp, steps=STEPS))) == 1


def test_a_small_thick_stand_under_a_heavy_body_is_found():
    chair = program_of("locker(x=-6, y=-10, z=-10, dx=18, dy=20, dz=20)", "locker(x=-10, y=-2, z=-2, dx=4, dy=5, dz=5)")
    assert fit(voxels(chair), tuned(voxels(chair), chair[:1], steps=STEPS)) == 1


def test_pieces_that_are_apart_in_the_target_stay_apart():
    blocks = program_of("locker(x=-9, y=-6, z=-6, dx=8, dy=12, dz=12)", "locker(x=0, y=-4, z=-4, dx=6, dy=8, dz=8)")
    assert fit(voxels(blocks), tuned(voxels(blocks), blocks, steps=STEPS)) == 1


def test_a_design_is_adjusted_to_its_voxels_and_keeps_its_names():
    (thicker,) = program_of("rect_top(x=-3, y=0, z=0, dx=3, ry=6, rz=7)")
    target = voxels((thicker, moved(BACK, (0, 1, 0)), LEGS))
    label = adjusted(target, CHAIR)
    assert fit(target, label) == 1 and list(map(kind_of, label)) == list(map(kind_of, CHAIR))


@pytest.mark.parametrize("limit", [None, 1, 4])
def test_answers_are_legal_repeatable_and_within_the_limit(limit):
    for problem, truth in samples(5):
        answer = tuned(problem.target, truth, limit, 500)
        assert program_of(to_text(answer, GRAMMAR)) == answer == tuned(problem.target, truth, limit, 500)
        assert 1 <= len(answer) <= (limit or len(truth) + 7)
        if limit and len(truth) <= limit:
            assert fit(problem.target, answer) > fit(problem.target, truth) - 0.01


@pytest.mark.parametrize("cut", [np.s_[:], np.s_[0, 0, 0], np.s_[31], np.s_[:, 5, 31]], ids=str)
def test_targets_at_the_edge_of_the_grid_are_fitted(cut):
    target = np.zeros((32, 32, 32), bool)
    target[cut] = True
    assert fit(target, tuned(target, (), steps=STEPS)) == 1


def test_a_solid_block_is_one_statement():
    (statement,) = tuned(np.ones((32, 32, 32), bool), CHAIR)
    assert drawn_bits([statement]).bit_count() == 32**3


def test_the_language_refines_with_and_without_a_limit():
    problem = Problem(voxels(CHAIR))
    refined = Shape().refine(problem, (SEAT, BACK))
    assert (len(refined), fit(problem.target, refined)) == (3, 1)
    assert len(Shape().refine_within(problem, CHAIR, 2)) == 2


def test_a_cancelled_solve_stops_before_the_next_compiled_run(monkeypatch):
    cancel, runs = Event(), []

    def cancelling_run(*arguments):
        runs.append(arguments)
        cancel.set()

    monkeypatch.setattr(annealer, "_anneal", cancelling_run)
    with cancellable(cancel), pytest.raises(CancelledError):
        tuned(voxels(CHAIR), CHAIR)
    assert len(runs) == 1
