"""The page, for a language whose programs carry a fitted model."""

import pytest

import unrender
from tests.languages.shape.fitting.test_fitter import LEGS, TABLE, TOP, mesh_of
from tests.support.browser import downloaded, open_figure, settle
from tests.support.server import running
from tests.support.shape_files import loaded_mesh
from unrender.languages.shape.language import Shape
from unrender.program.printer import to_text


@pytest.mark.slow
def test_an_edit_reaches_the_sized_mesh_and_the_program_text(visit, tmp_path):
    mesh_of([TOP, *LEGS]).export(tmp_path / "table.stl")
    found = to_text(TABLE, Shape.grammar)
    with running(Shape(), None) as url:
        page = visit(url)
        open_figure(page, found, picture=tmp_path / "table.stl", language="shape")
        page.fill("#program", found.replace("x=-8", "x=-13").replace("dx=13", "dx=18"))
        page.get_by_role("textbox", name="Height").fill("40mm")
        page.keyboard.press("Tab")
        contents = {}
        for form in ("stl", "text"):
            page.select_option("#format", form)
            settle(page)
            contents[form] = downloaded(page, "Download")[1]
    (tmp_path / "table.txt").write_bytes(contents["text"])
    for content in (contents["stl"], unrender.load(tmp_path / "table.txt").to("stl", height="40mm")):
        assert loaded_mesh(content, "stl").extents == pytest.approx([46, 30, 40], abs=0.02)
