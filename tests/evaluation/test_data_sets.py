"""Opening a folder as a data set, and the check of its labels."""

import json
import pickle

import numpy as np
import pytest
from PIL import Image

from tests.support.diagrams import A, B, diagram, figure
from tests.support.helpers import DATA, EASY, ROOT, needs_data, sketch
from unrender.errors import UnrenderError
from unrender.evaluation.data_sets import open_data_set, synthetic_data_set
from unrender.languages.diagram.figure import Box, Edge
from unrender.languages.drawing.grammar import line, rectangle
from unrender.languages.program_files import calls_to_json
from unrender.languages.registry import load_language

CALLS = figure(A, B, Edge(1, 2)).calls()


def write_label(path, language, calls):
    label = {"language": language.name, "calls": calls_to_json(language.grammar.unroll(calls), language.grammar)}
    path.with_suffix(".json").write_text(json.dumps(label))


def write_diagram(path, change=lambda picture: picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    change(Image.fromarray(diagram.execute(CALLS))).save(path)
    write_label(path, diagram, CALLS)


def write_sample(path, language, seed=0):
    """A picture of a clean sample, with its label."""
    program = language.sample(np.random.default_rng(seed)).program
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(language.writers["png"](program, None))
    write_label(path, language, program)


def on_a_large_page(picture):
    page = Image.new("L", (4 * picture.width, 4 * picture.height), 255)
    page.paste(picture)
    return page


@pytest.fixture(scope="module")
def garden():
    return load_language(str(ROOT / "examples" / "garden.py"))


@pytest.fixture
def warnings(monkeypatch):
    messages = []
    monkeypatch.setattr(
        "unrender.languages.labelled_folders._log.warning", lambda text, *values: messages.append(text % values)
    )
    return messages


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
    data = open_data_set(drawing, clone / inside)
    assert {case.name: case.label for case in data.cases(drawing)} == {
        "expert-0.png": tuple(EASY),
        "expert-1.png": (rectangle((1, 6), (9, 15)), line((7, 8), (4, 8), True, False)),
    }
    with pytest.raises(UnrenderError, match=r"expert-2\.png: 'Triangle"):
        data.require_sound()


def test_all_faults_are_named_together_for_scoring_and_for_training(tmp_path):
    changes = {
        "halved.png": lambda picture: picture.reduce(2),
        "halved-page.png": lambda picture: on_a_large_page(picture).reduce(2),  # its label is still inside it
        "doubled.png": lambda picture: picture.resize((2 * picture.width, 2 * picture.height)),
        "cropped.png": lambda picture: picture.crop((0, 0, picture.width // 2, picture.height)),
    }
    for name, change in changes.items():
        write_diagram(tmp_path / name, change)
    for name in ("good.png", "twice.png", "twice.jpg", "more/deeper/a.png", "damaged.png"):
        write_diagram(tmp_path / name, on_a_large_page)
    (tmp_path / "damaged.png").write_bytes((tmp_path / "good.png").read_bytes()[:200])
    causes = {
        "cropped.png": "node 2 of its label lies outside the picture",
        "damaged.png": "damaged",
        "doubled.png": "do not lie on its ink",
        "halved-page.png": "do not lie on its ink",
        "halved.png": "outside the picture",
        "more": "a subfolder is not read",
        "twice.jpg": "share a label with twice.png",
    }
    data = open_data_set(diagram, tmp_path)
    assert [case.name for case in data.cases(diagram)] == ["good.png"]
    for start in (data.require_sound, lambda: diagram.with_data(tmp_path, 0.5)):
        with pytest.raises(UnrenderError) as caught:
            start()
        for (name, cause), text in zip(causes.items(), str(caught.value).splitlines()[1:], strict=True):
            assert text.startswith(f"  {tmp_path / name}: ") and cause in text


def test_a_label_that_partly_matches_is_used_with_a_warning(tmp_path, warnings):
    nodes = [A._replace(id=row + 1, box=Box(20, 20 + 100 * row, 100, 70 + 100 * row)).call() for row in range(5)]
    Image.fromarray(diagram.execute(nodes[-1:])).save(tmp_path / "a.png")
    write_label(tmp_path / "a.png", diagram, nodes)
    assert open_data_set(diagram, tmp_path).faults == ()
    assert len(warnings) == 1 and "a.png: most lines" in warnings[0]


def test_nodes_that_are_filled_and_have_no_outline_match_their_label(tmp_path):
    picture = Image.new("L", (500, 300), 255)
    for node in (A, B):
        picture.paste(220, tuple(map(int, node.box)))
    picture.save(tmp_path / "a.png")
    write_label(tmp_path / "a.png", diagram, figure(A, B._replace(shape="box")).calls())
    assert open_data_set(diagram, tmp_path).faults == ()


@pytest.mark.parametrize("name", ["drawing", "garden"])
def test_other_languages_have_the_same_check_and_take_a_picture_at_any_scale(name, request, tmp_path, warnings):
    language = request.getfixturevalue(name)
    for file in ("doubled.png", "twice.png", "twice.bmp", "more/a.png"):
        write_sample(tmp_path / file, language)
    picture = Image.open(tmp_path / "doubled.png")
    picture.resize((2 * picture.width, 2 * picture.height)).save(tmp_path / "doubled.png")
    data = open_data_set(language, tmp_path)
    assert (len(data), warnings) == (1, [])
    assert [fault.partition(": ")[0] for fault in data.faults] == [str(tmp_path / "more"), str(tmp_path / "twice.bmp")]


def test_a_drawing_that_was_cropped_is_named(drawing, tmp_path, warnings):
    Image.open(sketch(tmp_path / "a.png")).crop((0, 0, 256, 128)).save(tmp_path / "a.png")
    write_label(tmp_path / "a.png", drawing, EASY)
    open_data_set(drawing, tmp_path)
    assert len(warnings) == 1 and "a.png: circle(x=10, y=5, radius=1) of its label lies outside" in warnings[0]


def test_a_users_language_doubts_a_label_that_explains_nothing(garden, tmp_path, warnings):
    write_sample(tmp_path / "a.png", garden)
    (tmp_path / "a.png").write_bytes(garden.writers["png"]((), None))
    assert len(open_data_set(garden, tmp_path)) == 1
    assert len(warnings) == 1 and "a.png: its label fits it no better than an empty program" in warnings[0]


def test_what_may_not_be_an_example_is_named_but_is_no_fault(tmp_path, warnings):
    for name in ("a.png", "gone.png", "figures/a.png", ".trash/a.png"):
        write_diagram(tmp_path / name)
    (tmp_path / "gone.png").unlink()
    (tmp_path / "figures" / "a.json").unlink()
    (tmp_path / "empty").mkdir()
    Image.new("L", (50, 50)).save(tmp_path / "paper.pdf")
    assert open_data_set(diagram, tmp_path).faults == ()
    assert [text.partition(": ")[0] for text in warnings] == [str(tmp_path / "gone.json"), str(tmp_path / "figures")]


def test_a_folder_with_no_labels_is_read_when_its_cases_are_asked_for(garden, tmp_path):
    for name in "abc":
        write_sample(tmp_path / f"{name}.png", garden)
        (tmp_path / f"{name}.json").unlink()
    data, errors = pickle.loads(pickle.dumps(open_data_set(garden, tmp_path))), []
    (tmp_path / "b.png").unlink()
    assert [(case.name, case.label) for case in data.cases(garden, errors.append)] == [("a.png", None), ("c.png", None)]
    assert not data.labelled and "b.png" in str(errors[0])
    with pytest.raises(UnrenderError, match=r"b\.png"):
        list(data.cases(garden))


def test_a_misnamed_label_does_not_make_a_folder_unlabelled(tmp_path):
    write_diagram(tmp_path / "a.png")
    (tmp_path / "a.json").rename(tmp_path / "a.png.json")
    with pytest.raises(UnrenderError, match=r"there is no a\.json"):
        open_data_set(diagram, tmp_path)


def test_a_part_of_a_data_set_covers_all_of_it():
    data = synthetic_data_set(9)
    assert [entry.number for entry in data.spread(3).entries] == [0, 3, 6]
    assert data.spread(20) == data


def test_the_examples_are_sound(drawing, warnings):
    for language, folder in ((drawing, ROOT / "examples"), (diagram, ROOT / "examples" / "diagrams")):
        open_data_set(language, folder).require_sound()
    assert all("subfolder" in text for text in warnings)


@needs_data
@pytest.mark.slow
def test_the_real_data_is_sound(drawing, warnings):
    for language, name in ((drawing, "drawings"), (diagram, "hdbpmn"), (diagram, "wild/pictures")):
        open_data_set(language, DATA / name).require_sound()
    diagram.with_data(DATA / "hdbpmn", 0.5)
    assert not warnings
