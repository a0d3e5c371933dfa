"""The baselines of Table 3."""

import numpy as np
import pytest
import torch

from benchmarks.rivals.drawing_languages import Seq2SeqDrawing, StnDrawing
from benchmarks.rivals.paper_drawing import PaperDrawing
from tests.support.baselines import clean_examples, overfit
from unrender.languages.drawing.grammar import circle
from unrender.models.network import build_network
from unrender.search.solver import Solver
from unrender.search.traces import guided_trace

SMALL = {"encoder": "four_layers", "side": 32, "width": 8, "hidden": 32}


def fitted_network(language, model_keys, steps):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    network, rng = build_network(language, SMALL | model_keys), np.random.default_rng(0)
    batch = network.batch([guided_trace(language, example, 2, rng) for example in clean_examples(language)], 4, rng)
    return overfit(network, batch, steps, learning_rate=0.01)


@pytest.mark.parametrize(
    ("language", "model_keys", "steps", "search"),
    [
        (PaperDrawing(), {}, 90, "h2mcts"),
        (StnDrawing(), {"channels": 4, "crop": 8}, 45, "smc"),
        (Seq2SeqDrawing(), {"reach": 0, "token_width": 8}, 45, "h2mcts"),
    ],
    ids=["paper", "stn", "seq2seq"],
)
def test_a_baseline_tells_apart_the_pictures_it_was_fitted_to(language, model_keys, steps, search):
    solver = Solver(language, fitted_network(language, model_keys, steps), simulations=2, search=search)
    for example in clean_examples(language):
        assert language.is_right(example, solver.solve(example.problem)[0].program)


def test_the_policy_gradient_makes_a_rewarded_call_likelier():
    language = Seq2SeqDrawing()
    language.max_statements = 1
    network = fitted_network(language, {"reach": 0, "token_width": 8, "loss": "policy_gradient"}, steps=0).train()
    example, rng = clean_examples(language)[0], np.random.default_rng(0)
    right, wrong = network.vocabulary.tokens((example.program[0], circle((12, 13), 1)))
    network.bias.data[[right, wrong]] = 20
    network(network.batch([guided_trace(language, example, 1, rng)] * 16, 1, rng)).total.backward()
    assert network.bias.grad[right] < 0 < network.bias.grad[wrong]
