import numpy as np
import pytest

from tests.support.helpers import DATA, needs_data
from unrender.contracts.problem import Problem
from unrender.evaluation.data_sets import open_data_set
from unrender.languages.drawing.grammar import circle, line, rectangle
from unrender.languages.drawing.sampling.hand import draw_by_hand


def test_the_fit_prefers_the_right_program(drawing):
    right = (circle((4, 4), 1), line((5, 4), (9, 4)), rectangle((9, 3), (11, 5)))
    others = [right[:2], (circle((4, 5), 1), *right[1:]), (*right, line((1, 9), (3, 9)))]
    fits = drawing.fits(Problem(draw_by_hand(right, np.random.default_rng(0))), [right, *others])
    assert fits[0] > max(fits[1:])


@needs_data
def test_real_drawings_fit_their_ground_truth(drawing):
    cases = open_data_set(drawing, DATA / "drawings").cases(drawing)
    assert min(drawing.fits(case.problem, [case.label])[0] for case in cases) > 0.75


def test_missing_and_extra_ink_lower_the_fit_alike(drawing):
    one, both = (line((1, 2), (9, 2)),), (line((1, 2), (9, 2)), line((1, 9), (9, 9)))
    for target, program in ((one, both), (both, one)):
        assert drawing.fits(Problem(drawing.execute(target)), [target, program]) == pytest.approx([1, 2 / 3], abs=0.01)
