"""`unrender.solve`, and the shipped weights."""

import json
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw

import unrender
from tests.support.helpers import DATA, EASY, ROOT, needs_data, sketch
from tests.support.helpers import unrender as command
from tests.support.picture_files import FORMS, HEIC, TURNED_HEIC
from unrender.api.loading import one_thread
from unrender.contracts.answer import Answer, Doubt
from unrender.languages.drawing.grammar import GRAMMAR, circle, line, rectangle
from unrender.program.parser import parse

SAMPLE = ROOT / "examples" / "sketch.png"
WEIGHTS = ROOT / "models" / "weights" / "drawing.safetensors"
solve = partial(unrender.solve, language="drawing")


def calls(result):
    return set(GRAMMAR.unroll(parse(result.text, GRAMMAR)))


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, unrender; unrender.solve; print(*{'torch', 'ray'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_a_path_an_image_and_an_array_give_one_program(tmp_path):
    path = sketch(tmp_path / "a.png")
    for source in (path, str(path), Image.open(path), np.asarray(Image.open(path))):
        assert calls(solve(source)) == set(EASY)


def test_solving_leaves_the_callers_torch_as_it_was(tmp_path):
    (tmp_path / "copy").write_bytes(WEIGHTS.read_bytes())
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    unrender.solve(SAMPLE, model=tmp_path / "copy")
    assert torch.equal(torch.get_rng_state(), state)
    assert (torch.get_num_threads(), torch.is_grad_enabled()) == (threads, True)


def test_a_result_saves_by_suffix_and_shows_itself_with_its_name_as_text(tmp_path):
    result = solve(sketch(tmp_path / "<b>.png"), top=3)
    result.save(tmp_path / "figure.tex")
    assert result.to("tikz") in (tmp_path / "figure.tex").read_text()
    assert json.loads(result.to("json"))["programs"][0]["calls"] == result.calls
    html = result._repr_html_()
    assert html.count("data:image/png") == 3
    assert "&lt;b&gt;.png" in html


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"top": 0}, "top must be"), ({"language": "latin"}, "unknown language"), ({"model": "none"}, "none: No such")],
)
def test_a_wrong_option_is_named(options, cause):
    with pytest.raises(unrender.UnrenderError, match=cause):
        unrender.solve(SAMPLE, **options)


def test_a_solve_can_be_cancelled():
    (cancel := threading.Event()).set()
    with pytest.raises(unrender.CancelledError):
        solve(SAMPLE, cancel=cancel)


def test_notes_and_doubts_are_in_a_result_and_in_json_only_where_there_are_some(drawing):
    problem = drawing.convert(Image.open(SAMPLE))
    answers = [
        Answer(tuple(EASY), 0.9, False, ("<cropped>",), (Doubt(1, "faint"),)),
        Answer(tuple(EASY[:1]), 0.9, False),
    ]
    result = unrender.Result("a.png", drawing, problem, answers)
    first, second = json.loads(result.to("json"))["programs"]
    assert (result.notes, result.doubts) == (["<cropped>"], [{"call": 1, "reason": "faint"}])
    assert (first["notes"], first["doubts"]) == (result.notes, result.doubts)
    assert list(second) == ["text", "fit", "statements", "partial", "doubtful", "calls"]
    assert "&lt;cropped&gt;" in result._repr_html_()


def test_a_scribble_is_never_answered_with_confidence():
    page = Image.new("L", (256, 256), 255)
    turns = np.linspace(0, 30, 600)
    spiral = 128 + 3.7 * turns * np.array([np.cos(turns), np.sin(turns)])
    ImageDraw.Draw(page).line(spiral.T.ravel().tolist(), 0, 2)
    with pytest.warns(UserWarning, match="the program"):
        assert solve(page).programs[0].doubtful


def test_the_weights_are_small_and_read_the_sample():
    assert WEIGHTS.stat().st_size < 5_000_000
    assert json.loads(command("evaluate", "--data", SAMPLE.parent, "--format=json").stdout)["top_1"] == 1


def test_circles_of_every_radius_are_read(tmp_path):
    circles = [circle((2, 13), 1), circle((3, 4), 2), circle((11, 12), 3), circle((11, 5), 4)]
    assert calls(solve(sketch(tmp_path / "a.png", circles))) == set(circles)


def test_repeats_come_back_as_loops(tmp_path):
    grid = [circle((x, y), 1) for x in (3, 7, 11) for y in (5, 9, 13)]
    scene = [*grid, rectangle((2, 1), (6, 3)), line((6, 2), (12, 2), arrow=True)]
    result = solve(sketch(tmp_path / "a.png", scene))
    assert calls(result) == set(scene)
    assert (result.programs[0].statements, len(result.calls), result.to("tikz").count(r"\foreach")) == (3, 11, 2)


SAVED = {name: form for name, form in FORMS.items() if name != "cropped.png"} | {
    "phone.heic": lambda _, path: path.write_bytes(HEIC.read_bytes()),
    "turned.heic": lambda _, path: path.write_bytes(TURNED_HEIC.read_bytes()),
    "small.png": lambda picture, path: picture.resize((160, 160), Image.Resampling.LANCZOS).save(path),
    "odd.webp": lambda picture, path: picture.resize((1111, 1111), Image.Resampling.BICUBIC).save(path),
    "coarse.jpg": lambda picture, path: picture.save(path, quality=40),
    "red.jpg": lambda picture, path: Image.merge("RGB", [picture.point(lambda _: 255), picture, picture]).save(path),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_picture_gives_the_same_program_however_it_is_saved(tmp_path, name):
    SAVED[name](Image.open(SAMPLE).convert("L"), tmp_path / name)
    assert solve(tmp_path / name).text == solve(SAMPLE).text


@needs_data
@pytest.mark.slow
def test_the_weights_read_real_hand_drawings():
    scores = json.loads(command("evaluate", "--data", DATA / "drawings", "--format=json").stdout)
    assert scores["top_1"] >= 0.88
    assert scores["top_10"] >= 0.92


def test_solves_that_overlap_give_torch_its_threads_back():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    first, second = one_thread(), one_thread()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    after = torch.get_num_threads()
    torch.set_num_threads(before)
    assert after == 3
