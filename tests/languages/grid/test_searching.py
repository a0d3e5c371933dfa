import numpy as np

from tests.support.grids import GRID, example, program
from unrender.contracts.problem import Problem


def test_states_are_the_same_if_they_leave_the_same_cells_wrong():
    problem = example("dot(row=0, column=0, color=3)").problem
    states = (program(f"dot(row=0, column=0, color={color})") for color in (1, 2, 3))
    blue, red, right = (GRID.state_key(problem, state) for state in states)
    assert GRID.state_key(problem, ()) == blue == red != right


def test_a_pair_that_is_far_past_the_depth_limit_gets_one_simulation():
    noise = np.random.default_rng(0).integers(10, size=(20, 20), dtype=np.uint8)
    assert GRID.simulations_for(Problem(noise)) == 1
    assert GRID.simulations_for(Problem(noise[:5, :5])) == GRID.simulations > 1
