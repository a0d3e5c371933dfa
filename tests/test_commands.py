"""`solve`, `render`, `evaluate`, `export` and `plot`, with a model from a short run."""

import json

import numpy as np
import pytest
from PIL import Image

from tests.helpers import EASY, sketch, unrender
from unrender.evaluation.curves import read_curves
from unrender.languages.drawing.grammar import GRAMMAR, circle
from unrender.program.files import calls_to_json
from unrender.program.parser import parse


@pytest.fixture
def picture(tmp_path):
    return sketch(tmp_path / "a sketch.png")


def test_solve_prints_the_program_and_never_imports_ray(picture, model_file):
    result = unrender("solve", picture, "--model", model_file, "--show", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert set(parse(result.stdout, GRAMMAR)) == set(EASY)
    assert "│" in result.stderr
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "torch" in imported
    assert "ray" not in imported


def test_json_has_a_line_for_each_good_file_and_a_bad_one_is_named(picture, model_file, tmp_path):
    (tmp_path / "bad.png").write_text("not a picture")
    files = [picture, tmp_path / "bad.png", sketch(tmp_path / "b.png", [circle((9, 9), 1)])]
    result = unrender("solve", *files, "--model", model_file, "--format", "json", "--top", 5, status=1)
    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["input"], first["language"], second["input"]) == (str(picture), "drawing", str(files[2]))
    assert second["programs"][0]["calls"] == [{"function": "circle", "x": 9, "y": 9, "radius": 1}]
    assert len({frozenset(each["text"].splitlines()) for each in first["programs"]}) == len(first["programs"]) > 1
    assert first["programs"][0]["statements"] == 2
    assert 0.8 < first["programs"][0]["fit"] <= 1
    assert result.stderr.count("\n") == 1
    assert "bad.png" in result.stderr


@pytest.mark.parametrize("name", ["program.txt", "program.json"])
def test_what_solve_writes_renders(drawing, picture, model_file, tmp_path, name):
    result = unrender("solve", picture, "--model", model_file, "-o", tmp_path / name, "--overlay", tmp_path / "o.png")
    unrender("render", tmp_path / name, "-o", tmp_path / "out.png")
    assert result.stdout == ""
    assert np.array_equal(255 - np.asarray(Image.open(tmp_path / "out.png")), drawing.execute(EASY))
    assert Image.open(tmp_path / "o.png").mode == "RGB"


def test_a_program_cut_short_is_marked(picture, model_file):
    result = unrender("solve", picture, "--model", model_file, "--max-statements", 1, "--format", "json")
    assert json.loads(result.stdout)["programs"][0]["partial"]
    assert "partial" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve", "a sketch.png"], "give --model"),
        (["solve", "a sketch.png", "--model", "a sketch.png"], "a sketch.png: damaged, or not a safetensors file"),
        (["solve", "a sketch.png", "--model", "MODEL", "-o", "a sketch.png"], "would replace this input"),
        (["solve", "a sketch.png", "--model", "MODEL", "-o", "out.doc"], "out.doc: no format has this suffix"),
        (["solve", "a sketch.png", "a sketch.png", "--model", "MODEL", "-o", "out.png"], "holds one result"),
        (["render", "typo.txt", "-o", "out.png"], "typo.txt: line 1, column 13: y must be"),
        (["export", "nowhere", "-o", "out.safetensors"], "nowhere: not a run directory"),
        (["plot", "nowhere", "-o", "out.png"], "metrics.jsonl: No such file"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(picture, model_file, tmp_path, arguments, cause):
    (tmp_path / "typo.txt").write_text("circle(x=1, y=99, radius=1)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = unrender(*(model_file if each == "MODEL" else each for each in arguments), status=1, cwd=tmp_path)
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_evaluate_scores_labelled_pictures_and_names_those_it_skips(model_file, tmp_path):
    for name, label in {"right": EASY[::-1], "wrong": [circle((1, 1), 4)]}.items():
        sketch(tmp_path / f"{name}.png")
        (tmp_path / f"{name}.json").write_text(
            json.dumps({"language": "drawing", "calls": calls_to_json(label, GRAMMAR)})
        )
    arguments = ["evaluate", "--language", "drawing", "--model", model_file, "--data", tmp_path]
    assert "50.0% (1 of 2 exact)" in unrender(*arguments).stdout
    sketch(tmp_path / "unlabelled.png")
    result = unrender(*arguments, "--format", "json", status=1)
    assert [json.loads(result.stdout)[key] for key in ("top_1", "skipped", "missed")] == [0.5, 1, ["wrong.png"]]
    assert "no unlabelled.json" in result.stderr


def test_evaluate_makes_its_own_problems(model_file):
    result = unrender("evaluate", "--model", model_file, "--problems", 30, "--simulations", 2, "--format", "json")
    scores = json.loads(result.stdout)
    assert scores["problems"] == 30
    assert 0 < scores["top_1"] <= scores["top_10"] < 1


def test_plot_has_a_panel_for_each_module(trained_run, tmp_path):
    unrender("plot", trained_run, "-o", tmp_path / "curves.png")
    assert Image.open(tmp_path / "curves.png").width > 1000
    assert set(read_curves(trained_run / "metrics.jsonl")["line: accuracy"]) == {"x1_y1", "x2_y2", "arrow", "solid"}


def test_curves_leave_out_torn_lines_and_steps_taken_back(tmp_path):
    rest = {"format_version": 1, "throughput": {"learner": 1}, "wait_share": {}}
    lines = [json.dumps({"step": step, "loss": loss, **rest}) for step, loss in [(1, 9), (2, 8), (3, 7), (2, 6)]]
    (tmp_path / "metrics.jsonl").write_text("\n".join([*lines[:3], lines[0][:20], lines[3]]))
    assert read_curves(tmp_path / "metrics.jsonl")["loss"][""] == [(1, 9), (2, 6)]
