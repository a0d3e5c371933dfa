from tests.support.grids import program
from unrender.languages.grid.executor import paint


def test_each_function_paints_its_cells_and_later_calls_cover_earlier():
    calls = program(
        "block(top=0, left=0, bottom=3, right=4, color=1)",
        "border(top=0, left=1, bottom=2, right=4, color=2)",
        "hline(left=0, right=2, row=3, color=3)",
        "vline(top=2, bottom=3, column=4, color=0)",
        "dot(row=1, column=3, color=9)",
    )
    assert paint(calls).tolist() == [[1, 2, 2, 2, 2], [1, 2, 1, 9, 2], [1, 2, 2, 2, 0], [3, 3, 3, 1, 0]]
