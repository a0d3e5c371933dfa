"""Pictures of shapes, and previews for a terminal."""

import io

import numpy as np
from PIL import Image

from tests.support.shape_files import (
    CHAIR_VOXELS,
)
from tests.support.shapes import BACK, CHAIR_TEXT, SEAT, program_of, voxels
from unrender.checks.pictures import showable
from unrender.checks.samples import Samples
from unrender.contracts.problem import Problem
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.program.parser import parse


def test_pictures_and_previews():
    showable(Samples(Shape(), [Shape().sample(np.random.default_rng(0))]))
    problem, calls = Shape().convert(CHAIR_VOXELS), GRAMMAR.unroll(parse(CHAIR_TEXT, GRAMMAR))
    for shown in (calls, []):
        assert Image.open(io.BytesIO(Shape().overlay(problem, shown))).width == 1200
    assert Shape().writers["png"]((), None).startswith(b"\x89PNG")
    assert max(map(len, Shape().preview(problem, calls, 40).splitlines())) <= 40


def test_a_preview_shows_silhouettes_with_the_top_up():
    post, foot = program_of("leg(x=0, y=0, z=0, dx=4, dy=1, dz=1)", "bar(x=0, y=0, z=0, dx=1, dy=2, dz=3)")
    lines = Shape().preview(Problem(voxels([post, foot])), [post], 100).splitlines()
    assert lines[0].split("   ") == ["input, front", "result, front", "input, side", "result, side"]
    assert [line.split() for line in lines[1:]] == [["█", "█", "█", "█"], ["█▄▄", "█", "█▄", "█"]]


def test_the_difference_panel_shows_missing_cells_in_orange_and_extra_ones_in_pink():
    def hues(target, calls):
        overlay = Image.open(io.BytesIO(Shape().overlay(Problem(voxels(target)), calls)))
        hue, saturation, _ = np.asarray(overlay.crop((800, 0, 1200, 400)).convert("HSV")).T
        return {"orange" if value < 128 else "pink" for value in np.unique(hue[saturation > 100])}

    assert hues([SEAT, BACK], [SEAT, BACK]) == set()
    assert hues([SEAT, BACK], [SEAT]) == {"orange"}
    assert hues([SEAT], [SEAT, BACK]) == {"pink"}
