"""Loading, changing and saving a program in Python."""

import json

import pypdfium2
import pytest

import unrender
from unrender.api.saving import save

TEXT = """node(id=1, shape='box', x1=0, y1=0, x2=100, y2=50, text='qo # not a comment')
node(id=2, shape='box', x1=300, y1=0, x2=400, y2=50)
edge(source=1, target=2)
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.txt").write_text(f"# unrender diagram program, format 2\n# scans/a.jpg: fit 0.900\n{TEXT}")
    return tmp_path / "a.txt"


def test_a_change_is_saved_in_place_and_in_any_format(path):
    program = unrender.load(path)
    program.find("node", id=1)[0]["text"] = r"$\theta_0$"
    program.calls.append({"function": "edge", "source": 2, "target": 2, "route": "loop"})
    for file in (path, path.with_suffix(".json")):
        program.save(file)
        again = unrender.load(file)
        assert (again.text, again.input, len(again.calls)) == (program.text, "scans/a.jpg", 4)
    assert "from a.jpg\n" in again.to("tikz") and r"\theta" in again.to("tikz")
    program.save(path.with_suffix(".pdf"), width="3cm")
    assert pypdfium2.PdfDocument(path.with_suffix(".pdf"))[0].get_width() <= 3 / 2.54 * 72


def test_a_wrong_call_is_named_and_the_file_stays(path):
    program, before = unrender.load(path), path.read_text()
    del program.calls[1]
    with pytest.raises(unrender.UnrenderError, match=r"calls\[1\]: .*target"):
        program.save(path)
    assert path.read_text() == before


@pytest.mark.parametrize("text", [f"{TEXT}# ask Ada\n", "for i in range(3):\n    circle(x=2 + 4 * i, y=8, radius=1)\n"])
def test_a_comment_or_a_loop_is_lost_only_by_force(path, text):
    path.write_text(text)
    program = unrender.load(path)
    assert ("for i" in program.text) == ("for i" in text)
    program.calls.pop()
    with pytest.raises(unrender.UnrenderError, match="force=True"):
        program.save(path)
    program.save(path, force=True)
    assert len(unrender.load(path).calls) == 2


def test_a_file_that_changed_since_it_was_loaded_is_kept(path):
    program = unrender.load(path)
    path.write_text(TEXT.replace("qo", "q0"))
    with pytest.raises(unrender.UnrenderError, match="is kept"):
        program.save(path)


def test_a_figure_that_cannot_fit_warns_at_the_callers_line(path):
    with pytest.warns(UserWarning, match="cannot fit 1cm") as caught:
        unrender.load(path, width="1cm").to("tikz")
    assert caught[0].filename == __file__


def test_a_figure_that_the_page_saved_is_loaded_with_the_name_of_its_picture(tmp_path):
    saved = {"format": "unrender-figure", "format_version": 1, "language": "diagram", "text": TEXT}
    (tmp_path / "a.unrender").write_text(json.dumps(saved | {"input": {"name": "b.png", "content": ""}}))
    program = unrender.load(tmp_path / "a.unrender")
    assert (len(program.calls), program.input) == (3, "b.png")


@pytest.mark.parametrize(("name", "form"), [("b.txt", "text"), ("b.json", "json")])
def test_corrections_are_kept_from_a_later_solve_but_not_from_a_later_save(path, name, form):
    program, file = unrender.load(path), path.with_name(name)
    for text in ("first", "second"):
        program.calls[0]["text"] = text
        program.save(file)
    with pytest.raises(unrender.UnrenderError, match="is kept"):
        save(file, b"a new result", form, force=False)
    assert unrender.load(file).calls[0]["text"] == "second"


@pytest.mark.parametrize(("space", "line_end"), [("\xa0", "\n"), (" ", "\r"), (" ", " \r\n")])
def test_the_version_and_the_input_are_read_through_any_spaces_and_line_ends(path, space, line_end):
    head = "# mine\n# unrender diagram program, format 1\n# a.jpg: fit 0.900\n".replace(" ", space)
    path.write_bytes((head + TEXT.replace("qo", "$x$")).replace("\n", line_end).encode())
    program = unrender.load(path)
    assert (program.input, program.calls[0]["text"][:5]) == ("a.jpg", r"\$x\$")
