"""Shape programs as OpenSCAD."""

import pytest

from tests.support.shape_files import assert_mesh_is_solid_of, mesh_by_openscad
from tests.support.shapes import PROGRAM_TEXTS
from unrender.languages.shape.frames import Frame, upright_axes
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.program.parser import parse


@pytest.mark.needs("openscad")
@pytest.mark.parametrize("name", PROGRAM_TEXTS)
def test_openscad_makes_the_solid_that_the_executor_fills(tmp_path, name):
    text = Shape().writers["scad"](program := parse(PROGRAM_TEXTS[name], GRAMMAR), None)
    assert text.count("for (") == PROGRAM_TEXTS[name].count("for ")
    assert_mesh_is_solid_of(mesh_by_openscad(tmp_path, text), Frame(upright_axes("z")), program)
