"""What a language gets with no network of its own: loops, real numbers, a rule for what may follow, and planes."""

import numpy as np
import pytest
import torch

from tests.support.helpers import TINY_MODEL, traces
from tests.support.language_files import LOOPS, REALS, loaded
from tests.support.networks import seeded_network, train
from unrender.contracts.policy import Request
from unrender.dsl import Call, Example, Loop, Problem
from unrender.search.solver import Solver

IN_ORDER = "    def precedes(self, earlier, later): return True\n"
NOT_FIRST = "    def may_follow(self, problem, state, call): return bool(state) or call.values[0] != 0\n"


def bars(*values):
    return tuple(Call("bar", pair) for pair in values)


def trained(language, steps):
    torch.set_num_threads(1)
    rng, network, known = (
        np.random.default_rng(0),
        seeded_network(language, TINY_MODEL | {"width": 32}),
        traces(language, 128),
    )
    train(network, lambda step: network.batch(known[step % 8 :: 8], 2, rng), steps)
    return network, [language.sample(rng) for _ in range(10)]


def test_sampled_loops_come_back_as_loops(tmp_path):
    network, examples = trained(language := loaded(tmp_path, *LOOPS), 60)
    solver = Solver(language, network, simulations=1)
    assert sum(solver.solve(problem)[0].program == program for problem, program in examples) >= 9


@pytest.mark.slow
def test_real_numbers_are_learned_roughly_and_refined_exactly(tmp_path):
    network, examples = trained(language := loaded(tmp_path, *REALS, more="    refine_trials = 300"), 100)

    def errors(tune):
        answers = (Solver(language, network, simulations=4, tune=tune).solve(problem)[0] for problem, _ in examples)
        return np.median([15 * (1 - answer.fit) for answer in answers])  # in heights, over both bars

    assert errors(tune=True) < 0.05 < errors(tune=False) < 0.5


def test_a_real_within_a_level_of_the_truth_is_a_good_step(tmp_path):
    language, program = loaded(tmp_path, *REALS), bars((1, 1.2), (3, 2.9))
    example = Example(Problem(language.execute(program)), program)
    assert language.good_next(example, bars((1, 1.0))) == program[1:]
    assert language.good_next(example, bars((1, 2.0))) is None
    assert language.good_next(example, bars((2, 1.2))) is None


def test_refining_keeps_copies_alike_unless_they_really_differ(tmp_path):
    language = loaded(tmp_path, *REALS, LOOPS[0], LOOPS[1], more="    folds_loops = True")
    rough = bars((0, 1.0), (1, 1.5), (2, 1.0))
    (loop,) = language.refine(Problem(language.execute(bars((0, 1.22), (1, 1.25), (2, 1.23)))), rough)
    assert loop.repeats == 3 and loop.body[0].values[1] == pytest.approx(1.23, abs=0.02)
    assert (
        len(language.refine(Problem(language.execute(bars((0, 1), (1, 2), (2, 1)))), bars((0, 1), (1, 1), (2, 1)))) == 3
    )


def test_folding_keeps_an_order_that_matters(tmp_path):
    free, ordered = loaded(tmp_path, *LOOPS), loaded(tmp_path, *LOOPS, more=IN_ORDER)
    interrupted = bars((0, 1), (4, 3), (1, 1), (2, 1))
    assert free.tidy(interrupted) == (Loop("shift", 3, (1,), bars((0, 1))), *bars((4, 3)))
    assert ordered.tidy(interrupted) == interrupted
    backwards = bars((0, 3), (4, 2), (3, 1), (3, 2), (2, 1), (2, 2), (1, 1))
    assert ordered.tidy(backwards) == (*bars((0, 3)), Loop("shift", 3, (-1,), bars((4, 2), (3, 1))))


def test_only_a_language_that_samples_loops_or_asks_for_them_gets_them(tmp_path):
    row, loop = bars((0, 1), (1, 1), (2, 1)), Loop("shift", 3, (1,), bars((0, 1)))
    assert loaded(tmp_path, LOOPS[0]).tidy(row) == row
    assert loaded(tmp_path, LOOPS[0], more="    folds_loops = True").tidy(row) == (loop,)
    assert loaded(tmp_path, *LOOPS, more="    folds_loops = False").tidy(row) == row
    for body in ("return Example(None, self.tidy((bar(0, 1),)))", f"open({str(tmp_path / 'absent')!r})"):
        assert loaded(tmp_path, LOOPS[0], more=f"    def sample(self, rng): {body}").tidy(row) == row


@pytest.mark.parametrize("hook", ["state_key", "good_next", "may_follow"])
def test_folding_reorders_nothing_if_a_hook_may_keep_the_order(tmp_path, hook):
    language = loaded(tmp_path, *LOOPS, more=f"    def {hook}(self, _, state, *call): return state")
    interrupted = bars((0, 1), (4, 3), (1, 1), (2, 1))
    assert language.tidy(interrupted) == interrupted
    assert len(language.tidy(bars((4, 3), (0, 1), (1, 1), (2, 1)))) == 2


def test_folding_nests_and_leaves_a_language_with_its_own_network_alone(tmp_path):
    both_axes = ("(('x',),), 3, 5", "(('x',), ('height',)), 2, 5")
    along_x = ("3, (1,)", "3, (1, 0)")
    calls = bars(*((x, height) for x in (0, 2, 4) for height in (1, 2)))
    (outer,) = loaded(tmp_path, *LOOPS, both_axes, along_x).tidy(calls)
    assert sorted([outer.repeats, outer.body[0].repeats]) == [2, 3]
    assert loaded(tmp_path, *LOOPS, both_axes, along_x, more="    network = 'mine:Net'").tidy(calls) == calls


def test_no_step_writes_a_call_that_may_not_follow(tmp_path):
    language, program = loaded(tmp_path, more=f"    refine_trials = 200\n{NOT_FIRST}"), bars((2, 1), (0, 3))
    problem = Problem(language.execute(program))
    assert language.good_next(Example(problem, program), ()) == program[:1]
    requests = [Request((), "bar"), Request(program[:1], "bar")]
    first, second = seeded_network(language, TINY_MODEL).eval().begin(problem).proposals(requests)
    assert [{call.values[0] for call, _ in calls} for calls in (first, second)] == [{1, 2, 3, 4}, {0, 1, 2, 3, 4}]
    assert language.refine(Problem(language.execute(program[1:])), bars((1, 3)))[0].values[0] != 0
    assert language.cut_to_length(problem, program, 1) == program[:1]


def test_the_refiner_is_off_unless_numbers_are_rough_or_it_is_asked_for(tmp_path):
    problem, near = Problem(loaded(tmp_path).execute(bars((1, 3)))), bars((1, 2))
    assert loaded(tmp_path).refine(problem, near) == near
    assert loaded(tmp_path, more="    refine_trials = 100").refine(problem, near) == bars((1, 3))


def test_state_planes_reach_the_network(tmp_path):
    planes = "    def state_planes(self, problem, state, canvas): return (problem.start == len(state))[None]"
    language = loaded(
        tmp_path, ("Problem(self.execute(program))", "Problem(self.execute(program), self.execute([]))"), more=planes
    )
    network, problem = seeded_network(language, TINY_MODEL).eval(), language.sample(np.random.default_rng(0)).problem
    canvases, _ = network.representation.state_arrays([(problem, ()), (problem, bars((1, 1)))])
    assert canvases[:, 1].reshape(2, -1).tolist() == [[255] * 15, [0] * 15]
    before = network.begin(problem).transitions([()])[0].eop
    language.state_planes = lambda problem, state, canvas: np.zeros((1, 3, 5), bool)
    assert network.begin(problem).transitions([()])[0].eop != pytest.approx(before)


def test_with_lookahead_an_untrained_network_follows_the_fit(tmp_path):
    language, program = loaded(tmp_path, more="    approximate = True\n    lookahead = 8"), bars((1, 3), (4, 2))
    solver = Solver(language, seeded_network(language, TINY_MODEL).eval(), simulations=1)
    assert solver.solve(Problem(language.execute(program)))[0].program == program
