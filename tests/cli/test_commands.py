"""`solve` and `render`, and the mistakes that any command refuses."""

import json

import numpy as np
import pytest
from PIL import Image

from tests.support.helpers import EASY, ROOT, sketch, unrender
from unrender.languages.drawing.grammar import GRAMMAR, circle
from unrender.program.parser import parse

SOLVE = ("solve", "--language", "drawing")


@pytest.fixture
def picture(tmp_path):
    return sketch(tmp_path / "a sketch.png")


def test_solve_prints_the_program_and_never_imports_ray(picture):
    result = unrender(*SOLVE, picture, "--show", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert set(parse(result.stdout, GRAMMAR)) == set(EASY)
    assert "│" in result.stderr
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "torch" in imported
    assert "ray" not in imported


def test_json_has_a_line_for_each_good_file_and_a_bad_one_is_named(tmp_path):
    picture = ROOT / "examples" / "sketch.png"
    (tmp_path / "bad.png").write_text("not a picture")
    files = [picture, tmp_path / "bad.png", sketch(tmp_path / "b.png", [circle((9, 9), 1)])]
    result = unrender(*SOLVE, *files, "--format", "json", "--top", 5, status=1)
    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["input"], first["language"], second["input"]) == (str(picture), "drawing", str(files[2]))
    assert second["programs"][0]["calls"] == [{"function": "circle", "x": 9, "y": 9, "radius": 1}]
    assert len({frozenset(program["text"].splitlines()) for program in first["programs"]}) == len(first["programs"]) > 1
    assert first["programs"][0]["statements"] == 9
    assert 0.8 < first["programs"][0]["fit"] <= 1
    assert result.stderr.count("\n") == 1
    assert "bad.png" in result.stderr


@pytest.mark.parametrize("name", ["program.txt", "program.json"])
def test_what_solve_writes_renders(drawing, picture, tmp_path, name):
    result = unrender(*SOLVE, picture, "-o", tmp_path / name, "--overlay", tmp_path / "o.png")
    unrender("render", tmp_path / name, "-o", tmp_path / "out.png")
    assert result.stdout == ""
    assert np.array_equal(255 - np.asarray(Image.open(tmp_path / "out.png")), drawing.execute(EASY))
    assert Image.open(tmp_path / "o.png").mode == "RGB"


def test_a_folder_gives_a_file_for_each_picture(picture, tmp_path):
    Image.open(picture).save(tmp_path / "twin.jpg")
    sketch(tmp_path / "twin.png")
    (tmp_path / "._twin.png").write_text("what macOS leaves beside a file")
    (tmp_path / "notes.txt").write_text("not a picture")
    unrender(*SOLVE, ".", "--format", "tikz", "-o", "out", "--overlay", "out", cwd=tmp_path)
    stems = ["a sketch", "twin.jpg", "twin.png"]
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        stem + suffix for stem in stems for suffix in (".tikz", ".overlay.png")
    }
    assert len({(tmp_path / "out" / f"{stem}.tikz").read_text() for stem in stems}) == 1


def test_results_beside_their_pictures_are_taken_neither_for_inputs_nor_for_labels(picture, tmp_path):
    for _ in range(2):
        unrender(*SOLVE, ".", "--format", "json", "-o", ".", "--overlay", ".", cwd=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a sketch.json", "a sketch.overlay.png", picture.name]
    assert "is not a label" in unrender("evaluate", "--language", "drawing", "--data", tmp_path, status=1).stderr


@pytest.mark.parametrize(
    "arguments", [[*SOLVE, "a sketch.png", "-o", "a sketch.JSON"], ["render", "a sketch.JSON", "-o", "a sketch.png"]]
)
def test_a_label_in_capitals_and_its_picture_are_not_replaced(picture, tmp_path, arguments):
    picture.with_suffix(".JSON").write_text('{"language": "drawing", "calls": []}')
    assert "would replace" in unrender(*arguments, status=1, cwd=tmp_path).stderr


def test_a_batch_shows_a_bar_on_a_terminal(picture, tmp_path):
    result = unrender(*SOLVE, picture, picture, "-o", tmp_path / "all.jsonl", env={"TTY_COMPATIBLE": "1"})
    assert "2/2" in result.stderr
    assert len((tmp_path / "all.jsonl").read_text().splitlines()) == 2


def test_a_program_cut_short_is_marked(picture):
    result = unrender(*SOLVE, picture, "--max-statements", 1, "--format", "json")
    assert json.loads(result.stdout)["programs"][0]["partial"]
    assert "partial" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([*SOLVE, "a sketch.png", "--format", "doc"], "unknown format"),
        ([*SOLVE, ".", "-o", ".", "--format", "png"], "would replace this input"),
        ([*SOLVE, "a sketch.png", "--model", "a sketch.png"], "a sketch.png: damaged, or not a safetensors file"),
        ([*SOLVE, "a sketch.png", "-o", "a sketch.png"], "would replace this input"),
        ([*SOLVE, "a sketch.png", "-o", "a sketch.json"], "would replace this input or label"),
        ([*SOLVE, "a sketch.png", "-o", "out.png", "--format", "svg"], "does not fit the format svg"),
        (["render", "a sketch.json", "-o", "a sketch.png"], "would replace the picture"),
        (["export", "nowhere", "-o", "typo.txt"], "must end in .safetensors"),
        ([*SOLVE, "a sketch.png", "-o", "out.doc"], "out.doc: no format has this suffix"),
        ([*SOLVE, "a sketch.png", "a sketch.png", "-o", "out.png"], "holds one result"),
        (["render", "typo.txt", "-o", "out.png"], "typo.txt: line 1, column 13: y must be"),
        (["export", "nowhere", "-o", "out.safetensors"], "nowhere: not a run directory"),
        (["plot", "nowhere", "-o", "out.png"], "metrics.jsonl: No such file"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(picture, tmp_path, arguments, cause):
    (tmp_path / "typo.txt").write_text("circle(x=1, y=99, radius=1)")
    (tmp_path / "a sketch.json").write_text('{"calls": []}')
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = unrender(*arguments, status=1, cwd=tmp_path)
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
