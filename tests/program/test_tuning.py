"""The refiner for any language."""

from unrender.program.grammar import Constraint, Control, Function, Grammar
from unrender.program.parameters import Category, Integer, Real
from unrender.program.parser import parse
from unrender.program.printer import to_text
from unrender.program.statements import Loop
from unrender.program.tuning import tune

span = Function(
    "span",
    [Integer("x", 0, 40), Real("length", 0, 10), Category("side", ["left", "right"])],
    [Constraint("to end by 40", lambda x, length, side: x + length <= 40)],
)
GRAMMAR = Grammar([span], [Control("shift", (("x",),), 2, 4)])


def nearness_to(*truth):
    """Each true call counts by the nearest call of the program."""

    def distance(a, b):
        return abs(a[0] - b[0]) + abs(a[1] - b[1]) + 5 * (a[2] != b[2])

    def fit(program):
        calls = GRAMMAR.unroll(program)
        return 1 - sum(min(distance(call.values, true) for call in calls) for true in truth) / 100

    return fit


def test_it_finds_numbers_between_levels_and_drops_a_useless_call():
    start = (span(3, 1.0, "left"), span(38, 0.0, "left"))
    (call,) = tune(start, GRAMMAR, nearness_to((9, 7.3, "right")), 1500)
    assert call.values[::2] == (9, "right") and abs(call.values[1] - 7.3) < 0.05


def test_it_keeps_to_ranges_constraints_and_what_the_fit_allows():
    near = nearness_to((50, 20, "left"))
    program = tune((span(3, 1.0, "left"),), GRAMMAR, lambda p: None if p[0].values[0] > 35 else near(p), 1000)
    x, length, _ = program[0].values
    assert x <= 35 and 39.5 < x + length <= 40
    assert parse(to_text(program, GRAMMAR), GRAMMAR) == program


def test_it_tunes_a_loop_as_a_loop():
    start, fit = Loop("shift", 2, (5,), (span(1, 2.0, "left"),)), nearness_to(*((x, 2, "left") for x in (2, 8, 14, 20)))
    (loop,) = tune((start,), GRAMMAR, fit, 1000)
    assert (loop.repeats, loop.step, loop.body[0].values[0]) == (4, (6,), 2)


def test_it_never_gives_a_worse_program():
    start = (span(9, 7.0, "left"),)
    assert tune(start, GRAMMAR, lambda program: 0.5 if program == start else 0.4999, 100) == start
