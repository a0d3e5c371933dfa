"""The shape network and its shipped weights."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

import unrender
from benchmarks.shapes import right_parts
from tests.support.helpers import DATA, ROOT, needs_data, traces
from tests.support.helpers import unrender as command
from tests.support.networks import accuracy, losses_on, seeded_network, train
from tests.support.shapes import BACK, CHAIR, LEGS, SEAT, voxels
from unrender.api.loading import load_policy
from unrender.contracts.policy import Request
from unrender.contracts.problem import Example, Problem
from unrender.evaluation.examples import unseen_example
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.languages.shape.parts import kind_of, moved
from unrender.program.parser import parse
from unrender.search.solver import Solver
from unrender.search.traces import guided_trace

SMALL = {"width": 32, "blocks": 1}


@pytest.fixture(scope="module")
def network():
    return seeded_network(Shape(), SMALL).eval()


@pytest.fixture(scope="module")
def shipped():
    _, network = load_policy("shape", None)
    return network


def unrefined_fit(network):
    """The mean fit of what the network alone writes for unseen shapes."""
    solver = Solver(Shape(), network, simulations=1, tune=False)
    return np.mean([solver.solve(unseen_example(Shape(), number).problem)[0].fit for number in range(6)])


def test_probabilities_sum_to_one_and_proposals_obey_their_request(network):
    episode = network.begin(Problem(voxels(CHAIR)))
    root, stuck = episode.transitions([(), (SEAT, SEAT)])
    assert stuck.oof == 1
    totals = [
        root.eop + sum(root.functions.values()),
        *(sum(shares.values()) for shares in (root.controls, *root.under.values())),
    ]
    assert totals == pytest.approx([1] * 5, abs=1e-5)
    assert {name for name, share in root.under["rotation"].items() if share} == {"line", "spoke"}
    kinds = [("back", None), ("leg", "translation"), ("line", "rotation")]
    for kind, proposals in zip(kinds, episode.proposals([Request((), *kind) for kind in kinds]), strict=True):
        statements, probabilities = zip(*proposals, strict=True)
        assert set(map(kind_of, statements)) == {kind} and list(probabilities) == sorted(probabilities, reverse=True)


def test_of_statements_that_are_equally_likely_the_one_that_fits_best_comes_first(network):
    episode = network.begin(Problem(target := voxels(CHAIR)))
    episode.transitions([()])
    (proposals,) = episode.proposals([Request((), "locker", None)])  # an untrained network has next to no preference
    drawn = [voxels([statement]) for statement, _ in proposals]
    gains = [(cells & target).sum() - 0.8 * (cells & ~target).sum() for cells in drawn]
    assert len(set(gains)) > 2 and gains[0] == max(gains)


def test_states_share_a_batch_without_leaking(network):
    some = [replace(trace, visits=[visit for visit in trace.visits if not visit.state]) for trace in traces(Shape(), 4)]

    def loss(part):
        return losses_on(network, part, 1).total.item()

    assert loss(some) == pytest.approx(np.mean([loss([trace]) for trace in some]), rel=1e-4)


def test_it_learns_a_batch():
    network = seeded_network(Shape(), SMALL)
    batch = network.batch(traces(Shape(), 2), 2, np.random.default_rng(0))
    optimizer = torch.optim.Adam(network.parameters(), 0.003)
    losses = []
    for _ in range(30):
        optimizer.zero_grad()
        (loss := network(batch).total).backward()
        optimizer.step()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 2


def test_it_learns_to_write_the_parts_that_it_is_shown():
    shape, rng = Shape(), np.random.default_rng(0)
    network, examples = seeded_network(shape, SMALL), [Example(Problem(voxels([part])), (part,)) for part in CHAIR]
    batch = network.batch([guided_trace(shape, example, 2, rng) for example in examples], 2, rng)
    train(network, lambda _: batch, 60, learning_rate=0.01)
    solver = Solver(shape, network.eval(), simulations=1, tune=False)
    assert [solver.solve(problem)[0].program for problem, _ in examples] == [program for _, program in examples]


def test_the_shipped_weights_agree_with_a_new_batch(shipped):
    losses = losses_on(shipped, traces(Shape(), 12))
    assert losses.total < 6 and accuracy(losses) > 0.8


def test_the_shipped_weights_fit_unseen_shapes_with_no_refiner(shipped):
    assert unrefined_fit(shipped) > 0.8


@pytest.mark.parametrize("tune", [False, True])
def test_the_shipped_weights_read_a_chair(tune):
    result = unrender.solve(voxels(CHAIR), tune=tune)
    assert (set(parse(result.text, GRAMMAR)), result.fit, result.warning) == (set(CHAIR), 1, None)


@pytest.mark.filterwarnings("ignore:.*the program is partial")
@pytest.mark.parametrize("tune", [False, True])
def test_a_limit_keeps_the_parts_that_fit_best(tune):
    """The refiner reaches this fit with any weights, so it is `tune=False` that tests the network."""
    result = unrender.solve(voxels(CHAIR), max_statements=2, tune=tune)
    assert result.programs[0].statements == 2 and result.fit > 0.8


def test_a_part_is_right_if_it_has_the_place_the_function_and_the_control():
    assert right_parts((moved(BACK, (0, 1, 0)), LEGS, SEAT, SEAT), CHAIR) == 3
    assert right_parts((moved(BACK, (0, -12, 0)), *GRAMMAR.unroll([LEGS]), SEAT._replace(function="layer")), CHAIR) == 0


@pytest.mark.slow
def test_the_shipped_weights_name_unseen_parts():
    shape, policy = load_policy("shape", None)
    examples = [unseen_example(shape, number) for number in range(50)]
    found = [(Solver(shape, policy).solve(problem)[0].program, truth) for problem, truth in examples]
    assert sum(right_parts(*pair) for pair in found) > 0.75 * sum(len(program) for program, _ in found)


@needs_data
@pytest.mark.slow
def test_real_tables_are_short_and_fit():
    evaluate = "evaluate", "--data", DATA / "shapes" / "table.npz", "--format=json"
    unrefined = json.loads(command(*evaluate, "--no-tune").stdout)
    assert unrefined["mean_fit"] > 0.85 and unrefined["mean_statements"] < 5
    scores = json.loads(command(*evaluate).stdout)
    assert scores["mean_fit"] > 0.92 and scores["mean_statements"] < 5


@pytest.mark.slow
def test_it_trains_through_launch_py(tmp_path, network):
    settings = [f"model={SMALL}", "schedule={steps: 300, warmup_steps: 10}", "learner.batch_size=4"]
    settings += ["replay.min_traces=8", "evaluator.problems=1", "explorers.network_share=0.2", "metrics.port=0"]
    launch = [sys.executable, ROOT / "launch.py", "--cluster", "shape.yaml", "--language", "shape"]
    subprocess.run(
        [*launch, "--run-dir", tmp_path / "run", *(f"--set={setting}" for setting in settings)], check=True, timeout=300
    )
    command("export", tmp_path / "run", "-o", tmp_path / "model.safetensors")
    result = unrender.solve(voxels(CHAIR), model=tmp_path / "model.safetensors", simulations=1)
    assert result.language == "shape" and result.fit > 0.7
    # The refiner reaches that fit with any weights, so only the network's own answers show that it has learned.
    _, trained = load_policy("shape", tmp_path / "model.safetensors")
    assert unrefined_fit(network) < 0.5 < unrefined_fit(trained)
