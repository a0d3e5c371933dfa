"""`unrender plot`, and reading `metrics.jsonl`."""

import json

import pytest
import typer
from matplotlib.figure import Figure
from PIL import Image

from tests.support.helpers import serial, unrender
from unrender.cli.runs import plot
from unrender.errors import UnrenderError
from unrender.evaluation.curves import read_curves
from unrender.evaluation.plots import draw


def line(step, loss=1, evaluator=0, **rest):
    common = {"format_version": 1, "throughput": {"learner": 1, "evaluator": evaluator}, "wait_share": {}}
    return json.dumps({"step": step, "loss": loss, **common, **rest})


def scored(step, at, f1):
    return line(step, scored_step=at, solve_rate=0.5, evaluations=[{"step": at, "validation": {"f1": f1}}])


def write_run(folder, *lines, **settings):
    folder.mkdir(exist_ok=True)
    (folder / "metrics.jsonl").write_text("\n".join(lines))
    record = {"format_version": 1, "values": settings, "sized_keys": [], "fine_tuning": False}
    (folder / "last-launch.json").write_text(json.dumps(record))
    return folder / "metrics.jsonl"


def test_plot_has_a_panel_for_each_module(drawing, tmp_path):
    serial(drawing, tmp_path, "schedule.steps=24", "explorers.network_share=0").run()
    assert "synthetic.solve_rate" in unrender("plot", tmp_path, "-o", tmp_path / "curves.png").stdout
    assert Image.open(tmp_path / "curves.png").width > 1000
    assert set(read_curves(tmp_path / "metrics.jsonl")["line: accuracy"]) == {"x1_y1", "x2_y2", "arrow", "solid"}


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_a_plot_replaces_only_an_earlier_one_unless_forced(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("unrender.evaluation.plots.draw", lambda runs: Figure((len(runs), 1)))
    runs = [write_run(tmp_path / name, line(1)).parent for name in "ab"]
    (output := tmp_path / f"curves{suffix}").write_text("mine")
    with pytest.raises(UnrenderError, match="the file is kept"):
        plot(runs, output)
    assert output.read_text() == "mine"
    plot(runs, output, force=True)
    first = output.read_bytes()
    plot(runs[:1], output)
    assert output.read_bytes() != first != b"mine"


def test_curves_leave_out_torn_lines_idle_lines_and_steps_taken_back(tmp_path):
    idle = line(2, 6, throughput={"learner": 0})
    curves = read_curves(write_run(tmp_path, line(1, 9), line(2, 8), line(3, 7), line(1)[:20], line(2, 6), idle))
    assert curves["loss"][""] == [(1, 9), (2, 6)]
    assert curves["states a second"][""] == [(1, 1), (2, 1)]


def test_a_score_is_one_point_at_its_own_step_unless_that_step_was_taken_back(tmp_path):
    repeated = line(770, scored_step=400, solve_rate=0.5)
    path = write_run(tmp_path, scored(490, 400, 0.3), repeated, scored(890, 800, 0.9), line(700), scored(870, 850, 0.4))
    curves = read_curves(path)
    assert curves["validation.f1"][""] == [(400, 0.3), (850, 0.4)]
    assert "synthetic.solve_rate" not in curves


@pytest.mark.parametrize(("interval_steps", "steps"), [(400, [400, 800]), (1, [420, 810])])
def test_scores_that_record_no_step_are_placed_where_the_evaluator_began(tmp_path, interval_steps, steps):
    first = [line(350), line(420, evaluator=2), line(490, evaluator=2, solve_rate=0.31), line(770, solve_rate=0.31)]
    second = [line(810, evaluator=2, solve_rate=0.31), line(1210, evaluator=2, solve_rate=0.47)]
    curves = read_curves(write_run(tmp_path, *first, *second), interval_steps)
    assert curves["synthetic.solve_rate"][""] == list(zip(steps, [0.31, 0.47], strict=True))


def test_each_run_has_one_colour_and_its_scores_are_points():
    accuracy = {"x": [(1, 0.25)], "y": [(1, 0.75)]}
    runs = {name: {"line: accuracy": accuracy, "validation.f1": {"": [(4, f1)]}} for name, f1 in (("a", 1), ("b", 0))}
    scores, heads = (figure := draw(runs)).axes
    assert [(drawn.get_xydata().tolist(), drawn.get_marker()) for drawn in scores.lines] == [
        ([[4, 1]], "o"),
        ([[4, 0]], "o"),
    ]
    assert [(drawn.get_color(), drawn.get_ydata()[0]) for drawn in heads.lines] == [("C0", 0.5), ("C1", 0.5)]
    assert [text.get_text() for text in figure.legends[0].texts] == ["a", "b"]


def test_the_table_has_what_differs_and_the_final_scores_and_a_bad_run_is_skipped(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, (rate, seed, f1) in {"a": (0.1, 0, 0.5), "b": (0.1, 1, 0.7), "c": (0.2, 0, 0.25)}.items():
        learner = {"learning_rate": rate, "batch_size": 4} | ({"newer_key": 1} if name == "c" else {})
        write_run(tmp_path / name, scored(5, 4, 0.9), scored(9, 8, f1), seed=seed, learner=learner)
    with pytest.raises(typer.Exit):
        plot([(tmp_path / name).relative_to(tmp_path) for name in "abcd"])
    printed = capsys.readouterr()
    assert "d/metrics.jsonl" in printed.err
    assert [" ".join(row.split()) for row in printed.out.splitlines()] == [
        "run seed learner.learning_rate step scored step validation.f1",
        "a 0 0.1 9 8 0.500",
        "b 1 0.1 9 8 0.700",
        "c 0 0.2 9 8 0.250",
        "",
        "Mean and standard deviation over seeds:",
        "learner.learning_rate runs validation.f1",
        "0.1 2 0.600 +- 0.141",
        "0.2 1 0.250",
    ]
