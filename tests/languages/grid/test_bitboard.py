from hypothesis import given

from tests.support.grids import BLANK, painted, program
from unrender.contracts.problem import Problem
from unrender.languages.grid.bitboard import Bitboard, calls_of, wrong_after
from unrender.languages.grid.executor import paint
from unrender.languages.grid.grammar import GRAMMAR
from unrender.program.parser import parse
from unrender.program.printer import to_text


@given(painted())
def test_programs_survive_printing_and_the_bitboard_agrees_with_the_executor(case):
    start, calls = case
    assert parse(to_text(calls, GRAMMAR), GRAMMAR) == calls
    before, bitboard = start.copy(), Bitboard(Problem(target := paint(calls, start), start))
    assert (start == before).all()
    for length in range(len(calls) + 1):
        wrong = wrong_after(bitboard.wrong_at_start, bitboard.plan_of(calls[:length]))
        assert wrong.bit_count() == (paint(calls[:length], start) != target).sum()


def test_tightening_drops_a_hidden_call_and_shrinks_the_rest():
    start = paint(program("vline(top=0, bottom=4, column=4, color=1)"), BLANK)
    calls = program("dot(row=1, column=1, color=7)", "block(top=0, left=0, bottom=2, right=4, color=1)")
    bitboard = Bitboard(Problem(paint(calls, start), start))
    tightened = calls_of(bitboard.tightened(bitboard.plan_of(calls)))
    assert tightened == program("block(top=0, left=0, bottom=2, right=3, color=1)")
