"""Which files a result replaces, and that a checksum harms no format."""

import codecs
import io
import json
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageSequence

from tests.support.grids import GRID, example
from unrender.api import checksums
from unrender.api.formats import encoded, suffix_of
from unrender.api.result import Result
from unrender.api.saving import save
from unrender.contracts.answer import Answer
from unrender.errors import UnrenderError
from unrender.languages.program_files import read_program

TEXTS = ["text", "tikz", "tex", "scad", "dot", "gv", "mmd", "svg", "drawio", "json", "obj", "a-users-own"]


def result(color):
    problem, program = example(f"dot(row=1, column=1, color={color})")
    return Result("a", GRID, problem, [Answer(program, 1.0, False)])


def content(form, number):
    if form in ("png", "gif"):
        return result(number).to(form)
    return b"\0\1%d" % number if form == "stl" else b'{"first": %d}\n{"second": 0}\n' % number


@pytest.mark.parametrize("form", [*TEXTS, "png", "gif", "stl"])
def test_only_an_unchanged_file_is_replaced_wherever_it_was_moved(tmp_path, form):
    save(tmp_path / "before", content(form, 1), form, force=False)
    save(path := (tmp_path / "before").rename(tmp_path / "a"), content(form, 2), form, force=False)
    written = path.read_bytes()
    assert (checksums.without_checksum(written) or written) == content(form, 2)
    for edited in (b"x" + written[1:], written + b"more\n", b"a user's own"):
        path.write_bytes(edited)
        with pytest.raises(UnrenderError, match=r"a: the file is kept.*--force"):
            save(path, content(form, 3), form, force=False)
        assert path.read_bytes() == edited
    save(path, content(form, 2), form, force=True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [written]


@pytest.mark.parametrize("form", TEXTS)
def test_other_line_ends_are_no_change(tmp_path, form):
    save(path := tmp_path / "a", content(form, 1), form, force=False)
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n").rstrip())
    save(path, content(form, 2), form, force=False)
    assert b'"first": 2' in path.read_bytes()


@pytest.mark.parametrize("old", [b"", b"same\r\n"])
def test_a_file_with_no_checksum_is_replaced_if_nothing_is_lost(tmp_path, old):
    (path := tmp_path / "a").write_bytes(old)
    save(path, b"same\n", "text", force=False)
    assert checksums.without_checksum(path.read_bytes()) == b"same\n"


def test_the_checksum_of_version_1_stays_known():
    assert checksums.without_checksum(b"a\n% checksum unrender-1:87428fc522803d31\n") == b"a\n"


def test_a_log_that_cannot_be_written_stops_no_result(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    save(tmp_path / "a", b"mesh", "stl", force=False)
    assert (tmp_path / "a").read_bytes() == b"mesh"


@pytest.mark.parametrize("form", ["png", "gif"])
def test_a_saved_picture_has_the_same_frames(tmp_path, form):
    def frames(file):
        return [frame.convert("RGB").tobytes() for frame in ImageSequence.Iterator(Image.open(file))]

    result(3).save(path := tmp_path / f"a.{form}")
    Image.open(path).verify()
    assert checksums.has_checksum(path.read_bytes())
    assert frames(path) == frames(io.BytesIO(result(3).to(form)))


def test_saved_texts_read_the_same(tmp_path):
    for form in ("text", "json", "svg"):
        result(3).save(tmp_path / f"a{suffix_of(form)}")
    for name in ("a.txt", "a.json"):
        assert read_program(tmp_path / name, lambda _: GRID)[1] == example(result(3).text).program
    saved = json.loads((tmp_path / "a.json").read_text())
    assert saved.pop("checksum") and saved == json.loads(result(3).to("json"))
    assert ElementTree.canonicalize(from_file=tmp_path / "a.svg") == ElementTree.canonicalize(result(3).to("svg"))


def test_python_keeps_an_edit_unless_forced(tmp_path):
    result(1).save(path := tmp_path / "a.txt")
    path.write_text(path.read_text().replace("color=1", "color=7"))
    with pytest.raises(UnrenderError, match=r"has changed since.*force=True"):
        result(2).save(path)
    result(2).save(path, force=True)
    assert path.read_bytes().startswith(encoded(result(2).to("text")))
