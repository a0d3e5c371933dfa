import numpy as np

from tests.support.grids import GRID, example, program
from unrender.languages.grid.sampling import pairs
from unrender.languages.grid.sampling.scenes import scene_pair
from unrender.search.traces import guided_trace


def test_every_order_that_the_guided_search_follows_reaches_the_target():
    rng = np.random.default_rng(0)
    for pair in [*(scene_pair(rng) for _ in range(15)), *(pairs.paper_pair(rng) for _ in range(40))]:
        visits = guided_trace(GRID, pair, 3, rng).visits
        ends = [visit.state for visit in visits if not visit.children]
        assert ends and set(GRID.fits(pair.problem, ends)) == {1}


def test_an_alias_counts_only_if_the_order_reaches_the_target():
    under, over = "hline(left=0, right=4, row=2, color=1)", "vline(top=0, bottom=4, column=2, color=2)"
    apart = "dot(row=0, column=0, color=3)"
    crossing = example(under, over, apart)
    assert GRID.good_next(crossing, ()) == program(under, apart)
    assert GRID.good_next(crossing, program(under)) == program(over, apart)
    assert GRID.good_next(crossing, program(apart, under, over)) == ()


def test_a_wrong_call_is_repaired():
    pair = example("dot(row=0, column=0, color=3)")
    state = program("dot(row=4, column=4, color=7)")
    for _ in range(2):
        state += GRID.good_next(pair, state)[:1]
    assert GRID.fits(pair.problem, [state]) == [1]
