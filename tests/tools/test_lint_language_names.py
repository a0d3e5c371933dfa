"""The lint rule that keeps built-in languages out of generic code."""

import pytest

from tests.support.helpers import ROOT
from tools.lint_language_names import generic_files, violations


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.py", 'if language.name == "grid": pass'),
        ("a.py", "budgets = {'shape': 9}"),
        ("a.py", "isinstance(language, Drawing)"),
        ("a.py", "language.with_options(ocr=False)"),
        ("a.py", "language.options.up"),
        ("a.py", "def load(no_align): pass"),
        ("a.py", "language.unaligned()"),
        ("a.py", "is_grid = True"),
        ("a.py", 'help = f"{flag} leaves a diagram empty"'),
        ("a.py", 'import_module("unrender.languages.shape.refining")'),
        ("a.html", "<p>In a drawing's difference, the result is blue.</p>"),
        ("a.js", "draft.aligned = true;"),
    ],
)
def test_a_language_or_an_option_is_found(tmp_path, name, line):
    (tmp_path / name).write_text(f"\n{line}\n")
    assert {number for number, _ in violations(tmp_path / name)} == {2}


@pytest.mark.parametrize(
    "line", ["rows, columns = array.shape", 'error = f"an array of shape {shape}"', "axes.grid()", "set_up(look_up)"]
)
def test_ordinary_words_pass(tmp_path, line):
    (tmp_path / "a.py").write_text(line)
    assert list(violations(tmp_path / "a.py")) == []


def test_it_covers_generic_code_and_not_a_languages_own():
    covered = {str(path.relative_to(ROOT)) for path in generic_files(ROOT)}
    assert {"unrender/search/solver.py", "learner/learner.py", "unrender/evaluation/templates/report.html"} <= covered
    assert not {"unrender/languages/registry.py", "models/grid/network.py"} & covered
