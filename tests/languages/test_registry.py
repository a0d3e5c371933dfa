"""The built-in languages: loading them on demand, and the options of one on another."""

import subprocess
import sys

import pytest

from tests.support.helpers import ROOT
from tests.support.language_files import loaded
from unrender.dsl import Language, Settings
from unrender.errors import UnrenderError
from unrender.languages.registry import BUILT_IN, apply_options, built_in_options, load_language


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_registry_agrees_with_the_language(name):
    language = load_language(name)
    assert (language.name, set(language.suffixes)) == (name, set(BUILT_IN[name].suffixes))
    assert language.Options is built_in_options().get(name, Settings)
    assert BUILT_IN[name].knows_data_sets == (type(language).published_labels is not Language.published_labels)


def test_a_command_loads_only_the_language_of_its_input():
    script = (
        "import atexit, sys; from unrender.cli.main import main\n"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    command = [sys.executable, "-c", script, "solve", ROOT / "examples" / "grids" / "pair.json", "--top", "2"]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert [name for name in BUILT_IN if f"unrender.languages.{name}" in modules] == ["grid"]


def test_options_are_set_on_a_copy():
    diagram = load_language("diagram")
    changed = apply_options(apply_options(diagram, {"align": False}), {"ocr": False})
    others = {"page": None, "crop": None, "straighten": True, "colour": True, "tikz_cd": False}
    others |= {"width": None, "height": None, "font_size": "8pt", "shared_styles": False, "recogniser": None}
    assert (dict(changed.options), dict(diagram.options)) == (
        {"align": False, "ocr": False, **others},
        {"align": True, "ocr": True, **others},
    )


def test_another_languages_option_is_ignored_only_if_it_asks_for_nothing(drawing):
    assert apply_options(drawing, {"up": None, "align": False, "ocr": True}) is drawing
    with pytest.raises(UnrenderError, match="drawing language has no option `up`; it is for shape"):
        apply_options(drawing, {"up": "z"})
    options = "page, crop, width, height, font_size, shared_styles, straighten, align, colour, tikz_cd, ocr, recogniser"
    with pytest.raises(UnrenderError, match=f"no option `aling`; its options are: {options}"):
        apply_options(load_language("diagram"), {"aling": False})


def test_a_method_that_options_replaced_is_warned_of(tmp_path, caplog):
    loaded(tmp_path, more="    def without_ocr(self): return self")
    assert "`without_ocr` is not called; declare the option in `Options`" in caplog.text


def test_a_file_may_use_the_word_options_for_something_else(tmp_path):
    language = loaded(tmp_path, more="    def __init__(self): self.options = ['red']")
    assert apply_options(language, {"align": False}).options == ["red"]
