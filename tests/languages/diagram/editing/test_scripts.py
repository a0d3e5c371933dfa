"""The editor's logic, in Node.js and with no browser. The real parser reads whatever it writes."""

import io
import json
import tokenize
from collections import Counter

import numpy as np
import pytest

from unrender.languages.diagram.figure import Box, Figure, Label, Node
from unrender.languages.diagram.grammar import DIRECTIONS, GRAMMAR, SHAPES
from unrender.languages.diagram.outlines import distances, inner_lines, outline
from unrender.languages.program_files import calls_to_json
from unrender.program.parser import parse
from unrender.program.printer import to_text

pytestmark = pytest.mark.needs("node")

UNTIDY = """\
# the head
node(id=1, shape="box", x1=0, y1=0, x2=100, y2=50, text='one # 1', text_box='30,10 70,40')  # beside

node(  # inside
    id=2, shape='ellipse', x1=(300), y1=2*100, x2=350+50, y2=250.5,
    style='double',  # why
    text="t" 'wo',
)
edge(source=1, target=2, route='elbowed', points='50,50 50,225 300,225'); label(x1=0, y1=300, x2=50, y2=320, text='x')
node(id='late', shape='diamond', x1=500, y1=0, x2=600, y2=80);  # after
edge(source=2, target='late', route='bent', points='380,205 480,170 540,72', text=r'a\\b')
# the end"""
PAIR = """\
node(id=1, shape='box', x1=0, y1=0, x2=100, y2=50, text='a')
node(id=2, shape='box', x1=300, y1=0, x2=400, y2=50, text='b')"""
JOINED = f"{PAIR}\nedge(source=1, target=2, points='100,25 300,25')"


def calls(text):
    return calls_to_json(parse(text, GRAMMAR), GRAMMAR)


def figure(text):
    return Figure.of(parse(text, GRAMMAR))


def comments(text):
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    return Counter(token.string for token in tokens if token.type == tokenize.COMMENT)


def unordered(rows):
    return Counter(json.dumps(row, sort_keys=True) for row in rows)


@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 40))])
def test_any_edits_keep_the_comments_and_undo_to_the_first_program(run, seed):
    wandered = run("wander", UNTIDY, seed, 30)
    for step in wandered["visited"]:
        assert unordered(calls(step["text"])) == unordered(step["calls"]), step["text"]
        assert comments(step["text"]) == comments(step["before"])
    assert wandered["undone"] == UNTIDY != wandered["last"] == wandered["redone"]


def test_the_scripts_read_what_the_parser_reads(run):
    texts = ["a\nu", "$\\theta$\n\\", "'\"", "\x00\x7f\u2028😀", "x\nabla\ne"]
    printed = to_text(tuple(Label(Box(0, 0, 9, 9), text).call() for text in texts), GRAMMAR)
    for text in (UNTIDY, printed):
        assert run("calls", text) == calls(text)


@pytest.mark.parametrize(
    "text",
    ["node(id=1)", "edge(source=1, target=2)", "label(x1=0", "for i in range(3):", "label(x1=5, y1=0, x2=1, y2=1)"],
)
def test_a_faulty_program_is_not_drawn(run, text):
    assert run("calls", text) is None


def test_outlines_are_those_of_the_exports(run):
    box = Box(10, 20, 170, 110)
    nodes = [Node(shape, shape, box, "double" if shape == "hexagon" else "plain") for shape in SHAPES]
    nodes += [Node(way, "trapezium", box, pointing=way) for way in DIRECTIONS]
    nodes += [Node(1, "box", box, rounded=True, dividers=(50,)), Node(2, "plate", box, oval=True)]
    for node, lines in zip(nodes, run("lines", to_text(tuple(node.call() for node in nodes), GRAMMAR)), strict=True):
        drawn = [np.array([complex(point["x"], point["y"]) for point in line]) for line in lines]
        drawn = drawn[:1] if node.shape == "icon" else drawn
        for mine, theirs in zip(drawn, [outline(node), *inner_lines(node)], strict=True):
            assert max(distances(mine, theirs).max(), distances(theirs, mine).max()) < 0.5, node


def test_an_edit_changes_only_its_argument(run):
    filled = run("edit", UNTIDY, "withArgument", "node 2", "fill", "red")
    assert filled == UNTIDY.replace("'wo'", "'wo', fill='red'")
    assert run("edit", filled, "withArgument", "node 2", "fill", None) == UNTIDY


def test_a_node_takes_its_edges_with_it(run):
    left = figure(run("edit", UNTIDY, "removed", ["node 2"]))
    assert (list(left.nodes), left.edges, len(left.labels)) == ([1, "late"], [], 1)


def test_a_reversed_edge_keeps_its_course(run):
    for index, edge in enumerate(figure(UNTIDY).edges):
        turned = figure(run("edit", UNTIDY, "reversed", f"edge {index}")).edges[index]
        assert turned == edge._replace(source=edge.target, target=edge.source, points=edge.points[::-1])


def test_edges_and_text_follow_a_node(run):
    moved = figure(run("edit", UNTIDY, "moved", ["node 1"], {"x": 40, "y": -30}))
    assert moved.nodes[1].text_box == Box(70, -20, 110, 10)
    assert moved.edges[0].points == (90 + 20j, 90 + 225j, 300 + 225j)
    moved = figure(run("edit", JOINED, "moved", ["node 2"], {"x": -300, "y": 200}))
    assert moved.edges[0].points == (50 + 50j, 50 + 200j)


def test_an_edge_can_be_led_to_a_node_that_is_written_after_it(run):
    assert figure(run("edit", UNTIDY, "reconnected", "edge 0", 1, 'node "late"')).edges[0].ends == (1, "late")


def test_nodes_line_up(run):
    text = f"{PAIR}\nnode(id=3, shape='box', x1=80, y1=100, x2=140, y2=120)"
    keys = ["node 1", "node 2", "node 3"]
    assert {node.box.y2 for node in figure(run("edit", text, "aligned", keys, "y", "end")).nodes.values()} == {120}
    assert figure(run("edit", text, "distributed", keys, "x")).nodes[3].box.centre == 200 + 110j
    assert run("snapped", PAIR, {"x": 20, "y": 4}) == {"x": 20, "y": 0}
    slanted = PAIR.replace("text=", "slant=20, text=")
    step = run("snapped", slanted, {"x": 0, "y": -106})  # the other's row runs 20 degrees downhill
    assert np.degrees(np.arctan2(-step["y"], 300 - step["x"])) == pytest.approx(20)


def test_an_alternative_that_differs_by_one_arrowhead_is_one_difference(run):
    other = JOINED.replace("id=1", "id=7").replace("source=1", "source=7").replace("x2=400", "x2=402")
    edited = JOINED.replace("'a')", "'mine')  # checked")
    assert run("differences", JOINED, other, edited) == []
    [taken] = run("differences", JOINED, other.replace("25')", "25', arrow=False)"), edited)
    assert taken == edited.replace("25')", "25', arrow=False)")


def test_differences_are_taken_one_at_a_time_and_spare_the_users_choices(run):
    added = "node(id=3, shape='box', x1=0, y1=200, x2=100, y2=250)"
    other = f"{PAIR}\n{added}\nedge(source=1, target=3)".replace("'a'", "'c'").replace("'b'", "'d'")
    edited = JOINED.replace("'a'", "'mine'")
    taken = list(map(figure, run("differences", JOINED, other, edited)))
    seen = [([node.text for node in found.nodes.values()], [edge.ends for edge in found.edges]) for found in taken]
    assert seen == [(["mine", "d"], [(1, 2)]), (["mine", "b", ""], [(1, 2), (1, 3)]), (["mine", "b"], [])]


def test_a_new_reading_keeps_what_the_user_did(run):
    mine = "node(id=3, shape='ellipse', x1=0, y1=200, x2=100, y2=250, text='drawn')"
    edited = f"# note\n{PAIR}\n{mine}".replace("'a'", "'mine'")  # and the edge is deleted
    again = """\
node(id=1, shape='box', x1=600, y1=0, x2=700, y2=50, text='new')
node(id=2, shape='box', x1=1, y1=1, x2=101, y2=51, text='a')
node(id=3, shape='diamond', x1=300, y1=0, x2=400, y2=50, text='b')
node(id=4, shape='box', x1=2, y1=200, x2=100, y2=250)
edge(source=2, target=3)
edge(source=3, target=1)"""
    merged = run("merged", JOINED, again, edited)
    found = figure(merged["text"])
    assert {key: (node.shape, node.text) for key, node in found.nodes.items()} == {
        1: ("box", "mine"),
        2: ("diamond", "b"),
        3: ("ellipse", "drawn"),
        4: ("box", "new"),
    }
    assert [edge.ends for edge in found.edges] == [(2, 4)]
    assert merged["text"].startswith("# note\n")
    assert run("merged", merged["found"], again, merged["text"])["text"] == merged["text"]


def test_other_languages_take_an_alternative_by_its_statements(run):
    found, other = "a(x=1)\nb(x=2)\nc(x=3)", "a(x=1)\nfor i in range(3):\n    d(x=i)\nc(x=3)"
    taken = run("withChanges", "a(x=9)\nb(x=2)  # why\nc(x=3)", found, other)
    assert taken == "a(x=9)\n# why\nfor i in range(3):\n    d(x=i)\nc(x=3)"


def test_other_languages_go_from_one_alternative_to_another_and_do_not_mix_them(run):
    first, second, third = answers = [f"a(x=1)\nb(x={x})" for x in (1, 2, 3)]
    assert run("alternativesTo", first, first, answers) == {"1": second, "2": third}
    edited = second.replace("a(x=1)", "a(x=9)")
    assert run("alternativesTo", edited, first, answers) == {"0": "a(x=9)\nb(x=1)", "2": "a(x=9)\nb(x=3)"}
    turned = "b(x=1)\na(x=1)"
    assert run("alternativesTo", turned, first, [first, turned]) == {"0": first}


def test_other_languages_lose_no_other_statement_with_a_repeated_one(run):
    assert run("withChanges", "a(x=1)\na(x=1)\nb(x=2)\nc(x=9)", "a(x=1)\na(x=1)\nb(x=2)", "b(x=2)") == "b(x=2)\nc(x=9)"
    assert run("withChanges", "a(x=1)\nb(x=2)\na(x=1)  # why", "a(x=1)\nb(x=2)\na(x=1)", "b(x=2)") == "b(x=2)\n# why"
