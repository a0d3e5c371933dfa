import itertools
from threading import Event

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.drawing_programs import programs
from unrender.cancellation import cancellable
from unrender.dsl import Control, Function, Grammar, Integer, Language, Real
from unrender.errors import CancelledError
from unrender.languages.drawing.grammar import GRAMMAR, circle, line, rectangle
from unrender.languages.drawing.language import Drawing
from unrender.program.parser import parse
from unrender.program.printer import to_text
from unrender.program.statements import Loop, written_calls

fold = Drawing().tidy
dot = Function("dot", [Integer("x", 0, 15), Integer("y", 0, 15)])
DOTS = Grammar([dot], [Control("row", (("x",), ("y",)), 2, 8)])


def folding(grammar, precedes):
    """A language with the default `tidy`."""
    members = {"grammar": grammar, "folds_loops": True, "precedes": staticmethod(precedes)}
    return type("Folding", (Language,), members | dict.fromkeys(["execute", "fits", "sample"]))()


def scattered(count, side, seed=0):
    return tuple(dot(*divmod(spot, side)) for spot in np.random.default_rng(seed).permutation(side**2)[:count])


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


def test_folding_asks_only_about_the_pairs_that_it_would_swap():
    asked, calls = itertools.count(1), scattered(16, 16)
    assert DOTS.unroll(folding(DOTS, lambda a, b: bool(next(asked))).tidy(calls)) == list(calls)
    assert next(asked) < len(calls) ** 3


def test_folding_keeps_the_order_within_a_column_in_every_round():
    language = folding(DOTS, lambda a, b: a.values[0] > 1 and a.values[0] == b.values[0])
    for seed in range(20):
        calls = scattered(12, 4, seed)
        folded = language.tidy(calls)
        assert len(folded) < len(calls) == len(DOTS.unroll(folded))
        assert language.state_key(None, folded) == language.state_key(None, calls)


def test_folding_can_be_cancelled():
    (cancel := Event()).set()
    with cancellable(cancel), pytest.raises(CancelledError):
        folding(DOTS, lambda a, b: True).tidy(scattered(4, 4))


@pytest.mark.parametrize("ordered", [False, True])
def test_rows_along_a_real_fold_and_read_back_exactly(ordered):
    span = Function("span", [Real("x1", -9.7, 9.7), Real("x2", -20, 20)])
    grammar, rng = Grammar([span], [Control("row", (("x1", "x2"),), 3, 8)]), np.random.default_rng(0)
    language = folding(grammar, lambda a, b: ordered)
    rows = [[span(x, x) for x in (2.1, 1.1, 0.1)]]
    for _ in range(100):
        x, width, step = rng.integers(-370, 371) / 100, rng.integers(1, 30) / 10, int(rng.choice([-2, -1, 1, 2]))
        rows.append([span(round(x + i * step, 2), round(x + width + i * step, 2)) for i in range(rng.integers(3, 5))])
        rows.append(grammar.unroll([Loop("row", 3, (step,), (span(*rng.uniform(-3, 3, 2)),))]))
    for calls in rows:
        (loop,) = language.tidy(tuple(calls))
        assert grammar.unroll([loop]) == calls if ordered else sorted(grammar.unroll([loop])) == sorted(calls)
        assert parse(to_text((loop,), grammar), grammar) == (loop,)


def test_a_loop_may_end_at_the_limit_of_a_real():
    grammar = Grammar([Function("dot", [Real("x", 0.3, 5)])], [Control("row", (("x",),), 3, 8)])
    assert grammar.unroll(parse("for i in range(3): dot(x=2.3 - i)", grammar))[-1].values == (0.3,)


def test_folding_takes_the_control_that_the_parser_would():
    grammar = Grammar([dot], [Control("column", (("y",),), 2, 8), *DOTS.controls.values()])
    folded = folding(grammar, lambda a, b: False).tidy((dot(1, 1), dot(1, 2), dot(1, 3)))
    assert parse(to_text(folded, grammar), grammar) == folded
