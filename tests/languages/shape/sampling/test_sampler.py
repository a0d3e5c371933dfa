"""The training examples of `shape`."""

import numpy as np

from tests.support.shapes import samples
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.languages.shape.parts import kind_of
from unrender.languages.shape.sampling.sampler import sample_design
from unrender.program.parser import parse
from unrender.program.printer import to_text


def test_samples_are_seeded_legal_and_near_their_programs():
    shape, examples = Shape(), samples(300)
    assert all(np.array_equal(a.problem.target, b.problem.target) for a, b in zip(examples, samples(5), strict=False))
    assert all(parse(to_text(program, GRAMMAR), GRAMMAR) == program for _, program in examples)
    fits = [shape.fits(problem, [program])[0] for problem, program in examples]
    assert min(fits) > 0.3 and 0.75 < np.mean(fits) < 0.95
    functions, controls = zip(*(kind_of(statement) for _, program in examples for statement in program), strict=True)
    assert (set(functions), set(controls)) == (set(GRAMMAR.functions), {None, "translation", "rotation"})


def test_training_examples_fit_their_voxels_better_than_their_designs_do():
    shape, gains = Shape(), []
    for seed in range(25):
        (problem, label), (same, design) = (
            sample(np.random.default_rng(seed)) for sample in (shape.sample, sample_design)
        )
        assert np.array_equal(problem.target, same.target) and parse(to_text(label, GRAMMAR), GRAMMAR) == label
        gains.append(np.subtract(*shape.fits(problem, [label, design])))
    assert np.mean(gains) > 0.04
