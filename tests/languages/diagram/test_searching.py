"""Which states the search takes for the same."""

from tests.support.diagrams import A, B, C, diagram
from unrender.languages.diagram.figure import Edge, Label


def key(*parts):
    return diagram.state_key(None, tuple(part.call() for part in parts))


def test_order_and_details_do_not_change_the_key_of_a_state():
    bent = Edge(1, 2, solid=False, route="bent", points=(150 + 60j, 175 + 40j, 200 + 60j))
    assert key(A, B, Edge(1, 2)) == key(B, A._replace(style="filled"), bent)


def test_nodes_ends_arrowheads_and_repeats_change_the_key_of_a_state():
    keys = [
        key(A, B),
        key(A, B._replace(shape="ellipse")),
        key(A, B._replace(box=C.box)),
        key(A, B, Label(C.box)),
        key(A, B, Edge(1, 2)),
        key(A, B, Edge(2, 1)),
        key(A, B, Edge(1, 2, arrow=False)),
        key(A, B, Edge(1, 2, two_way=True)),
        key(A, B, Edge(1, 2), Edge(1, 2)),
    ]
    assert len(set(keys)) == len(keys)
