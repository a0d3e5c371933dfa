"""TikZ and SVG are drawn by real programs, and the pictures compared with the executor's."""

import io
import itertools
import subprocess

import cv2
import numpy as np
import pytest
from PIL import Image, ImageSequence

from unrender.languages.drawing.executor import draw
from unrender.languages.drawing.grammar import GRAMMAR, circle, line, rectangle
from unrender.program.statements import Loop

GRID = Loop("translate", 3, (0, -3), (Loop("translate", 4, (3, 0), (circle((2, 14), 1),)), line((13, 14), (15, 13))))
PROGRAM = (
    GRID,
    rectangle((1, 1), (15, 6)),
    circle((12, 4), 2),
    line((2, 5), (8, 5), arrow=True),
    line((8, 2), (2, 4), solid=False),
)
PIXELS_PER_UNIT = 32


def cropped(ink):
    x, y, width, height = cv2.boundingRect((ink > 100).view(np.uint8))
    return ink[y : y + height, x : x + width] > 100


def from_tex(source, folder):
    (folder / "figure.tex").write_text(source)
    subprocess.run(["pdflatex", "-halt-on-error", "-no-shell-escape", "figure.tex"], cwd=folder, check=True, input=b"")
    resolution = str(PIXELS_PER_UNIT * 2 * 2.54)
    png = subprocess.check_output(["pdftoppm", "-png", "-r", resolution, "figure.pdf"], cwd=folder)
    return 255 - np.asarray(Image.open(io.BytesIO(png)).convert("L"))


def from_svg(source, folder):
    png = subprocess.check_output(["rsvg-convert", "--zoom=2", "--background-color=white"], input=source.encode())
    return 255 - np.asarray(Image.open(io.BytesIO(png)).convert("L"))


@pytest.fixture(
    params=[
        pytest.param(("tex", from_tex), marks=pytest.mark.needs("pdflatex", "pdftoppm"), id="tikz"),
        pytest.param(("svg", from_svg), marks=pytest.mark.needs("rsvg-convert"), id="svg"),
    ]
)
def drawn(request, drawing, tmp_path):
    form, rasterize = request.param
    return lambda *program: cropped(rasterize(drawing.writers[form](program, None), tmp_path))


def test_the_picture_is_the_executors_to_a_third_of_a_lattice_step(drawn):
    ours, theirs = cropped(draw(GRAMMAR.unroll(PROGRAM), 2)), drawn(*PROGRAM)
    assert theirs.shape == pytest.approx(ours.shape, abs=3)
    theirs = cv2.resize(theirs.view(np.uint8), ours.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
    for ink, other in ((ours, theirs), (theirs, ours)):
        assert cv2.distanceTransform((~other).view(np.uint8), cv2.DIST_L2, 5)[ink].max() < PIXELS_PER_UNIT / 3


def test_dashes_have_gaps_and_the_arrowhead_is_at_the_second_point(drawn):
    assert drawn(line((1, 1), (9, 1))).any(0).all()
    assert 0.3 < drawn(line((1, 1), (9, 1), solid=False)).any(0).mean() < 0.7
    thickness = drawn(line((9, 1), (1, 1), arrow=True)).sum(0)
    assert thickness[:20].max() > 2 * thickness[-20:].max()


@pytest.mark.needs("pdflatex", "pdftoppm")
@pytest.mark.parametrize("program", [PROGRAM, ()])
def test_a_snippet_compiles_in_an_article_with_tikz_alone(drawing, tmp_path, program):
    snippet = drawing.writers["tikz"](program, None)
    assert snippet.count(r"\foreach") == (2 if program else 0)
    page = from_tex(
        rf"\documentclass{{article}}\usepackage{{tikz}}\begin{{document}}A{snippet}\end{{document}}", tmp_path
    )
    assert (page > 100).sum() > (5000 if program else 0)
    assert "Overfull" not in (tmp_path / "figure.log").read_text()


def test_the_animation_adds_ink_until_it_shows_the_program(drawing):
    gif = Image.open(io.BytesIO(drawing.writers["gif"](PROGRAM, None)))
    frames = [255 - np.asarray(frame.convert("L"))[:512] for frame in ImageSequence.Iterator(gif)]
    amounts = [int(frame.sum()) for frame in frames]
    assert len(frames) > 4 * len(GRAMMAR.unroll(PROGRAM))
    assert all(later > 0.99 * earlier for earlier, later in itertools.pairwise(amounts))
    assert amounts[0] < amounts[-1] / 50
    assert np.abs(frames[-1].astype(int) - draw(GRAMMAR.unroll(PROGRAM), 2)).max() < 100


def test_the_png_is_the_executors_picture_in_black_on_white(drawing):
    png = Image.open(io.BytesIO(drawing.writers["png"](PROGRAM, None)))
    assert np.array_equal(255 - np.asarray(png), draw(GRAMMAR.unroll(PROGRAM)))
