"""The order in which a network is taught the parts of a shape."""

from tests.support.shapes import BACK, CHAIR, LEGS, SEAT, voxels
from unrender.contracts.problem import Example, Problem
from unrender.languages.shape.language import Shape
from unrender.languages.shape.parts import moved
from unrender.program.statements import Call


def test_large_parts_come_first_and_a_near_miss_stands_in():
    shape, example = Shape(), Example(Problem(voxels(CHAIR)), (*CHAIR, knob := Call("bar", (3, 0, 0, 1, 1, 2))))
    assert shape.good_next(example, ()) == CHAIR
    assert shape.good_next(example, (SEAT, moved(BACK, (0, 0, 1)))) == (LEGS,)
    assert shape.good_next(example, CHAIR) == (knob,)
    assert shape.good_next(example, example.program) == ()
