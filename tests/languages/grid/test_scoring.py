from tests.support.grids import GRID, example, program
from tests.support.helpers import DATA, needs_data


@needs_data
def test_greedy_painting_has_the_published_length():
    problems = GRID.read(DATA / "grids" / "arc-pairs.jsonl")
    assert sum(len(GRID.reference(problem)) for problem in problems) == 655


def test_greedy_painting_makes_the_call_that_fixes_most_first():
    dot, border = "dot(row=2, column=2, color=1)", "border(top=0, left=0, bottom=4, right=4, color=3)"
    assert GRID.reference(example(dot, border).problem) == program(border, dot)
