"""Hypothesis strategies for any valid node and figure of `diagram`."""

from hypothesis import strategies as st

from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.grammar import COLOURS, DIRECTIONS, HEADS, ROUTES, SHAPES, STYLES

places, lengths = st.integers(-500, 500), st.integers(1, 300)
boxes = st.builds(lambda x, y, width, height: Box(x, y, x + width, y + height), places, places, lengths, lengths)
words = st.text(st.characters(codec="utf-8", exclude_characters="\a\b\f\v\t\r"), max_size=6)
colours, heads = st.sampled_from([None, *COLOURS]), st.sampled_from([None, *HEADS])
pens = {"dotted": st.booleans(), "thick": st.booleans(), "colour": colours, "text_colour": colours}
nodes = st.builds(
    Node,
    st.just(0),
    st.sampled_from(SHAPES),
    boxes,
    st.sampled_from(STYLES),
    words,
    st.sampled_from([None, False, True]),
    st.none() | boxes,
    pointing=st.sampled_from(DIRECTIONS),
    oval=st.booleans(),
    dividers=st.lists(places, max_size=2).map(sorted).map(tuple),
    solid=st.booleans(),
    fill=colours,
    name=st.sampled_from(["", "q0", "first_step"]),
    slant=st.just(0),  # Hypothesis would fill in any float
    lean=st.just(0),
    **pens,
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
        st.none() | ends,
        st.booleans(),
        st.booleans(),
        st.sampled_from(ROUTES),
        words,
        points=st.just(()) | points,
        text_box=st.none() | boxes,
        head=heads,
        tail=heads,
        head_text=words,
        head_text_box=st.none() | boxes,
        tail_text=words,
        tail_text_box=st.none() | boxes,
        **pens,
    ).filter(lambda edge: edge.ends != (None, None))
    labels = st.lists(st.builds(Label, boxes, words, colours), max_size=3)
    return Figure({key: draw(nodes)._replace(id=key) for key in keys}, draw(st.lists(edges, max_size=4)), draw(labels))
