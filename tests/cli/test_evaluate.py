"""`unrender evaluate`."""

import json
import re
import weakref
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.support.helpers import EASY, ROOT, sketch, unrender
from unrender.cli.evaluate import evaluate
from unrender.errors import UnrenderError
from unrender.languages.drawing.grammar import GRAMMAR, circle
from unrender.languages.program_files import calls_to_json
from unrender.models.model_file import Origin, load_model, save_model

SHIPPED = ROOT / "models" / "weights" / "drawing.safetensors"


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs the command in this process, with a cheap search, and returns its output."""
    monkeypatch.setattr("gc.freeze", lambda: None)

    def run(**flags):
        evaluate(SimpleNamespace(obj={}), **{"simulations": 1, "no_tune": True} | flags)
        return capsys.readouterr().out

    return run


@pytest.fixture(scope="module")
def mute(tmp_path_factory):
    """A model that is right on nothing, with a record of its run."""
    model, path = load_model(SHIPPED), tmp_path_factory.mktemp("model") / "mute.safetensors"
    weights = {name: 0 * value for name, value in model.weights.items()}
    save_model(path, replace(model, weights=weights, steps=7, origin=Origin("f00d", "trial", 3, {}, "9.9")))
    return path


@pytest.fixture
def data(tmp_path):
    for name, label in {"right": EASY[::-1], "wrong <b>": [EASY[0], circle((1, 1), 4)]}.items():
        sketch(tmp_path / f"{name}.png")
        fields = {"language": "drawing", "calls": calls_to_json(label, GRAMMAR)}
        (tmp_path / f"{name}.json").write_text(json.dumps(fields))
    return tmp_path


def test_labelled_pictures_are_scored_and_those_skipped_are_named(data):
    arguments = ["evaluate", "--language", "drawing", "--data", data]
    assert "50.0% (1 of 2 exact)" in unrender(*arguments).stdout
    sketch(data / "unlabelled.png")
    result = unrender(*arguments, "--format", "json", status=1)
    assert [json.loads(result.stdout)[key] for key in ("top_1", "skipped", "missed")] == [0.5, 1, ["wrong <b>.png"]]
    assert "no unlabelled.json" in result.stderr


def test_the_report_stands_alone_and_shows_failures_first(data):
    unrender("evaluate", "--data", data, "--report", data / "report.html")
    page = (data / "report.html").read_text()
    assert re.findall("<h2>(.*):", page) == ["wrong &lt;b&gt;.png", "right.png"]
    assert re.findall('alt="(.*?)"', page) == [
        "input",
        "result",
        "difference",
        "label",
        "input",
        "result",
        "difference",
    ]
    assert re.findall(r"# (\w+)</strong>\n(.*?)<", page) == [
        ("missing", "circle(x=1, y=1, radius=4)"),
        ("extra", "circle(x=10, y=5, radius=1)"),
    ]
    assert all(source.startswith("data:") for source in re.findall('(?:src|href)="(.*?)"', page))


def test_a_report_replaces_only_an_unchanged_one_and_says_so_before_solving(run, data, monkeypatch):
    (report := data / "report.html").write_text("mine")
    with monkeypatch.context() as patch, pytest.raises(UnrenderError, match="no record of writing it"):
        patch.setattr("unrender.search.solver.Solver.solve", lambda *_: 1 / 0)
        run(data=data, report=report)
    run(data=data, report=report, force=True)
    run(data=data, report=report, search="greedy")
    report.write_text(edited := report.read_text().replace("greedy", "my note"))
    with pytest.raises(UnrenderError, match="has changed"):
        run(data=data, report=report)
    assert report.read_text() == edited


def test_it_names_the_model_and_the_search_and_gives_each_result_and_intervals(run, data):
    text, steps = run(data=data), load_model(SHIPPED).steps
    assert re.search(rf"^model +the shipped weights, step {steps}\b", text, re.MULTILINE)
    assert re.search(r"^search +h2mcts, 1 simulation, no refiner$", text, re.MULTILINE)
    assert re.search(r"^right\.png +right +0\.9\d\d +2\nwrong <b>\.png +wrong ", text, re.MULTILINE)
    assert "top-1       50.0% (1 of 2 exact), 95% interval 1.3% to 98.7%" in text
    scores = json.loads(run(data=data, model=[SHIPPED], form="json", simulations=None, search="greedy"))
    assert (scores["model"]["path"], scores["model"]["step"]) == (str(SHIPPED), steps)
    assert [scores[key] for key in ("search", "simulations", "tune", "headline")] == ["greedy", 16, False, "top_1"]
    assert [(row["name"], row["right"]) for row in scores["results"]] == [("right.png", True), ("wrong <b>.png", False)]
    assert scores["intervals"]["top_1"] == pytest.approx([0.0126, 0.9874], abs=1e-4)


def test_several_models_are_compared_on_the_same_problems(run, data, mute):
    flags = {"data": data, "model": [SHIPPED, mute], "max_statements": 2}
    first, second = json.loads(run(**flags, form="json"))["models"]
    assert second["model"] == {
        "path": str(mute), "step": 7, "run": "trial", "run_id": "f00d", "seed": 3, "version": "9.9"
    }  # fmt: skip
    assert [row["name"] for row in first["results"]] == [row["name"] for row in second["results"]]
    assert (first["top_1"], second["top_1"], second["differences"]["top_1"]["value"]) == (0.5, 0, -0.5)
    text = run(**flags, report=data / "report.html")
    page = (data / "report.html").read_text()
    for shown in (text, page):
        assert f"{mute}, step 7, run trial, seed 3, Unrender 9.9" in shown
        assert "B - A" in shown and "-50.0% [-100.0% to +56.3%]" in shown
    assert re.findall("<h2>(.*)</h2>|<h3>(.*):", page)[:3] == [("right.png", ""), ("", "Model A"), ("", "Model B")]


def test_models_of_two_languages_are_not_compared(run):
    with pytest.raises(UnrenderError, match=r"grid\.safetensors: the model is for the grid language, not for drawing"):
        run(model=[SHIPPED, SHIPPED.with_stem("grid")])


def test_faults_are_named_before_any_problem_is_solved(run, data, capsys, monkeypatch):
    sketch(data / "z.png")
    monkeypatch.setattr("unrender.search.solver.Solver.solve", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run(data=data)
    assert "no z.json" in capsys.readouterr().err


def test_a_folder_with_no_labels_is_scored_by_fit(run, tmp_path):
    sketch(tmp_path / "a.png")
    scores = json.loads(run(language="drawing", data=tmp_path, form="json"))
    assert scores["headline"] == "mean_fit" and scores["mean_fit"] > 0.9 and "top_1" not in scores


@pytest.mark.parametrize("report", [None, "report.html"])
def test_inputs_are_not_kept_in_memory(run, drawing, tmp_path, monkeypatch, report):
    targets, alive, read = [], [], type(drawing).read

    def counting_read(language, path):
        alive.append(sum(target() is not None for target in targets))
        problems = read(language, path)
        targets.append(weakref.ref(problems[0].target))
        return problems

    for number in range(5):
        sketch(tmp_path / f"{number}.png")
        (tmp_path / f"{number}.json").write_text(json.dumps({"calls": calls_to_json(EASY, GRAMMAR)}))
    monkeypatch.setattr(type(drawing), "read", counting_read)
    run(language="drawing", data=tmp_path, report=report and tmp_path / report)
    assert len(alive) >= 5 and max(alive) <= 1


@pytest.mark.slow
def test_it_makes_its_own_problems():
    result = unrender("evaluate", "--language", "drawing", "--problems", 12, "--simulations", 2, "--format", "json")
    scores = json.loads(result.stdout)
    assert scores["problems"] == 12
    assert 0.5 < scores["top_1"] <= scores["top_10"] <= 1
