import itertools

import numpy as np
import pytest

from unrender.models.common.beam import Beam


def test_a_wide_beam_finds_every_chain_in_falling_order():
    heads = [np.random.default_rng(size).dirichlet(np.ones(size)) for size in (3, 4, 2)]
    beam = Beam.start(np.ones(1))
    for head in heads:
        beam = beam.extended(beam.scores[:, None] * head, 100)
    chains = itertools.product(range(3), range(4), range(2))
    products = {(a, b, c): heads[0][a] * heads[1][b] * heads[2][c] for a, b, c in chains}
    assert list(map(tuple, beam.choices.tolist())) == sorted(products, key=products.get, reverse=True)
    assert beam.scores.tolist() == sorted(products.values(), reverse=True)


@pytest.mark.parametrize("width", [1, 3, 7, 50])
def test_each_search_keeps_its_own_best_and_breaks_ties_by_row_then_option(width):
    rng = np.random.default_rng(0)
    before = Beam.start(np.zeros(3)).extended(rng.random((3, 4)), 4)
    scores = rng.integers(4, size=(len(before), 5)) - 100.0 * before.searches[:, None]
    after = before.extended(scores, width)
    expected = []
    for search in range(3):
        pairs = itertools.product(np.flatnonzero(before.searches == search).tolist(), range(5))
        expected += sorted(pairs, key=lambda pair: -scores[pair])[:width]
    assert list(zip(after.parents.tolist(), after.choices[:, -1].tolist(), strict=True)) == expected
    assert after.scores.tolist() == [scores[pair] for pair in expected]
    assert np.array_equal(after.choices[:, :-1], before.choices[after.parents])
    assert np.array_equal(after.searches, before.searches[after.parents])


def test_rows_can_be_dropped_by_the_best_of_their_search():
    beam = Beam.start(np.ones(2)).extended(np.array([[0.1, 0.9], [0.02, 0.03]]), 2)
    assert beam.best_scores().tolist() == [0.9, 0.9, 0.03, 0.03]
    kept = beam.where(beam.scores > beam.best_scores() / 2)
    assert (kept.parents.tolist(), kept.choices.tolist()) == ([0, 1, 1], [[1], [1], [0]])


def test_impossible_options_come_last_and_an_empty_beam_stays_empty():
    beam = Beam.start(np.zeros(1)).extended(np.array([[-np.inf, -1, -np.inf]], np.float32), 2)
    assert (beam.choices.tolist(), beam.scores.dtype) == ([[1], [0]], np.float32)
    assert beam.where(beam.scores > 0).extended(np.zeros((0, 3)), 2).choices.shape == (0, 2)
