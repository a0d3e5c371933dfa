"""The examples that `drawing` samples."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st


@given(st.integers(0, 2**32))
@example(1600)
@example(3099)
@example(4049)
@example(6432)
def test_the_fit_tolerates_a_hand(drawing, seed):
    """The seeds that are listed draw hairlines beside much darker strokes or filled arrowheads."""
    problem, program = drawing.sample(np.random.default_rng(seed))
    right, empty = drawing.fits(problem, [program, ()])
    assert right > 0.7
    assert empty == 0


def test_a_sample_depends_only_on_its_seed(drawing):
    a, b = (drawing.sample(np.random.default_rng(5)) for _ in range(2))
    assert a.program == b.program
    assert np.array_equal(a.problem.target, b.problem.target)
