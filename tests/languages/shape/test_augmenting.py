"""Variants of a shape and its program."""

import numpy as np
import pytest

from tests.support.shapes import CHAIR_TEXT, program_of, samples, voxels
from unrender.contracts.problem import Example, Problem
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.program.parser import parse
from unrender.program.printer import to_text


def test_variants_differ_and_their_programs_still_fit():
    rng, program = np.random.default_rng(0), program_of(CHAIR_TEXT)
    variants = [Shape().augmented(Example(Problem(voxels(program)), program), rng) for _ in range(30)]
    assert len({problem.target.tobytes() for problem, _ in variants}) > 25
    assert min(Shape().fits(problem, [program])[0] for problem, program in variants) >= 0.96
    tops = [problem.target[22:] for problem, _ in variants]  # half of this chair's back is missing
    assert 5 < sum(top[..., :16].sum() > top[..., 16:].sum() for top in tops) < 25
    for problem, _ in variants:
        assert np.ptp(np.argwhere(problem.target), axis=0).max() + 1 == pytest.approx(24, abs=2)


def test_every_kind_of_part_is_varied_and_stays_legal():
    rng, unchanged = np.random.default_rng(0), 0
    for example in samples(40):
        variant = Shape().augmented(example, rng)
        assert parse(to_text(variant.program, GRAMMAR), GRAMMAR) == variant.program
        unchanged += np.array_equal(variant.problem.target, example.problem.target)
    assert unchanged <= 2
