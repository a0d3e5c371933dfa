"""A saved program holds its fitted model, and changes to its calls carry over to that."""

import base64
import json

import numpy as np
import pytest

import unrender
from tests.languages.shape.fitting.test_fitter import APRON, LEGS, TABLE, TOP, mesh_of, problem_of
from tests.support.helpers import unrender as command
from tests.support.shape_files import loaded_mesh
from unrender.api.result import Result
from unrender.contracts.answer import Answer
from unrender.errors import UnrenderError
from unrender.languages.shape.language import Shape
from unrender.search.solver import Solver
from unrender.serve.workbench import EditedProgram, Workbench

MESH = mesh_of([TOP, *LEGS, *APRON])
LEG_VOLUME = 0.6 * 0.6 * 14.6


@pytest.fixture(scope="module")
def result():
    return Result("table.stl", Shape(), problem_of(MESH), [Answer(TABLE, 0.9, partial=False)])


def loaded(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    return unrender.load(tmp_path / "a.txt")


def mesh(program):
    return loaded_mesh(program.to("stl"), "stl")


@pytest.mark.parametrize("listing", ["text", "json"])
def test_a_saved_program_is_written_as_the_result_was(tmp_path, result, listing):
    program = loaded(tmp_path, result.to(listing))
    assert program.calls == result.calls
    assert [program.to(form) == result.to(form) for form in ("scad", "binvox")] == [True, True]
    assert np.allclose(mesh(program).bounds, mesh(result).bounds)
    assert loaded(tmp_path, program.to(listing)).to("scad") == result.to("scad")


def test_render_takes_a_size(tmp_path, result):
    result.save(tmp_path / "a.txt")
    command("render", tmp_path / "a.txt", "-o", tmp_path / "a.stl", "--height", "30mm")
    assert loaded_mesh((tmp_path / "a.stl").read_bytes(), "stl").extents == pytest.approx([46, 30, 30], abs=0.02)


def test_without_the_model_the_calls_are_drawn(tmp_path, result):
    assert mesh(loaded(tmp_path, result.text)).extents.tolist() == [24, 16, 16]
    assert mesh(loaded(tmp_path, result.to("text").replace("format 2", "format 1"))).extents.tolist() == [24, 16, 16]


EDITS = {
    "longer legs": ({"x=-8": "x=-20", "dx=13": "dx=25"}, (23, 15, 27), 4 * 0.36 * 12),
    "a raised top": ({"x=5": "x=8", "dx=13": "dx=16"}, (23, 15, 18), 4 * 0.36 * 3),
    "thinner legs": ({"dy=2": "dy=1"}, (23, 15, 15), -2 * LEG_VOLUME),
    "a new name": ({"leg(": "beam("}, (23, 15, 15), 0),
    "more legs": ({"j in range(2)": "j in range(3)", "20*j": "10*j"}, (23, 15, 15), 2 * LEG_VOLUME),
    "a new part": ({"rect_top": "board(x=8, y=6, z=-12, dx=4, dy=2, dz=24)\nrect_top"}, (23, 15, 19), 4 * 2 * 23),
}
"""What is replaced in the text, the extents that it should give, and the volume that it should add."""


@pytest.mark.parametrize(("changes", "extents", "added"), EDITS.values(), ids=EDITS)
def test_an_edit_changes_its_part_and_leaves_the_rest_fitted(tmp_path, result, changes, extents, added):
    text = result.text
    for old, new in changes.items():
        text = text.replace(old, new)
    edited = mesh(loaded(tmp_path, result.to("text").replace(result.text, text)))
    assert (edited.is_volume, edited.body_count) == (True, 1)
    assert edited.extents == pytest.approx(extents, abs=0.55 if "board" in text else 0.01)
    assert edited.volume - mesh(result).volume == pytest.approx(added, rel=0.15, abs=0.05)


def test_calls_that_are_edited_in_python_survive_saving(tmp_path, result):
    program = result.to_program()
    program.calls.remove(program.find("leg")[0])
    program.save(tmp_path / "a.txt")
    again = unrender.load(tmp_path / "a.txt")
    assert mesh(result).volume - mesh(again).volume == pytest.approx(LEG_VOLUME, rel=0.05)
    again.calls.pop()
    again.save(tmp_path / "a.txt")  # the model's lines are not the user's comments


def test_random_edits_always_show(result):
    rng, before = np.random.default_rng(0), result.to("scad")
    for _ in range(25):
        program = result.to_program()
        call = program.calls[rng.integers(len(program.calls))]
        name = rng.choice([name for name in call if name != "function"])
        call[name] += int(rng.choice([-1, 1, 4]))
        assert program.to("scad") != before, call


def test_the_page_and_its_figure_files_keep_edits(tmp_path, result):
    bench, content = Workbench(Solver(Shape(), None)), MESH.export(file_type="stl")
    text = "# taller\n" + result.text.replace("x=-8", "x=-10").replace("dx=13", "dx=15")
    draft = EditedProgram(
        bench.read("a.stl", content, {}).key, text, found=[result.text.splitlines()[0].replace("5", "4"), result.text]
    )
    written = bench.write(draft, "stl").content
    assert loaded_mesh(written, "stl").extents == pytest.approx([23, 15, 17], abs=0.01)
    downloaded = bench.write(draft, "text").content
    assert downloaded.startswith(text)
    figure = {"format": "unrender-figure", "format_version": 1, "language": "shape", "text": text}
    figure |= {"input": {"name": "a.stl", "content": base64.b64encode(content).decode()}}
    (tmp_path / "a.unrender").write_text(json.dumps(figure | {"alternatives": [{"text": result.text}]}))
    programs = [loaded(tmp_path, downloaded), loaded(tmp_path, bench.write(draft, "json").content)]
    programs.append(unrender.load(tmp_path / "a.unrender"))
    assert [program.to("scad") == bench.write(draft, "scad").content for program in programs] == [True] * 3


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"solids":[{', '"solids":[{{', "record 2: not JSON"),
        ('"spans":[[', '"spans":[[9,', "record 2: solids.0.spans"),
        ('"solids":[{', '"solids":[{"name":"x(); y",', "one of the language's functions"),
        ('["rect_top",', '["top",', "record 2: call"),
        ('["rect_top",', '["rect_top",1,', "record 2: rect_top takes"),
        ('"transform":[[0.0', '"transform":[[9.0', "only turn, mirror, scale and move"),
        ('"transform":[[0.0', '"transform":[[NaN', "finite"),
        ('"transform":[[0.0', '"transform":[[1e300', "less than or equal"),
    ],
)
def test_a_damaged_model_is_refused_with_a_remedy(tmp_path, result, old, new, cause):
    assert old in result.to("text")
    with pytest.raises(UnrenderError, match=f"a.txt: the fitted model is damaged: .*{cause}.*; delete the lines"):
        loaded(tmp_path, result.to("text").replace(old, new, 1))
