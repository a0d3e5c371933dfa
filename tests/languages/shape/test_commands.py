"""Shapes through the commands and `unrender.solve`."""

import json

import numpy as np
import pytest
import trimesh

import unrender
from tests.support.helpers import ROOT
from tests.support.helpers import unrender as command
from tests.support.shape_files import CHAIR_VOXELS, chair_mesh
from tests.support.shapes import PROGRAM_TEXTS
from unrender.api.result import Result
from unrender.contracts.answer import Answer
from unrender.languages.detection import language_of_input, language_of_value
from unrender.languages.shape.language import Shape
from unrender.program.parser import parse

QUICK = ("--no-tune", "--simulations", 1)


pytestmark = pytest.mark.filterwarnings("ignore:.*the program")


def test_the_input_picks_the_language(tmp_path):
    assert {language_of_input(tmp_path / name) for name in ("a.OBJ", "a.npy", "a.h5", "a.binvox")} == {"shape"}
    values = (
        CHAIR_VOXELS,
        chair_mesh(),
        trimesh.Scene(chair_mesh()),
        np.ones((9, 9)),
        np.ones((9, 9, 3)),
        {},
        ([[1]], [[2]]),
    )
    assert list(map(language_of_value, values)) == ["shape"] * 3 + ["diagram"] * 2 + ["grid"] * 2


def test_a_mesh_and_its_voxels_give_one_program():
    options = {"tune": False, "simulations": 1}
    result = unrender.solve(chair_mesh("-y"), up="-y", **options)
    assert (result.language, result.text) == ("shape", unrender.solve(CHAIR_VOXELS, **options).text)
    assert result._repr_html_().count("data:image/png") == 3


def test_a_wrong_up_axis_is_named():
    with pytest.raises(unrender.UnrenderError, match="up: must be one of x, y, z, -x, -y, -z, not 'north'"):
        unrender.solve(CHAIR_VOXELS, up="north")
    with pytest.raises(unrender.UnrenderError, match="the drawing language has no option `up`; it is for shape"):
        unrender.solve(ROOT / "examples" / "sketch.png", language="drawing", up="z")


def test_a_line_is_given_by_its_turned_end():
    answer = Answer(parse(PROGRAM_TEXTS["lines"], Shape.grammar), 1.0, False)
    result = Result("a", Shape(), Shape().convert(CHAIR_VOXELS), [answer])
    assert result.calls[1] == {"function": "line", "x": -2, "y": 1, "z": 0, "x2": -9, "y2": -2, "z2": 6, "r": 1}
    assert json.loads(result.to("json"))["programs"][0]["calls"] == result.calls


def test_solve_writes_a_mesh_but_never_over_its_input(tmp_path):
    chair_mesh("-z").export(source := tmp_path / "in.obj")
    outputs = "-o", tmp_path / "out.obj", "--overlay", tmp_path / "a.png"
    assert "input, front" in command("solve", source, "--up", "-z", *QUICK, *outputs, "--show").stderr
    assert np.allclose(trimesh.load_mesh(tmp_path / "out.obj").bounds, chair_mesh("-z").bounds, atol=0.2)
    assert "would replace" in command("solve", source, "-o", source, status=1).stderr


def test_render_needs_no_model_or_language(tmp_path):
    (tmp_path / "a.txt").write_text(PROGRAM_TEXTS["translations"])
    command("render", tmp_path / "a.txt", "-o", tmp_path / "a.glb")
    assert trimesh.load_mesh(tmp_path / "a.glb").extents.tolist() == [12, 24, 12]


def test_evaluate_needs_no_labels(tmp_path):
    np.savez(tmp_path / "stack.npz", voxels=[CHAIR_VOXELS, CHAIR_VOXELS & False, CHAIR_VOXELS])
    chair_mesh().export(tmp_path / "chair.stl")
    result = command("evaluate", "--data", tmp_path, *QUICK, "--format=json", "--report", tmp_path / "a.html", status=1)
    scores = json.loads(result.stdout)
    assert {name: file["problems"] for name, file in scores["files"].items()} == {"chair.stl": 1, "stack.npz": 2}
    assert (scores["skipped"], scores["mean_fit"] > 0.3, scores["mean_statements"] >= 1) == (1, True, True)
    assert "stack.npz, shape 3" in (tmp_path / "a.html").read_text()
