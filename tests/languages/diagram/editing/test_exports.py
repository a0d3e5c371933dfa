"""Each argument is set as the editor sets it, and the TikZ then differs in that alone."""

import re

import pytest

from unrender.languages.diagram.grammar import GRAMMAR
from unrender.languages.diagram.language import Diagram
from unrender.program.parser import parse

pytestmark = pytest.mark.needs("node")

PROGRAM = """\
node(id=1, shape='ellipse', x1=0, y1=0, x2=160, y2=80, text='first')
node(id=2, shape='diamond', x1=400, y1=0, x2=560, y2=80, text='if')
node(id=3, shape='box', x1=0, y1=300, x2=160, y2=380, text='mine', text_box='50,328 110,352')
node(id=4, shape='ellipse', x1=400, y1=300, x2=560, y2=380, text='last')
edge(source=1, target=2, text='other')
edge(source=1, target=3)
edge(source=2, target=4, text='own', text_box='490,180 530,204')
label(x1=200, y1=460, x2=300, y2=484, text='note')"""
PARTS = {"node": ("node 3", r"\\node.*\(mine\)"), "edge": ("edge 2", "{own}"), "label": ("label 0", "{note}")}
"""The key of the part that is edited, and how its line is known."""
VALUES = {
    **{"id": "renamed", "name": "pinned", "text": "word", "head_text": "h", "tail_text": "t", "dividers": "355"},
    **{"shape": "hexagon", "style": "double", "fill": "red", "colour": "red", "text_colour": "red", "pointing": "down"},
    **{"source": 3, "target": 3, "route": "bent", "head": "open", "tail": "diamond", "arrow": False, "solid": False},
    **{"points": "480,80 400,190 480,300", "head_text_box": "430,270 450,290", "tail_text_box": "430,90 450,110"},
    **{"slant": 5, "lean": 5, "edge text_box": "430,180 470,204", "node text_box": "10,305 70,335"},
    **{"node x1": 40, "node y1": 280, "node x2": 200, "node y2": 410},
    **{"label x1": 160, "label y1": 430, "label x2": 340, "label y2": 514},
}
"""Any other is a flag, and is set."""
NEEDED = {"pointing": ("shape", "trapezium"), "oval": ("shape", "plate"), "points": ("route", "bent")}
"""These show only with another argument."""
NAMING = {"id", "name", "text"}
MEASURING = {"x1", "y1", "x2", "y2", "text_box", "slant", "lean"}
"""The figure's scale and slant follow from these arguments of its nodes, so other lines may change their numbers."""


def statements(text):
    """The lines that draw, without the styles that they share."""
    tikz = Diagram().writers["tikz"](parse(text, GRAMMAR), None)
    return [line.strip() for line in tikz.split("\n") if re.match(r"\s*\\(node|draw)\b", line)]


def without_measures(line):
    """With no numbers, and no options, which give sizes and the places of texts."""
    return re.sub(r"\[.*?\]|-?[\d.]+", "", line)


@pytest.mark.parametrize(
    ("kind", "name"), [(kind, name) for kind, function in GRAMMAR.functions.items() for name in function.fields]
)
def test_an_argument_changes_only_the_line_of_its_part(run, kind, name):
    key, pattern = PARTS[kind]
    text = run("edit", PROGRAM, "withArgument", key, *NEEDED[name]) if name in NEEDED else PROGRAM
    value = VALUES.get(f"{kind} {name}", VALUES.get(name, True))
    before, after = statements(text), statements(run("edit", text, "withArgument", key, name, value))
    [own] = [index for index, line in enumerate(before) if re.search(pattern, line)]
    if (kind, name) != ("node", "text_box"):  # a node's text stands in its middle, wherever it was written
        assert after[own] != before[own]
    del before[own], after[own]
    if kind == "node" and name in NAMING:
        before = [line.replace("(mine)", f"({value})") for line in before]
    if kind == "node" and name in MEASURING:
        before, after = (list(map(without_measures, lines)) for lines in (before, after))
    assert after == before
