"""Replacing a file, and listing a folder."""

import os
import stat

import pytest

from unrender.errors import UnrenderError
from unrender.files import contents_of, replacing, require_writable, write_atomically


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_two_writers_of_one_file_do_not_mix(tmp_path):
    with replacing(tmp_path / "a") as first:
        first.write(b"the first, ")
        first.flush()
        write_atomically(tmp_path / "a", b"the second")
        assert (tmp_path / "a").read_bytes() == b"the second"
        first.write(b"whole")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"the first, whole"]


@pytest.mark.parametrize("name", ["a" * 247, "a" * 255, "字" * 85], ids=["247", "255", "wide"])
def test_any_legal_name_can_be_written(tmp_path, name):
    write_atomically(tmp_path / name, b"x")
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("permissions", [0o600, 0o664, 0o755])
def test_a_file_keeps_its_permissions_but_not_its_time(tmp_path, permissions):
    (path := tmp_path / "a").write_bytes(b"old")
    path.chmod(permissions)
    os.utime(path, (1, 1))
    write_atomically(path, b"")
    assert (mode(path), path.read_bytes()) == (permissions, b"")
    assert path.stat().st_mtime > 1


def test_a_new_file_has_the_usual_permissions(tmp_path):
    (tmp_path / "usual").touch()
    write_atomically(tmp_path / "a", b"x")
    assert mode(tmp_path / "a") == mode(tmp_path / "usual")


@pytest.mark.parametrize("attempt", [require_writable, lambda path: write_atomically(path, b"new")])
def test_a_write_protected_file_is_kept_also_behind_a_link(tmp_path, attempt):
    (path := tmp_path / "a").write_bytes(b"old")
    path.chmod(0o444)
    (tmp_path / "link").symlink_to(path)
    for target in (path, tmp_path / "link"):
        with pytest.raises(UnrenderError, match="write-protected"):
            attempt(target)
    assert path.read_bytes() == b"old"


def test_a_folder_accounts_for_all_that_it_holds(tmp_path):
    for name in ("b.PNG", "a.png", ".c.png", "a.overlay.png", "d.pdf"):
        (tmp_path / name).touch()
    (tmp_path / "e.png").mkdir()
    os.mkfifo(tmp_path / "f.png")
    (tmp_path / "loop.png").symlink_to("loop.png")
    files, left_out = contents_of(tmp_path, [".png"])
    assert [path.name for path in files] == ["a.png", "b.PNG", "loop.png"]
    assert left_out == {
        "hidden files": [".c.png"],
        "overlays": ["a.overlay.png"],
        "files of other kinds": ["d.pdf"],
        "subfolders": ["e.png"],
        "pipes and devices": ["f.png"],
    }
