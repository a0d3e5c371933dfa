import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.drawing_programs import programs
from unrender.errors import UnrenderError
from unrender.languages.drawing.grammar import GRAMMAR, circle
from unrender.program.grammar import Control, Function, Grammar
from unrender.program.parameters import Integer, Real, Reference, Text
from unrender.program.parser import ParseError, parse
from unrender.program.printer import to_text
from unrender.program.statements import Call, Loop, written_calls

GRAPHS = Grammar(
    [
        Function("node", (Integer("id", 0, 99), Real("x"), Text("text"))),
        Function("edge", (Reference("source", "node", "id", optional=True), Reference("target", "node", "id"))),
    ]
)


@given(programs)
def test_printing_and_parsing_give_the_program_back(program):
    assert parse(to_text(program, GRAMMAR), GRAMMAR) == program


@given(programs)
def test_text_means_what_it_would_in_python(program):
    made = []
    names = {name: lambda name=name, **values: made.append(GRAMMAR.call(name, values)) for name in GRAMMAR.functions}
    exec(to_text(program, GRAMMAR), names)
    assert GRAMMAR.unroll(program) == made


@given(programs, st.data())
def test_any_typo_gives_a_program_or_a_clear_error(program, data):
    text = to_text(program, GRAMMAR)
    at = data.draw(st.integers(0, len(text)))
    typo = data.draw(st.text("()=,*+-:#'\" \n\tij019.é\0", max_size=3))
    try:
        result = parse(text[:at] + typo + text[at + data.draw(st.integers(0, 2)) :], GRAMMAR)
    except ParseError as error:
        assert error.line >= 1
    else:
        assert parse(to_text(result, GRAMMAR), GRAMMAR) == result


@given(st.text(), st.floats(-1e6, 1e6))
def test_text_reals_and_references_survive(text, x):
    program = (Call("node", (1, x, text)), Call("edge", (None, 1)))
    assert parse(to_text(program, GRAPHS), GRAPHS) == program


def test_a_loop_unrolls_by_its_step():
    program = parse("for k in range(3):  # three\r\n\tcircle(radius=1, x=2 + k*4, y=9 - k)\r\n", GRAMMAR)
    assert GRAMMAR.unroll(program) == [circle((2, 9), 1), circle((6, 8), 1), circle((10, 7), 1)]
    assert written_calls(program) == [circle((2, 9), 1)]


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("circle(x=1, y=1, radius=1)\nsquare(x=1)", (2, 1), "unknown function 'square'"),
        ("circle(x=1, y=16, radius=1)", (1, 13), "from 0 to 15, not 16"),
        ("circle(x=True, y=1, radius=1)", (1, 8), "whole number"),
        ("circle(x=1, y=1)", (1, 1), "missing radius"),
        ("circle(1, 1, 1)", (1, 8), "by name"),
        ("circle(x=1, y=1, radius=1", (1, 7), "never closed"),
        ("rectangle(x1=5, y1=1, x2=2, y2=3)", (1, 1), "x1 < x2"),
        ("line(x1=1, y1=1, x2=2, y2=2, arrow=true)", (1, 36), "write True"),
        ("import os", (1, 1), "expected a call"),
        ("circle(x=open('f'), y=1, radius=1)", (1, 10), "expected a value"),
        ("for i in range(2):\n  circle(x=i, y=1, radius=1)", (1, 10), "3 to 16 repeats"),
        ("for i in range(3):\n  circle(x=i, y=1, radius=1 + i)", (2, 20), "radius cannot change"),
        ("for i in range(3):\n  circle(x=8*i, y=1, radius=1)", (2, 10), "when i=2"),
    ],
)
def test_errors_give_line_column_and_cause(text, place, cause):
    with pytest.raises(ParseError, match=cause) as caught:
        parse(text, GRAMMAR)
    assert (caught.value.line, caught.value.column) == place


def test_a_reference_needs_an_earlier_call():
    with pytest.raises(ParseError, match="id of an earlier node"):
        parse("edge(source=None, target=1)\nnode(id=1, x=0, text='')", GRAPHS)


@pytest.mark.parametrize("text", ["#" * 300_000, f"circle(x={'-' * 100_000}1)", f"circle(x={'1+' * 50}1)"], ids=len)
def test_size_and_nesting_are_limited(text):
    with pytest.raises(UnrenderError, match="limit"):
        parse(text, GRAMMAR)


@pytest.mark.parametrize("control", ["row", "diagonal"])
def test_a_loop_takes_the_first_control_that_fits(control):
    dot = Function("dot", [Integer("x", 0, 9), Integer("y", 0, 9)])
    grammar = Grammar([dot], [Control("row", (("x",),), 3, 8), Control("diagonal", (("x", "y"),), 3, 8)])
    program = (Loop(control, 3, (1,), (dot(0, 0),)),)
    assert parse(to_text(program, grammar), grammar) == program
