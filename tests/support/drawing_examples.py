"""A few calls of `drawing`, and examples made of them with no noise."""

from unrender.contracts.problem import Example, Problem
from unrender.languages.drawing.grammar import circle, line, rectangle
from unrender.languages.drawing.language import Drawing

A, B, C, D = circle((4, 4), 1), line((5, 4), (9, 4)), line((4, 5), (4, 9)), rectangle((9, 3), (11, 5))
WRONG = circle((12, 12), 1)


def example(*program):
    return Example(Problem(Drawing().execute(Drawing.grammar.unroll(program))), program)
