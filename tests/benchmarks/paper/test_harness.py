import itertools
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest
import yaml

from benchmarks.paper import training
from benchmarks.paper.harness import Experiment
from benchmarks.rivals.small_grid import SmallGrid
from tests.support.helpers import same_arrays

TINY = [
    "model={encoder: four_layers, width: 4, hidden: 8}",
    "learner={batch_size: 2, states_per_trace: 1}",
    "replay.min_traces=2",
    "explorers={traces_per_call: 2, network_share: 0}",
]
ONE_STEP = [*TINY, "schedule={minutes: null, steps: 1}"]
LANGUAGE = SmallGrid("benchmarks.rivals.function_tokens:FunctionTokenNetwork")


class Count(NamedTuple):
    value: int


def test_scores_are_kept_by_row_budget_and_seed(tmp_path):
    experiment, counter = partial(Experiment, "trial", tmp_path), itertools.count()
    keys = [("a", 1, 0), ("b", 1, 0), ("a", 2, 0), ("a", 1, 1)] * 2
    counts = [experiment(minutes, seed).cached(row, Count, lambda: Count(next(counter))) for row, minutes, seed in keys]
    assert [count.value for count in counts] == [0, 1, 2, 3] * 2


def test_a_finished_model_is_not_trained_again(tmp_path, monkeypatch):
    first = Experiment("trial", tmp_path, 1, 0).train("a", LANGUAGE, ONE_STEP)
    monkeypatch.setattr(training, "Launch", lambda *_, **__: pytest.fail("it trains again"))
    again = Experiment("trial", tmp_path, 1, 0).train("a", LANGUAGE, ONE_STEP)
    assert (again.states, again.examples) == (first.states, first.examples)
    assert same_arrays(again.network.weights(), first.network.weights())


def test_a_later_stage_has_its_share_of_the_time_a_new_seed_and_the_earlier_weights(tmp_path):
    frozen = [*TINY, "model.loss=policy_gradient", "learner={learning_rate: 1e-12, matrix_learning_rate: 0}"]
    trained = Experiment("trial", tmp_path, 0.002, 7).train("a", LANGUAGE, TINY, frozen)
    run_dirs = sorted((tmp_path / "trial" / "runs").glob("[!.]*"))
    configs = [yaml.safe_load((run_dir / "config.yaml").read_text()) for run_dir in run_dirs]
    assert [(config["seed"], config["schedule"]["minutes"]) for config in configs] == [(7, 0.001), (8, 0.001)]
    first, second = (training.train(LANGUAGE, [], run_dir, 0, 0) for run_dir in run_dirs)
    assert (trained.states, trained.examples) == (first.states + second.states, first.examples)
    assert trained.network.config.loss == "policy_gradient"
    assert np.allclose(trained.network.weights()["head.weight"], first.network.weights()["head.weight"])
