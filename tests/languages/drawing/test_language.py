"""The examples that `drawing` samples."""

import numpy as np


def test_the_fit_tolerates_a_hand(drawing):
    """A rare hand is too faint or too far off, so one in fifty may fail."""
    examples = (drawing.sample(np.random.default_rng(seed)) for seed in range(100))
    right, empty = np.transpose([drawing.fits(problem, [program, ()]) for problem, program in examples])
    assert (right > 0.7).sum() >= 98
    assert not empty.any()


def test_a_sample_depends_only_on_its_seed(drawing):
    a, b = (drawing.sample(np.random.default_rng(5)) for _ in range(2))
    assert a.program == b.program
    assert np.array_equal(a.problem.target, b.problem.target)
