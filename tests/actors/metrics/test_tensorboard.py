import numpy as np

from tests.support.tensorboard_files import tensorboard_points
from unrender.actors.metrics.recorder import recording
from unrender.deploy.config import MetricsConfig
from unrender.learner.batcher import BatcherReport
from unrender.learner.checkpoint import Progress
from unrender.learner.learner import LearnerReport
from unrender.models.network import Score
from unrender.pictures.images import to_png

PNG = to_png(np.zeros((3, 5), np.uint8))


def train_to(recorder, step, loss):
    report = LearnerReport(1, loss, {"line.start": Score(2, 1, 4)}, 0, None, 0, BatcherReport())
    recorder.record_training([report], states=8, trace_wait_seconds=0)
    recorder.report(step, seconds_left=1)


def test_a_score_and_its_pictures_are_at_the_step_that_was_scored_and_can_be_read_at_once(tmp_path):
    with recording(tmp_path, MetricsConfig(), Progress("run")) as recorder:
        recorder.record_adaptation(inputs=9, tried=5, skipped=1, mean_best_fit=0.75)
        train_to(recorder, 490, loss=2)
        recorder.record_scores(400, {"validation": {"f1": 0.25}}, {"validation/failed": [PNG, PNG]})
        train_to(recorder, 770, loss=1)
        recorder.report(770, seconds_left=1)
        points = tensorboard_points(tmp_path)
    assert points["training/loss"] == [(490, 2), (770, 1)]
    assert points["score/validation/f1"] == [(400, 0.25)]
    assert points["validation/failed/2"] == [(400, [b"5", b"3", PNG])]
    assert points["head_accuracy/line.start"][0] == (490, 0.25)
    assert (points["adaptation/adapt_best_fit"][0], points["adapt_inputs/tried"][0]) == ((490, 0.75), (490, 5))


def test_steps_that_a_resume_or_a_lost_learner_takes_back_are_not_drawn(tmp_path):
    with recording(tmp_path, MetricsConfig(), Progress("run")) as recorder:
        for step in (10, 20, 30):
            train_to(recorder, step, loss=1)
            recorder.record_scores(step, {"synthetic": {"fit": 0.5}})
    with recording(tmp_path, MetricsConfig(), Progress("run", step=20)) as recorder:
        train_to(recorder, 25, loss=2)
        train_to(recorder, 35, loss=2)
        recorder.record_rollback(25)
        train_to(recorder, 40, loss=3)
    points = tensorboard_points(tmp_path)
    assert points["training/loss"] == [(10, 1), (20, 1), (25, 2), (40, 3)]
    assert points["score/synthetic/fit"] == [(10, 0.5), (20, 0.5)]


def test_it_can_be_turned_off(tmp_path):
    with recording(tmp_path, MetricsConfig(tensorboard=False), Progress("run")) as recorder:
        train_to(recorder, 1, loss=1)
    assert [path.name for path in tmp_path.iterdir()] == ["metrics.jsonl"]
