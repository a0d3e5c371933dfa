"""Hypothesis strategies for programs of `drawing`."""

from hypothesis import strategies as st

from unrender.languages.drawing.grammar import circle, line, rectangle
from unrender.program.statements import Loop

spots = st.tuples(st.integers(4, 9), st.integers(4, 9))
calls = st.one_of(
    st.builds(circle, spots, st.integers(1, 4)),
    st.builds(lambda a: rectangle(a, (a[0] + 1, a[1] + 2)), spots),
    st.builds(lambda a, arrow, solid: line(a, (a[0] + 2, a[1]), arrow, solid), spots, st.booleans(), st.booleans()),
)


def loops(bodies):
    steps = st.tuples(st.integers(-1, 1), st.integers(-1, 1)).filter(any)
    return st.builds(Loop, st.just("translate"), st.just(3), steps, st.lists(bodies, min_size=1, max_size=2).map(tuple))


programs = st.lists(calls | loops(calls | loops(calls)), max_size=5).map(tuple)
