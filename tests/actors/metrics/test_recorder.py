import json
from collections import Counter
from types import SimpleNamespace

import pytest

from unrender.actors.metrics import recorder as recorder_module
from unrender.actors.metrics.recorder import MetricsRecorder
from unrender.actors.workers.explorer import ExplorerReport
from unrender.learner.batcher import BatcherReport
from unrender.learner.checkpoint import Progress
from unrender.learner.learner import LearnerReport
from unrender.models.network import Score
from unrender.replay.shard import ShardStats


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(recorder_module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


@pytest.mark.parametrize("busy_seconds", [3, 1.5])
def test_the_learners_rates_do_not_depend_on_how_its_calls_fall_into_intervals(tmp_path, clock, busy_seconds):
    """A call ends every 3 seconds, and an interval every 5."""
    recorder, rates = MetricsRecorder(tmp_path / "metrics.jsonl", Progress("run")), []

    def report():
        recorder.report(0, 0)
        return recorder.last_line["throughput"]["learner"], recorder.last_line["wait_share"]["learner"]

    for clock.now in range(1, 31):
        if clock.now % 3 == 0:
            recorder.record_training([LearnerReport(5, 1.0, {}, busy_seconds, None, 0, BatcherReport())], 60, 0)
        if clock.now % 5 == 0:
            rates.append(report())
    assert rates == [(20, 1 - busy_seconds / 3)] * 6
    clock.now += 5
    assert report() == (0, 1)


def test_a_line_holds_the_counts_rates_and_means_of_all_workers(tmp_path, clock):
    recorder = MetricsRecorder(tmp_path / "metrics.jsonl", Progress("run", step=100, states=800))
    recorder.record_ranks_alive(2)
    recorder.record_explorers_alive(4)
    recorder.record_learning_rate(0.001)
    recorder.record_restart("shard")
    clock.now = 10
    batchers = BatcherReport(
        sampled_by_table=Counter(sampled=24, best=6), sampled_traces=30, batched_traces=25, busy_seconds=12, alive=3
    )
    ranks = [
        LearnerReport(5, 10.0, {"line.start": Score(6, 1, 4), "line.end": Score(0, 0, 0)}, 9, None, 0.5, batchers),
        LearnerReport(5, 20.0, {"line.start": Score(2, 5, 4)}, 7, None, 2.5, batchers),
    ]
    recorder.record_training(ranks, states=120, trace_wait_seconds=0.4)
    for explorer, weights_step in enumerate((90, 70)):
        report = ExplorerReport(10, followed=4, mistakes=1, weights_step=weights_step, busy_seconds=5, receipt=None)
        recorder.record_exploration(explorer, 100, report)
    recorder.record_scoring(problems=5, busy_seconds=1)
    recorder.record_scores(80, {"synthetic": {"solve_rate": 0.4}, "validation": {"f1": 0.7}})
    recorder.record_adaptation(inputs=9, tried=5, skipped=1, mean_best_fit=0.6)
    recorder.record_table("sampled", traces=3, size_bytes=50)
    recorder.record_shard(0, ShardStats(records=3, bytes=50, priority=9, evicted=0), capacity_bytes=200)
    recorder.record_shard(1, None, capacity_bytes=200)
    recorder.report(step=105, seconds_left=60)
    line = json.loads((tmp_path / "metrics.jsonl").read_text())
    assert line == recorder.last_line
    assert line.pop("time") == pytest.approx(line.pop("checkpoint_time_seconds"), abs=60)
    assert line == {
        "format_version": 1,
        "step": 105,
        "seconds_left": 60,
        "restarts_total": {"explorer": 0, "batcher": 0, "learner": 0, "evaluator": 0, "shard": 1},
        "throughput": {"learner": 12, "batcher": 5, "explorer": 2, "evaluator": 0.5},
        "wait_share": {"learner": 0.2, "batcher": 0.6, "explorer": 0.75, "evaluator": 0.9},
        "learner_wait_share": {"batches": 0.15, "traces": 0.04},
        "batchers_alive": 6,
        "learner_ranks": 2,
        "learner_step": 105,
        "learner_steps_total": 105,
        "learner_states_total": 920,
        "learning_rate": 0.001,
        "loss": 3,
        "head_loss": {"line.start": 1},
        "head_accuracy": {"line.start": 0.75},
        "explorers_alive": 4,
        "explorer_traces_total": {"0": 10, "1": 10},
        "explorer_weights_step": {"0": 90, "1": 70},
        "weight_age_steps": 30,
        "mistake_share": 0.25,
        "adapt_inputs": {"all": 9, "tried": 5, "skipped": 1},
        "adapt_best_fit": 0.6,
        "scored_step": 80,
        "score": {"synthetic.solve_rate": 0.4, "validation.f1": 0.7},
        "solve_rate": 0.4,
        "evaluations": [{"step": 80, "synthetic": {"solve_rate": 0.4}, "validation": {"f1": 0.7}}],
        "replay_table_traces": {"sampled": 3},
        "replay_table_bytes": {"sampled": 50},
        "replay_table_batch_share": {"sampled": 0.8, "best": 0.2},
        "samples_per_insert": 3,
        "replay_up": {"0": 1, "1": 0},
        "replay_bytes": {"0": 50, "1": 0},
        "replay_traces": {"0": 3, "1": 0},
        "replay_fill": {"0": 0.25, "1": 0},
    }


def test_each_evaluation_is_listed_once_unless_the_learner_has_gone_back_before_it(tmp_path):
    recorder = MetricsRecorder(tmp_path / "metrics.jsonl", Progress("run"))

    def report(step, *scored_steps, back_to=None):
        for scored_step in scored_steps:
            recorder.record_scores(scored_step, {"synthetic": {"solve_rate": 0.5}})
        if back_to is not None:
            recorder.record_rollback(back_to)
        recorder.report(step, seconds_left=0)
        line = recorder.last_line
        return [each["step"] for each in line.get("evaluations", [])], line.get("scored_step"), line.get("solve_rate")

    assert report(25, 10, 20) == ([10, 20], 20, 0.5)
    assert report(29) == ([], 20, 0.5)
    assert report(20, back_to=20) == ([], 20, 0.5)
    assert report(35, 30, 40, back_to=35) == ([30], None, None)


def test_a_line_after_half_a_line_can_be_read_and_has_no_unknown_values(tmp_path):
    (path := tmp_path / "metrics.jsonl").write_text('{"step": 1')
    MetricsRecorder(path, Progress("run")).report(step=2, seconds_left=0)
    line = json.loads(path.read_text().splitlines()[1])
    assert line["step"] == 2
    assert "loss" not in line
