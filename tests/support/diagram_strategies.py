"""Hypothesis strategies for any valid node and figure of `diagram`."""

from hypothesis import strategies as st

from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.grammar import ROUTES, SHAPES, STYLES

places, lengths = st.integers(-500, 500), st.integers(1, 300)
boxes = st.builds(lambda x, y, width, height: Box(x, y, x + width, y + height), places, places, lengths, lengths)
words = st.text(st.characters(codec="utf-8", exclude_characters="\a\b\f\v\t\r"), max_size=6)
nodes = st.builds(
    Node,
    st.just(0),
    st.sampled_from(SHAPES),
    boxes,
    st.sampled_from(STYLES),
    words,
    st.sampled_from([None, False, True]),
    st.none() | boxes,
)


@st.composite
def figures(draw):
    keys = draw(st.lists(st.integers(0, 9) | st.text(max_size=3), min_size=1, max_size=4, unique=True))
    ends, points = (
        st.sampled_from(keys),
        st.lists(st.builds(complex, places, places), min_size=2, max_size=4).map(tuple),
    )
    edges = st.builds(
        Edge,
        st.none() | ends,
        ends,
        st.booleans(),
        st.booleans(),
        st.sampled_from(ROUTES),
        words,
        points=st.just(()) | points,
        text_box=st.none() | boxes,
    )
    labels = st.lists(st.builds(Label, boxes, words), max_size=3)
    return Figure({key: draw(nodes)._replace(id=key) for key in keys}, draw(st.lists(edges, max_size=4)), draw(labels))
