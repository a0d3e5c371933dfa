"""What draw.io's own model, mxGraph, makes of our export, and MathJax of its formulas, as in draw.io."""

import pytest

from tests.support.diagram_programs import AUTOMATON, EXAMPLES, FLOWCHART, random_program
from tests.support.diagrams import diagram
from tests.support.formulas import EVERY_SYMBOL, USUAL, boxes_with, random_formulas
from unrender.languages.diagram.figure import Box, Figure
from unrender.languages.diagram.mathematics.spans import literal
from unrender.languages.diagram.writing.layout.builder import layout_of

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]

SETTINGS = """
    window.mxLoadResources = window.mxLoadStylesheets = false;
    window.MathJax = { startup: { typeset: false }, tex: { packages: ["base", "ams", "boldsymbol"] } };
"""
RENDER = """async ([source, moved]) => {
    const figure = document.getElementById("figure");
    figure.replaceChildren();
    const graph = new mxGraph(figure), model = graph.getModel();
    graph.setHtmlLabels(true);
    const page = mxUtils.parseXml(source).querySelector("mxGraphModel");
    new mxCodec(page.ownerDocument).decode(page, model);
    if (moved) graph.moveCells([model.getCell(moved)], 300, 200);
    await MathJax.startup.promise;
    if (page.getAttribute("math") === "1") MathJax.typeset([figure]);
    const cells = {};
    for (const cell of model.getDescendants(graph.getDefaultParent()).slice(1)) {
        const state = graph.view.getState(cell), label = state?.text?.node.querySelector("div");
        cells[cell.id] = {
            box: state && [state.x, state.y, state.x + state.width, state.y + state.height],
            ends: cell.edge ? [cell.source?.id, cell.target?.id] : null,
            points: state?.absolutePoints?.map((point) => [point.x, point.y]),
            textAt: state && [state.absoluteOffset.x, state.absoluteOffset.y],
            text: label?.innerText,
            formulas: [...(label?.querySelectorAll("math") ?? [])].map((formula) => formula.textContent),
            errors: [...(label?.querySelectorAll("merror, [mathcolor]") ?? [])].map((error) => error.textContent),
        };
    }
    return cells;
}"""


@pytest.fixture(scope="module")
def shown(page_with):
    page = page_with(SETTINGS, "mxgraph/javascript/mxClient.min.js", "mathjax/es5/tex-svg-full.js")
    return lambda program, moved=None: page.evaluate(RENDER, [diagram.writers["drawio"](program, None), moved])


def assert_edges_touch_their_nodes(cells):
    for name, cell in cells.items():
        for end, index in zip(cell["ends"] or (), (0, -1), strict=False):
            assert end is None or Box(*cells[end]["box"]).grown(2).contains(complex(*cell["points"][index])), name


def test_the_model_has_every_part_and_edges_end_on_their_nodes(shown):
    for program in [FLOWCHART, AUTOMATON, *EXAMPLES.values(), *map(random_program, range(8))]:
        cells, figure = shown(program), Figure.of(program)
        kinds = [name.partition("-")[0] for name in cells if name.count("-") == 1]
        assert kinds == ["node"] * len(figure.nodes) + ["edge"] * len(figure.edges) + ["label"] * len(figure.labels)
        ends = [[end is not None for end in cell["ends"]] for cell in cells.values() if cell["ends"]]
        assert ends == [[end is not None for end in edge.ends] for edge in figure.edges]
    for program in [FLOWCHART, AUTOMATON, *EXAMPLES.values()]:
        assert_edges_touch_their_nodes(shown(program))


@pytest.mark.parametrize("program", [FLOWCHART, AUTOMATON, EXAMPLES["square"], EXAMPLES["forks"]])
def test_an_edges_text_stands_where_the_layout_put_it(shown, program):
    cells, layout = shown(program), layout_of(Figure.of(program))
    key, placed = next(iter(layout.nodes.items()))
    box = Box(*cells[f"node-{key}"]["box"])
    for number, routed in enumerate(layout.edges, 1):
        if routed.caption:
            place = (
                box.centre + (routed.caption.box.centre - placed.node.box.centre) * box.width / placed.node.box.width
            )
            assert abs(complex(*cells[f"edge-{number}"]["textAt"]) - place) < 4, routed.edge.text


def test_edges_follow_a_node_that_is_moved(shown):
    before, after = shown(AUTOMATON), shown(AUTOMATON, moved="node-q1")
    assert after["node-q1"]["box"][0] == pytest.approx(before["node-q1"]["box"][0] + 300)
    assert_edges_touch_their_nodes(after)


def test_text_stays_text_beside_formulas(shown):
    texts = ['<b>a</b> &amp; "c"\nd', r"\(x\) \[y\] $$z$$ `w` \$ \begin{a}b\end{a}"]
    cells = shown(boxes_with([*map(literal, texts), r"a $q_0<\theta$ b $x$"]))
    assert [cells[f"node-b{key}"]["text"] for key in range(2)] == texts
    assert [cell["formulas"] for cell in cells.values()] == [[], [], ["q0<θ", "x"]]


def test_mathjax_takes_every_formula_that_passes(shown):
    sources = USUAL + EVERY_SYMBOL + random_formulas(5, 300)
    cells = shown(boxes_with("\n".join(f"${each} {{}}$" for each in sources[start::70]) for start in range(70)))
    assert [error for cell in cells.values() for error in cell["errors"]] == []
    assert sum(len(cell["formulas"]) for cell in cells.values()) == len(sources)
