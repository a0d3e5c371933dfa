"""What a whole run records of its scores, when it loses its learner, ends, or is told to stop."""

import signal
from functools import wraps

from tests.support.helpers import serial
from tests.support.runs import metrics_lines
from tests.support.tensorboard_files import tensorboard_points
from unrender.actors.backends.backend import WorkerLostError
from unrender.learner.learner import Learner

SETTINGS = ("explorers.network_share=0", "evaluator={problems: 1, interval_steps: 6}", "metrics.interval_seconds=1e-6")


def scored_steps(run_dir):
    return [evaluation["step"] for line in metrics_lines(run_dir) for evaluation in line.get("evaluations", [])]


def test_each_score_is_one_point_at_its_step_and_a_lost_learner_takes_its_points_back(drawing, tmp_path, monkeypatch):
    train, deaths = Learner.train, [WorkerLostError("out of memory")]

    @wraps(train)
    def dying(self, *arguments):
        if self.model().steps == 12 and deaths:
            raise deaths.pop()
        return train(self, *arguments)

    monkeypatch.setattr(Learner, "train", dying)
    serial(drawing, tmp_path, *SETTINGS, "schedule.steps=14").run()
    lines, points = metrics_lines(tmp_path), tensorboard_points(tmp_path)
    gone_back = next(line for line in lines if line["restarts_total"]["learner"])
    assert (gone_back["step"], gone_back.get("scored_step")) == (0, None)
    assert scored_steps(tmp_path).count(6) == 2
    assert (lines[-1]["step"], lines[-1]["scored_step"], lines[-1]["evaluations"][-1]["step"]) == (14, 14, 14)
    assert [step for step, _ in points["training/loss"]] == [2, 4, 6, 8, 10, 12, 14]
    assert [step for step, _ in points["score/synthetic/solve_rate"] if step] == [6, 12, 14]
    assert [step for step, _ in points["synthetic/failed/1"] if step] == [6, 12, 14]


def test_a_signal_does_not_wait_for_a_score_and_a_resume_first_writes_its_step(drawing, tmp_path):
    launch = serial(drawing, tmp_path, *SETTINGS, "schedule.steps=4")
    assert launch.run(lambda status: status.step == 2 and signal.raise_signal(signal.SIGTERM)) == signal.SIGTERM
    assert scored_steps(tmp_path) == []
    lines_before = len(metrics_lines(tmp_path))
    serial(drawing, tmp_path, *SETTINGS, "schedule.steps=4", "metrics.interval_seconds=999").run()
    assert metrics_lines(tmp_path)[lines_before]["step"] == 2
    assert scored_steps(tmp_path) == [4]


def test_the_same_command_scores_final_weights_that_a_signal_left_unscored(drawing, tmp_path):
    launch = serial(drawing, tmp_path, *SETTINGS, "schedule.steps=2")
    launch.run(lambda status: status.step == 2 and signal.raise_signal(signal.SIGTERM))
    assert scored_steps(tmp_path) == []
    launch.run()
    launch.run()
    assert scored_steps(tmp_path) == [2]
