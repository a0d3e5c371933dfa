"""`unrender evaluate`."""

import json
import re

import pytest

from tests.support.helpers import EASY, sketch, unrender
from unrender.errors import UnrenderError
from unrender.evaluation.examples import labelled_examples
from unrender.languages.drawing.grammar import GRAMMAR, circle, line, rectangle
from unrender.languages.program_files import calls_to_json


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


@pytest.mark.slow
def test_it_makes_its_own_problems():
    result = unrender("evaluate", "--language", "drawing", "--problems", 12, "--simulations", 2, "--format", "json")
    scores = json.loads(result.stdout)
    assert scores["problems"] == 12
    assert 0.5 < scores["top_1"] <= scores["top_10"] <= 1


@pytest.fixture
def clone(tmp_path):
    (tmp_path / "drawings").mkdir()
    for name in ("expert-0", "expert-1", "expert-2", "not-labelled"):
        sketch(tmp_path / "drawings" / f"{name}.png")
    (tmp_path / "groundTruthParses.py").write_text(
        "raise SystemExit('this file must not be run')\n"
        "groundTruth = {}\n"
        "groundTruth['drawings/expert-0.png'] = set(['Circle(center = (4,11), radius = 1)',"
        " 'Circle(center = (10,5), radius = 1)'])\n"
        "groundTruth['drawings/expert-1.png'] = {\"Rectangle((1,6), (9,15))\",\n"
        '    "Line((7,8), (4,8), arrow = True, solid = False)"}\n'
        "groundTruth['drawings/expert-2.png'] = set(['Triangle((1,2))'])\n"
    )
    return tmp_path


@pytest.mark.parametrize("inside", [".", "drawings"])
def test_a_clone_of_the_published_drawings_is_read_as_it_is(drawing, clone, inside):
    examples = labelled_examples(drawing, clone / inside)
    assert list(examples) == ["expert-0.png", "expert-1.png", "expert-2.png"]
    assert examples["expert-0.png"]().program == tuple(EASY)
    assert examples["expert-1.png"]().program == (rectangle((1, 6), (9, 15)), line((7, 8), (4, 8), True, False))
    with pytest.raises(UnrenderError, match=r"expert-2\.png: 'Triangle"):
        examples["expert-2.png"]()
