import numpy as np

from unrender.contracts.problem import Example, Problem
from unrender.languages.drawing.grammar import circle, line


def test_only_a_plain_line_may_be_reversed(drawing):
    for arrow in (False, True):
        example = Example(Problem(np.zeros(1)), (line((1, 1), (2, 5), arrow), circle((8, 8), 1)))
        assert drawing.is_right(example, (circle((8, 8), 1), line((2, 5), (1, 1), arrow))) is not arrow
