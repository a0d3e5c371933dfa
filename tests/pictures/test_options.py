"""Which page of a picture is read, and which part of it."""

import json

import numpy as np
import pytest
import typer
from PIL import ExifTags, Image
from typer.testing import CliRunner

import unrender
from tests.support.diagram_pages import flowchart
from tests.support.diagrams import A, diagram
from unrender.cli.language_flags import CommandWithLanguageFlags
from unrender.cli.render import render
from unrender.cli.solve import solve
from unrender.contracts.answer import Answer
from unrender.errors import UnrenderError
from unrender.files import contents_of
from unrender.languages.detection import language_of_input
from unrender.search.solver import Solver

PAGE = flowchart()


@pytest.mark.parametrize(
    "crop",
    ["30,20,200,120", "30, 20, 200, 120", (30, 20, 200, 120), [30.2, 20, 200, 119.8], np.array([30, 20, 200, 120])],
)
def test_a_crop_is_text_or_numbers(crop):
    problem = diagram.with_options(crop=crop).convert(PAGE)
    assert np.array_equal(problem.target, PAGE[20:120, 30:200]) and problem.source.locate([0, 0]).tolist() == [30, 20]


def test_a_crop_may_reach_past_the_edges():
    assert np.array_equal(diagram.with_options(crop="-50,-1,200,9000").convert(PAGE).target, PAGE[:, :200])


def test_a_crop_is_of_the_upright_picture(tmp_path):
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(PAGE)).save(tmp_path / "a.png", exif=exif)
    target = diagram.with_options(crop="30,20,200,120").read(tmp_path / "a.png")[0].target
    assert np.array_equal(target, PAGE[20:120, 30:200])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"crop": crop}, "expected four numbers") for crop in ("1,2,3", "a,b,c,d", "0,0,inf,9", "0,0,nan,9", 7, "")),
        ({"crop": "200,20,30,120"}, "X1 < X2"),
        ({"crop": "440,0,500,100"}, "lies outside the picture, which is 440 x 400"),
        ({"crop": "0,0,20,20"}, "the cropped part is blank"),
        ({"page": 0}, "page"),
        ({"page": 2}, "there is no page 2: it has only 1 page"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(options, message):
    with pytest.raises(UnrenderError, match=message):
        diagram.with_options(**options).convert(PAGE)


def test_a_page_of_a_tiff_is_chosen(tmp_path):
    Image.fromarray(PAGE).save(path := tmp_path / "a.tif", save_all=True, append_images=[Image.fromarray(PAGE[:150])])
    assert "first of 2 pages" in diagram.read(path)[0].notes[0]
    assert np.array_equal(diagram.with_options(page=2).read(path)[0].target, PAGE[:150])


def test_a_folder_s_documents_are_read_unless_they_are_named_like_another_input(tmp_path):
    read, copies = ["a.jpg", "a.png", "b.PDF", "c.svg"], ["a.pdf", "a.png.svg", "a.svg", "b.svg"]
    for name in read + copies:
        (tmp_path / name).touch()
    files, left_out = contents_of(tmp_path, diagram.suffixes)
    assert [file.name for file in files] == read and left_out == {"other formats of a picture": copies}


def test_a_document_does_not_make_a_folder_of_grids_one_of_pictures(tmp_path):
    (tmp_path / "paper.pdf").touch()
    assert language_of_input(tmp_path) == "diagram"
    (tmp_path / "task.json").touch()
    assert language_of_input(tmp_path) == "grid"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_command_and_python_answer_in_the_pixels_of_the_whole_page(tmp_path, monkeypatch):
    monkeypatch.setattr(Solver, "searched", lambda *_: [Answer((A.call(),), 1.0, False)])
    pages = [Image.new("L", (440, 400), 255), Image.fromarray(PAGE)]
    pages[0].save(path := tmp_path / "a.pdf", save_all=True, append_images=pages[1:], resolution=200)
    app = typer.Typer(rich_markup_mode=None)
    for command in (solve, render):
        app.command(cls=CommandWithLanguageFlags)(command)
    flags = ["--page", "2", "--crop", "30,20,300,300", "--no-tune", "--no-ocr", "--format", "json"]
    done = CliRunner().invoke(app, ["solve", str(path), *flags], catch_exceptions=False)
    calls = unrender.solve(path, page=2, crop=(30, 20, 300, 300), tune=False, ocr=False).calls
    assert json.loads(done.stdout)["programs"][0]["calls"] == calls
    assert (calls[0]["x1"], calls[0]["y1"]) == (A.box.x1 + 30, A.box.y1 + 20)
