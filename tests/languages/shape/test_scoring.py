"""When an answer for a shape is right."""

from tests.support.shapes import BACK, CHAIR, LEGS, SEAT, voxels
from unrender.contracts.problem import Example, Problem
from unrender.languages.shape.language import Shape
from unrender.languages.shape.parts import moved


def test_an_answer_is_right_if_it_has_the_parts_and_the_fit():
    shape, example = Shape(), Example(Problem(voxels(CHAIR)), CHAIR)
    assert shape.is_right(example, CHAIR[::-1])
    assert not shape.is_right(example, (SEAT._replace(function="layer"), BACK, LEGS))
    assert not shape.is_right(example, (SEAT, moved(BACK, (0, 2, 0)), LEGS))
