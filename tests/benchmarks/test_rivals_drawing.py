import itertools
import math
import time
from functools import partial

import numpy as np
import pytest
import torch
from unrender.actors.workers.explorer import Explorer
from unrender.models.network import build_network

from benchmarks.paper import table3
from benchmarks.paper.harness import Experiment, train
from benchmarks.rivals.paper import by_product
from benchmarks.rivals.paper_drawing import PaperDrawing
from benchmarks.rivals.reward import call_f1, gains
from benchmarks.rivals.vocabulary import vocabulary
from tests.support.helpers import ROOT, TINY, same_arrays, sketch
from unrender.contracts.problem import Example, Problem
from unrender.languages.drawing.grammar import circle, line, rectangle
from unrender.languages.drawing.language import Drawing
from unrender.languages.language_file import read_language
from unrender.search.solver import Solver
from unrender.search.traces import guided_trace

SMALL = {"encoder": "four_layers", "side": 32, "width": 8, "hidden": 32}
PROGRAMS = [
    (rectangle((2, 3), (6, 9)), circle((11, 4), 2)),
    (line((12, 13), (3, 13), arrow=True), circle((5, 6), 1)),
]


def examples(language):
    return [Example(Problem(language.execute(program)), program) for program in PROGRAMS]


def fitted(language, keys, steps):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    network, rng = build_network(language, SMALL | keys), np.random.default_rng(0)
    batch = network.batch([guided_trace(language, each, 2, rng) for each in examples(language)], 4, rng)
    optimizer = torch.optim.Adam(network.parameters(), 0.01, fused=True)
    for _ in range(steps):
        optimizer.zero_grad()
        network(batch).total.backward()
        optimizer.step()
    return network.eval()


@pytest.mark.parametrize(
    ("language", "keys", "steps", "search"),
    [
        (PaperDrawing(), {}, 90, "h2mcts"),
        (table3.StnDrawing(), {"channels": 4, "crop": 8}, 45, "smc"),
        (table3.Seq2SeqDrawing(), {"reach": 0, "token_width": 8}, 45, "h2mcts"),
    ],
    ids=["paper", "stn", "seq2seq"],
)
def test_a_rival_tells_apart_the_pictures_it_was_fitted_to(language, keys, steps, search):
    network = fitted(language, keys, steps)
    for example in examples(language):
        assert language.is_right(
            example, Solver(language, network, simulations=2, search=search).solve(example.problem)[0].program
        )


def test_the_policy_gradient_makes_a_rewarded_call_likelier():
    language = table3.Seq2SeqDrawing()
    language.max_statements = 1
    network = fitted(language, {"reach": 0, "token_width": 8, "loss": "policy_gradient"}, steps=0).train()
    example, rng = examples(language)[0], np.random.default_rng(0)
    right, wrong = network.vocabulary.tokens((example.program[0], circle((12, 13), 1)))
    network.bias.data[[right, wrong]] = 20
    network(network.batch([guided_trace(language, example, 1, rng)] * 16, 1, rng)).total.backward()
    assert network.bias.grad[right] < 0 < network.bias.grad[wrong]


def test_the_preset_is_a_resnet18_that_the_launcher_can_load():
    encoder = build_network(read_language(ROOT / "benchmarks/rivals/paper_drawing.py"), {"side": 64}).encoder
    kernels = [each for part in (encoder.stem, encoder.body) for each in part.parameters() if each.ndim > 1]
    assert sum(each.numel() for each in kernels) == 11_166_912 - 64 * 7 * 7  # the usual count, less one colour
    assert encoder.shape == (512, 2, 2)


def test_independent_heads_propose_every_call_once_and_in_order():
    fields = [[0.2, 0.7, 0.1], [0.45, 0.55], [0.6, 0.01, 0.39]]
    every = itertools.product(*(range(len(field)) for field in fields))
    wanted = [(list(each), math.prod(map(list.__getitem__, fields, each))) for each in every]
    assert list(by_product(fields)) == sorted(wanted, key=lambda pair: -pair[1])


def test_canonical_order_leaves_one_path():
    language = table3.CanonicalDrawing()
    example = examples(language)[0]
    box, ring = example.program
    visits = guided_trace(language, example, 4, np.random.default_rng(0)).visits
    assert visits == (((), (ring,)), ((ring,), (box,)), ((ring, box), ()))
    assert language.good_next(example, (circle((1, 1), 1),)) is None


def test_tokens_stand_for_calls_in_any_spelling():
    words = vocabulary(0)
    program = (line((9, 2), (3, 2)), line((0, 0), (5, 7)), *PROGRAMS[0])
    assert words.program(words.tokens(program)) == (line((3, 2), (9, 2)), *PROGRAMS[0])


def test_wrong_and_repeated_calls_cost(drawing):
    example, wrong = examples(drawing)[0], circle((12, 13), 1)
    box, _ = label = example.program
    assert [call_f1(drawing, label, each) for each in (label[::-1], (box, wrong), (box, box), ())] == [1, 0.5, 0.5, 0]
    assert np.sign(gains(drawing, example, (box, wrong, box))).tolist() == [1, -1, -1]


def test_training_keeps_the_ratio_and_hands_over_weights(drawing, monkeypatch):
    versions, receive = [], Explorer.receive
    monkeypatch.setattr(Explorer, "receive", lambda self, model: (versions.append(model.steps), receive(self, model)))
    trained = train(drawing, [*TINY, "schedule.steps=14"], minutes=5, seed=0)
    assert trained.states == 14 * 4 * 2
    assert 0 <= trained.examples - 14 * 4 // 2 <= 8  # the rest only filled the buffer
    assert versions[0] == 0 and len(versions) > 1
    assert set(np.diff(versions)) <= {6, 7}  # it waits for the explorer's turn
    assert not trained.network.training


def test_training_starts_from_given_weights_and_stops_on_cpu_time(drawing):
    weights = train(drawing, [*TINY, "schedule.steps=1"], 5, seed=0).network.weights()
    started = time.process_time()
    still = "learner={learning_rate: 1e-12, matrix_learning_rate: 0}"
    trained = train(drawing, [*TINY, still], 0.01, seed=1, weights=weights)
    assert 0.6 <= time.process_time() - started < 3
    assert all(np.allclose(array, weights[name]) for name, array in trained.network.weights().items())


def test_finished_work_is_kept_by_row_budget_and_seed(drawing, tmp_path):
    experiment = partial(Experiment, "trial", tmp_path)
    keys = [("a", 1, 0), ("b", 1, 0), ("a", 2, 0), ("a", 1, 1)] * 2
    counter = itertools.count()
    assert [experiment(*key).cached(row, partial(next, counter)) for row, *key in keys] == [0, 1, 2, 3] * 2
    first = experiment(1, 0).trained("a", drawing, [*TINY, "schedule.steps=1"])
    again = experiment(1, 0).kept("a", drawing, pytest.fail)
    assert again[1:] == first[1:]
    assert same_arrays(again.network.weights(), first.network.weights())


@pytest.mark.slow
def test_the_command_writes_every_row(tmp_path, monkeypatch):
    short = ["schedule.steps=1", "replay.min_traces=2", "learner.batch_size=2", "explorers.traces_per_call=2"]
    rows = [row._replace(stages=[[*stage, *short] for stage in row.stages]) for row in table3.ROWS]
    monkeypatch.setattr(Drawing, "max_statements", 3)
    monkeypatch.setattr(table3, "ROWS", rows)
    (data := tmp_path / "data").mkdir()
    sketch(data / "a.png")
    (data / "a.json").write_text((ROOT / "examples/sketch.json").read_text())
    table3.main(["--out", str(tmp_path), "--data", str(data), "--scenes=1", "--simulations=1"])
    header, _, *lines = (tmp_path / "table3.md").read_text().split("\n\n")[0].splitlines()
    assert "hand top-100" in header
    assert [line.split(" | ")[0] for line in lines] == [f"| {row.name}" for row in rows]
    assert "| 4 programs |" in lines[2]
    assert (tmp_path / "table3.png").read_bytes().startswith(b"\x89PNG")
