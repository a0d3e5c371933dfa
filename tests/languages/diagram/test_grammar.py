"""The text of a diagram program, and what it refuses."""

import pytest

from tests.support.diagrams import A
from unrender.errors import UnrenderError
from unrender.languages.diagram.figure import Edge, Figure
from unrender.languages.diagram.grammar import GRAMMAR
from unrender.program.parser import parse
from unrender.program.printer import to_text


def test_text_leaves_out_defaults_but_shows_an_empty_slot():
    text = (
        "node(id=1, shape='box', x1=0, y1=0, x2=9, y2=9, rounded=False)\n"
        "edge(source=1, target=1, solid=False, text='', text_box='0,0 5,5')"
    )
    assert to_text(parse(text, GRAMMAR), GRAMMAR) == text


@pytest.mark.parametrize("text", [r"$\alpha$", r"\beta", r"$\theta$", r"$x \rightarrow y$"])
def test_latex_that_the_quotes_of_format_1_would_mangle_is_refused(text):
    label = "label(x1=0, y1=0, x2=9, y2=9, text='{}')"
    with pytest.raises(UnrenderError, match="backslash doubled"):
        parse(label.format(text), GRAMMAR.of_format(1))
    assert Figure.of(parse(label.format(text.replace("\\", "\\\\")), GRAMMAR)).labels[0].text == text


def test_the_arguments_beyond_the_first_may_be_left_out():
    text = "node(id='a', shape='box', x1=0, y1=0, x2=9.5, y2=9)\nedge(source=None, target='a')"
    assert Figure.of(parse(text, GRAMMAR)).edges == [Edge(None, "a")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("edge(source=1, target=7)", "the id of an earlier node"),
        ("node(id=2, shape=box, x1=0, y1=0, x2=5, y2=9)", "unknown name 'box'; put text in quotes"),
        ("edge(source=1, target=1, points='1,2')", "2 to 64 points"),
        ("node(id=2, shape='box', x1=5, y1=0, x2=5, y2=9)", "x1 < x2"),
        ("node(id=2, shape='box', x1=0, y1=0, x2=1000000, y2=9)", "a number from"),
        ("node(id=1, shape='box', x1=0, y1=0, x2=5, y2=9)", "line 2, column 6: two nodes have the id 1"),
    ],
)
def test_a_bad_program_is_refused_by_its_cause(line, cause):
    with pytest.raises(UnrenderError, match=cause):
        parse(f"{to_text((A.call(),), GRAMMAR)}\n{line}", GRAMMAR)


def test_an_edge_may_lack_either_end_but_not_both():
    node = to_text((A.call(),), GRAMMAR)
    assert Figure.of(parse(f"{node}\nedge(source=1, target=None)", GRAMMAR)).edges == [Edge(1, None)]
    with pytest.raises(UnrenderError, match="a node at one end or at both"):
        parse(f"{node}\nedge(source=None, target=None)", GRAMMAR)
