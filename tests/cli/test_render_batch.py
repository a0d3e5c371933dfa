"""`unrender render` with several programs, for one document."""

import json

import pytest

from tests.support.helpers import unrender

PROGRAM = """# unrender diagram program, format 2
# /home/me/scans/%s.jpg: fit 0.900
node(id=1, shape='box', x1=0, y1=0, x2=200, y2=50, text='%s')
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text(PROGRAM % ("a", "short"))
    (tmp_path / "in" / "b.txt").write_text(PROGRAM % ("b", "incomprehensibilities" * 2))
    (tmp_path / "in" / "b.jpg").write_bytes(b"")
    return tmp_path


def test_a_folder_gives_a_figure_for_each_program_and_one_style_file_that_stays_the_users(folder):
    (folder / "in" / "bad.json").write_text(json.dumps({"calls": [{"function": "node"}]}))
    flags = "--format", "tikz", "-o", "out", "--width", "4cm", "--font-size", "10pt", "--shared-styles"
    warning, error = unrender("render", "in", *flags, cwd=folder, status=1).stderr.splitlines()
    assert warning.startswith("warning: in/b.txt:") and "cannot fit 4cm at 10pt" in warning
    assert error.startswith("error: in/bad.json:")
    assert sorted(path.name for path in (folder / "out").iterdir()) == ["a.tikz", "b.tikz", "unrender-styles.sty"]
    needs, source, *_ = (folder / "out" / "a.tikz").read_text().splitlines()
    assert (needs, source) == (r"% Needs \usepackage{unrender-styles}", "% Read by Unrender from a.jpg")
    styles = folder / "out" / "unrender-styles.sty"
    styles.write_text(edited := styles.read_text().replace("semithick", "thick"))
    unrender("render", "in/a.txt", "in/b.txt", *flags, "--force", cwd=folder)
    assert styles.read_text() == edited


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-o", "a.pdf"], "there are 2 programs; give -o FOLDER/"),
        (["-o", "out/"], "for a folder, give --format"),
        (["-o", "out/", "--format", "../x"], "unknown format"),
        (["-o", "in/", "--format", "text"], "would replace this input"),
        (["-o", "out/", "--format", "pdf", "--width", "8"], "as in 8cm"),
    ],
)
def test_a_batch_that_cannot_work_is_refused_once_and_writes_nothing(folder, flags, cause):
    assert unrender("render", "in", *flags, cwd=folder, status=1).stderr.count(cause) == 1
    assert [path.name for path in folder.iterdir()] == ["in"]
