"""Loading a language from a user's file."""

import pickle
import random
import re
import subprocess
import sys
import typing

import numpy as np
import pytest

from tests.support.helpers import ROOT
from tests.support.language_files import BARS, CSG, GARDEN, OWN_NETWORK, loaded, written
from unrender import dsl, solve
from unrender.errors import UnrenderError
from unrender.languages.registry import built_in_language, load_language
from unrender.models.model_file import Model, save_model
from unrender.models.network import build_network

X = 'Integer("x", 0, 4)'


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("class Bars(Language):", "class Bars(Language)", "line 8: SyntaxError"),
        ('name = "bars"', "name = 1 / 0", "line 9: ZeroDivisionError"),
        ('name = "bars"', "raise SystemExit", "line 9: it exits.*__main__"),
        ('name = "bars"', "def __init__(self): {}['key']", "line 9: KeyError"),
        ("import numpy as np", "import nowhere", "line 1: ModuleNotFoundError: No module named 'nowhere'$"),
        ("(Language)", "", "defines no language"),
        ("class Bars", "class Other(Language): pass\nclass Bars", r"2 languages \(Other, Bars\)"),
        ('name = "bars"', "", "Bars has no `name`"),
        ("grammar = Grammar([bar])", "grammar = [bar]", "Bars has no `grammar`"),
        ("def fits", "def fit", "Bars must define `fits`"),
        ('"bars"', '"../bars"', "not fit for a folder"),
        ('"bars"', '"bars.py"', "not fit for a folder"),
        ('"bars"', '"two words"', "not fit for a folder"),
        ('"bars"', '"Drawing"', "name of a built-in"),
        ('"bars"', '"bars"; palette = ["red"]', "palette must be"),
        ('"bars"', '"bars"; max_statements = 0', "max_statements must be"),
        ('"bars"', '"bars"; writers = {}', 'needs "png"'),
        ('"bars"', '"bars"; Options = dict', "`Options` must be a subclass"),
        ('"bars"', '"bars"\n    class Options(Settings): size: int', "the option `size` needs a default"),
        ('"bars"', '"bars"; writer_options = ["bold"]', "names 'bold', which is not a bool field"),
        ("[bar]", "[bar, bar]", "line 10: the function name 'bar' is given twice"),
        ("[bar]", "[]", "at least one function"),
        ("[bar]", "bar", r"put the Function in \[ \]"),
        ('"bar",', '"for",', "line 5: .*'for' is a Python keyword"),
        ('"x"', '"height"', "line 5: bar: the parameter name 'height' is given twice"),
        ('"x"', '"x-1"', "not a Python identifier"),
        ('"x"', '"function"', "taken by the JSON format"),
        (X, 'Integer("x", 4, 0)', "line 5: x: the range from 4 to 0 is empty"),
        (X, 'Integer("x", 0, 4.5)', "must be of type int"),
        (X, 'Category("x", [])', "at least one option"),
        (X, 'Category("x", "red")', "must be a tuple or a list"),
        (X, 'Category("x", [1, True])', "given twice"),
        (X, 'Category("x", [(1, 2)])', "an option is a str"),
        (X, 'Point("x", "y", 0)', "size must be"),
        (X, 'Point("x", "y", 8, cell=3)', "cell must be a whole number that divides 8"),
        (X, 'Real("x", 1, 0)', "low the smaller"),
        (X, 'Real("x", 0)', "both low and high"),
        (X, 'Real("x", 0, 1, levels=1)', "levels must be"),
        ('"bars"', '"bars"; refine_trials = -1', "refine_trials must be"),
        ('"bars"', '"bars"; lookahead = "yes"', "lookahead must be"),
        (X, '"x"', "the parameters must be a list of"),
        ("3)])", '3)], defaults={"height": 9})', "the default height=9"),
    ],
)
def test_a_fault_in_the_file_is_named(tmp_path, old, new, message):
    with pytest.raises(UnrenderError, match=rf"bars\.py: .*{message}"):
        loaded(tmp_path, (old, new))


def test_a_file_that_cannot_be_run_is_named(tmp_path):
    with pytest.raises(UnrenderError, match=r"none\.py: No such file"):
        load_language(tmp_path / "none.py")
    (tmp_path / "wide.py").write_text(BARS, encoding="utf-16")
    with pytest.raises(UnrenderError, match=r"wide\.py: .*save it as UTF-8"):
        load_language(tmp_path / "wide.py")


@pytest.mark.parametrize("name", ["random.py", "my new-language.PY"])
def test_a_file_as_people_write_it(tmp_path, name):
    before = """from __future__ import annotations
import random
from dataclasses import dataclass
from unrender.dsl import Language
from unrender.languages.drawing.language import Drawing
@dataclass
class Size:
    rows: int = random.choice([3])  # é
class Base(Language): pass
"""
    after = 'Alias = Bars\nif __name__ == "__main__":\n    raise SystemExit\n'
    source = before + BARS.replace("(Language)", "(Base)") + after
    (tmp_path / name).write_text(source, encoding="utf-8-sig", newline="\r\n")
    assert load_language(str(tmp_path / name)).name == "bars"
    assert sys.modules["random"] is random
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_an_edited_file_is_run_again_and_a_pickle_keeps_the_old_code(tmp_path):
    parcel = pickle.dumps(loaded(tmp_path))
    assert loaded(tmp_path, ('"bars"', '"edited"')).name == "edited"
    assert pickle.loads(parcel).name == "bars"


def test_a_stored_name_is_never_a_path(tmp_path):
    evil = written(tmp_path, more=f"open({str(tmp_path / 'ran')!r}, 'w').close()", name="evil.py")
    save_model(tmp_path / "model", Model(str(evil), {}, {}, 0))
    for attempt in (lambda: built_in_language(str(evil)), lambda: solve(np.eye(3), model=tmp_path / "model")):
        with pytest.raises(UnrenderError, match=r"--language FILE\.py"):
            attempt()
    assert not (tmp_path / "ran").exists()


def test_a_function_makes_checked_calls():
    dot = dsl.Function("dot", [dsl.Integer("x", 0, 3), dsl.Category("color", ["red"])], defaults={"color": "red"})
    assert repr(dot(np.int64(1), color=np.str_("red"))) == repr(dot(x=1)) == repr(dsl.Call("dot", (1, "red")))
    for values, named in (((4,), {}), ((1,), {"x": 1}), ((1, "red", 2), {})):
        with pytest.raises(UnrenderError):
            dot(*values, **named)


def test_a_language_with_its_own_network_loads_without_torch(tmp_path):
    path = written(tmp_path, more=OWN_NETWORK)
    script = f"import sys, unrender.languages.registry as r; r.load_language({str(path)!r}); print(*sys.modules)"
    assert b"torch" not in subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert build_network(load_language(path), {"hidden": 7}).first.out_features == 7
    with pytest.raises(UnrenderError, match="must give a subclass of Network"):
        build_network(loaded(tmp_path, more="    network = 'json:JSONDecoder'"), {})


def test_the_docs_hold_the_example_and_every_public_name():
    from unrender.dsl import network

    tutorial = (ROOT / "docs" / "tutorial.md").read_text()
    assert GARDEN.read_text() in tutorial
    _, *excerpts = re.findall(r"(?s)```python\n(.*?)```", tutorial)
    assert excerpts and all(part in CSG.read_text() for excerpt in excerpts for part in excerpt.split("    ...\n"))
    reference = (ROOT / "docs" / "languages.md").read_text()
    members = [name for name in {*dir(dsl.Language), *typing.get_type_hints(dsl.Language)} if not name.startswith("_")]
    assert [name for name in (*dsl.__all__, *network.__all__, *members) if f"`{name}" not in reference] == []
