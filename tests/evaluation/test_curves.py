"""`unrender plot`, and reading `metrics.jsonl`."""

import json

from PIL import Image

from tests.support.helpers import serial, unrender
from unrender.evaluation.curves import read_curves


def test_plot_has_a_panel_for_each_module(drawing, tmp_path):
    serial(drawing, tmp_path, "schedule.steps=24", "explorers.network_share=0").run()
    unrender("plot", tmp_path, "-o", tmp_path / "curves.png")
    assert Image.open(tmp_path / "curves.png").width > 1000
    assert set(read_curves(tmp_path / "metrics.jsonl")["line: accuracy"]) == {"x1_y1", "x2_y2", "arrow", "solid"}


def test_curves_leave_out_torn_lines_and_steps_taken_back(tmp_path):
    rest = {"format_version": 1, "throughput": {"learner": 1}, "wait_share": {}}
    lines = [json.dumps({"step": step, "loss": loss, **rest}) for step, loss in [(1, 9), (2, 8), (3, 7), (2, 6)]]
    (tmp_path / "metrics.jsonl").write_text("\n".join([*lines[:3], lines[0][:20], lines[3]]))
    assert read_curves(tmp_path / "metrics.jsonl")["loss"][""] == [(1, 9), (2, 6)]
