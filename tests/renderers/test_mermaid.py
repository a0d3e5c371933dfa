"""What Mermaid's own renderer shows of our export."""
# ruff: noqa: RUF001

import random
import string

import pytest

from tests.support.diagram_programs import AUTOMATON, EXAMPLES, FLOWCHART, random_program
from tests.support.diagrams import diagram
from tests.support.formulas import EVERY_SYMBOL, USUAL, boxes_with, random_formulas
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.mathematics.spans import literal
from unrender.languages.diagram.writing.layout.text import cleaned

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]

RENDER = """async (source) => {
    const figure = document.getElementById("figure");
    figure.innerHTML = (await mermaid.render("drawn", source)).svg;
    const all = (selector) => [...figure.querySelectorAll(selector)];
    const text = (label) => label.innerText.trim();
    const entry = (node) => [node.id.split("-")[1], text(node.querySelector("foreignObject > div"))];
    return {
        nodes: Object.fromEntries(all(".node").map(entry)),
        plates: all(".cluster-label > foreignObject > div").map(text),
        edgeTexts: all(".edgeLabel > .label > foreignObject > div").map(text),
        edgeCount: all("path.flowchart-link").length,
        formulas: all("math").map((formula) => formula.textContent),
        tags: all("foreignObject *").map((element) => element.localName),
    };
}"""
TEXTS = [
    *["1. Load", "- item", "www.example.com", "2) Save", "+", "---", "# one", "> quote", "*a* _b_ **c**", "`code`"],
    *["~a~", "[a](b)", "[a]: b", "a@b.org", "https://a.org/b_c", "$$x$$", "$3 or $40", r"a\*b\\", "fa:fa-user", "1."],
    *['<b>"c"</b> &amp; #1;', "a\n- b\n===", "direction TB", "%% no", "style a:#1;", "¶ß ﬂ°", "¿Sí? Błąd «a» ½ ©"],
]


@pytest.fixture(scope="module")
def shown(page_with):
    page = page_with("window.mermaid_config = { startOnLoad: false }", "mermaid/dist/mermaid.min.js")
    return lambda program: page.evaluate(RENDER, diagram.writers["mmd"](program, None))


def test_every_node_and_edge_is_drawn(shown):
    for program in [FLOWCHART, AUTOMATON, *EXAMPLES.values(), *map(random_program, range(8))]:
        drawn, figure = shown(program), Figure.of(program)
        loose_ends = sum(None in edge.ends for edge in figure.edges)
        assert len(drawn["nodes"]) + len(drawn["plates"]) == len(figure.nodes) + len(figure.labels) + loose_ends
        assert drawn["edgeCount"] >= len(figure.edges)  # a loop is drawn in three parts
        assert not any("Unsupported" in text for text in [*drawn["nodes"].values(), *drawn["edgeTexts"]])


def test_text_shows_as_typed_in_nodes(shown):
    rng, pieces = random.Random(0), [*string.punctuation, *"a1  \n", "www.", "1. ", "a.b"]
    texts = TEXTS + [cleaned("".join(rng.choices(pieces, k=rng.randint(1, 6)))) or "a" for _ in range(150)]
    drawn = shown(boxes_with(map(literal, texts)))
    assert [drawn["nodes"][f"b{key}"] for key in range(len(texts))] == texts
    assert set(drawn["tags"]) <= {"div", "span", "p", "br"}


def test_text_shows_as_typed_on_edges_plates_and_labels(shown):
    parts = []
    for index, text in enumerate(map(literal, TEXTS)):
        plate = Node(f"p{index}", "plate", Box.at(300j * index, 400, 200), text=text)
        parts += [plate, Node(index, "box", Box.at(300j * index, 90, 50), text="a")]
        parts += [Edge(None, index, text=text), Label(Box.at(600 + 300j * index, 90, 50), text)]
    drawn = shown([part.call() for part in parts])
    assert sorted(drawn["plates"]) == sorted(drawn["edgeTexts"]) == sorted(TEXTS)
    assert [drawn["nodes"][f"Label{number + 1}"] for number in range(len(TEXTS))] == TEXTS


def test_formulas_are_typeset_with_their_text(shown):
    labels = ["$q_0$", r"$a<b$ & $\theta$ #1; \$", "$x$\n$[y]$ direction TB", '$x$ "ą" 中']
    divided = Node("c", "box", Box(0, 300, 300, 400), text="$A$\n\nb", dividers=(350,))
    edge = Edge("b0", "c", text=r"$\alpha$", head_text="$5")
    formulas = shown([*boxes_with(labels), divided.call(), edge.call()])["formulas"]
    expected = ["q0", "a<b&θ#1;$", "x[y]directionTB", "x”ą”中", "Ab", "α…$5"]
    assert sorted("".join(formula.split()) for formula in formulas) == sorted(expected)


def test_katex_takes_every_formula_that_passes(shown):
    sources = USUAL + EVERY_SYMBOL + random_formulas(4, 300)
    labels = ["\n".join(f"${source} {{}}$" for source in sources[start::70]) for start in range(70)]
    assert len(shown(boxes_with(labels))["formulas"]) == len(labels)
