"""Programs and examples for the tests of the grid language."""

import json

import numpy as np
from hypothesis import strategies as st

from unrender.contracts.problem import Example, Problem
from unrender.languages.grid.executor import paint
from unrender.languages.grid.grammar import GRAMMAR, PaintBox
from unrender.languages.grid.language import Grid
from unrender.program.parser import parse

GRID = Grid()
BLANK = np.zeros((5, 5), np.uint8)
PAIR = {"input": [[0, 0, 0], [0, 5, 0]], "output": [[2, 2, 2], [0, 0, 0]]}
LINE = json.dumps(PAIR)
"""The pair as a line of JSON Lines."""


def program(*lines):
    return parse("\n".join(lines), GRAMMAR)


def example(*lines):
    return Example(Problem(paint(program(*lines), BLANK), BLANK), program(*lines))


@st.composite
def painted(draw):
    """A random start of any size, and calls that fit on it."""
    rows, columns = draw(st.integers(1, 30)), draw(st.integers(1, 30))
    start = np.random.default_rng(draw(st.integers(0, 99))).integers(draw(st.integers(1, 4)), size=(rows, columns))

    def call():
        (top, bottom), (left, right) = (sorted(draw(st.integers(0, n - 1)) for _ in "ab") for n in (rows, columns))
        return PaintBox(top, left, bottom, right, draw(st.booleans()), draw(st.integers(0, 9))).call()

    return start.astype(np.uint8), tuple(call() for _ in range(draw(st.integers(0, 6))))
