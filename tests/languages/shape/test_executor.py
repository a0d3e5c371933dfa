"""What the calls of `shape` fill, against a direct reading of their definitions."""

import itertools
import math
from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shapes import BACK, SEAT, voxels
from unrender.languages.shape.executor import drawn_bits, fill, voxels_of
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.program.parser import parse
from unrender.program.printer import to_text
from unrender.program.statements import Loop

_RANGES = {"quarter": (0, 3), "tilt": (-9, 9), "turn": (-360, 360), "r": (1, 9)}


def calls_of(name):
    function = GRAMMAR.functions[name]
    ranges = _RANGES | ({"r": (0, 3)} if name == "line" else {})
    fields = [st.integers(*ranges.get(field, (-19, 17) if field[0] in "xyz" else (1, 20))) for field in function.fields]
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


def test_a_start_is_drawn_over_and_left_unchanged():
    start = voxels([SEAT])
    assert np.array_equal(Shape().execute([BACK], start), voxels([SEAT, BACK]))
    assert np.array_equal(start, voxels([SEAT]))
