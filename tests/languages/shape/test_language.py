"""The shape language: what its calls fill, its text, and its sampler."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shapes import BACK, CHAIR, LEGS, SEAT, samples, voxels
from unrender.contracts.answer import Answer
from unrender.contracts.policy import Proposal, Transition
from unrender.contracts.problem import Example, Problem
from unrender.languages.shape.executor import bits_of, drawn_bits, fill, voxels_of
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.languages.shape.parts import kind_of, moved
from unrender.program.parser import ParseError, parse
from unrender.program.printer import to_text
from unrender.program.statements import Call, Loop
from unrender.search.solver import Solver

_RANGES = {"quarter": (0, 3), "tilt": (-9, 9), "turn": (-360, 360), "r": (1, 9)}


def calls_of(name):
    function = GRAMMAR.functions[name]
    ranges = _RANGES | ({"r": (0, 3)} if name == "line" else {})
    fields = [st.integers(*ranges.get(each, (-19, 17) if each[0] in "xyz" else (1, 20))) for each in function.fields]
    return st.tuples(*fields).filter(function.allows).map(lambda values: function(*values))


def loops(bodies):
    steps = st.tuples(*[st.integers(-2, 2)] * 3).filter(any)
    return st.builds(Loop, st.just("translation"), st.integers(2, 3), steps, st.tuples(bodies))


calls = st.sampled_from(list(GRAMMAR.functions)).flatmap(calls_of)
turns = st.builds(
    lambda call, times: Loop("rotation", times, (360 // times, 0), (call._replace(values=(*call.values[:7], 0)),)),
    calls_of("line"),
    st.integers(2, 6),
)


def naive(name, x, y, z, dx=0, dy=0, dz=0, ry=0, rz=0, r=0, quarter=0, tilt=0, **line):
    """The table of docs/shape.md, as a test of one cell."""

    def holds(i, j, k):
        if not x <= i < x + dx:
            return False
        if name.startswith("round"):
            return math.dist((j + 0.5, k + 0.5), (y, z)) <= 1.01 * r
        if name.startswith("square"):
            return y - r <= j < y + r and z - r <= k < z + r
        if name in ("rect_top", "layer"):
            return y - ry <= j < y + ry and z - rz <= k < z + rz
        if name == "sideboard":
            return y - ry <= j < y + ry and z <= k < z + dz
        if name == "spoke":
            a, b = j + 0.5 - y, k + 0.5 - z
            along, across = [(-b, a), (a, b), (b, a), (-a, b)][quarter]
            return 0 < along < r and abs(across) < 1
        return y <= j - round(Fraction(tilt * (i - x), dx)) < y + dy and z <= k < z + dz

    return holds


def naive_line(x, y, z, x2, y2, z2, r, turn):
    end = complex(y, z) + complex(y2 - y, z2 - z) * np.exp(1j * math.radians(turn))
    axis = np.array([x2, round(round(end.real, 6)), round(round(end.imag, 6))]) - (x, y, z)
    points = np.moveaxis(np.mgrid[-16:16, -16:16, -16:16], 0, -1) - (x, y, z)
    share = points @ axis / (axis @ axis)
    return (share >= 0) & (share <= 1) & (np.linalg.norm(points - share[..., None] * axis, axis=-1) <= r + 1e-9)


@given(calls)
def test_a_call_fills_what_its_definition_says(call):
    arguments = GRAMMAR.arguments(call)
    if call.function == "line":
        expected = naive_line(**arguments)
    else:
        cells = itertools.product(range(-16, 16), repeat=3)
        expected = np.reshape(list(itertools.starmap(naive(call.function, **arguments), cells)), (32, 32, 32))
    assert np.array_equal(fill([call]), expected)


@given(st.lists(calls | turns | loops(calls | loops(calls)), max_size=3).map(tuple))
def test_text_and_bits_give_the_program_back(program):
    assert parse(to_text(program, GRAMMAR), GRAMMAR) == program
    assert np.array_equal(voxels_of(drawn_bits(program)), voxels(program))


def test_a_line_that_omits_its_turn_cannot_stand_in_a_rotation():
    still, turning = (
        "line(x=0, y=0, z=0, x2=5, y2=5, z2=0, r=1)",
        "line(x=0, y=0, z=0, x2=0, y2=7, z2=0, r=1, turn=90*i)",
    )
    with pytest.raises(ParseError, match="line 2, column 5: turn must change by 90"):
        parse(f"for i in range(4):\n    {still}\n    {turning}", GRAMMAR)
    assert parse(still, GRAMMAR)[0].values[-1] == 0


def test_samples_are_seeded_legal_and_near_their_programs():
    shape, examples = Shape(), samples(300)
    assert all(np.array_equal(a.problem.target, b.problem.target) for a, b in zip(examples, samples(5), strict=False))
    assert all(parse(to_text(program, GRAMMAR), GRAMMAR) == program for _, program in examples)
    fits = [shape.fits(problem, [program])[0] for problem, program in examples]
    assert min(fits) > 0.3 and 0.75 < np.mean(fits) < 0.95
    functions, controls = zip(*(kind_of(each) for _, program in examples for each in program), strict=True)
    assert (set(functions), set(controls)) == (set(GRAMMAR.functions), {None, "translation", "rotation"})


def test_large_parts_come_first_and_a_near_miss_stands_in():
    shape, example = Shape(), Example(Problem(voxels(CHAIR)), (*CHAIR, knob := Call("bar", (3, 0, 0, 1, 1, 2))))
    assert shape.good_next(example, ()) == CHAIR
    assert shape.good_next(example, (SEAT, moved(BACK, (0, 0, 1)))) == (LEGS,)
    assert shape.good_next(example, CHAIR) == (knob,)
    assert shape.good_next(example, example.program) == ()


def test_an_answer_is_right_if_it_has_the_parts_and_the_fit():
    shape, example = Shape(), Example(Problem(voxels(CHAIR)), CHAIR)
    assert shape.state_key(example.problem, CHAIR[::-1]) == bits_of(example.problem.target)
    assert shape.is_right(example, CHAIR[::-1])
    assert not shape.is_right(example, (SEAT._replace(function="layer"), BACK, LEGS))
    assert not shape.is_right(example, (SEAT, moved(BACK, (0, 2, 0)), LEGS))


class NeverSatisfied:
    """It writes the seat, doubts that this is all, and then meets a dead end."""

    def begin(self, problem, reflections):
        return self

    def transitions(self, states):
        by_length = Transition({"rect_top": 1}), Transition({"bar": 0.9}, eop=0.1), Transition(oof=1)
        return [by_length[len(state)] for state in states]

    def proposals(self, requests):
        return [[Proposal(Call("bar", (9, 9, 9, 1, 1, 1)) if each.state else SEAT, 1)] for each in requests]


def test_a_program_may_end_where_the_policy_would_sooner_go_on():
    assert Solver(Shape(), NeverSatisfied(), tune=False, top=5).solve(Problem(voxels([SEAT]))) == [
        Answer((SEAT,), 1, False)
    ]
