"""The shape network, its questions, and its shipped weights."""

import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from unrender.models.network import build_network
from unrender.models.shape.questions import CONTROLS, Question, can_write, next_question, questions_and_answers

import unrender
from benchmarks.shapes import right_parts
from tests.support.helpers import DATA, ROOT, needs_data, traces
from tests.support.helpers import unrender as command
from tests.support.shapes import BACK, CHAIR, LEGS, SEAT, samples, voxels
from unrender.api.loading import load_policy
from unrender.contracts.policy import Request
from unrender.contracts.problem import Problem
from unrender.evaluation.examples import unseen_example
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.languages.shape.parts import kind_of, moved
from unrender.program.parser import parse
from unrender.program.printer import to_text
from unrender.search.solver import Solver

SMALL = {"width": 32, "blocks": 1}
KINDS = [(name, control) for name in GRAMMAR.functions for control in CONTROLS if can_write(name, control)]


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    return build_network(Shape(), SMALL).eval()


def test_the_answers_to_its_questions_give_a_statement_back():
    statements = [each for _, program in samples(150) for each in program]
    rebuilt = [
        next_question(kind_of(each), (answer for _, answer in questions_and_answers(each))) for each in statements
    ]
    assert all(isinstance(b, Question) or a == b for a, b in zip(statements, rebuilt, strict=True))
    assert np.mean([isinstance(each, Question) for each in rebuilt]) < 0.01


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_any_allowed_answers_give_a_legal_statement_of_that_kind(kind):
    rng, written = np.random.default_rng(0), 0
    while written < 5:
        answers = []
        while isinstance(step := next_question(kind, answers), Question) and step.allowed:
            answers.append(int(rng.choice(step.allowed)))
        if not isinstance(step, Question):
            written += 1
            assert kind_of(step) == kind and parse(to_text((step,), GRAMMAR), GRAMMAR) == (step,)


def test_beliefs_sum_to_one_and_proposals_obey_their_request(network):
    episode = network.begin(Problem(voxels(CHAIR)))
    root, stuck = episode.transitions([(), (SEAT, SEAT)])
    assert stuck.oof == 1
    totals = [
        root.eop + sum(root.functions.values()),
        *(sum(each.values()) for each in (root.controls, *root.under.values())),
    ]
    assert totals == pytest.approx([1] * 5, abs=1e-5)
    assert {name for name, share in root.under["rotation"].items() if share} == {"line", "spoke"}
    kinds = [("back", None), ("leg", "translation"), ("line", "rotation")]
    for kind, proposals in zip(kinds, episode.proposals([Request((), *kind) for kind in kinds]), strict=True):
        statements, chances = zip(*proposals, strict=True)
        assert set(map(kind_of, statements)) == {kind} and list(chances) == sorted(chances, reverse=True)


def test_states_share_a_batch_without_leaking(network):
    some = [each._replace(visits=[visit for visit in each.visits if not visit.state]) for each in traces(Shape(), 4)]

    def loss(part):
        return network(network.batch(part, 1, np.random.default_rng(0))).total.item()

    assert loss(some) == pytest.approx(np.mean([loss([each]) for each in some]), rel=1e-4)


def test_it_learns_a_batch():
    torch.manual_seed(0)
    network = build_network(Shape(), SMALL)
    batch, optimizer = (
        network.batch(traces(Shape(), 2), 2, np.random.default_rng(0)),
        torch.optim.Adam(network.parameters(), 0.003),
    )
    losses = []
    for _ in range(30):
        optimizer.zero_grad()
        (loss := network(batch).total).backward()
        optimizer.step()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 2


@pytest.mark.parametrize("tune", [False, True])
def test_the_shipped_weights_read_a_chair(tune):
    result = unrender.solve(voxels(CHAIR), tune=tune)
    assert (set(parse(result.text, GRAMMAR)), result.fit, result.warning) == (set(CHAIR), 1, None)


def test_a_limit_keeps_the_parts_that_fit_best():
    result = unrender.solve(voxels(CHAIR), max_statements=2)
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
    scores = json.loads(command("evaluate", "--data", DATA / "shapes" / "table.npz", "--format=json").stdout)
    assert scores["mean_fit"] > 0.92 and scores["mean_statements"] < 5


@pytest.mark.slow
def test_it_trains_through_launch_py(tmp_path):
    settings = [f"model={SMALL}", "schedule.steps=6", "learner.batch_size=4", "replay.min_traces=8"]
    settings += ["evaluator.problems=1", "explorers.network_share=0.2", "metrics.port=0"]
    launch = [sys.executable, ROOT / "launch.py", "--cluster", "shape.yaml", "--language", "shape"]
    subprocess.run(
        [*launch, "--run-dir", tmp_path / "run", *(f"--set={each}" for each in settings)], check=True, timeout=300
    )
    command("export", tmp_path / "run", "-o", tmp_path / "model.safetensors")
    result = unrender.solve(voxels(CHAIR), model=tmp_path / "model.safetensors", simulations=1)
    assert result.language == "shape" and result.fit > 0.7
