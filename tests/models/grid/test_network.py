"""The grid network, its shipped weights, and training it with and without programs."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support.helpers import traces
from tests.support.networks import accuracy, losses_on, seeded_network, train
from unrender.actors.launch import Launch
from unrender.actors.workers.explorer import Explorer
from unrender.api.loading import load_policy
from unrender.contracts.policy import Request
from unrender.contracts.problem import Example, Problem
from unrender.deploy.cluster_file import load_config
from unrender.deploy.config import ExplorersConfig
from unrender.evaluation.examples import unseen_example
from unrender.evaluation.scoring import Scores
from unrender.languages.grid.language import Grid
from unrender.languages.grid.sampling.pairs import paper_pair
from unrender.learner.checkpoint import Checkpoints
from unrender.learner.starting_point import starting_point
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import decode
from unrender.replay.memory import MemoryShard
from unrender.search.solver import Solver
from unrender.search.traces import guided_trace, mistake_trace

SMALL = {"width": 16, "blocks": 1}


class OnlyPairs(Grid):
    """It has no programs to give away."""

    max_statements = 4

    def sample(self, rng):
        return Example(paper_pair(rng).problem, ())


@pytest.fixture(scope="module")
def network():
    return seeded_network(Grid(), SMALL).eval()


@pytest.fixture(scope="module")
def shipped():
    _, network = load_policy("grid", None)
    return network


def call_probabilities(network, problem):
    episode = network.begin(problem)
    shares = episode.transitions([()])[0].functions
    calls = {name: episode.proposals([Request((), name)])[0] for name, share in shares.items() if share}
    assert sum(shares.values()) == pytest.approx(1)
    return [
        (call, shares[name] * probability)
        for name in calls
        for call, probability in calls[name]
        if call.function == name
    ]


def test_probabilities_sum_to_one_and_ignore_colours_and_mirrors(network):
    problem = unseen_example(Grid(), 3).problem
    mirrored = Problem(*((9 - grid)[::-1, ::-1] for grid in (problem.target, problem.start)))
    ours, theirs = (
        sorted(probability for _, probability in call_probabilities(network, view)) for view in (problem, mirrored)
    )
    assert len(ours) > 3 and sum(ours) == pytest.approx(1) and ours == pytest.approx(theirs, rel=1e-4)


def test_grids_of_many_sizes_share_a_batch_without_leaking(network):
    some = [replace(trace, visits=trace.visits[:1]) for trace in traces(Grid(), 12)]
    assert len({trace.example.problem.target.shape for trace in some}) > 2

    def loss(part):
        return losses_on(network, part, 1).total.item()

    assert loss(some) == pytest.approx(np.mean([loss([trace]) for trace in some]), rel=1e-4)


def test_a_detour_is_a_mistake_though_it_can_be_repaired(network):
    grid = Grid()
    found = [mistake_trace(grid, unseen_example(grid, number), network) for number in range(20)]
    assert None in found and any(found)
    assert all(visit.children is not None for trace in filter(None, found) for visit in trace.visits)


def good_first_calls(network, examples):
    """How often the policy's likeliest first call is a good one."""
    likeliest = (max(call_probabilities(network, problem), key=lambda pair: pair[1]) for problem, _ in examples)
    return sum(call in Grid().good_next(example, ()) for example, (call, _) in zip(examples, likeliest, strict=True))


def test_it_learns_to_choose_the_first_call_of_unseen_pairs():
    grid, rng = Grid(), np.random.default_rng(0)
    network, examples = seeded_network(grid, SMALL), [unseen_example(grid, number) for number in range(60)]
    known = [guided_trace(grid, paper_pair(rng), 1, rng) for _ in range(192)]
    batches = [network.batch(known[start::12], 2, rng) for start in range(12)]
    before = good_first_calls(network, examples)
    train(network, lambda step: batches[step % 12], 150, learning_rate=0.01)
    assert before + 12 < good_first_calls(network, examples)


def test_the_shipped_weights_agree_with_a_new_batch(shipped):
    losses = losses_on(shipped, traces(Grid(), 12))
    assert losses.total < 1 and accuracy(losses) > 0.85


def test_the_shipped_weights_find_short_programs_with_no_refiner(shipped):
    """Any weights reach the target, since every candidate call fixes a cell. Random ones take twice as many calls."""
    solver = Solver(Grid(), shipped, simulations=1, tune=False)
    examples = [unseen_example(Grid(), number) for number in range(30)]
    assert sum(len(solver.solve(problem)[0].program) <= len(program) for problem, program in examples) >= 27


@pytest.mark.parametrize("depth", [1, 6])
def test_unsupervised_traces_hold_programs_that_draw_their_targets(tmp_path, depth):
    grid, replay = OnlyPairs(), ReplayBuffer([MemoryShard(1 << 20, tmp_path / "shard")])
    explorer = Explorer(grid, ExplorersConfig(supervised=False, search_simulations=4, search_depth=depth), replay, 0)
    report = explorer.explore(range(16), starting_point(grid, SMALL, 0, None, None).model)
    assert report.followed == 16 and (report.mistakes > 8) == (depth == 1)
    examples = [decode(data).example for data in replay.sample(32, np.random.default_rng(0))]
    assert any(calls for _, calls in examples)
    assert all(grid.fits(problem, [calls]) == [1] for problem, calls in examples)


@pytest.mark.slow
def test_it_learns_from_pairs_alone(tmp_path):
    settings = [f"model={SMALL}", "schedule.steps=100", "evaluator.problems=0", "metrics.port=0"]
    Launch(OnlyPairs(), load_config("grid-unsupervised.yaml", settings), tmp_path).run()
    grid, solved = Grid(), []
    for model in (starting_point(grid, SMALL, 0, None, None).model, Checkpoints(tmp_path).latest().model):
        scores, policy = Scores(), model.network(grid).eval()
        for number in range(100):
            scores.add(Solver(OnlyPairs(), policy, simulations=1, tune=False), unseen_example(grid, number))
        solved.append(scores.within(1))
    assert solved[0] + 15 < solved[1]
