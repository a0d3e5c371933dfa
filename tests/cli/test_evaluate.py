"""`unrender evaluate`."""

import json
import re

import pytest

from tests.support.helpers import EASY, sketch, unrender
from unrender.languages.drawing.grammar import GRAMMAR, circle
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
