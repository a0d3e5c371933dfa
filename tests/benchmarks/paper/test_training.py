"""The paper's comparisons train through the supervisor."""

import json
import signal
import time

import numpy as np
import pytest
import torch

from benchmarks.paper import training
from benchmarks.paper.training import train
from tests.support.helpers import TINY_MODEL, same_arrays
from unrender.learner.checkpoint import Checkpoints
from unrender.models.network import build_network

BATCH_SIZE, STEPS, MAX_WEIGHT_AGE = 4, 14, 6
TINY = [
    f"model={TINY_MODEL}",
    f"learner.batch_size={BATCH_SIZE}",
    "replay.min_traces=8",
    f"explorers={{traces_per_call: 4, max_weight_age_steps: {MAX_WEIGHT_AGE}, network_share: 0.05}}",
    "metrics.interval_seconds=0.001",
]
FIXED_LENGTH = [*TINY, f"schedule={{minutes: null, steps: {STEPS}}}"]


@pytest.fixture(scope="module")
def run_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("paper") / "run"


@pytest.fixture(scope="module")
def trained(drawing, run_dir):
    return train(drawing, FIXED_LENGTH, run_dir, minutes=5, seed=3)


def metrics_in(run_dir):
    return [json.loads(line) for line in (run_dir / "metrics.jsonl").read_text().splitlines()]


def test_training_leaves_a_run_directory_and_changed_weights(drawing, trained, run_dir):
    checkpoint = Checkpoints(run_dir).latest()
    assert checkpoint.progress.step == metrics_in(run_dir)[-1]["step"] == STEPS
    assert same_arrays(trained.network.weights(), checkpoint.model.weights)
    assert not trained.network.training
    torch.manual_seed(3)
    initial = build_network(drawing, TINY_MODEL).weights()
    changes = [np.abs(array - initial[name]).max() for name, array in trained.network.weights().items()]
    assert 0 < np.median(changes) <= max(changes) < 0.1  # trained, and from that seed's weights


def test_training_keeps_the_ratio_and_hands_over_weights(trained, run_dir):
    assert trained.states == STEPS * BATCH_SIZE * 2
    assert 0 <= trained.examples - STEPS * BATCH_SIZE // 2 <= 8  # the explorer is never further ahead
    versions = {version for line in metrics_in(run_dir) for version in line.get("explorer_weights_step", {}).values()}
    assert versions == set(range(0, STEPS, MAX_WEIGHT_AGE))


def test_training_starts_from_given_weights_and_stops_on_time(drawing, trained, tmp_path):
    frozen = "learner={learning_rate: 1e-12, matrix_learning_rate: 0}"
    started = time.process_time()
    later = train(drawing, [*TINY, frozen], tmp_path, minutes=0.01, seed=1, init=trained.model_file)
    assert time.process_time() - started < 3
    assert Checkpoints(tmp_path).latest().progress.trained_seconds >= 0.6
    weights = trained.network.weights()
    assert all(np.allclose(array, weights[name]) for name, array in later.network.weights().items())


def test_an_interrupted_model_is_not_scored_and_resumes(drawing, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            training._ProgressPrinter, "show", lambda _, status: status.step == 5 and signal.raise_signal(signal.SIGINT)
        )
        with pytest.raises(SystemExit, match="130"):
            train(drawing, FIXED_LENGTH, tmp_path, minutes=5, seed=0)
    interrupted, lines_before = Checkpoints(tmp_path).latest().progress, len(metrics_in(tmp_path))
    assert interrupted.step == 5
    assert train(drawing, FIXED_LENGTH, tmp_path, minutes=5, seed=0).states == STEPS * BATCH_SIZE * 2
    assert metrics_in(tmp_path)[lines_before]["step"] >= 5
    assert Checkpoints(tmp_path).latest().progress.run_id == interrupted.run_id


def test_a_model_that_shared_its_core_is_reported(drawing, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(time, "process_time", lambda: 0.0)
    train(drawing, TINY, tmp_path, minutes=0.001, seed=0)
    assert "train it again on an idle core" in capsys.readouterr().err
