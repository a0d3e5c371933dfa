import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from unrender.contracts.problem import Problem
from unrender.languages.drawing.grammar import circle, line
from unrender.languages.drawing.sampling.scenes import sample_scene

rngs = st.integers(0, 2**32).map(np.random.default_rng)


@given(rngs)
def test_a_reflection_of_the_picture_is_the_picture_of_the_reflected_calls(drawing, rng):
    calls = sample_scene(rng)
    reflections = drawing.reflections(Problem(drawing.execute(calls)))
    assert len(reflections) == 3
    for problem, reflect in reflections:
        reflected = tuple(map(reflect, calls))
        assert list(map(reflect, reflected)) == calls
        assert drawing.fits(problem, [reflected])[0] > 0.98


def test_a_call_on_the_rim_has_an_image_only_if_the_picture_has_ink_there(drawing):
    call = line((0, 3), (4, 3))
    for drawn, expected in (([], None), ([call], line((15, 12), (11, 12)))):
        assert drawing.reflections(Problem(drawing.execute(drawn)))[-1].reflect(call) == expected


def test_a_problem_with_a_start_has_no_reflections(drawing):
    canvas = drawing.execute([circle((4, 4), 1)])
    assert not drawing.reflections(Problem(canvas, canvas))
