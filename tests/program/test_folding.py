import itertools

from hypothesis import given
from hypothesis import strategies as st

from tests.support.drawing_programs import programs
from unrender.languages.drawing.grammar import GRAMMAR, circle, line, rectangle
from unrender.languages.drawing.language import Drawing
from unrender.program.parser import parse
from unrender.program.printer import to_text
from unrender.program.statements import Loop, written_calls

fold = Drawing().tidy


def text(calls):
    return to_text(fold(tuple(calls)), GRAMMAR)


def test_three_even_repeats_fold_but_not_two_nor_uneven_nor_growing_ones():
    assert text(circle((x, 2), 1) for x in (8, 2, 5)) == "for i in range(3):\n    circle(x=2 + 3*i, y=2, radius=1)"
    assert "for" not in text(circle((x, 2), 1) for x in (2, 5))
    assert "for" not in text(circle((x, 2), 1) for x in (2, 5, 9))
    assert "for" not in text(circle((4 * radius, 8), radius) for radius in (1, 2, 3))
    assert "for" not in text(line((x, 1), (x, 4), arrow=x == 2) for x in (1, 2, 3))


def test_a_grid_folds_into_nested_loops():
    (outer,) = fold(tuple(circle(spot, 1) for spot in itertools.product((2, 6, 10, 14), (3, 6, 9))))
    (inner,) = outer.body
    assert {(outer.repeats, outer.step), (inner.repeats, inner.step)} == {(4, (4, 0)), (3, (0, 3))}
    assert inner.body == (circle((2, 3), 1),)


def test_parts_that_repeat_together_share_a_loop():
    loop = Loop("translate", 3, (4, -1), (rectangle((1, 5), (3, 7)), line((3, 6), (5, 6), arrow=True)))
    assert fold((circle((9, 12), 2), *GRAMMAR.unroll([loop]))) == (circle((9, 12), 2), loop)


def test_lines_fold_whichever_way_they_were_drawn():
    assert len(written_calls(fold((line((1, 1), (1, 5)), line((2, 5), (2, 1)), line((3, 1), (3, 5)))))) == 1


@given(programs, st.randoms())
def test_folding_keeps_each_call_once_whatever_their_order(program, dice):
    calls = list(dict.fromkeys(map(GRAMMAR.canonical, GRAMMAR.unroll(program))))
    folded = fold(tuple(calls))
    assert sorted(GRAMMAR.unroll(folded)) == sorted(calls)
    assert parse(to_text(folded, GRAMMAR), GRAMMAR) == folded
    dice.shuffle(calls)
    assert fold(tuple(calls)) == folded


@given(st.sets(st.tuples(st.integers(1, 6), st.integers(1, 6))))
def test_no_three_even_repeats_are_left_outside_loops(spots):
    folded = fold(tuple(circle(spot, 1) for spot in spots))
    loose = {statement.values[:2] for statement in folded if not isinstance(statement, Loop)}
    assert not any((2 * x - a, 2 * y - b) in loose for (a, b), (x, y) in itertools.permutations(loose, 2))
