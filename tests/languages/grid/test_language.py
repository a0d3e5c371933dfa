"""The grid language: its executor, samplers, aliases, useful calls and refiner."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.helpers import DATA, needs_data
from unrender.contracts.problem import Example, Problem
from unrender.languages.grid.board import Board, after, calls_of
from unrender.languages.grid.boxes import useful_boxes
from unrender.languages.grid.executor import paint
from unrender.languages.grid.grammar import GRAMMAR, Box, every_call
from unrender.languages.grid.language import Grid
from unrender.languages.grid.refining.refiner import shortened
from unrender.languages.grid.sampling import pairs
from unrender.languages.grid.sampling.scenes import scene_pair
from unrender.program.parser import parse
from unrender.program.printer import to_text
from unrender.search.traces import guided_trace

GRID = Grid()
BLANK = np.zeros((5, 5), np.uint8)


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
        return Box(top, left, bottom, right, draw(st.booleans()), draw(st.integers(0, 9))).call()

    return start.astype(np.uint8), tuple(call() for _ in range(draw(st.integers(0, 6))))


def test_each_function_paints_its_cells_and_later_calls_cover_earlier():
    calls = program(
        "block(top=0, left=0, bottom=3, right=4, color=1)",
        "border(top=0, left=1, bottom=2, right=4, color=2)",
        "hline(left=0, right=2, row=3, color=3)",
        "vline(top=2, bottom=3, column=4, color=0)",
        "dot(row=1, column=3, color=9)",
    )
    assert paint(calls).tolist() == [[1, 2, 2, 2, 2], [1, 2, 1, 9, 2], [1, 2, 2, 2, 0], [3, 3, 3, 1, 0]]


def test_there_are_2349_actions_at_five_by_five():
    counts = Counter(call.function for call in pairs.actions())
    assert counts == {"dot": 225, "vline": 450, "hline": 450, "block": 900, "border": 324}
    assert len({paint([call], BLANK).tobytes() for call in pairs.actions()}) == 2349


@given(painted())
def test_programs_survive_printing_and_the_board_agrees_with_the_executor(case):
    start, calls = case
    assert parse(to_text(calls, GRAMMAR), GRAMMAR) == calls
    before, board = start.copy(), Board(Problem(target := paint(calls, start), start))
    assert (start == before).all()
    for length in range(len(calls) + 1):
        wrong = after(board.wrong, board.plan(calls[:length]))
        assert wrong.bit_count() == (paint(calls[:length], start) != target).sum()


@given(painted())
def test_the_refiner_gives_an_exact_program_and_never_a_longer_one(case):
    start, calls = case
    board = Board(problem := Problem(paint(calls, start), start))
    refined = calls_of(shortened(board, board.plan(calls), effort=0.01))
    assert len(refined) <= len(calls)
    assert GRID.fits(problem, [refined, GRID.complete(problem, calls[1:])]) == [1, 1]


def test_the_refiner_finds_paint_under_paint():
    target = np.full((9, 9), 4, np.uint8)
    target[2::3] = target[:, 2::3] = 0  # nine squares, which are one block and four lines
    problem = Problem(target, np.zeros_like(target))
    squares = tuple(Box(y, x, y + 1, x + 1, False, 4).call() for y in (0, 3, 6) for x in (0, 3, 6))
    assert GRID.fits(problem, [refined := GRID.refine(problem, squares)]) == [1]
    assert len(refined) == 5


def test_paper_pairs_have_the_stated_shares_and_no_spare_call():
    rng = np.random.default_rng(0)
    examples = [pairs.paper_pair(rng) for _ in range(1000)]
    lengths = Counter(len(each.program) for each in examples)
    assert [lengths[n] / 1000 for n in (1, 2, 3)] == pytest.approx([0.2, 0.2, 0.6], abs=0.04)
    assert sum(not each.problem.start.any() for each in examples) == pytest.approx(500, abs=50)
    for problem, calls in examples:
        shorter = [calls[:index] + calls[index + 1 :] for index in range(len(calls))]
        assert GRID.fits(problem, [calls]) == [1] and max(GRID.fits(problem, shorter)) < 1


def test_every_order_that_the_guided_search_follows_reaches_the_target():
    rng = np.random.default_rng(0)
    for each in [*(scene_pair(rng) for _ in range(15)), *(pairs.paper_pair(rng) for _ in range(40))]:
        visits = guided_trace(GRID, each, 3, rng).visits
        ends = [visit.state for visit in visits if not visit.children]
        assert ends and set(GRID.fits(each.problem, ends)) == {1}


def test_an_alias_counts_only_if_the_order_reaches_the_target():
    under, over = "hline(left=0, right=4, row=2, color=1)", "vline(top=0, bottom=4, column=2, color=2)"
    apart = "dot(row=0, column=0, color=3)"
    crossing = example(under, over, apart)
    assert GRID.good_next(crossing, ()) == program(under, apart)
    assert GRID.good_next(crossing, program(under)) == program(over, apart)
    assert GRID.good_next(crossing, program(apart, under, over)) == ()


def test_a_wrong_call_is_repaired():
    each = example("dot(row=0, column=0, color=3)")
    state = program("dot(row=4, column=4, color=7)")
    for _ in range(2):
        state += GRID.good_next(each, state)[:1]
    assert GRID.fits(each.problem, [state]) == [1]


def test_some_useful_call_is_on_a_shortest_way_wherever_any_call_is():
    """Against all calls, by brute force."""
    rng, calls = random.Random(0), every_call(4, 4, range(3))
    for _ in range(30):
        start = np.array([[rng.randrange(3) for _ in range(4)] for _ in range(4)], np.uint8)
        board = Board(Problem(target := paint(rng.sample(calls, 2), start), start))
        colors = np.unique(target[start != target]).tolist()
        useful = [board.stroke(Box(*row, c)) for c in colors for row in useful_boxes(start, target, c).tolist()]
        strokes = board.plan(calls)
        assert not useful or any(not after(board.wrong, [first, last]) for first in useful for last in strokes)


@needs_data
def test_greedy_painting_has_the_published_length():
    problems = GRID.read(DATA / "grids" / "arc-pairs.jsonl")
    assert sum(len(GRID.reference(problem)) for problem in problems) == 655
