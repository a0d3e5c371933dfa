"""A language file imports the modules beside it."""

import pickle
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.support.language_files import loaded
from unrender.errors import UnrenderError
from unrender.models.network import build_network


def language_with(folder, files, first_line="", more=""):
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source)
    return loaded(folder, ("import numpy as np", f"{first_line}\nimport numpy as np"), more=more)


@pytest.mark.parametrize("start", ["script", "-m", "-c"])
def test_two_languages_each_have_their_own_helpers(tmp_path, monkeypatch, start):
    (first := tmp_path / "a").mkdir()
    main = SimpleNamespace(__file__=str(first / "run.py")) if start == "script" else SimpleNamespace()
    monkeypatch.setitem(sys.modules, "__main__", main)
    monkeypatch.chdir(tmp_path if start == "script" else first)
    monkeypatch.setattr(sys, "path", ["" if start == "-c" else str(first), *sys.path])
    late = "    def word(self):\n        import helpers\n        return helpers.WORD\n"
    languages = [language_with(tmp_path / word, {"helpers.py": f"WORD = {word!r}"}, more=late) for word in "ab"]
    assert [language.word() for language in languages] == ["a", "b"]
    assert "helpers" not in sys.modules
    assert language_with(tmp_path / "a", {"helpers.py": "WORD = 'edited'"}, more=late).word() == "edited"
    assert sorted(path.name for path in (tmp_path / "a").iterdir()) == ["bars.py", "helpers.py"]


def test_every_kind_of_import_reaches_a_process_that_has_no_files(tmp_path):
    files = {
        "parts/__init__.py": "from .deep import one",
        "parts/deep/__init__.py": "from ..numbers import *",
        "parts/numbers.py": "one = 1",
        "plain/folder.py": "import second\ntwo = second.two",
        "second.py": "two = 2",
        "types.py": "three = 3",
        "late.py": "from bars import bar",
        "unused.py": "1 / 0",
    }
    first_line = "import parts, plain.folder; from . import types as own; import types"
    method = """
    def found(self):
        from late import bar as same
        return parts.one, plain.folder.two, own.three, same is bar, types.__name__
"""
    parcel = pickle.dumps(language_with(tmp_path / "language", files, first_line, method))
    shutil.rmtree(tmp_path / "language")
    script = "import pickle, sys; print(*pickle.load(sys.stdin.buffer).found())"
    done = subprocess.run([sys.executable, "-c", script], input=parcel, capture_output=True)
    assert done.stdout.split() == [b"1", b"2", b"3", b"True", b"types"], done.stderr
    assert b"1 / 0" not in parcel


def test_a_network_may_be_named_in_a_module_beside_the_file(tmp_path):
    source = "from unrender.models.default.network import ModularNetwork\nclass Mine(ModularNetwork): pass"
    language = language_with(tmp_path, {"net.py": source}, more="    network = 'net:Mine'")
    assert type(build_network(language, {})).__name__ == "Mine"


def test_an_installed_module_is_not_hidden(tmp_path):
    assert language_with(tmp_path, {"numpy.py": "1 / 0", "unrender/__init__.py": "1 / 0"}).execute([]).shape == (3, 5)


@pytest.mark.parametrize(("name", "entry"), [("checked_out", "checked_out/src"), ("flat_library", ".")])
def test_a_library_on_the_path_is_not_hidden(tmp_path, monkeypatch, name, entry):
    source = "from importlib.resources import files\nWORD = (files(__name__) / 'word.txt').read_text()"
    files = {f"{entry}/{name}/__init__.py": source, f"{entry}/{name}/word.txt": "bars"}
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / entry)])
    assert language_with(tmp_path, files, f"from {name} import WORD", more="    word = WORD").word == "bars"
    assert sys.modules.pop(name)


def test_a_plain_folder_on_the_path_hides_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / "libraries")])
    files = {"libraries/helpers/notes.txt": "", "helpers.py": "WORD = 'own'"}
    assert language_with(tmp_path, files, "import helpers", more="    word = helpers.WORD").word == "own"


@pytest.mark.parametrize(
    ("source", "first_line", "message"),
    [
        ("\n1 / 0", "import helpers", r"helpers\.py, line 2: ZeroDivisionError"),
        ("\ndef", "import helpers", r"helpers\.py, line 2: SyntaxError"),
        ("", "from helpers import pen", "line 1: ImportError: cannot import name 'pen' from 'helpers'"),
        ("", "__import__('helpers')", "line 1: .*only if an `import` statement names it"),
        ("from bars import bar", "import helpers", r"helpers\.py, line 1: .*import that inside a function"),
    ],
)
def test_a_fault_beside_the_file_is_named(tmp_path, source, first_line, message):
    with pytest.raises(UnrenderError, match=rf"bars\.py: .*{message}"):
        language_with(tmp_path, {"helpers.py": source}, first_line)
