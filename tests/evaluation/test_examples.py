"""Reading labelled examples."""

import pytest

from tests.support.helpers import EASY, sketch
from unrender.errors import UnrenderError
from unrender.evaluation.examples import labelled_examples
from unrender.languages.drawing.grammar import line, rectangle


@pytest.fixture
def clone(tmp_path):
    (tmp_path / "drawings").mkdir()
    for name in ("expert-0", "expert-1", "expert-2", "not-labelled"):
        sketch(tmp_path / "drawings" / f"{name}.png")
    (tmp_path / "groundTruthParses.py").write_text(
        "raise SystemExit('this file must not be run')\n"
        "groundTruth = {}\n"
        "groundTruth['drawings/expert-0.png'] = set(['Circle(center = (4,11), radius = 1)',"
        " 'Circle(center = (10,5), radius = 1)'])\n"
        "groundTruth['drawings/expert-1.png'] = {\"Rectangle((1,6), (9,15))\",\n"
        '    "Line((7,8), (4,8), arrow = True, solid = False)"}\n'
        "groundTruth['drawings/expert-2.png'] = set(['Triangle((1,2))'])\n"
    )
    return tmp_path


@pytest.mark.parametrize("inside", [".", "drawings"])
def test_a_clone_of_the_published_drawings_is_read_as_it_is(drawing, clone, inside):
    examples = labelled_examples(drawing, clone / inside)
    assert list(examples) == ["expert-0.png", "expert-1.png", "expert-2.png"]
    assert examples["expert-0.png"]().program == tuple(EASY)
    assert examples["expert-1.png"]().program == (rectangle((1, 6), (9, 15)), line((7, 8), (4, 8), True, False))
    with pytest.raises(UnrenderError, match=r"expert-2\.png: 'Triangle"):
        examples["expert-2.png"]()
